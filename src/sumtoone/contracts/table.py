"""What Distribution, IndependentScores and Logits share: labelled columns that never change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, preview
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.inputs import Numbers, Series, as_numbers, is_frame, whole_number
from sumtoone.contracts.kinds import Prediction
from sumtoone.contracts.labels import L
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, Indices, Mask, row_blocks, seal
from sumtoone.numerics.ranking import top_columns, top_k_columns

Selection: TypeAlias = slice | Sequence[int] | NDArray[np.integer[Any] | np.bool_] | Series


class Table(Prediction, Exportable, Generic[L]):
    """A row for each case and a column for each class.

    Where float64 cannot hold a value (a probability of 1e-400, a score of 1 - 1e-20), `_exact`
    holds the table on its log scale. It is None when nothing is lost, and is only ever read at
    the cells that `_lost` marks, so no answer for a row depends on the other rows.
    """

    __slots__ = ("_classes", "_exact", "_values")
    _values: Floats
    _classes: Classes[L]
    _exact: Floats | None
    _shows_totals: ClassVar[bool] = False
    _one_column: ClassVar[str] = "For one class use .column(label)"

    @classmethod
    def _trusted(cls, values: Floats, classes: Classes[L], exact: Floats | None = None) -> Self:
        """Wrap arrays that we made ourselves, with neither copy nor check."""
        table = object.__new__(cls)
        table._hold(values, classes, exact)
        return table

    def _hold(self, values: Floats, classes: Classes[L], exact: Floats | None = None) -> None:
        if exact is not None:
            exact = seal(exact) if self._needs(values, exact) else None
        self._set_once(_values=seal(values), _classes=classes, _exact=exact)

    def _needs(self, values: Floats, exact: Floats) -> bool:
        for rows in row_blocks(*values.shape):
            lost = self._lost(values[rows])
            if lost.any() and (exact[rows][lost] != self._to_log_scale(values[rows][lost])).any():
                return True
        return False

    def _parts(self) -> Iterator[tuple[slice, Self]]:
        """The table in pieces whose results for each row are small beside the output."""
        width = self._values.shape[1]
        # Ranking copies a piece only if it has exact logs, or a column for each pair.
        copied = self._exact is not None or width > len(self._classes)
        blocks = row_blocks(len(self), max(width if copied else width // 32, 16), 8 * BLOCK_CELLS)
        for rows in blocks or [slice(0, 0)]:
            yield rows, self if len(blocks) < 2 else self._select(rows)

    @staticmethod
    def _lost(values: Floats, /) -> Mask:
        """The cells whose value does not fix their place on the log scale."""
        return np.zeros(values.shape, bool)

    @staticmethod
    def _to_log_scale(values: Floats, /) -> Floats:
        return values

    def _log_scale(self, rows: slice = slice(None)) -> Floats:
        """Log probabilities, log odds or logits, exact in every cell."""
        values = self._values[rows]
        logs = self._to_log_scale(values)
        if self._exact is not None:
            np.copyto(logs, self._exact[rows], where=self._lost(values))
        return logs

    def _ranks(self) -> Floats:
        """Numbers in the true order of the cells. Lost cells lie outside [0, 1] on a log scale."""
        if self._exact is None:
            return self._values
        return np.where(self._lost(self._values), self._exact, self._values)

    def _top_columns(self) -> Indices:
        return top_columns(self._ranks(), self._classes.order)

    def _top_k_columns(self, k: int) -> Indices:
        k = whole_number(k, "k", 1, len(self._classes))
        return top_k_columns(self._ranks(), k, self._classes.order)

    @property
    def values(self) -> Floats:
        """The numbers, as a read-only float64 array with a column for each of `classes`."""
        return self._values.view()

    @property
    def classes(self) -> tuple[L, ...]:
        """The label of each column."""
        return self._classes.labels

    def top(self) -> list[L]:
        """Each row's best class. A tie goes to the first in sorted (or Enum) order."""
        best: list[L] = []
        for _, part in self._parts():
            best += self._classes.decode(part._top_columns())
        return best

    def top_k(self, k: int) -> list[tuple[L, ...]]:
        """Each row's `k` best classes, best first. Ties fall as in `top`."""
        best: list[tuple[L, ...]] = []
        for _, part in self._parts():
            best += zip(*map(self._classes.decode, part._top_k_columns(k)), strict=True)
        return best

    def column(self, label: L) -> Floats:
        """One class's value in every row, read-only."""
        return self._values[:, self._classes.position(label)]

    def reorder(self, classes: Iterable[L]) -> Self:
        """The same table with its columns in the order of `classes`."""
        wanted = Classes(classes)
        self._classes.columns_in(wanted, "the new order")
        own = self._classes.decode(self._classes.encode(wanted.labels))
        return self._aligned(Classes(own), "the table")

    def _aligned(self, classes: Classes[L], what: str) -> Self:
        """This table with its columns as in `classes`. `what` names it if they do not match."""
        columns = classes.columns_in(self._classes, what)
        if columns is None:
            return self
        exact = None if self._exact is None else self._exact.take(columns, axis=1)
        return self._trusted(self._values.take(columns, axis=1), classes, exact)

    def _select(self, rows: object) -> Self:
        index = rows if isinstance(rows, slice) else self._row_index(rows)
        exact = None if self._exact is None else self._exact[index]
        return self._trusted(self._values[index], self._classes, exact)

    def _row_index(self, rows: object) -> NDArray[Any]:
        index = np.asarray(None if isinstance(rows, tuple) else rows)
        if index.ndim != 1 or (index.size and index.dtype.kind not in "iub"):
            raise WrongKindError(
                f"Rows of {type(self).__name__} are chosen by a slice, a mask or a list of row "
                f"numbers, not {rows!r}. {self._one_column}; for the array, .values."
            )
        return index if index.size else index.astype(np.intp)

    def _frame_columns(self) -> Mapping[Any, object]:
        return dict(zip(self.classes, self._values.T.copy(), strict=True))

    if not TYPE_CHECKING:

        def keys(self):
            # Without this, dict() takes each row of a two-class table for a key and a value.
            raise WrongKindError(
                f"{type(self).__name__} is not a mapping. For JSON, declare it as a pydantic field "
                "or as the endpoint's return type; for a frame, use .to_frame(backend)."
            )

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table) or type(other) is not type(self):
            return NotImplemented
        if len(other) != len(self) or type(other.classes[0]) is not type(self.classes[0]):
            return False
        if other._classes.positions.keys() != self._classes.positions.keys():
            return False
        aligned = other._aligned(self._classes, "the other table")
        return np.array_equal(self._values, aligned._values) and (
            self._exact is aligned._exact or np.array_equal(self._log_scale(), aligned._log_scale())
        )

    def __hash__(self) -> int:
        first_row = self._values[:1].ravel().tolist()
        return hash((type(self), len(self), frozenset(self.classes), frozenset(first_row)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __reduce__(self) -> tuple[object, ...]:
        exact = None if self._exact is None else self._log_scale()
        return type(self)._restore, (self._values, self.classes, exact)

    @classmethod
    def _restore(cls, values: object, classes: Iterable[L], exact: object = None) -> Self:
        """Rebuild a stored table, checking it all again. `exact` is its `_log_scale()`."""
        table: Self = cls(values, classes)  # type: ignore[call-arg]
        return table if exact is None else table._with_exact(exact)

    def _with_exact(self, exact: object) -> Self:
        logs = read_matrix(exact, self._classes, type(self).__name__).astype(np.float64, order="C")
        if logs.shape != self._values.shape:
            raise ContractError(f"There are {len(self)} rows of values but {len(logs)} of logs.")
        for rows in row_blocks(*logs.shape):
            agree = self._agree(self._values[rows], logs[rows])
            if not agree.all():
                row, column = np.argwhere(~agree)[0] + (rows.start, 0)
                raise ContractError(
                    f"Row {row}, class {self.classes[column]!r}: the value "
                    f"{self._values[row, column]} disagrees with its log form {logs[row, column]}. "
                    "Change both together, or leave the log form out."
                )
        return self._trusted(self._values, self._classes, logs)

    @staticmethod
    def _agree(values: Floats, logs: Floats) -> Mask:
        """Where `logs` are `values` on the log scale."""
        return np.equal(values, logs)

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'row')} x {counted(len(self._classes), 'class')}"
        title = f"{type(self).__name__}: {size}"

        def top(row: int) -> int:
            return int(self._select(slice(row, row + 1))._top_columns()[0])

        return preview(title, self._values, self.classes, totals=self._shows_totals, top=top)


def read_matrix(values: object, classes: Classes[Any], caller: str) -> Numbers:
    """Raw numbers with a column for each class. They may still be the caller's memory."""
    if is_frame(values):
        raise WrongKindError(
            f"{caller} would read a frame's columns by position: use from_frame(frame), "
            "which finds them by name."
        )
    array = as_numbers(values, "values", caller)
    if array.shape == (0,):
        return array.reshape(0, len(classes))
    if array.ndim != 2:
        raise ContractError(
            f"{caller} needs a row for each case and a column for each class, not shape "
            f"{array.shape}. Write a single row as [[...]], and a two-class column p as "
            "np.column_stack([1 - p, p])."
        )
    if array.shape[1] != len(classes):
        raise ContractError(
            f"The values have {counted(array.shape[1], 'column')} for "
            f"{counted(len(classes), 'class')}: name one class for each column."
        )
    return array
