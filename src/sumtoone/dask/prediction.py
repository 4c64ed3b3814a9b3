"""Predictions that stay in partitions, each a validated table."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, Protocol, TypeVar, cast, final

import numpy as np
from dask.delayed import Delayed

from sumtoone.contracts.display import counted
from sumtoone.contracts.kinds import Immutable
from sumtoone.contracts.table import Table
from sumtoone.dask.partitions import Collection, Partitions, compute, require_matrix, split
from sumtoone.errors import ContractError, WrongKindError

_T = TypeVar("_T", bound=Table[Any])
_T_co = TypeVar("_T_co", bound=Table[Any], covariant=True)


class _Model(Protocol[_T_co]):
    def predict(self, X: Any, /) -> _T_co: ...


@final
class Partitioned(Immutable, Generic[_T_co]):
    """What `predict` returns: a lazy table for each partition of X, such as a `Distribution`."""

    __slots__ = ("_tables",)
    _tables: Partitions

    def __init__(self, tables: Partitions) -> None:
        self._set_once(_tables=tables)

    def map(self, function: Callable[[_T_co], _T]) -> "Partitioned[_T]":
        """Turn each table into another of the same rows, as `couple` or a calibrator's `apply`."""
        return Partitioned(self._tables.map(partial(_table_from, function)))

    def persist(self) -> "Partitioned[_T_co]":
        """Keep the tables on the workers, so that each use does not predict them again."""
        return Partitioned(self._tables.persist())

    def compute(self) -> _T_co:
        """All rows as one table in this process."""
        first, *rest = compute(self._tables.parts)
        tables = [first, *(table._aligned(first._classes, "a partition") for table in rest)]
        if other := next((type(t) for t in tables if type(t) is not type(first)), None):
            raise WrongKindError(f"The partitions mix {type(first).__name__} and {other.__name__}.")
        logs = None
        if any(table._exact is not None for table in tables):
            logs = np.concatenate([table._log_scale() for table in tables])
        values = np.concatenate([table.values for table in tables])
        return cast("_T_co", first._trusted(values, first._classes, logs))

    def to_delayed(self) -> list[Delayed]:
        """Each partition's table, in row order, for tasks of your own."""
        return list(self._tables.parts)

    def __len__(self) -> int:
        return self._tables.edges[-1]

    def __reduce__(self) -> tuple[object, ...]:
        return Partitioned, (self._tables,)

    def __repr__(self) -> str:
        parts = counted(len(self._tables.parts), "partition")
        return f"Partitioned: {counted(len(self), 'row')} in {parts}"


def predict(model: _Model[_T], X: Collection) -> Partitioned[_T]:
    """Any model's `predict` on each partition of a Dask array or data frame, lazily."""
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise WrongKindError(f"predict needs a fitted model, not {model!r}: call fit first.")
    require_matrix(X, "predict")
    return Partitioned(split(X).map(partial(_table_from, model.predict)))


def _table_from(function: Callable[[Any], object], part: Any) -> Table[Any]:
    table = function(part)
    if not isinstance(table, Table):
        raise WrongKindError(
            f"Each partition must give a table such as a Distribution, not {type(table).__name__}. "
            "Wrap a scikit-learn estimator in sumtoone.sklearn.distribution_model, and for other "
            "results use to_delayed()."
        )
    rows = len(part) if isinstance(part, Table) else part.shape[0]
    if len(table) != rows:
        raise ContractError(f"A partition of {rows} rows gave {len(table)}: keep every row.")
    return table
