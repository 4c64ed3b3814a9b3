"""One row of a table, as a read-only mapping from class to number."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.kinds import Prediction, refuse_prediction
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.table import Table
from sumtoone.contracts.wire.form import Wired
from sumtoone.contracts.wire.rows import RowForm
from sumtoone.errors import ContractError, WrongKindError

_T = TypeVar("_T", bound=Table[Any])


class Row(Prediction, Wired, Mapping[L, float]):
    """A view of a one-row table, so that it keeps every promise and exact value of one."""

    __slots__ = ("_table",)
    _form = RowForm
    _table: Table[L]

    @classmethod
    def _of(cls, table: Table[L], row: int = 0) -> Any:
        if not -len(table) <= row < len(table):
            raise IndexError(f"There is no row {row} in a table of {len(table)} rows.")
        start = row % len(table)
        return cls._over(table if len(table) == 1 else table._select(slice(start, start + 1)))

    @classmethod
    def _over(cls, table: Table[L]) -> Any:
        """The row of a one-row table."""
        row = object.__new__(cls)
        _set_table(row, table)
        return row

    def top(self) -> L:
        """The best class. A tie goes to the first in sorted (or Enum) order."""
        return self._table.top()[0]

    def __getitem__(self, label: L) -> float:
        try:
            return self._table._values.item(self._table._classes.position(label))
        except ContractError:
            raise KeyError(label) from None

    if not TYPE_CHECKING:

        def get(self, key, default=None):
            # A discriminated union takes a Mapping's tag from get("kind", PydanticUndefined),
            # never from the attribute. For every other caller that key is a class, or absent.
            if type(default).__name__ == "PydanticUndefinedType" and key == "kind":
                return self.kind
            return super().get(key, default)

    def __iter__(self) -> Iterator[L]:
        return iter(self._table.classes)

    def __len__(self) -> int:
        return len(self._table.classes)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Row):
            return self._table == other._table
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self._table)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self)._of, (self._table,)

    def __repr__(self) -> str:
        shown = self._table.classes if len(self) <= 12 else self._table.top_k(8)[0]
        cells = [f"{show_label(label)}: {self[label]:.4g}" for label in shown]
        cells += [f"... {len(self) - len(shown)} smaller"] * (len(shown) < len(self))
        total = f", total {self._table._values.sum():.3f}" * self._table._shows_totals
        return f"{type(self).__name__}({{{', '.join(cells)}}}{total})"


_set_table = vars(Row)["_table"].__set__


def stack_rows(
    rows: Iterable[object],
    classes: Iterable[Any] | None,
    kind: type[_T],
    row_kind: type[Row[Any]],
    **options: object,
) -> _T:
    """A validated table from rows of its own kind, or plain dicts, matched by label."""
    caller = f"{kind.__name__}.from_rows"
    if not isinstance(rows, kind):
        refuse_prediction(rows, caller)
    if isinstance(rows, Mapping):
        raise WrongKindError(f"{caller} takes a list of rows: write a single one as [row].")
    columns = None if classes is None else Classes(classes)
    values: list[object] = []
    with_exact: dict[int, Table[Any]] = {}
    for place, row in enumerate(rows):
        if not isinstance(row, row_kind | dict):
            refuse_prediction(row, caller)
            raise WrongKindError(
                f"{caller} takes {row_kind.__name__} or plain dicts, but row {place} is a "
                f"{type(row).__name__}."
            )
        columns = columns or Classes(list(row))
        if isinstance(row, dict):
            values.append(columns.align(row, f"row {place}"))
            continue
        table = row._table._aligned(columns, f"row {place}")
        values.append(table._values[0])
        if table._exact is not None:
            with_exact[place] = table
    if columns is None:
        raise ContractError(f"{caller} has no rows to take the classes from: pass classes=.")
    result: _T = kind(values, columns.labels, **options)  # type: ignore[call-arg]
    if not with_exact:
        return result
    logs = np.array(result._log_scale())
    for place, table in with_exact.items():
        logs[place] = table._log_scale()[0]
    return kind._trusted(result._values, result._classes, logs)
