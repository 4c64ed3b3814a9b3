"""`evaluate`: score each row once, then resample the scores."""

import math
from typing import Any

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights, whole_number
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.decisions.costs import Costs
from sumtoone.evaluation.by_class import ClassResult, ClassResults
from sumtoone.evaluation.comparison import Resamples
from sumtoone.evaluation.estimates import Estimate
from sumtoone.evaluation.findings import describe_impossible, describe_miscalibration, find_suspects
from sumtoone.evaluation.report import Evaluation
from sumtoone.evaluation.scoring import ScoredRows, score_rows
from sumtoone.metrics.calibration import Binning, check_bins, class_tallies, errors_of
from sumtoone.metrics.evidence import Evidence, effective_rows
from sumtoone.numerics.arrays import Floats, Indices
from sumtoone.numerics.intervals import (
    Bootstrap,
    absolute_sum_errors,
    bounded_interval,
    percentiles,
    wilson,
)

_SEVERAL = 1.5  # an effective number of rows that is more than one, whatever the rounding


def evaluate(
    d: Distribution[L],
    labels: Labels[L],
    *,
    costs: Costs[Any, L] | None = None,
    weights: Weights | None = None,
    bins: int = 15,
    binning: Binning = "equal_width",
    resamples: int = 1000,
    seed: int = 0,
) -> Evaluation[L]:
    """Audit predictions on held-out rows: every measure with a 95% interval, and each class.

    Args:
        d: The predictions.
        labels: The true class of each row.
        costs: Adds the mean cost of acting on `decide(d, costs)`.
        weights: A non-negative weight for each row. For the intervals, whole numbers count
            repeated rows; with any others, only their proportions matter.
        bins: As in `calibration_error`.
        binning: As in `calibration_error`.
        resamples: How many bootstrap resamples, from 100 to 10,000.
        seed: Fixes the resamples, so that the same call gives the same intervals.
    """
    require_kind(d, Distribution, "evaluate")
    bins = check_bins(bins, binning)
    resamples = whole_number(resamples, "resamples", 100, 10_000)
    seed = whole_number(seed, "seed", 0)
    evidence = Evidence(d, labels, weights, "evaluate")
    rows = score_rows(d, evidence, costs, bins, binning)
    tallies = class_tallies(d, evidence, bins, binning)[1]
    classes, order = d._classes.canonical, d._classes.order
    tallies = tallies if order is None else tallies[:, order]

    bootstrap = Bootstrap(rows.weights, rows.variances, resamples, seed)
    present, slots = _occupied(rows.truth)
    class_weights = bootstrap.sums(1.0, slots, len(present))
    class_losses = bootstrap.sums(rows.losses, slots, len(present))
    draws, gaps = _draw_measures(rows, bootstrap, class_weights, class_losses)
    size = float(_sizes(rows, np.zeros_like(slots), 1)[1][0])

    found = {name: _estimate(name, percentiles(column), size) for name, column in draws.items()}
    accuracy = draws["accuracy"][0]
    found["accuracy"] = Estimate(accuracy, *map(float, wilson(accuracy, np.array(size))))
    error, overstated = draws["calibration_error"][0], absolute_sum_errors(gaps)
    lower, upper = bounded_interval(error, *overstated) if size >= _SEVERAL else (0.0, 1.0)
    found["calibration_error"] = Estimate(error, max(lower, 0.0), min(upper, 1.0))

    losses = dict(zip(present.tolist(), percentiles(class_losses / class_weights).T, strict=True))
    per_class = ClassResults(classes, _class_results(rows, evidence, tallies, losses))
    totals, sizes = _sizes(rows, rows.truth, len(classes))
    shares = np.column_stack([totals / totals.sum(), tallies[1].sum(axis=1) / totals.sum(), sizes])
    suspects, warnings = find_suspects(per_class, accuracy, size, shares)
    confidence = float(np.average(rows.confidence, weights=rows.weights))
    ruled_out = np.isinf(rows.losses)
    impossible = tuple(rows.numbers[ruled_out].tolist())
    options = {"bins": bins, "binning": binning, "resamples": resamples, "seed": seed}
    return Evaluation(
        rows=len(rows.truth),
        accuracy=found["accuracy"],
        log_loss=found["log_loss"],
        relative_log_loss=found.get("relative_log_loss"),
        brier_score=found["brier_score"],
        relative_brier_score=found.get("relative_brier_score"),
        calibration_error=found["calibration_error"],
        realized_cost=found.get("realized_cost"),
        per_class=per_class,
        impossible_rows=impossible,
        suspect_classes=suspects,
        warnings=(
            *describe_impossible(impossible, classes.decode(rows.truth[ruled_out])),
            *warnings,
            *describe_miscalibration(found["calibration_error"], confidence, accuracy),
        ),
        _resamples=Resamples(
            draws,
            overstated,
            size,
            rows.fingerprint(),
            options if costs is None else {**options, "costs": costs},
        ),
    )


