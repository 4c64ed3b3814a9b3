"""Calibration error against the fastest NumPy and torch code, and the cost of `evaluate`."""

import importlib.util
from functools import partial

import numpy as np
from scipy import stats
from sklearn.calibration import calibration_curve

import sumtoone as st
from tests.benchmarks.timing import duration, heading, peak_bytes, race, row

SHAPES = [
    (1, 10),
    (1_000, 10),
    (1_000_000, 3),
    (1_000_000, 10),
    (100_000, 100),
    (20_000, 1_000),
    (200, 50_000),
]
BINS = 15


def predictions(rows, classes, skilled=True):
    """An overconfident model that is right about 4 times in 5, or one that guesses."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    logits = rng.normal(size=(rows, classes))
    logits[np.arange(rows), y] += skilled * (np.sqrt(2 * np.log(classes)) + 0.5)
    return st.softmax(st.Logits(3 * logits, range(classes))), y


def numpy_error(p, y):
    best = p.argmax(axis=1)
    confidence = np.take_along_axis(p, best[:, None], axis=1)[:, 0]
    places = np.ceil(confidence * BINS).astype(np.intp)
    return np.abs(np.bincount(places, (best == y) - confidence)).sum() / len(y)


def torch_error(p, y):
    confidence, best = p.max(dim=1)
    places = (confidence * BINS).ceil().long()
    return float(places.bincount((best == y).double() - confidence).abs().sum() / len(y))


def peers(p, y):
    found = {"NumPy": partial(numpy_error, p, y)}
    if importlib.util.find_spec("torch"):
        import torch

        found["torch"] = partial(torch_error, torch.from_numpy(p), torch.from_numpy(y))
    return found


def top_label():
    columns = "shape", "accuracy", "ours", "fastest peer", "ratio", "one read", "memory"
    heading("calibration_error", *columns)
    for rows, classes in SHAPES:
        for skilled in (True, False)[: 1 + (rows * classes >= 1e6)]:
            d, y = predictions(rows, classes, skilled)
            ours, others = partial(st.calibration_error, d, y), peers(d.values.copy(), y)
            for peer in others.values():
                np.testing.assert_allclose(peer(), ours(), rtol=1e-9)
            own, read, *times = race(ours, d.values.max, *others.values(), seconds=0.6)
            best, name = min(zip(times, others, strict=True))
            row(
                f"{rows:,} x {classes:,}",
                f"{st.accuracy(d, y):.0%}",
                duration(own),
                f"{duration(best)} ({name})",
                f"{best / own:.2f}x",
                duration(read),
                f"{peak_bytes(ours) / 1e6:.1f} MB",
            )
    print("\nOne read: the maximum of the whole table.")


def per_class():
    def curves(p, y):
        return [calibration_curve(y == k, p[:, k], n_bins=BINS) for k in range(p.shape[1])]

    heading("per_class_reliability", "shape", "ours", "scikit-learn, class by class", "ratio")
    for rows, classes in SHAPES[1:-1]:
        d, y = predictions(rows, classes)
        own, peer = race(
            partial(st.per_class_reliability, d, y), partial(curves, d.values, y), rounds=2
        )
        row(f"{rows:,} x {classes:,}", duration(own), duration(peer), f"{peer / own:.1f}x")


def audit():
    def one_interval(d, y):
        losses = -np.log(d.values[np.arange(len(y)), y])
        stats.bootstrap((losses,), np.mean, n_resamples=1000, batch=10, method="percentile")

    columns = "shape", "ours", "peak memory", "SciPy's bootstrap of log loss alone", "ratio"
    heading("evaluate, with 1,000 resamples", *columns)
    for rows, classes in [(1_000, 10), (100_000, 10), *SHAPES[3:]]:
        d, y = predictions(rows, classes)
        ours = partial(st.evaluate, d, y)
        own, peer = race(ours, partial(one_interval, d, y), seconds=0.5, rounds=1)
        memory = f"{peak_bytes(ours) / 1e6:.0f} MB"
        row(f"{rows:,} x {classes:,}", duration(own), memory, duration(peer), f"{peer / own:.2f}x")


def main():
    top_label()
    per_class()
    audit()


if __name__ == "__main__":
    main()
