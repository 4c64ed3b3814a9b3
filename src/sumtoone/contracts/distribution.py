"""Rows that share one unit of probability among exclusive classes."""

from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex, TypeVar, cast, final, overload

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.frames import Frame, read_predictions
from sumtoone.contracts.inputs import Matrix
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.rows import Row, stack_rows
from sumtoone.contracts.table import Selection, Table, read_matrix
from sumtoone.contracts.totals import choose_tolerance, rounding, unit_rows
from sumtoone.contracts.wire.form import Wired
from sumtoone.contracts.wire.tables import Cells, TableForm
from sumtoone.errors import ContractError
from sumtoone.numerics import links
from sumtoone.numerics.arrays import TINY, Floats, Mask, row_sums, seal

_K = TypeVar("_K")


@final
class Distribution(Table[L], Wired):
    """Probabilities of exclusive classes. Every row is validated to sum to one.

    Building one from raw numbers is your assertion that they come from a joint model such as a
    softmax: one-vs-rest scores that were divided by their total look just the same.

    Args:
        values: A row for each case and a column for each class. It is copied.
        classes: The label of each column: strings, integers, booleans or Enum members.
        tolerance: How far a row may miss one and be rescaled, at most 0.05.
            The default is 1e-4, or 4e-3 for float16 and bfloat16 input.
    """

    __slots__ = ()
    kind = "distribution"
    _form = TableForm
    _cells = Cells(bounded=True, unit_rows=True, log_field="log_values")
    _meaning = "its classes exclude each other and share one unit of probability."
    _remedy = "It is a Distribution already: use it as it is."
    _lost = staticmethod(links.underflowed)
    _to_log_scale = staticmethod(links.log)

    def __init__(
        self, values: Matrix, classes: Iterable[L], *, tolerance: float | None = None
    ) -> None:
        columns = Classes(classes)
        source = read_matrix(values, columns, "Distribution")
        self._hold(unit_rows(source, columns, choose_tolerance(tolerance, values)), columns)

    @staticmethod
    def from_log_values(
        values: Matrix,
        classes: Iterable[_K],
        remainder: _K | None = None,
        *,
        tolerance: float | None = None,
    ) -> "Distribution[_K]":
        """From natural-log probabilities, which are kept exactly where they would underflow.

        A top-k list leaves probability out, and is never rescaled to hide that. Name a
        `remainder` class to hold what is left.
        """
        columns = Classes(classes)
        limit = choose_tolerance(tolerance, values)
        logs = read_matrix(values, columns, "from_log_values").astype(np.float64, order="C")
        with np.errstate(over="ignore"):
            shares = np.exp(logs)
            totals = row_sums(shares)
        _check_log_totals(totals, limit + rounding(len(columns)), remainder is not None)
        if remainder is not None:
            if remainder in columns.positions:
                raise ContractError(
                    f"The remainder {show_label(remainder)} is a class already: choose a new label."
                )
            columns = Classes([*columns.labels, remainder])
            rest = np.maximum(1.0 - totals, 0.0)
            shares, logs = np.column_stack([shares, rest]), np.column_stack([logs, links.log(rest)])
            totals += rest
        logs -= np.log(np.where(abs(totals - 1) > rounding(len(columns)), totals, 1.0))[:, None]
        return Distribution._trusted(unit_rows(shares, columns, limit), columns, logs)

    @staticmethod
    def from_rows(
        rows: "Iterable[DistributionRow[_K] | dict[_K, float]]",
        *,
        classes: Iterable[_K] | None = None,
        tolerance: float | None = None,
    ) -> "Distribution[_K]":
        """From rows or plain dicts, matched by label. `classes` defaults to the first row's."""
        return stack_rows(rows, classes, Distribution, DistributionRow, tolerance=tolerance)

    @overload
    @staticmethod
    def from_frame(frame: Frame, *, tolerance: float | None = None) -> "Distribution[Any]": ...
    @overload
    @staticmethod
    def from_frame(
        frame: Frame, classes: Iterable[_K], *, tolerance: float | None = None
    ) -> "Distribution[_K]": ...
    @staticmethod
    def from_frame(
        frame: Frame, classes: Iterable[_K] | None = None, *, tolerance: float | None = None
    ) -> "Distribution[_K]":
        """From a frame with a column for each class.

        Pass `classes` to turn text headers back into integers, booleans or Enum members.
        A pandas index is not kept: rows are later matched to labels by position.
        """
        values, labels = read_predictions(frame, classes, "Distribution.from_frame", bounded=True)
        return Distribution(values, labels, tolerance=tolerance)

    @property
    def log_values(self) -> Floats:
        """Natural-log probabilities, read-only, and exact even where `values` underflows to 0."""
        return seal(self._log_scale())

    @staticmethod
    def _agree(values: Floats, logs: Floats) -> Mask:
        with np.errstate(over="ignore"):
            return np.isclose(np.exp(logs), values, rtol=1e-9, atol=TINY * 1e-9)

    @overload
    def __getitem__(self, rows: Selection) -> "Distribution[L]": ...
    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> "DistributionRow[L]": ...
    def __getitem__(self, rows: Selection | SupportsIndex) -> object:
        if isinstance(rows, int | np.integer):
            return DistributionRow._of(self, int(rows))
        return self._select(rows)

    def __iter__(self) -> "Iterator[DistributionRow[L]]":
        return (self[row] for row in range(len(self)))


@final
class DistributionRow(Row[L]):
    """One row of a Distribution: a read-only mapping from class to probability."""

    __slots__ = ()
    kind = "distribution_row"
    _table_class = Distribution
    _meaning = "it is a single row of a table."
    _remedy = "Call .to_table() on it, or Distribution.from_rows(rows) on several."

    def __init__(self, values: dict[L, float], *, tolerance: float | None = None) -> None:
        self._set_once(_table=Distribution.from_rows([values], tolerance=tolerance))

    def to_table(self) -> Distribution[L]:
        """This row as a one-row Distribution."""
        return cast("Distribution[L]", self._table)


def _check_log_totals(totals: Floats, limit: float, may_fall_short: bool) -> None:
    fine = (totals <= 1 + limit) & (may_fall_short | (totals >= 1 - limit))
    if fine.all():
        return
    row = int(fine.argmin())
    if np.isnan(totals[row]):
        advice = "It holds NaN: use -inf for a class with no probability."
    elif totals[row] < 1:
        advice = "For a top-k list, pass remainder='other' to hold the rest."
    else:
        advice = "For logits, use softmax(Logits(values, classes))."
    if abs(totals[row] - 1) < 0.05:
        advice += " If the logs were rounded, pass a wider tolerance=."
    raise ContractError(f"row {row} sums to {totals[row]:.6g} as probabilities, not 1. {advice}")
