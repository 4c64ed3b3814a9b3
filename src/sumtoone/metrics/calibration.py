"""Whether predictions made with probability p come true a share p of the time."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights, whole_number
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.metrics.evidence import Evidence, effective_rows
from sumtoone.metrics.label_sets import LabelSets
from sumtoone.metrics.reliability_bins import Reliability
from sumtoone.numerics.arrays import Floats, Indices, Mask, row_blocks
from sumtoone.numerics.bins import (
    BinTotals,
    bins_between,
    column_tallies,
    mass_edges,
    width_bins,
    width_edges,
)
from sumtoone.numerics.confidence import top_shares
from sumtoone.numerics.intervals import wilson

Binning: TypeAlias = Literal["equal_width", "equal_mass"]
Probabilities: TypeAlias = Distribution[L] | IndependentScores[L]

_MOST_BINS = 10_000
_MOST_SLOTS = 20_000_000  # classes x bins


def calibration_error(
    d: Distribution[L],
    labels: Labels[L],
    *,
    bins: int = 15,
    binning: Binning = "equal_width",
    weights: Weights | None = None,
) -> float:
    """The top-label expected calibration error (ECE), from 0 to 1.

    Rows are binned by the probability of their `top()` class. This is the mean, over rows, of
    the gap between their bin's accuracy and its mean probability. Noise alone keeps it above 0:
    `evaluate` gives an interval that allows for that.

    Args:
        d: The predictions.
        labels: The true class of each row.
        bins: How many bins, at most 10,000. Each is (lower, upper].
        binning: "equal_mass" gives each bin about the same weight, and keeps ties together.
        weights: A non-negative weight for each row.
    """
    require_kind(d, Distribution, "calibration_error")
    bins = check_bins(bins, binning)
    evidence = Evidence(d, labels, weights, "calibration_error")
    shares = evidence.shares
    totals = BinTotals(bins)
    for rows, places, confidence, hits in binned_top(d, evidence, bins, binning)[1]:
        confidence -= hits
        totals.add(places, confidence if shares is None else confidence * shares[rows])
    return float(np.abs(totals.sums()).sum() / (len(d) if shares is None else shares.sum()))


def reliability(
    d: Distribution[L],
    labels: Labels[L],
    *,
    bins: int = 15,
    binning: Binning = "equal_width",
    weights: Weights | None = None,
) -> Reliability:
    """The bins behind `calibration_error`, which takes the same arguments.

    For the intervals, whole-number weights count repeated rows; with any others, only their
    proportions matter.
    """
    require_kind(d, Distribution, "reliability")
    bins = check_bins(bins, binning)
    evidence = Evidence(d, labels, weights, "reliability")
    sums = np.zeros((4, bins))
    edges, blocks = binned_top(d, evidence, bins, binning)
    for block in blocks:
        sums += _tally(evidence, bins, *block)
    return _reliability(evidence, edges, sums)


def per_class_calibration_error(
    table: Probabilities[L],
    labels: Labels[L] | LabelSets[L],
    *,
    bins: int = 15,
    binning: Binning = "equal_width",
    weights: Weights | None = None,
) -> dict[L, float]:
    """Each class's calibration error, with its column read as "is it this class?" in every row.

    A rare class has a small error even when it is badly off: compare it with the class's share
    of the rows. With IndependentScores, `labels` may hold a set for each row. Options are as in
    `calibration_error`.
    """
    require_kind(table, (Distribution, IndependentScores), "per_class_calibration_error")
    bins = check_bins(bins, binning)
    evidence = Evidence(table, labels, weights, "per_class_calibration_error")
    errors = errors_of(class_tallies(table, evidence, bins, binning)[1])
    return dict(zip(table.classes, errors.tolist(), strict=True))


def per_class_reliability(
    table: Probabilities[L],
    labels: Labels[L] | LabelSets[L],
    *,
    bins: int = 15,
    binning: Binning = "equal_width",
    weights: Weights | None = None,
) -> dict[L, Reliability]:
    """The bins behind `per_class_calibration_error`, which takes the same arguments."""
    require_kind(table, (Distribution, IndependentScores), "per_class_reliability")
    bins = check_bins(bins, binning)
    evidence = Evidence(table, labels, weights, "per_class_reliability")
    edges, sums = class_tallies(table, evidence, bins, binning)
    return {
        label: _reliability(evidence, edges[column], sums[:, column])
        for column, label in enumerate(table.classes)
    }


def check_bins(bins: int, binning: Binning) -> int:
    """The number of bins, once both options are known to be sound."""
    if binning not in get_args(Binning):
        raise ContractError(f"binning must be 'equal_width' or 'equal_mass', not {binning!r}.")
    return whole_number(bins, "bins", 1, _MOST_BINS)


def binned_top(
    d: Distribution[Any], evidence: Evidence, bins: int, binning: Binning
) -> tuple[Floats, Iterable[tuple[slice, Indices, Floats, Mask]]]:
    """The edges; then, block by block, the rows with each one's bin, confidence and hit."""
    blocks: Iterable[tuple[slice, Floats, Mask]] = (
        (rows, *top_shares(d._values[rows], evidence.codes[rows], d._classes.order))
        for rows in row_blocks(len(d), 1)
    )
    if binning == "equal_width":
        edges, place = width_edges(bins), width_bins
    else:
        blocks = list(blocks)
        every = np.concatenate([confidence for _, confidence, _ in blocks])
        edges, place = mass_edges(every, evidence.shares, bins), bins_between
    return edges, ((rows, place(top, edges), top, hits) for rows, top, hits in blocks)


