"""Measures that treat each class as its own yes/no question."""

from collections.abc import Iterator

import numpy as np

from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.scores import IndependentScores
from sumtoone.metrics.averages import mean_over_rows, row_weights
from sumtoone.metrics.label_sets import LabelSets, holds_sets, read_label_sets
from sumtoone.metrics.multilabel import require_scores
from sumtoone.numerics.arrays import Floats, Indices, Mask, row_sums
from sumtoone.numerics.links import log_sigmoid, saturated


def binary_log_loss(
    scores: IndependentScores[L],
    labels: Labels[L] | LabelSets[L],
    *,
    weights: Weights | None = None,
) -> float:
    """The mean of all n x K yes/no log losses. It is not comparable with `log_loss`.

    `labels` has one label for each row or, for a multilabel model, a set of them.
    """
    require_scores(scores, "binary_log_loss")
    classes = len(scores._classes)
    labels = list(labels) if isinstance(labels, Iterator) else labels  # it is read twice
    truth: Mask | Indices
    if holds_sets(labels, classes):
        truth = read_label_sets(labels, scores._classes, len(scores))
    else:
        truth = scores._classes.encode_small(labels, len(scores))
    shares = row_weights(weights, len(scores), labels, "binary_log_loss")

    def losses(rows: slice) -> Floats:
        values = scores._values[rows]
        yes = truth[rows] if truth.ndim == 2 else (np.arange(len(values)), truth[rows])
        with np.errstate(divide="ignore"):
            logs = np.log1p(-values)
            logs[yes] = np.log(values[yes])
        if scores._exact is not None:
            against = -scores._exact[rows]
            against[yes] *= -1
            lost = saturated(values)
            logs[lost] = log_sigmoid(against[lost])
        return -row_sums(logs)

    return mean_over_rows(losses, len(scores), classes, shares) / classes
