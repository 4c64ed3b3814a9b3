"""Multiclass and multilabel models built from binary ones."""

from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.reductions.coupling import couple

__all__ = ["PairwiseScores", "couple"]
