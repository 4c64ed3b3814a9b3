"""From pairwise scores to the distribution that agrees best with them."""

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.kinds import Prediction, require_kind
from sumtoone.contracts.labels import L
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.errors import WrongKindError
from sumtoone.numerics.coupling import couple_rows


def couple(pairwise: PairwiseScores[L]) -> Distribution[L]:
    """The distribution p whose ratios p_i / (p_i + p_j) agree best with the pairwise scores.

    This is the second method of Wu, Lin and Weng (2004), solved exactly. Scores that came from a
    distribution give it back, and scores of exactly 0 or 1 need no clipping.
    """
    if not isinstance(pairwise, Prediction):
        raise WrongKindError(
            f"couple needs PairwiseScores, not {type(pairwise).__name__}: wrap one-vs-one output "
            "in PairwiseScores(values, classes)."
        )
    require_kind(pairwise, PairwiseScores, "couple")
    classes = pairwise._classes.canonical  # so that the column order cannot change a bit
    ordered = pairwise._aligned(classes, "the scores")
    values, logs = couple_rows(ordered._values, ordered._exact, len(classes))
    return Distribution._trusted(values, classes, logs)._aligned(pairwise._classes, "the scores")
