"""A threshold for each label, tuned on held-out rows."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import Weights, is_real
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.metrics.label_sets import LabelSets
from sumtoone.metrics.multilabel import read_answers
from sumtoone.numerics.arrays import Floats, Mask


def f1_thresholds(
    scores: IndependentScores[L], label_sets: LabelSets[L], *, weights: Weights | None = None
) -> dict[L, float]:
    """For each label, the threshold with the best F1 on these rows, which should be held out.

    Each lies midway between two neighbouring scores, and of equally good ones the nearest to 0.5
    is taken. A label that no row has gives F1 nothing to tune, and stays at 0.5.
    """
    every = _cuts(scores, *read_answers(scores, label_sets, weights, "f1_thresholds"))
    return {
        label: cuts.best(cuts.hits / (cuts.hits + cuts.alarms + positives), 0.5)
        if (positives := cuts.hits[-1])
        else 0.5
        for label, cuts in zip(scores.classes, every, strict=True)
    }


def cost_thresholds(
    scores: IndependentScores[L],
    label_sets: LabelSets[L],
    *,
    false_positive: float | Mapping[L, float],
    false_negative: float | Mapping[L, float],
    weights: Weights | None = None,
) -> dict[L, float]:
    """For each label, the threshold with the least cost on these rows, which should be held out.

    Each lies midway between two neighbouring scores. Of equally good ones, the nearest is taken to
    `false_positive / (false_positive + false_negative)`, which is right for calibrated scores.

    Args:
        scores: Predictions for the held-out rows.
        label_sets: Their true labels.
        false_positive: The cost of giving a label wrongly: one number, or one for each label.
        false_negative: The cost of missing a label, likewise.
        weights: How much each row counts.
    """
    every = _cuts(scores, *read_answers(scores, label_sets, weights, "cost_thresholds"))
    alarm = _costs(false_positive, scores._classes, "false_positive")
    miss = _costs(false_negative, scores._classes, "false_negative")
    return {
        label: cuts.best((1 - even) * cuts.hits - even * cuts.alarms, even)
        for label, cuts, even in zip(scores.classes, every, 1 / (1 + miss / alarm), strict=True)
    }


class _Cuts(NamedTuple):
    """Every threshold that gives one label different answers, from the highest down."""

    thresholds: Floats
    hits: Floats  # the weight of the rows that rightly get the label
    alarms: Floats  # and of those that wrongly get it

    def best(self, merits: Floats, preferred: float) -> float:
        rivals = self.thresholds[merits >= merits.max() - 1e-12 * abs(merits).max()]
        return float(rivals[abs(rivals - preferred).argmin()])


def _cuts(scores: IndependentScores[L], truth: Mask, weights: Floats) -> Iterator[_Cuts]:
    live = np.flatnonzero(weights)
    for values, yes in zip(scores._values.T, truth.T, strict=True):
        order = live[np.argsort(-values[live])]
        # Cut m lets the m highest scores through: its threshold is in (below[m], above[m]].
        above, below = np.append(1.0, values[order]), np.append(values[order], 0.0)
        possible = np.append(above[:-1] > below[:-1], True)
        middle = (above + below) / 2
        thresholds = np.where(middle > below, middle, above)
        hits = np.append(0.0, np.cumsum(weights[order] * yes[order]))
        alarms = np.append(0.0, np.cumsum(weights[order] * ~yes[order]))
        yield _Cuts(thresholds[possible], hits[possible], alarms[possible])


def _costs(given: float | Mapping[L, float], classes: Classes[L], name: str) -> Floats:
    costs = classes.align(given, name) if isinstance(given, Mapping) else [given] * len(classes)
    for label, cost in zip(classes.labels, costs, strict=True):
        if not (is_real(cost) and cost > 0):
            raise ContractError(
                f"{name} for {show_label(label)} is {cost!r}: give a positive number, or a dict "
                "with one for each label."
            )
    return np.array(costs, np.float64)
