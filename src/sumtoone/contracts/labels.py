"""What counts as a label, and labels as users hold them, read into plain Python values."""

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from enum import Enum
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from sumtoone.contracts.inputs import is_frame, is_tensor, to_array
from sumtoone.contracts.kinds import Prediction
from sumtoone.errors import ContractError, WrongKindError

# Invariant, so that labels of the wrong Enum are a type error.
L = TypeVar("L", default=Any)
L_co = TypeVar("L_co", covariant=True)


class _ToList(Protocol[L_co]):
    def tolist(self) -> Sequence[L_co]: ...


class _PolarsSeries(Protocol[L_co]):
    def to_list(self) -> Sequence[L_co]: ...


class _ArrowArray(Protocol[L_co]):
    def to_pylist(self) -> Sequence[L_co]: ...


TypedLabels: TypeAlias = Sequence[L] | _ToList[L] | _PolarsSeries[L] | _ArrowArray[L]
Labels: TypeAlias = TypedLabels[L] | NDArray[np.generic]
Column: TypeAlias = Sequence[object] | NDArray[Any]


def plain_label(value: object, where: str) -> Any:
    """`value` as a str, int, bool or Enum member. `where` names its place, for errors."""
    if type(value) in (str, int, bool) or isinstance(value, Enum):
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating) and value == value:
        # Whole floats are what a numeric file or a once-missing value leaves of integers.
        if float(value).is_integer() and abs(float(value)) < 2**53:
            return int(value)
        raise ContractError(
            f"{where} is {value}, but a float is a label only if it is a whole number below "
            "2**53. Use strings or integers, and bin a continuous target first."
        )
    if value is None or isinstance(value, float | np.floating) or str(value) in ("<NA>", "NaT"):
        raise ContractError(f"{where} is missing ({value}): fill it in or drop it.")
    if isinstance(value, list | tuple | AbstractSet | np.ndarray):
        raise ContractError(
            f"{where} is {value!r}, but each row needs exactly one label. "
            "For rows with several labels, use MultiLabel."
        )
    raise ContractError(
        f"{where} is {value!r}, of type {type(value).__name__}: "
        "convert it to a str, int, bool or Enum member."
    )


def canonical_key(label: object) -> tuple[int, str, int | str]:
    """Sorts labels: by value, but an Enum in its own order. Mixed kinds suit actions."""
    if isinstance(label, Enum):
        kind = type(label)
        names = kind._member_names_
        place = names.index(label.name) if label.name in names else len(names) + label.value
        return 0, kind.__qualname__, place
    return (1, "", label) if isinstance(label, int) else (2, "", str(label))


def label_text(label: object) -> str:
    """A label as a column header or a JSON key: an Enum by its value."""
    return str(label.value if isinstance(label, Enum) else label)


def show_label(label: object) -> str:
    """A label as it would be typed, for messages."""
    return f"{type(label).__name__}.{label.name}" if isinstance(label, Enum) else repr(label)


def show_labels(labels: Iterable[object], most: int = 8) -> str:
    """A list of labels for messages, cut short if it is long."""
    every = list(labels)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(map(show_label, every[:most])) + rest


def as_column(labels: Any, what: str = "labels") -> Column:
    """A flat list or array with one entry for each row. The entries are not checked yet."""
    if isinstance(labels, str | bytes):
        raise ContractError(
            f"The {what} are one bare string, {labels!r}: put them in a list, as in [{labels!r}]."
        )
    if isinstance(labels, list | tuple):
        nested = labels and isinstance(labels[0], list | np.ndarray)
        if nested and all(isinstance(row, list | np.ndarray) and len(row) == 1 for row in labels):
            return [row[0] for row in labels]
        return [row.tolist() for row in labels] if labels and is_tensor(labels[0]) else labels
    if isinstance(labels, Prediction):
        raise WrongKindError(
            f"The {what} are a {type(labels).__name__}: predictions come first, then labels. "
            "For the predicted labels, call .top()."
        )
    if hasattr(labels, "tocsr"):
        raise _not_flat(labels.shape, what)
    if hasattr(labels, "__array__"):
        return _flat_array(labels, what)
    if isinstance(labels, set | frozenset | Mapping) or not isinstance(labels, Iterable):
        raise WrongKindError(
            f"The {what} must be in order, in a list, array or series, not {type(labels).__name__}."
        )
    return list(labels)


def _flat_array(labels: Any, what: str) -> Column:
    array = to_array(labels, what)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise _not_flat(array.shape, what)
    if array.dtype.kind in "mM" and not is_frame(labels):
        return list(array.reshape(-1))  # tolist() would turn times into integers
    return array.reshape(-1)


def _not_flat(shape: tuple[int, ...], what: str) -> ContractError:
    return ContractError(
        f"The {what} have shape {shape}, but each row needs exactly one. For one-hot rows, pass "
        "each row's label instead; for rows with several labels, use MultiLabel."
    )
