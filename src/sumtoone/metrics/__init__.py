"""How good predictions are."""

from sumtoone.metrics.binary import binary_log_loss
from sumtoone.metrics.calibration import (
    calibration_error,
    per_class_calibration_error,
    per_class_reliability,
    reliability,
)
from sumtoone.metrics.multilabel import hamming_loss, macro_f1, micro_f1
from sumtoone.metrics.proper import brier_score, entropy, log_loss
from sumtoone.metrics.ranking import accuracy, top_k_accuracy
from sumtoone.metrics.reliability_bins import Reliability
from sumtoone.metrics.thresholds import cost_thresholds, f1_thresholds

__all__ = [
    "Reliability",
    "accuracy",
    "binary_log_loss",
    "brier_score",
    "calibration_error",
    "cost_thresholds",
    "entropy",
    "f1_thresholds",
    "hamming_loss",
    "log_loss",
    "macro_f1",
    "micro_f1",
    "per_class_calibration_error",
    "per_class_reliability",
    "reliability",
    "top_k_accuracy",
]
