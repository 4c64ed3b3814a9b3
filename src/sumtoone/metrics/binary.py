"""Measures that treat each class as its own yes/no question."""

import numpy as np

from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.scores import IndependentScores
from sumtoone.metrics.averages import mean_over_rows, row_weights
from sumtoone.numerics.arrays import Floats, row_sums
from sumtoone.numerics.links import log_sigmoid


def binary_log_loss(
    scores: IndependentScores[L], labels: Labels[L], *, weights: Weights | None = None
) -> float:
    """The mean of all n x K yes/no log losses. It is not comparable with `log_loss`."""
    require_kind(scores, IndependentScores, "binary_log_loss")
    truth = scores._classes.encode(labels, len(scores))
    shares = row_weights(weights, len(scores), labels, "binary_log_loss")
    classes = len(scores._classes)

    def losses(rows: slice) -> Floats:
        log_odds = scores._log_scale(rows)
        yes = truth[rows, None] == np.arange(classes)
        return -row_sums(log_sigmoid(np.where(yes, log_odds, -log_odds)))

    return mean_over_rows(losses, len(scores), classes, shares) / classes
