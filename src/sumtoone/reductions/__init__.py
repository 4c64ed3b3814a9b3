"""Multiclass and multilabel models built from binary ones."""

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
    "couple",
]
