"""Separate yes/no answers for each class, with any total."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, SupportsIndex, TypeVar, cast, final, overload

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.frames import Frame, read_predictions
from sumtoone.contracts.inputs import Matrix, is_real
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.rows import Row, stack_rows
from sumtoone.contracts.table import Selection, Table, read_matrix
from sumtoone.contracts.wire.form import Wired
from sumtoone.contracts.wire.tables import Cells, TableForm
from sumtoone.errors import ContractError
from sumtoone.numerics import links
from sumtoone.numerics.arrays import TINY, Floats, Mask, all_within, copy_blocks, row_blocks, seal

_K = TypeVar("_K")


@final
class IndependentScores(Table[L], Wired):
    """A separate probability in [0, 1] for each class, as from one-vs-rest or multilabel models.

    Rows may have any total. Scores that happen to sum to one are still scores.

    Args:
        values: A row for each case and a column for each class. It is copied.
        classes: The label of each column: strings, integers, booleans or Enum members.
    """

    __slots__ = ()
    kind = "independent_scores"
    _form = TableForm
    _cells = Cells(bounded=True, log_field="log_odds")
    _meaning = "each score answers its own yes/no question, so a row can total 1.33 or 0.35."
    _remedy = (
        "Fit JointCalibration() on held-out rows to get a Distribution, or use a joint model such "
        "as SoftmaxRegression. assume_distribution(scores) divides by the total, unfitted. "
        "To score them as they are, use binary_log_loss."
    )
    _shows_totals = True
    _lost = staticmethod(links.saturated)
    _to_log_scale = staticmethod(links.logit)

    def __init__(self, values: Matrix, classes: Iterable[L]) -> None:
        columns = Classes(classes)
        source = read_matrix(values, columns, "IndependentScores")
        scores = np.empty(source.shape)
        for rows, block in copy_blocks(source, scores):
            if not all_within(block, 1.0):
                raise _out_of_range(block, rows.start, columns)
        self._hold(scores, columns)

    @staticmethod
    def from_log_odds(values: Matrix, classes: Iterable[_K]) -> "IndependentScores[_K]":
        """From margins, whose order is kept even where the sigmoid saturates."""
        columns = Classes(classes)
        margins = read_matrix(values, columns, "from_log_odds").astype(np.float64, order="C")
        if margins.size and np.isnan(margins.min()):
            row, column = np.argwhere(np.isnan(margins))[0]
            raise ContractError(
                f"row {row}, class {show_label(columns.labels[column])} has NaN for its log odds: "
                "fill it in or drop the row."
            )
        return IndependentScores._trusted(links.sigmoid(margins), columns, margins)

    @staticmethod
    def from_rows(
        rows: "Iterable[ScoresRow[_K] | dict[_K, float]]", *, classes: Iterable[_K] | None = None
    ) -> "IndependentScores[_K]":
        """From rows or plain dicts, matched by label. `classes` defaults to the first row's."""
        return stack_rows(rows, classes, IndependentScores, ScoresRow)

    @overload
    @staticmethod
    def from_frame(frame: Frame) -> "IndependentScores[Any]": ...
    @overload
    @staticmethod
    def from_frame(frame: Frame, classes: Iterable[_K]) -> "IndependentScores[_K]": ...
    @staticmethod
    def from_frame(frame: Frame, classes: Iterable[_K] | None = None) -> "IndependentScores[_K]":
        """From a frame with a column for each class, as in `Distribution.from_frame`."""
        caller = "IndependentScores.from_frame"
        return IndependentScores(*read_predictions(frame, classes, caller, bounded=True))

    @property
    def log_odds(self) -> Floats:
        """log(s / (1 - s)), read-only, and exact even where `values` rounds to 0 or 1."""
        return seal(self._log_scale())

    def above(self, threshold: float | Mapping[L, float]) -> list[frozenset[L]]:
        """Each row's classes that score at or above one threshold, or one for each class."""
        limits, width = self._limits(threshold), len(self._classes)
        result: list[frozenset[L]] = []
        for rows in row_blocks(len(self), width):
            reached = self._values[rows] >= limits
            cells = np.flatnonzero(reached)
            labels = self._classes.decode(cells % width)
            edges = cells.searchsorted(np.arange(0, reached.size + 1, width)).tolist()
            # Equal sets are shared: a million apart would keep the garbage collector busy.
            seen: dict[frozenset[L], frozenset[L]] = {}
            found = (frozenset(labels[start:end]) for start, end in pairwise(edges))
            result += [seen.setdefault(one, one) for one in found]
        return result

    def _reaches(self, threshold: float | Mapping[L, float]) -> Mask:
        return self._values >= self._limits(threshold)

    def _limits(self, threshold: float | Mapping[L, float]) -> Floats:
        if isinstance(threshold, Mapping):
            limits = self._classes.align(threshold, "the thresholds")
        else:
            limits = [threshold]
        for label, limit in zip(self.classes, limits, strict=False):
            if not (is_real(limit) and 0 <= limit <= 1):
                raise ContractError(
                    f"The threshold for {show_label(label)} is {limit!r}: give a number from "
                    "0 to 1, or a dict with one for each class."
                )
        return np.array(limits, np.float64)

    @staticmethod
    def _agree(values: Floats, logs: Floats) -> Mask:
        return np.isclose(links.sigmoid(logs), values, rtol=1e-12, atol=TINY)

    @overload
    def __getitem__(self, rows: Selection) -> "IndependentScores[L]": ...
    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> "ScoresRow[L]": ...
    def __getitem__(self, rows: Selection | SupportsIndex) -> object:
        if isinstance(rows, int | np.integer):
            return ScoresRow._of(self, int(rows))
        return self._select(rows)

    def __iter__(self) -> "Iterator[ScoresRow[L]]":
        return (self[row] for row in range(len(self)))


@final
class ScoresRow(Row[L]):
    """One row of IndependentScores: a read-only mapping from class to score."""

    __slots__ = ()
    kind = "scores_row"
    _table_class = IndependentScores
    _meaning = IndependentScores._meaning
    _remedy = f"Call .to_table() to get IndependentScores. {IndependentScores._remedy}"

    def __init__(self, values: dict[L, float]) -> None:
        self._set_once(_table=IndependentScores.from_rows([values]))

    def to_table(self) -> IndependentScores[L]:
        """This row as one-row IndependentScores."""
        return cast("IndependentScores[L]", self._table)


def _out_of_range(block: Floats, start: int, classes: Classes[Any]) -> ContractError:
    row, column = np.argwhere(~((block >= 0) & (block <= 1)))[0]
    cell, advice = (
        block[row, column],
        "For margins or log odds, use IndependentScores.from_log_odds.",
    )
    if np.isnan(cell):
        cell, advice = "NaN", "Fill it in or drop the row."
    return ContractError(
        f"row {start + row}, class {show_label(classes.labels[column])} is {cell}, "
        f"but a score lies in [0, 1]. {advice}"
    )
