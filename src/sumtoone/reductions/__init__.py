"""Multiclass and multilabel models built from binary ones."""

from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.metrics.multilabel import hamming_loss, macro_f1, micro_f1
from sumtoone.metrics.thresholds import cost_thresholds, f1_thresholds
from sumtoone.reductions.coupling import couple

__all__ = [
    "PairwiseScores",
    "cost_thresholds",
    "couple",
    "f1_thresholds",
    "hamming_loss",
    "macro_f1",
    "micro_f1",
]
