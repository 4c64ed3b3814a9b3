"""The result types, their labels and their wire form."""

from sumtoone.contracts.conversions import assume_distribution, softmax
from sumtoone.contracts.distribution import Distribution, DistributionRow
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores, ScoresRow
from sumtoone.contracts.wire.tolerance import Tolerance

__all__ = [
    "Distribution",
    "DistributionRow",
    "IndependentScores",
    "Logits",
    "PairwiseScores",
    "ScoresRow",
    "Tolerance",
    "assume_distribution",
    "softmax",
]
