"""Multilabel targets as users hold them, read into a yes/no table with a column for each label."""

from collections.abc import Collection, Iterable
from collections.abc import Set as AbstractSet
from itertools import chain
from typing import Any, Protocol, TypeAlias

import numpy as np

from sumtoone.contracts.classes import Classes, find_classes
from sumtoone.contracts.display import counted
from sumtoone.contracts.frames import read_predictions
from sumtoone.contracts.inputs import as_numbers, is_frame
from sumtoone.contracts.labels import (
    L,
    TypedLabels,
    as_column,
    plain_label,
    show_label,
    show_labels,
)
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Mask


class Indicators(Protocol):
    """A table of 0 and 1 with a column for each label: an array, a sparse matrix or a frame."""

    @property
    def shape(self) -> tuple[int, ...]: ...


TypedSets: TypeAlias = TypedLabels[AbstractSet[L] | list[L] | tuple[L, ...]]
LabelSets: TypeAlias = TypedSets[L] | Indicators
_COLLECTIONS = (AbstractSet, list, tuple, np.ndarray)


def holds_sets(labels: Any, classes: int) -> bool:
    """Whether these are multilabel targets rather than one label for each row."""
    if len(getattr(labels, "shape", ())) == 2:
        return bool(labels.shape[1] != 1 or classes == 1)
    rows = as_column(labels)
    return len(rows) > 0 and isinstance(rows[0], _COLLECTIONS)


def find_labels(targets: Any, names: Iterable[Any] | None) -> tuple[Classes[Any], Mask]:
    """The labels of a training set in canonical order, and which of them each row has."""
    given = None if names is None else Classes(names, noun="label")
    rows = _rows(targets)
    if rows is None:
        classes, table = _read_table(targets, given)
        return classes.canonical, table if classes.order is None else table[:, classes.order]
    if given is None:
        flat = list(chain.from_iterable(rows))
        if not flat:
            raise ContractError("No row has a label, so there is nothing to learn: give some.")
        try:
            given = find_classes(flat)[0]
        except ContractError:
            for row, labels in enumerate(rows):
                for label in labels:
                    plain_label(label, f"A label of row {row}")
            raise
    return given.canonical, _mark(rows, given.canonical)


def read_label_sets(targets: Any, classes: Classes[Any], count: int) -> Mask:
    """Which of `classes` each of `count` rows has."""
    rows = _rows(targets)
    if rows is not None:
        table = _mark(rows, classes)
    elif is_frame(targets):
        table = _read_table(targets, classes)[1]
    elif classes.canonical.labels == tuple(range(len(classes))):
        table = _read_table(targets, classes.canonical)[1][:, np.array(classes.labels, np.intp)]
    else:
        raise ContractError(
            f"A bare indicator table does not say which column is {show_labels(classes.labels)}. "
            "Pass a frame, or sets: IndependentScores(table, names).above(1) makes them."
        )
    if len(table) != count:
        raise ContractError(
            f"There are {count} rows but {len(table)} label sets: give one for each row."
        )
    return table


def _rows(targets: Any) -> list[Collection[object]] | None:
    """Each row's labels, or None for an indicator table."""
    if len(getattr(targets, "shape", ())) == 2:
        return None
    listed = isinstance(targets, list | tuple)
    column = targets if listed else as_column(targets, "label sets")
    rows: list[Any] = column.tolist() if isinstance(column, np.ndarray) else list(column)
    kinds = set(map(type, rows))
    if not all(issubclass(kind, _COLLECTIONS) for kind in kinds):
        row = next(i for i, labels in enumerate(rows) if not isinstance(labels, _COLLECTIONS))
        raise ContractError(
            f"Row {row} has {rows[row]!r}, but needs a set of labels, as in {{'a', 'b'}} or "
            "set(). With exactly one label in every row, use OneVsRest or SoftmaxRegression."
        )
    if any(issubclass(kind, AbstractSet) for kind in kinds) or len(set(map(len, rows))) != 1:
        return rows
    if len(rows[0]) < 2 or not all(_is_bit(cell) for cell in chain.from_iterable(rows)):
        return rows
    if any(len(set(row)) < len(row) for row in rows):  # a row would not repeat a label
        return None
    raise ContractError(
        "Rows such as [0, 1] could be labels or indicators. Write labels as sets, and an "
        "indicator table as an array."
    )


def _is_bit(cell: object) -> bool:
    return isinstance(cell, int | float | np.number | np.bool_) and cell in (0, 1)


def _mark(rows: list[Collection[object]], classes: Classes[Any]) -> Mask:
    try:
        columns = classes.encode(tuple(chain.from_iterable(rows)))
    except ContractError:
        for row, labels in enumerate(rows):
            for label in labels:
                classes.position(label, f"A label of row {row}")
        raise
    table = np.zeros((len(rows), len(classes)), bool)
    table[np.arange(len(rows)).repeat(np.fromiter(map(len, rows), np.intp)), columns] = True
    return table


def _read_table(targets: Any, classes: Classes[Any] | None) -> tuple[Classes[Any], Mask]:
    """An indicator table. A frame's columns are found by name; `classes` names an array's."""
    caller = "An indicator table"
    if is_frame(targets):
        cells, names = read_predictions(targets, classes.labels if classes else None, caller)
        classes = classes or Classes(names)
    else:
        dense = targets.toarray() if hasattr(targets, "tocsr") else targets
        cells = as_numbers(dense, "indicators", caller)
        classes = classes or Classes(range(cells.shape[1]), noun="label")
    if cells.shape[1] != len(classes):
        raise ContractError(
            f"The indicator table has {counted(cells.shape[1], 'column')} for "
            f"{counted(len(classes), 'label')}: give one column for each."
        )
    table: Mask = cells == 1
    if (odd := cells != table).any():
        row, column = np.argwhere(odd)[0]
        raise ContractError(
            f"Row {row}, label {show_label(classes.labels[column])} of the indicator table is "
            f"{cells[row, column]}, not 0 or 1. To list each row's labels, use sets."
        )
    return classes, table
