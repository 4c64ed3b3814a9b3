"""How good predictions are."""

from sumtoone.metrics.binary import binary_log_loss
from sumtoone.metrics.calibration import (
    calibration_error,
    per_class_calibration_error,
    per_class_reliability,
    reliability,
)
from sumtoone.metrics.proper import brier_score, entropy, log_loss
from sumtoone.metrics.ranking import accuracy, top_k_accuracy
from sumtoone.metrics.reliability_bins import Reliability

__all__ = [
    "Reliability",
    "accuracy",
    "binary_log_loss",
    "brier_score",
    "calibration_error",
    "entropy",
    "log_loss",
    "per_class_calibration_error",
    "per_class_reliability",
    "reliability",
    "top_k_accuracy",
]
