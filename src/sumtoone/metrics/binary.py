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
from sumtoone.numerics.links import log_sigmoid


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
        truth = scores._classes.encode(labels, len(scores))
    shares = row_weights(weights, len(scores), labels, "binary_log_loss")

    def losses(rows: slice) -> Floats:
        log_odds = scores._log_scale(rows)
        yes = truth[rows] if truth.ndim == 2 else truth[rows, None] == np.arange(classes)
        return -row_sums(log_sigmoid(np.where(yes, log_odds, -log_odds)))

    return mean_over_rows(losses, len(scores), classes, shares) / classes
