"""The two unfitted ways to a Distribution."""

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats, row_sums
from sumtoone.numerics.links import log, softmax_rows, underflowed


def softmax(logits: Logits[L]) -> Distribution[L]:
    """exp(logit) over each row's total, stable for logits of any size."""
    require_kind(logits, Logits, "softmax")
    values, logs = softmax_rows(logits._values.__getitem__, (len(logits), len(logits._classes)))
    return Distribution._trusted(values, logits._classes, logs)


def assume_distribution(scores: IndependentScores[L]) -> Distribution[L]:
    """Divide each row of scores by its total.

    This asserts that the classes are exclusive and the scores comparable; nothing checks that.
    With held-out labels, `JointCalibration` is the better way.
    """
    require_kind(scores, IndependentScores, "assume_distribution")

    def log_scores(rows: slice) -> Floats:
        values = scores._values[rows]
        logs = log(values)
        if scores._exact is not None:  # so small a score is its own odds
            np.copyto(logs, scores._exact[rows], where=underflowed(values))
        if not row_sums(values).all() and (empty := logs.max(axis=1) == -np.inf).any():
            raise ContractError(
                f"row {rows.start + empty.argmax()} scores 0 for every class, so it has no total "
                "to divide by. Drop the row, or keep the margins with from_log_odds."
            )
        return logs

    values, logs = softmax_rows(log_scores, (len(scores), len(scores._classes)))
    return Distribution._trusted(values, scores._classes, logs)