def class_tallies(
    table: Probabilities[Any], evidence: Evidence, bins: int, binning: Binning
) -> tuple[Floats, Floats]:
    """Each column's edges, and its sums as `column_tallies` lays them out."""
    values, classes = table._values, len(table._classes)
    if classes * bins > _MOST_SLOTS:
        raise ContractError(
            f"{classes:,} classes with {bins:,} bins each need {classes * bins * 32 / 1e9:.1f} GB: "
            f"pass bins={max(_MOST_SLOTS // classes, 1)} or fewer."
        )
    if binning == "equal_width":
        edges = width_edges(bins)
        sums = column_tallies(values, evidence.truth, evidence.weights, evidence.variances, edges)
        return np.broadcast_to(edges, (classes, bins + 1)), sums
    edges, sums = np.empty((classes, bins + 1)), np.empty((4, classes, bins))
    for k in range(classes):
        column = np.ascontiguousarray(values[:, k])
        edges[k] = mass_edges(column, evidence.shares, bins)
        places = bins_between(column, edges[k])
        hits = evidence.truth[:, k] if evidence.truth.ndim == 2 else evidence.truth == k
        sums[:, k] = _tally(evidence, bins, slice(None), places, column, hits)
    return edges, sums


def errors_of(sums: Floats) -> Floats:
    """The calibration error of tallies whose last axis is the bins."""
    return np.asarray(np.abs(sums[1] - sums[2]).sum(axis=-1) / sums[0].sum(axis=-1))


def _tally(
    evidence: Evidence, bins: int, rows: slice, places: Indices, values: Floats, hits: Mask
) -> Floats:
    weights, variances = evidence.weights[rows], evidence.variances
    terms = weights, weights * values, weights * hits
    last = weights if variances is None else variances[rows]
    return np.array([np.bincount(places, term, bins) for term in (*terms, last)])


def _reliability(evidence: Evidence, edges: Floats, sums: Floats) -> Reliability:
    occupied = np.flatnonzero(sums[0])
    weight, value, hits, variance = sums[:, occupied]
    # Weights summed in two orders can differ in the last bit.
    frequency = np.minimum(hits / weight, 1.0)
    return Reliability(
        edges[occupied],
        edges[occupied + 1],
        evidence.counts(weight),
        np.minimum(value / weight, 1.0),
        frequency,
        *wilson(frequency, effective_rows(weight, variance)),
        float(errors_of(sums)),
    )
