"""Multiclass and multilabel models built from binary ones."""

from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.metrics.multilabel import hamming_loss, macro_f1, micro_f1
from sumtoone.metrics.thresholds import cost_thresholds, f1_thresholds
from sumtoone.reductions.coupling import couple
from sumtoone.reductions.multilabel import MultiLabel, MultiLabelModel
from sumtoone.reductions.one_vs_one import OneVsOne, OneVsOneModel
from sumtoone.reductions.one_vs_rest import OneVsRest, OneVsRestModel
from sumtoone.reductions.protocols import BinaryLearner, BinaryPredictor

__all__ = [
    "BinaryLearner",
    "BinaryPredictor",
    "MultiLabel",
    "MultiLabelModel",
    "OneVsOne",
    "OneVsOneModel",
    "OneVsRest",
    "OneVsRestModel",
    "PairwiseScores",
    "cost_thresholds",
    "couple",
    "f1_thresholds",
    "hamming_loss",
    "macro_f1",
    "micro_f1",
]
