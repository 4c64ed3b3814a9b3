"""The classes of a table: which column a label names, and the order that breaks ties."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from itertools import islice
from operator import lt
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.labels import (
    L,
    as_column,
    canonical_key,
    label_text,
    plain_label,
    show_label,
    show_labels,
)
from sumtoone.contracts.lookup import Lookup
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Indices, row_blocks

_V = TypeVar("_V")


class Classes(Generic[L]):
    """Distinct labels of one type, in column order. Tables that share classes share this."""

    def __init__(self, labels: Iterable[L], *, noun: str = "class", mixed: bool = False) -> None:
        """`noun` names a label in messages; `mixed` allows several types, as actions need."""
        self.noun = noun
        given = as_column(labels, f"{noun} labels")
        plain: tuple[Any, ...] = tuple(given.tolist() if isinstance(given, np.ndarray) else given)
        kinds = set(map(type, plain))
        if not kinds <= {str, int, bool}:
            plain = tuple(plain_label(x, f"The {noun} at place {i}") for i, x in enumerate(plain))
            kinds = set(map(type, plain))
        if not plain:
            raise ContractError(f"No {noun} is given: name at least one.")
        if len(kinds) > 1 and not mixed:
            raise _mixed_types(plain)
        self.labels: tuple[L, ...] = plain
        is_enum = any(issubclass(kind, Enum) for kind in kinds)
        # The columns in canonical order, or None if they are in it already.
        self.order: Indices | None = None
        keys = list(map(canonical_key, plain)) if is_enum or len(kinds) > 1 else plain
        rising = all(map(lt, keys, islice(keys, 1, None)))
        if (mixed or not rising) and len(set(plain)) < len(plain):
            repeated = [label for label, count in Counter(plain).items() if count > 1]
            raise ContractError(
                f"The {noun} {show_labels(repeated)} is given more than once: name each once."
            )
        if not rising:
            self.order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)

    def __len__(self) -> int:
        return len(self.labels)

    def __reduce__(self) -> tuple[object, ...]:
        # The caches hold object identities, which do not survive a pickle.
        state = {name: vars(self)[name] for name in ("noun", "labels", "order")}
        return object.__new__, (Classes,), state

    @cached_property
    def positions(self) -> dict[object, int]:
        """The column of each label."""
        return dict(zip(self.labels, range(len(self)), strict=True))

    @cached_property
    def canonical(self) -> "Classes[L]":
        """The same classes in canonical order."""
        if self.order is None:
            return self
        return Classes(self.decode(self.order), noun=self.noun, mixed=True)

    def decode(self, columns: Indices) -> list[L]:
        """The label of each column number."""
        labels: list[Any] = []
        if self._counts_up:
            labels = list(columns.tobytes()) if columns.itemsize == 1 else columns.tolist()
        else:
            for rows in row_blocks(len(columns), 1):
                labels += self._objects.take(columns[rows]).tolist()
        return labels

    def position(self, label: object, where: str = "The label") -> int:
        """The column of one label."""
        label = plain_label(label, where)
        column = self.positions.get(label)
        if column is not None and not _are_rivals(label, self.labels[column]):
            return column
        raise ContractError(
            f"{where} is {show_label(label)}, but each {self.noun} is one of "
            f"{show_labels(self.labels)}. {self._hint([label])}"
        )

    def encode(self, labels: object, rows: int | None = None, what: str = "label") -> Indices:
        """The column of each label. With `rows`, there must be that many."""
        return self.encode_small(labels, rows, what).astype(np.intp)

    def encode_small(self, labels: object, rows: int | None, what: str = "label") -> Indices:
        """Like `encode`, in as few bytes as will do: fit to index with, but not to multiply."""
        column = as_column(labels, f"{what}s")
        if rows is not None and len(column) != rows:
            raise ContractError(
                f"There are {rows} rows but {len(column)} {what}s: give one for each row."
            )
        codes: NDArray[Any] = np.empty(len(column), np.uint8 if len(self) <= 256 else np.int32)
        for block in row_blocks(len(column), 1 if getattr(column, "itemsize", 99) <= 8 else 4):
            part = column[block]
            try:
                codes[block] = self._look_up(part)
            except (LookupError, TypeError):
                codes[block] = [
                    self.position(label, f"The {what} of row {row}")
                    for row, label in enumerate(part, block.start)
                ]
        return codes

    def columns_in(self, other: "Classes[Any]", what: str) -> Indices | None:
        """Where each of our classes stands in `other`, or None if the order is the same.

        `what` names the owner of `other`, for the error about a missing or extra class.
        """
        if other is self:
            return None
        if not _are_rivals(self.labels[0], other.labels[0]):
            if self.labels == other.labels:
                return None
            if self.positions.keys() == other.positions.keys():
                return np.array([other.positions[label] for label in self.labels], np.intp)
        missing, extra = self._absent_from(other), other._absent_from(self)
        faults = [f"missing {show_labels(missing)}"] if missing else []
        faults += [f"extra {show_labels(extra)}"] if extra else []
        hint = "Drop the extra ones."
        if missing:
            hint = self._hint(extra, "Give exactly the expected ones, in any order.")
        expected = f"Expected {show_labels(self.labels)}. " * (len(missing) < len(self))
        raise ContractError(
            f"The classes of {what} do not match: {'; '.join(faults)}. {expected}{hint}"
        )

    def align(self, by_label: Mapping[Any, _V], what: str) -> list[_V]:
        """The values of a mapping that has exactly our classes as keys, in column order."""
        values = list(by_label.values())
        keys = tuple(by_label)
        if keys == self.labels and type(keys[0]) is type(self.labels[0]):
            return values
        if not keys:
            raise ContractError(f"No class is in {what}: expected {show_labels(self.labels)}.")
        columns = self.columns_in(Classes(keys), what)
        return values if columns is None else [values[column] for column in columns]

    def _absent_from(self, other: "Classes[Any]") -> list[L]:
        rivals = _are_rivals(self.labels[0], other.labels[0])
        return [label for label in self.labels if rivals or label not in other.positions]

    def _hint(self, strangers: Sequence[object], otherwise: str = "Correct it or add it.") -> str:
        if strangers and _are_rivals(strangers[0], self.labels[0]):
            return f"They are of another Enum: use members of {type(self.labels[0]).__name__}."
        if strangers and label_text(strangers[0]) in map(label_text, self.labels):
            return (
                "They differ only in type, as after a trip through CSV: convert the labels, or "
                "pass classes= to from_frame."
            )
        if strangers and isinstance(strangers[0], str) and len(self) <= 10_000:
            from difflib import get_close_matches

            texts = [label for label in self.labels if isinstance(label, str)]
            if close := get_close_matches(strangers[0][:200], texts, 1, 0.8):
                return f"Did you mean {show_label(close[0])}?"
        return otherwise

    @cached_property
    def _look_up(self) -> Lookup:
        return Lookup(self.labels, self.positions)

    @cached_property
    def _counts_up(self) -> bool:
        """Whether each label is its own column number."""
        return set(map(type, self.labels)) == {int} and self.labels == tuple(range(len(self)))

    @cached_property
    def _objects(self) -> NDArray[np.object_]:
        return np.fromiter(self.labels, object, len(self))


_YES_AND_NO = Classes([False, True])


def find_classes(labels: object) -> tuple[Classes[Any], Indices]:
    """The distinct labels of a training set in canonical order, and the column of each row."""
    column = as_column(labels)
    if len(column) == 0:
        raise ContractError("There are no rows to learn from: give at least one for each class.")
    distinct: Iterable[object]
    if isinstance(column, np.ndarray) and column.dtype == bool and column.min() != column.max():
        return _YES_AND_NO, column.astype(np.intp)  # reductions ask this of every binary fit
    if isinstance(column, np.ndarray) and column.dtype.kind in "iubf":
        distinct = np.unique(column).tolist()
    else:
        column = column.tolist() if isinstance(column, np.ndarray) else column
        # A set would merge True with 1, so a mix of types is read label by label.
        kinds = set(map(type, column))
        distinct = set(column) if len(kinds) == 1 and issubclass(kinds.pop(), Hashable) else column
    try:
        plain = [plain_label(label, "A label") for label in distinct]
    except ContractError:
        plain = [plain_label(label, f"The label of row {row}") for row, label in enumerate(column)]
    if len(set(map(type, plain))) > 1:
        raise _mixed_types(plain)
    classes = Classes(list(set(plain))).canonical
    return classes, classes.encode(column)


def _are_rivals(first: object, second: object) -> bool:
    """Members of two Enums, which can compare equal by value and still mean different things."""
    return type(first) is not type(second) and isinstance(first, Enum) and isinstance(second, Enum)


def _mixed_types(labels: Sequence[object]) -> ContractError:
    examples = {type(label): label for label in reversed(labels)}
    shown = " and ".join(f"{show_label(x)} ({kind.__name__})" for kind, x in examples.items())
    return ContractError(f"The labels mix types: {shown}. Convert them all to one type.")
