"""Fits, predictions and mean metrics for Dask arrays and frames, which are never collected."""

try:
    import distributed  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "sumtoone.dask needs Dask: pip install 'sumtoone[dask]'.", name=error.name
    ) from error

from sumtoone.dask.fitting import fit
from sumtoone.dask.metrics import accuracy, binary_log_loss, brier_score, log_loss, top_k_accuracy
from sumtoone.dask.prediction import Partitioned, predict

__all__ = [
    "Partitioned",
    "accuracy",
    "binary_log_loss",
    "brier_score",
    "fit",
    "log_loss",
    "predict",
    "top_k_accuracy",
]
