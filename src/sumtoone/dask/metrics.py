"""The mean metrics, taken in each partition by the in-memory function and then averaged."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from sumtoone import metrics
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights, as_numbers, as_weights, require_same_index
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.scores import IndependentScores
from sumtoone.dask.partitions import Collection, compute, split_like
from sumtoone.dask.prediction import Partitioned
from sumtoone.errors import WrongKindError
from sumtoone.metrics.averages import mean_over_rows, row_weights
from sumtoone.metrics.label_sets import LabelSets
from sumtoone.metrics.ranking import Ranked

_Labels: TypeAlias = Labels[L] | Collection
_Weights: TypeAlias = Weights | Collection | None


def log_loss(
    d: Partitioned[Distribution[L]], labels: _Labels[L], *, weights: _Weights = None
) -> float:
    """`sumtoone.log_loss`. Labels and weights may be in Dask, chunked in any way, or in memory."""
    return _mean(metrics.log_loss, d, labels, weights)


def brier_score(
    d: Partitioned[Distribution[L]], labels: _Labels[L], *, weights: _Weights = None
) -> float:
    """`sumtoone.brier_score`, by partition."""
    return _mean(metrics.brier_score, d, labels, weights)


def accuracy(
    table: Partitioned[Ranked[L]], labels: _Labels[L], *, weights: _Weights = None
) -> float:
    """`sumtoone.accuracy`, by partition."""
    return _mean(metrics.accuracy, table, labels, weights)


def top_k_accuracy(
    table: Partitioned[Ranked[L]], labels: _Labels[L], k: int, *, weights: _Weights = None
) -> float:
    """`sumtoone.top_k_accuracy`, by partition."""
    return _mean(metrics.top_k_accuracy, table, labels, weights, k=k)


def binary_log_loss(
    scores: Partitioned[IndependentScores[L]],
    labels: _Labels[L] | LabelSets[L],
    *,
    weights: _Weights = None,
) -> float:
    """`sumtoone.binary_log_loss`, by partition."""
    return _mean(metrics.binary_log_loss, scores, labels, weights)


def _mean(
    metric: Callable[..., float],
    predictions: object,
    labels: object,
    weights: object,
    **options: object,
) -> float:
    name = metric.__name__
    if not isinstance(predictions, Partitioned):
        raise WrongKindError(
            f"sumtoone.dask.{name} needs what sumtoone.dask.predict returns, not "
            f"{type(predictions).__name__}. For a table in memory, use sumtoone.{name}."
        )
    row_weights(None, len(predictions), labels, name)  # refuses a mean over no rows
    require_same_index(labels=labels, weights=weights)
    tables = predictions._tables
    columns = [split_like(labels, tables, "labels")]
    if weights is not None:
        columns.append(split_like(weights, tables, "weights"))
    results = tables.map(partial(_in_partition, partial(metric, **options)), *columns)
    means, mean_weights = np.array(compute(results.parts)).T
    shares: Any = row_weights(mean_weights, len(means), None, name)
    return mean_over_rows(means.__getitem__, len(means), 1, shares * np.diff(tables.edges))


def _in_partition(
    metric: Callable[..., float], table: Any, labels: object, weights: Any = None
) -> tuple[float, float]:
    """The partition's mean, and the mean weight of its rows."""
    if weights is None:
        return metric(table, labels), 1.0
    if not as_numbers(weights, "weights", "weights=").any():
        return metric(table, labels), 0.0  # it counts for nothing, but is still checked
    checked: Any = as_weights(weights, len(table))
    most = checked.max()  # scaled by this, no sum overflows
    return metric(table, labels, weights=checked), (checked / most).mean() * most
