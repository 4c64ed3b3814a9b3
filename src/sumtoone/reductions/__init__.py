"""Multiclass and multilabel models built from binary ones."""

from sumtoone.contracts.pairwise import PairwiseScores

__all__ = ["PairwiseScores"]
