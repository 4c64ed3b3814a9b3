"""Held-out log loss of every calibrator, ours and the peers', on 120 real problems for each seed.

    python -m tests.benchmarks.calibration_quality [seed ...]

AutoCalibration's settings were chosen on seeds 0, 1 and 2. The default seeds played no part in
that, though they draw on the same data sets.
"""

import sys
from functools import partial

import numpy as np

from sumtoone import (
    AutoCalibration,
    DirichletCalibration,
    Distribution,
    IndependentScores,
    IsotonicCalibration,
    JointCalibration,
    MatrixScaling,
    PlattScaling,
    TemperatureScaling,
    VectorScaling,
    assume_distribution,
)
from tests.benchmarks.calibration_cases import (
    HAS_PROBMETRICS,
    MODELS,
    SIZES,
    cases,
    clipped_loss,
    peer_loss,
)
from tests.benchmarks.timing import heading, row
from tests.support.data import DATA

SEEDS = (100, 101, 102)
INPUT, AUTO = "no calibration", "AutoCalibration"
PEERS = {
    "scikit-learn": ["temperature", "sigmoid", "isotonic"],
    "probmetrics": ["temp-scaling", "ts-mix", "guo-ts", "svs", "sms", "isotonic + mixture"],
}


def our_loss(calibrator, kind, case):
    p, y, p_test, y_test = case.split()
    classes = range(p.shape[1])
    result = calibrator.fit(kind(p, classes), y).apply(kind(p_test, classes))
    if isinstance(result, IndependentScores):  # as scikit-learn does
        result = assume_distribution(result)
    return clipped_loss(result.values, y_test)


def methods():
    yield INPUT, lambda case: clipped_loss(*case.split()[2:])
    for kind in (
        AutoCalibration,
        TemperatureScaling,
        VectorScaling,
        MatrixScaling,
        DirichletCalibration,
    ):
        yield kind.__name__, partial(our_loss, kind(), Distribution)
    yield (
        "TemperatureScaling with biases",
        partial(our_loss, TemperatureScaling(bias=True), Distribution),
    )
    for kind in (JointCalibration, PlattScaling, IsotonicCalibration):
        yield kind.__name__, partial(our_loss, kind(), IndependentScores)
    for library, names in PEERS.items():
        if library != "probmetrics" or HAS_PROBMETRICS:
            yield from ((f"{library} {name}", partial(peer_loss, library, name)) for name in names)


def main(seeds=SEEDS):
    if not DATA.is_dir():
        print("Calibration quality needs the reference data sets: set SUMTOONE_DATA.")
        return
    if not HAS_PROBMETRICS:
        print("probmetrics is not installed, so its methods are left out.")
    every = [case for seed in seeds for case in cases(seed)]
    losses = {name: np.array([loss(case) for case in every]) for name, loss in methods()}
    # A peer that raises is scored as if it had left the input alone.
    failed = {name: np.isnan(found) for name, found in losses.items()}
    losses = {name: np.where(failed[name], losses[INPUT], found) for name, found in losses.items()}
    harmed = {name: found > 1.01 * losses[INPUT] for name, found in losses.items()}
    ranked = sorted(losses, key=lambda name: losses[name].mean())

    title = f"Held-out log loss in {len(every)} cases (seeds {', '.join(map(str, seeds))})"
    heading(title, "method", "mean", "over 1% worse than its input", "worst ratio", "raised")
    for name in ranked:
        harm = f"{harmed[name].mean():.1%} ({harmed[name].sum()})"
        worst = f"{(losses[name] / losses[INPUT]).max():.2f}"
        row(name, f"{losses[name].mean():.4f}", harm, worst, failed[name].sum())

    heading("By group", "cases", "count", INPUT, AUTO, "harmed", "best other method")
    groups = {model: [case.model == model for case in every] for model in ["network", *MODELS]}
    groups |= {f"{rows:,} rows": [case.rows == rows for case in every] for rows in SIZES}
    for group, chosen in groups.items():
        means = {name: found[chosen].mean() for name, found in losses.items()}
        rival = min((name for name in ranked if name not in (INPUT, AUTO)), key=means.get)
        shown = [f"{means[name]:.4f}" for name in (INPUT, AUTO, rival)]
        row(group, sum(chosen), *shown[:2], harmed[AUTO][chosen].sum(), f"{shown[2]} ({rival})")

    heading("Where AutoCalibration did harm", "data", "model", "seed", "rows", "before", "after")
    for place in np.flatnonzero(harmed[AUTO]):
        row(*every[place], *(f"{losses[name][place]:.4f}" for name in (INPUT, AUTO)))


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or SEEDS)
