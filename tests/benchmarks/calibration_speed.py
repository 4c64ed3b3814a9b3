"""Time to fit a calibrator, beside scikit-learn and probmetrics, with each one's held-out loss.

Every library starts from a float64 array, so our time includes building and checking the table.
"""

from functools import partial

import numpy as np
from scipy.special import softmax

from sumtoone import (
    Distribution,
    IndependentScores,
    IsotonicCalibration,
    Logits,
    MatrixScaling,
    PlattScaling,
    TemperatureScaling,
    VectorScaling,
)
from tests.benchmarks.calibration_cases import (
    HAS_PROBMETRICS,
    GivenLogits,
    clipped_loss,
    fit_probmetrics,
    fit_sklearn,
)
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.data import DATA, LOGIT_SETS, logit_set


def generated(rows, classes):
    """An overconfident model with a bias."""
    rng = np.random.default_rng(classes)
    z = rng.normal(size=(2 * rows, classes)) * np.log(classes + 4)
    y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
    return 2 * z + 0.3 * rng.normal(size=classes), y


def problems():
    for name in LOGIT_SETS if DATA.is_dir() else ():
        logits, y = logit_set(name)
        yield name, logits.astype(np.float64), y
    for rows, classes in ((200, 5), (100_000, 10), (20_000, 50)):
        yield "generated", *generated(rows, classes)


def ours(calibrator, kind, values, y):
    fitted = calibrator.fit(kind(values, range(values.shape[1])), y)
    return lambda new: fitted.apply(kind(new, fitted.classes)).values


def compare(title, contenders, scored=True):
    """`contenders` maps a name to its fit, and to whether that takes logits. Ours is first."""
    heading(
        title,
        "data",
        "rows x classes",
        "ours",
        "fastest peer",
        "ratio",
        *["log loss, ours / peer"] * scored,
    )
    names = list(contenders)
    for name, logits, y in problems():
        half, inputs = len(y) // 2, {True: logits, False: softmax(logits, axis=1)}
        fits = [partial(fit, inputs[raw][:half], y[:half]) for fit, raw in contenders.values()]
        losses = [
            clipped_loss(fit()(inputs[raw][half:]), y[half:])
            for fit, (_, raw) in zip(fits, contenders.values(), strict=True)
        ]
        times = race(*fits, seconds=0.5, rounds=2)
        peer = 1 + int(np.argmin(times[1:]))
        row(
            name,
            f"{half:,} x {logits.shape[1]}",
            duration(times[0]),
            f"{duration(times[peer])} ({names[peer]})",
            f"{times[peer] / times[0]:.1f}x",
            *[f"{losses[0]:.4f} / {losses[peer]:.4f}"] * scored,
        )


def main():
    peers = {"scikit-learn": (partial(fit_sklearn, "temperature", given=GivenLogits), True)}
    if HAS_PROBMETRICS:
        peers["probmetrics"] = (partial(fit_probmetrics, "temp-scaling"), False)
    compare(
        "TemperatureScaling.fit",
        {"ours": (partial(ours, TemperatureScaling(), Logits), True)} | peers,
    )
    for calibrator, method in ((PlattScaling(), "sigmoid"), (IsotonicCalibration(), "isotonic")):
        contenders = {
            "ours": (partial(ours, calibrator, IndependentScores.from_log_odds), True),
            "scikit-learn": (partial(fit_sklearn, method, given=GivenLogits), True),
        }
        compare(f"{type(calibrator).__name__}.fit", contenders, scored=False)
    if not HAS_PROBMETRICS:
        print("\nprobmetrics is not installed, so vector and matrix scaling have no peer here.")
        return
    for calibrator, method in ((VectorScaling(), "svs"), (MatrixScaling(), "sms")):
        contenders = {
            "ours": (partial(ours, calibrator, Distribution), False),
            f"probmetrics {method}": (partial(fit_probmetrics, method), False),
        }
        compare(f"{type(calibrator).__name__}.fit", contenders)


if __name__ == "__main__":
    main()
