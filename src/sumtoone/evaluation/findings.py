"""Findings in words: miscalibration, true classes ruled out, and classes that are badly off."""

import math
from collections.abc import Sequence

from sumtoone.contracts.display import counted, show_number
from sumtoone.contracts.labels import L, show_label, show_labels
from sumtoone.evaluation.by_class import ClassResult, ClassResults
from sumtoone.evaluation.estimates import Estimate
from sumtoone.metrics.reliability_bins import show_count
from sumtoone.numerics.arrays import Floats

_MOST_DESCRIBED = 5
_FEWEST_ROWS = 5
_NOTICEABLE = 0.05
_FALSE_ALARMS = 0.01  # the chance that a calibrated model has any class called miscounted


def describe_impossible(rows: Sequence[int], labels: Sequence[object]) -> list[str]:
    """A warning about the rows whose true class has probability 0, if there are any."""
    if not rows:
        return []
    return [
        f"The true class has probability 0 in {counted(len(rows), 'row')} "
        f"(row {show_labels(rows, 5)}; class {show_labels(dict.fromkeys(labels), 5)}), so the log "
        "loss is infinite. Check those labels, keep the model's unrounded output, or calibrate it."
    ]


def describe_miscalibration(error: Estimate, confidence: float, accuracy: float) -> list[str]:
    """A warning if the whole interval of the calibration error is above 0.05."""
    if error.lower <= _NOTICEABLE:
        return []
    fault = f"off by {error.value:.1%} on average"
    if abs(confidence - accuracy) > error.value / 2:
        side = "over" if confidence > accuracy else "under"
        fault = f"{side}confident: {confidence:.1%} on average, for an accuracy of {accuracy:.1%}"
    return [f"The top probabilities are {fault}. Calibrate them, as with AutoCalibration()."]


def find_suspects(
    results: ClassResults[L], accuracy: float, size: float, shares: Floats
) -> tuple[tuple[L, ...], list[str]]:
    """The classes that are badly off, worst first, and warnings about them.

    `size` is the effective number of rows. `shares` has a row for each class: its share of the
    rows, its mean probability, and its own effective number of rows.
    """
    found = []
    for label, result, (share, promised, rows) in zip(
        results, results._results, shares.tolist(), strict=True
    ):
        # A few heavily weighted rows must not pass for many.
        scale = min(size, rows / share) if share else size
        surprise = _surprise(share * scale, promised * scale)
        faults = _poorly_predicted(result, share, accuracy) if round(rows) >= _FEWEST_ROWS else []
        twofold = not promised / 2 <= share <= promised * 2
        if twofold and surprise > math.log(2 * len(results) / _FALSE_ALARMS):
            faults.append(
                f"its probabilities add up to {show_count(result.expected_count)}, against a true "
                f"count of {show_count(result.count)}"
            )
        if faults:
            start = f"Class {show_label(label)} ({100 * share:.3g}% of rows) is badly off"
            found.append(((len(faults), surprise), label, f"{start}: {'; '.join(faults)}."))
    found.sort(key=lambda entry: entry[0], reverse=True)
    warnings = [text for _, _, text in found[:_MOST_DESCRIBED]]
    if len(found) > _MOST_DESCRIBED:
        warnings.append(f"In all, {len(found):,} classes are badly off: see suspect_classes.")
    return tuple(label for _, label, _ in found), warnings


def _poorly_predicted(result: ClassResult, share: float, accuracy: float) -> list[str]:
    faults = []
    if result.recall and result.recall.upper < accuracy / 2:
        faults.append(
            f"its recall is {result.recall.value:.1%}, against an accuracy of {accuracy:.1%}"
        )
    # By Gibbs' inequality, a calibrated model scores no class worse than its frequency would.
    if result.log_loss and math.inf > result.log_loss.lower > math.log(2) - math.log(share):
        faults.append(
            f"its log loss is {show_number(result.log_loss.value)}, where predicting its "
            f"frequency would give {show_number(0.0 - math.log(share))}"
        )
    return faults


def _surprise(seen: float, expected: float) -> float:
    """Chernoff's exponent: a count of independent events is this far out with chance <= e^-it."""
    if seen == 0 or expected == 0:
        return expected if seen == 0 else math.inf
    return seen * (math.log(seen) - math.log(expected)) - seen + expected
