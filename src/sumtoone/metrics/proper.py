"""Measures that mean something only when each row sums to one."""

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.metrics.averages import mean_over_rows, row_weights
from sumtoone.numerics.arrays import Floats, Indices, pick
from sumtoone.numerics.links import log, underflowed
from sumtoone.numerics.shares import row_entropies, squared_errors


def log_loss(d: Distribution[L], labels: Labels[L], *, weights: Weights | None = None) -> float:
    """The mean of -ln p(true class). Nothing is clipped: a true class at exactly 0 gives inf."""
    require_kind(d, Distribution, "log_loss")
    truth = d._classes.encode_small(labels, len(d))
    shares = row_weights(weights, len(d), labels, "log_loss")
    return 0.0 - mean_over_rows(lambda rows: true_logs(d, truth, rows), len(d), 1, shares)


def brier_score(d: Distribution[L], labels: Labels[L], *, weights: Weights | None = None) -> float:
    """The mean over rows of the squared error summed over classes: 0 to 2, for any K."""
    require_kind(d, Distribution, "brier_score")
    truth = d._classes.encode_small(labels, len(d))
    shares = row_weights(weights, len(d), labels, "brier_score")
    return mean_over_rows(
        lambda rows: squared_errors(d._values[rows], truth[rows]), len(d), len(d._classes), shares
    )


def entropy(d: Distribution[L]) -> Floats:
    """Each row's uncertainty in nats: 0 when certain, ln K when uniform."""
    require_kind(d, Distribution, "entropy")
    return row_entropies(d._values)


def true_logs(d: Distribution[L], truth: Indices, rows: slice = slice(None)) -> Floats:
    """The exact log probability of each row's true column."""
    shares = pick(d._values[rows], truth[rows])
    if d._exact is None:
        return log(shares)
    return np.where(underflowed(shares), pick(d._exact[rows], truth[rows]), log(shares))
