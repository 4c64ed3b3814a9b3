"""The result types, their labels and their wire form."""

from sumtoone.contracts.conversions import assume_distribution, softmax
from sumtoone.contracts.distribution import Distribution, DistributionRow
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.scores import IndependentScores, ScoresRow

__all__ = [
    "Distribution",
    "DistributionRow",
    "IndependentScores",
    "Logits",
    "ScoresRow",
    "assume_distribution",
    "softmax",
]
