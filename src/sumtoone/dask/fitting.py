"""The in-memory fit, with its sums taken over a Dask collection."""

from typing import Any, Never, TypedDict, TypeVar, Unpack, overload

import distributed
import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.inputs import Weights, is_frame, require_same_index
from sumtoone.contracts.labels import Labels, TypedLabels, label_text
from sumtoone.dask.partitions import Collection, compute, require_matrix, sized, split
from sumtoone.dask.sources import cut_partitions
from sumtoone.errors import WrongKindError
from sumtoone.linear.features import read_features
from sumtoone.linear.folds import Folds
from sumtoone.linear.learners import BinaryLogistic, LinearLearner, SoftmaxRegression
from sumtoone.linear.model import SoftmaxModel
from sumtoone.linear.training import TrainingSet, read_targets

_K = TypeVar("_K")
_Learner = SoftmaxRegression | BinaryLogistic
_KEPT_SHARE = 0.25  # of the workers' memory; Dask starts to spill at 0.6


class _Options(TypedDict, total=False):
    weights: Weights | Collection | None
    folds: Folds | None
    groups: Labels[object] | Collection | None


# The first overload catches untyped arrays, which pyright would otherwise take for integers.
@overload
def fit(
    learner: _Learner, X: Collection, y: Collection | NDArray[Never], **options: Unpack[_Options]
) -> SoftmaxModel[Any]: ...
@overload
def fit(
    learner: _Learner, X: Collection, y: NDArray[np.integer[Any]], **options: Unpack[_Options]
) -> SoftmaxModel[int]: ...
@overload
def fit(
    learner: _Learner, X: Collection, y: NDArray[np.str_], **options: Unpack[_Options]
) -> SoftmaxModel[str]: ...
@overload
def fit(
    learner: _Learner, X: Collection, y: NDArray[np.generic], **options: Unpack[_Options]
) -> SoftmaxModel[Any]: ...
@overload
def fit(
    learner: _Learner, X: Collection, y: TypedLabels[_K], **options: Unpack[_Options]
) -> SoftmaxModel[_K]: ...
def fit(
    learner: _Learner,
    X: Any,
    y: object,
    *,
    weights: Weights | Collection | None = None,
    folds: Folds | None = None,
    groups: object = None,
) -> SoftmaxModel[Any]:
    """The model that `learner.fit` would give, on the current Dask client or scheduler.

    X stays on the workers, and may be larger than their memory. Labels and weights are collected.

    Args:
        learner: A `SoftmaxRegression` or `BinaryLogistic`, with any options.
        X: A Dask array (of dense or SciPy sparse chunks) or a Dask data frame.
        y: One label for each row, in Dask or in memory. It need not be chunked like X.
        weights: Likewise. These, `folds` and `groups` are as in `SoftmaxRegression.fit`.
    """
    if not isinstance(learner, LinearLearner):
        raise WrongKindError(
            f"sumtoone.dask.fit takes SoftmaxRegression() or BinaryLogistic(), not {learner!r}. To "
            "spread a reduction's binary fits over a cluster, give its own fit data in memory and "
            "executor=client.get_executor()."
        )
    require_matrix(X, "fit")
    X = X if is_frame(X) else sized(X)
    partitions = split(X)
    rows = partitions.edges[-1]
    index = X[[]] if is_frame(X) else None
    y, given, groups, index = compute([y, weights, groups, index])
    targets = read_targets(y, given, rows)
    require_same_index(X=index, y=y, weights=given, groups=groups)
    width, stored = len(X.columns) if is_frame(X) else int(X.shape[1]), None
    size = rows * width * (8 if is_frame(X) else X.dtype.itemsize)
    if hasattr(X._meta, "tocsr"):
        stored = sum(compute(partitions.map(_stored_cells).parts))
        size = 12 * stored
    keep = size <= _KEPT_SHARE * _cluster_memory()
    sources = cut_partitions(partitions, width, stored, targets, keep)
    names = tuple(map(label_text, X.columns)) if is_frame(X) else None
    # A block's standardised copy may be kept, since it goes with the block within one task.
    return learner._fit(TrainingSet(targets, sources, names, True), folds, groups)


def _stored_cells(part: object) -> int:
    return read_features(part, "fit").cells.size


def _cluster_memory() -> int:
    """The workers' limits in all. Without a cluster it is 0, since to keep X is to collect it."""
    try:
        client: Any = distributed.get_client()
    except ValueError:
        return 0
    limits = client.run(
        lambda dask_worker: dask_worker.memory_manager.memory_limit, on_error="ignore"
    )
    return sum(limit or 0 for limit in limits.values())
