"""Unrestricted numbers whose differences matter."""

from collections.abc import Iterable
from typing import Any, TypeVar, final, overload

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.frames import Frame, read_predictions
from sumtoone.contracts.inputs import Matrix
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.table import Selection, Table, read_matrix
from sumtoone.contracts.wire.form import Wired
from sumtoone.contracts.wire.tables import Cells, TableForm
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats, copy_blocks

_K = TypeVar("_K")


@final
class Logits(Table[L], Wired):
    """The output of a linear model or a network before its softmax.

    Minus infinity masks a class. NaN, plus infinity and a row with every class masked are refused.

    Args:
        values: A row for each case and a column for each class. It is copied.
        classes: The label of each column: strings, integers, booleans or Enum members.
    """

    __slots__ = ()
    kind = "logits"
    _form = TableForm
    _cells = Cells(bounded=False)
    _meaning = "logits are unrestricted numbers, not probabilities."
    _remedy = "Call softmax(logits) to get a Distribution."

    def __init__(self, values: Matrix, classes: Iterable[L]) -> None:
        columns = Classes(classes)
        source = read_matrix(values, columns, "Logits")
        logits = np.empty(source.shape)
        for rows, block in copy_blocks(source, logits):
            if not np.vdot(block, block) < np.inf:  # one pass clears a finite block
                _check_infinities(block, rows.start, columns)
        self._hold(logits, columns)

    @overload
    @staticmethod
    def from_frame(frame: Frame) -> "Logits[Any]": ...
    @overload
    @staticmethod
    def from_frame(frame: Frame, classes: Iterable[_K]) -> "Logits[_K]": ...
    @staticmethod
    def from_frame(frame: Frame, classes: Iterable[_K] | None = None) -> "Logits[_K]":
        """From a frame with a column for each class, as in `Distribution.from_frame`."""
        return Logits(*read_predictions(frame, classes, "Logits.from_frame"))

    def __getitem__(self, rows: Selection) -> "Logits[L]":
        return self._select(rows)


def _check_infinities(block: Floats, start: int, classes: Classes[Any]) -> None:
    tops = block.max(axis=1)
    if np.isfinite(tops).all():
        return
    row = int(np.isfinite(tops).argmin())
    if tops[row] == -np.inf:
        raise ContractError(
            f"row {start + row} masks every class with -inf: leave at least one logit finite."
        )
    label = show_label(classes.labels[block[row].argmax()])
    raise ContractError(
        f"row {start + row}, class {label} is {'NaN' if np.isnan(tops[row]) else 'inf'}, but a "
        "logit is finite, or -inf to mask a class. Look for an overflow in the model."
    )
