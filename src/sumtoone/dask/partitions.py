"""Dask collections as lists of lazy row partitions, and the few calls that drive them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Protocol, TypeAlias, TypeVar

import dask
import dask.array
import numpy as np
from dask.delayed import Delayed, delayed

from sumtoone.errors import ContractError, SumToOneError, WrongKindError

_T = TypeVar("_T")
_dask: Any = dask  # its functions have no annotations


class Collection(Protocol):
    """A Dask array, data frame or series."""

    def __dask_graph__(self) -> object: ...


Lazy: TypeAlias = Delayed


def is_collection(value: object) -> bool:
    """Whether this is a Dask array, data frame or series."""
    return hasattr(value, "__dask_graph__") and hasattr(type(value), "ndim")


def later(function: Callable[..., object], *inputs: object) -> Lazy:
    """A task. Dask searches `inputs` for other tasks, so bind plain data with `partial`."""
    name = getattr(function, "func", function).__name__.strip("_")
    task: Lazy = delayed(function, name=name, pure=False, traverse=False)(*inputs)
    return task


def constant(value: object) -> Lazy:
    """A value that many tasks can share. Unlike scattered data, it outlives a lost worker."""
    return later(partial(_constant, value))


def _constant(value: object) -> object:
    return value


def compute(tasks: Sequence[object]) -> list[Any]:
    """Run on the current scheduler. Anything that is not lazy comes back as it is."""
    return list(_dask.compute(*tasks, traverse=False))


def persist(tasks: Sequence[Lazy]) -> list[Lazy]:
    """Start the tasks, and keep their results for as long as the returned ones are held."""
    return list(_dask.persist(*tasks, traverse=False))


def send(values: Sequence[object]) -> list[Lazy]:
    """Put values on the cluster once, for the tasks of many passes."""
    # Labels and fold weights may be large, and Dask's advice to send them just once is followed.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        return persist([constant(value) for value in values])


@dataclass(frozen=True, eq=False)
class Partitions:
    """Consecutive rows of one whole. Partition i has rows `edges[i]` up to `edges[i + 1]`."""

    parts: list[Lazy]
    edges: list[int]

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(pairwise(self.edges))

    def persist(self) -> "Partitions":
        return Partitions(persist(self.parts), self.edges)

    def map(self, function: Callable[..., object], *others: Sequence[Lazy]) -> "Partitions":
        """`function` of each partition, and of its counterpart in each of `others`."""
        shared = constant(function)
        rows = zip(self.edges, self.parts, *others, strict=False)
        return Partitions([later(from_row, shared, *row) for row in rows], self.edges)


def from_row(function: Callable[..., _T], start: int, *parts: object) -> _T:
    """`function(*parts)`, whose errors say that their row numbers count from `start`."""
    try:
        return function(*parts)
    except SumToOneError as error:
        if start == 0 or isinstance(error, WrongKindError):
            raise
        raise type(error)(
            f"Counting rows from {start}, where a partition begins: {error}"
        ) from None


def require_matrix(X: Any, caller: str) -> None:
    """Refuse anything but a two-dimensional Dask array or data frame."""
    if not is_collection(X):
        raise WrongKindError(
            f"sumtoone.dask.{caller} takes X as a Dask array or data frame, not "
            f"{type(X).__name__}. For data in memory or memory-mapped, call .{caller} itself."
        )
    if X.ndim != 2:
        raise ContractError(
            f"{caller} needs a row for each case and a column for each feature, so X must have 2 "
            f"dimensions, not {X.ndim}. Use X[:, None] for one feature."
        )


def split(collection: Any) -> Partitions:
    """A collection's partitions that have rows, each with all its columns."""
    if isinstance(collection, dask.array.Array):
        array = sized(collection)
        array = array.rechunk(dict.fromkeys(range(1, array.ndim), -1))
        parts, lengths = array.to_delayed().ravel().tolist(), array.chunks[0]
    else:
        parts = collection.to_delayed()
        lengths = compute([later(len, part) for part in parts])
    # With no rows at all, one empty partition still gives a result its type and classes.
    kept = [place for place, length in enumerate(lengths) if length] or [0]
    return Partitions([parts[i] for i in kept], [0, *accumulate(int(lengths[i]) for i in kept)])


def sized(array: Any) -> Any:
    """A Dask array that knows its chunk sizes, which a filter leaves unknown."""
    known = all(size == size for size in array.shape)
    return array if known else array.copy().compute_chunk_sizes()


def split_like(column: Any, like: Partitions, what: str) -> list[Lazy]:
    """Labels or weights, lazy or in memory, cut at the same rows as `like`."""
    if is_collection(column):
        column = sized(column) if isinstance(column, dask.array.Array) else _as_array(column)
    elif isinstance(column, str | set | dict) or not hasattr(column, "__len__"):
        raise WrongKindError(
            f"The {what} must be an array, a series or a list, not {type(column).__name__}."
        )
    if len(column) != like.edges[-1]:
        raise ContractError(
            f"There are {like.edges[-1]} rows but {len(column)} {what}: give one for each row."
        )
    if is_collection(column):
        return split(column.rechunk({0: tuple(stop - start for start, stop in like.spans)})).parts
    by_position = getattr(column, "iloc", column)
    return [constant(by_position[start:stop]) for start, stop in like.spans]


def _as_array(series: Any) -> Any:
    if series.ndim != 1:
        raise WrongKindError("Give labels and weights as one column, frame[name], not as a frame.")
    plain = series if isinstance(series.dtype, np.dtype) else series.astype(object)
    return plain.to_dask_array(lengths=True)