def _draw_measures(
    rows: ScoredRows, bootstrap: Bootstrap, class_weights: Floats, class_losses: Floats
) -> tuple[dict[str, Floats], Floats]:
    """Each measure, and each bin's share of the calibration error, as `Bootstrap.sums` has them."""
    total = class_weights.sum(axis=1, keepdims=True)
    means = {"accuracy": rows.hits, "brier_score": rows.squared_errors, "realized_cost": rows.costs}
    draws = {
        name: (bootstrap.sums(terms) / total)[:, 0]
        for name, terms in means.items()
        if terms is not None
    }
    draws["accuracy"] = np.minimum(draws["accuracy"], 1.0)
    draws["log_loss"] = class_losses.sum(axis=1) / total[:, 0]
    frequencies = class_weights / total
    if frequencies[0].max() < 1:
        entropies = -np.vecdot(frequencies, np.log(frequencies))
        draws["relative_log_loss"] = draws["log_loss"] / entropies
        impurities = np.vecdot(frequencies, 1 - frequencies)
        draws["relative_brier_score"] = draws["brier_score"] / impurities
    occupied, slots = _occupied(rows.bins)
    gaps = bootstrap.sums(rows.confidence - rows.hits, slots, len(occupied)) / total
    draws["calibration_error"] = np.abs(gaps).sum(axis=1)
    return draws, gaps


def _class_results(
    rows: ScoredRows, evidence: Evidence, tallies: Floats, losses: dict[int, Floats]
) -> tuple[ClassResult, ...]:
    classes = tallies.shape[1]
    totals, sizes = _sizes(rows, rows.truth, classes)
    columns = zip(
        evidence.counts(totals).tolist(),
        [total * evidence.unit for total in tallies[1].sum(axis=1).tolist()],
        _hit_rates(rows, rows.truth, classes),
        _hit_rates(rows, rows.top, classes),
        [_estimate("log_loss", losses[k], n) if k in losses else None for k, n in enumerate(sizes)],
        errors_of(tallies).tolist(),
        strict=True,
    )
    return tuple(ClassResult(*column) for column in columns)


def _hit_rates(rows: ScoredRows, slots: Indices, size: int) -> list[Estimate | None]:
    totals, sizes = _sizes(rows, slots, size)
    rates = np.bincount(slots, rows.weights * rows.hits, size) / np.where(totals > 0, totals, 1.0)
    found = np.column_stack([totals, rates, *wilson(rates, sizes)]).tolist()
    return [Estimate(*estimate) if total > 0 else None for total, *estimate in found]


def _sizes(rows: ScoredRows, slots: Indices, size: int) -> tuple[Floats, Floats]:
    """The total weight and the effective number of rows in each slot."""
    totals, variances = (
        np.asarray(np.bincount(slots, terms, size), np.float64)
        for terms in (rows.weights, rows.variances)
    )
    return totals, effective_rows(totals, variances)


def _estimate(name: str, found: Floats, size: float) -> Estimate:
    """One row has no spread to resample, which must not pass for certainty."""
    if size >= _SEVERAL or math.isinf(found[0]):
        return Estimate(*found)
    return Estimate(found[0], -math.inf if name == "realized_cost" else 0.0, math.inf)


def _occupied(slots: Indices) -> tuple[Indices, Indices]:
    """The slots in use, and each row's place among them."""
    used = np.bincount(slots) > 0
    return np.flatnonzero(used), (used.cumsum() - 1).take(slots)
