"""Time and memory at ten times the rows, and fits that are wide in features or in classes."""

import tempfile
import time
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from scipy import sparse

import sumtoone as s1
from tests.benchmarks.timing import duration, heading, peak_bytes, race, row
from tests.support.fixtures import blobs

ROWS = 30_000


def features(rows, folder):
    """Each feature's name, and a call of it on this many rows of 6 classes."""
    X, y = blobs(rows, 20, 6, spread=0.4)
    fixed, binary = s1.SoftmaxRegression(s1.L2(1e-3)), s1.BinaryLogistic(s1.L2(1e-3))
    small = X[:2000], y[:2000]
    model, rest, pairs = (
        one.fit(*small) for one in (fixed, s1.OneVsRest(binary), s1.OneVsOne(binary))
    )
    d, logits, scores, pairwise = (
        model.predict(X),
        model.logits(X),
        rest.predict(X),
        pairs.predict(X),
    )
    costs = s1.Costs(by_action={a: {k: float(a != k) for k in d.classes} for a in d.classes})
    sets, thin = scores.above(0.3), sparse.csr_array(np.where(X > 1, X, 0))
    adapter, frame, path = (
        TypeAdapter(s1.Distribution[int]),
        d.to_frame("polars"),
        Path(folder) / "d",
    )
    text = adapter.dump_json(d)
    calls = {
        "fit, L2(strength)": lambda: fixed.fit(X, y),
        "fit, sparse": lambda: fixed.fit(thin, y),
        "fit, L2()": lambda: s1.SoftmaxRegression().fit(X, y),
        "fit, L1(strength)": lambda: s1.SoftmaxRegression(s1.L1(1e-3)).fit(X, y),
        "fit and summary": lambda: s1.SoftmaxRegression(None).fit(X, y).summary(),
        "OneVsRest.fit": lambda: s1.OneVsRest(binary).fit(X, y),
        "OneVsOne.fit": lambda: s1.OneVsOne(binary).fit(X, y),
        "MultiLabel.fit": lambda: s1.MultiLabel(binary).fit(X, sets),
        "predict": lambda: model.predict(X),
        "one-vs-one predict, top": lambda: pairs.predict(X).top(),
        "couple": lambda: s1.couple(pairwise),
        "softmax": lambda: s1.softmax(logits),
        "Distribution": lambda: s1.Distribution(d.values, d.classes),
        "log_loss": lambda: s1.log_loss(d, y),
        "brier_score": lambda: s1.brier_score(d, y),
        "entropy": lambda: s1.entropy(d),
        "top_k": lambda: d.top_k(2),
        "above": lambda: scores.above(0.3),
        "sample": lambda: s1.sample(d, rng=0),
        "decide": lambda: s1.decide(d, costs),
        "calibration_error": lambda: s1.calibration_error(d, y),
        "evaluate": lambda: s1.evaluate(d, y),
        "f1_thresholds": lambda: s1.f1_thresholds(scores, sets),
        "to JSON": lambda: adapter.dump_json(d),
        "from JSON": lambda: adapter.validate_json(text),
        "from_frame": lambda: s1.Distribution.from_frame(frame),
        "save and load": lambda: (s1.save(d, path), s1.load(path, s1.Distribution)),
    }
    for kind in (s1.TemperatureScaling, s1.VectorScaling, s1.MatrixScaling, s1.AutoCalibration):
        calls[kind.__name__] = lambda kind=kind: kind().fit(d, y).apply(d)
    for kind in (s1.PlattScaling, s1.IsotonicCalibration, s1.JointCalibration):
        calls[kind.__name__] = lambda kind=kind: kind().fit(scores, y).apply(scores)
    return calls


def ten_times():
    heading(f"From {ROWS:,} rows to {10 * ROWS:,}", "feature", "time", "grew", "peak MB", "grew")
    with tempfile.TemporaryDirectory() as folder:
        few, many = features(ROWS, folder), features(10 * ROWS, folder)
        for name in few:
            short, long = race(few[name], many[name], seconds=0.1, rounds=2)
            low, high = peak_bytes(few[name]), peak_bytes(many[name])
            row(
                name,
                duration(long),
                f"{long / short:.1f}x",
                f"{high / 1e6:.0f}",
                f"{high / low:.1f}x",
            )


def words(rows, width, classes):
    """Documents of 40 words: common ones by Zipf's law, and a few that go with the class."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, rows)
    common = (width ** rng.random((rows, 34))).astype(int) - 1
    telling = y[:, None] + classes * rng.integers(0, width // classes, (rows, 6))
    cells = np.arange(rows).repeat(40), np.hstack([common, telling]).ravel()
    return sparse.csr_array((np.ones(40 * rows), cells), (rows, width)), y


def wide():
    heading(
        "Large fits at L2(1e-4)", "data", "time", "MB of X", "MB of n x K", "MB of K x d", "peak MB"
    )
    for name, make in {
        "30,000 x 100,000 sparse, 100 classes": lambda: words(30_000, 100_000, 100),
        "20,000 x 384, 1,000 classes": lambda: blobs(20_000, 384, 1000, spread=0.2),
        "200,000 x 200, 10 classes": lambda: blobs(200_000, 200, 10, spread=0.1),
    }.items():
        (X, y), began = make(), time.perf_counter()
        peak = peak_bytes(lambda X=X, y=y: s1.SoftmaxRegression(s1.L2(1e-4)).fit(X, y))
        took, classes = time.perf_counter() - began, y.max() + 1
        sizes = 8 * X.size, 8 * len(y) * classes, 8 * classes * X.shape[1], peak
        row(name, duration(took), *(f"{size / 1e6:,.0f}" for size in sizes))


def main():
    ten_times()
    wide()


if __name__ == "__main__":
    main()
