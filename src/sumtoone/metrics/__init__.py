"""How good predictions are."""

from sumtoone.metrics.binary import binary_log_loss
from sumtoone.metrics.proper import brier_score, entropy, log_loss
from sumtoone.metrics.ranking import accuracy, top_k_accuracy

__all__ = ["accuracy", "binary_log_loss", "brier_score", "entropy", "log_loss", "top_k_accuracy"]
