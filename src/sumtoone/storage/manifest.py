"""A thing as a tree of JSON values whose arrays are kept beside it, and back."""

import json
import math
from dataclasses import is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from sumtoone.contracts.labels import show_label
from sumtoone.errors import ContractError, SumToOneError, WrongKindError
from sumtoone.numerics.arrays import Floats
from sumtoone.storage.container import damaged
from sumtoone.storage.expected import Expected, stored_value
from sumtoone.storage.kinds import KINDS, NAMES, field_names, put_together, take_apart

MAX_DEPTH = 32
_PLAIN = {type(None), bool, int, str}


def encode(thing: object) -> tuple[bytes, list[Floats]]:
    """The manifest, and the arrays in the order of their offsets."""
    writer = _Writer(names_enums=hasattr(type(thing), "__class_getitem__"))
    tree = writer.record(thing, type(thing).__name__, 0)
    return json.dumps(tree, separators=(",", ":")).encode(), writer.arrays


def decode(manifest: bytes, cells: Floats, expected: Expected) -> object:
    """The thing that a manifest describes. `cells` holds all its arrays end to end."""
    try:
        tree = json.loads(manifest)
    except RecursionError:
        raise _too_deep() from None
    except ValueError:
        raise damaged("its manifest is not JSON") from None
    expected.check_kind(_kind_of(tree))
    reader = _Reader(cells, expected)
    thing = reader.value(tree, 0)
    reader.check_arrays()
    return thing


class _Writer:
    def __init__(self, names_enums: bool) -> None:
        self.arrays: list[Floats] = []
        self._offset = 0
        self._names_enums = names_enums  # whether `load` can be told an Enum for this kind

    def record(self, thing: object, where: str, depth: int) -> object:
        name = NAMES.get(type(thing))
        if name is None and not (is_dataclass(type(thing)) and hasattr(thing, "estimator")):
            raise _unstorable(where, thing)
        # An adapter's fields come first, so that the error names the estimator inside it.
        fields = {
            field: self.value(value, f"{where}.{field}", depth + 1)
            for field, value in take_apart(thing).items()
        }
        if name is None:
            raise _unstorable(where, thing)
        return {"kind": name, "fields": fields}

    def value(self, value: object, where: str, depth: int) -> object:
        if depth > MAX_DEPTH:
            raise ContractError(f"Cannot save parts nested more than {MAX_DEPTH} deep.")
        if isinstance(value, Enum):
            return self._member(value, where)
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) in _PLAIN:
            return value
        if type(value) is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if type(value) is tuple:
            if depth < MAX_DEPTH and set(map(type, value)) <= _PLAIN:
                return value
            return [self.value(x, f"{where}[{i}]", depth + 1) for i, x in enumerate(value)]
        if type(value) is np.ndarray and value.dtype == np.float64:
            self.arrays.append(value)
            self._offset += value.size
            return {"shape": value.shape, "offset": self._offset - value.size}
        return self.record(value, where, depth)

    def _member(self, member: Enum, where: str) -> object:
        if not self._names_enums:
            raise WrongKindError(
                f"Cannot save {where}, which is {show_label(member)}: only a fitted model or a "
                "table can be told its Enum on loading. Save the fitted model instead."
            )
        return {"enum": type(member).__name__, "name": member.name, "value": stored_value(member)}


class _Reader:
    def __init__(self, cells: Floats, expected: Expected) -> None:
        self._cells, self._expected = cells, expected
        self._spans: list[tuple[int, int]] = []
        self._unread = len(cells)

    def value(self, node: Any, depth: int) -> object:
        if depth > MAX_DEPTH:
            raise _too_deep()
        match node:
            case list() if depth < MAX_DEPTH and set(map(type, node)) <= _PLAIN:
                return tuple(node)
            case list():
                return tuple(self.value(item, depth + 1) for item in node)
            case {"kind": _}:
                return self._record(node, depth)
            case {"shape": list(shape), "offset": offset}:
                return self._array(shape, offset)
            case {"enum": str(enum), "name": str() | None as name, "value": value}:
                return self._expected.member(enum, name, value)
            case {"float": "inf" | "-inf" | "nan" as text}:
                return float(text)
            case dict():
                raise damaged("its manifest holds a value of no known form")
        return node

    def check_arrays(self) -> None:
        """Every cell belongs to exactly one array."""
        spans = sorted(span for span in self._spans if span[0] < span[1])
        if [0, *(stop for _, stop in spans)] != [*(start for start, _ in spans), len(self._cells)]:
            raise damaged("its arrays overlap or leave a gap")

    def _record(self, node: Any, depth: int) -> object:
        kind = _kind_of(node)
        if unknown := node["fields"].keys() - field_names(kind):
            raise _newer(f"{kind.__name__} with the field {min(unknown)[:60]!r}")
        given = {name: self.value(value, depth + 1) for name, value in node["fields"].items()}
        try:
            return put_together(kind, given)
        except SumToOneError as error:
            raise ContractError(f"its {kind.__name__} is not valid: {error}") from None
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            raise damaged(f"a field of {kind.__name__} is missing or of the wrong type") from error

    def _array(self, shape: list[Any], offset: Any) -> Floats:
        numbers = [*shape, offset]
        if len(shape) > 4 or not all(type(n) is int and 0 <= n < 1 << 40 for n in numbers):
            raise damaged("an array's shape or offset is not valid")
        size = math.prod(shape)
        self._unread -= size  # so that a small file cannot ask for many copies of one array
        if self._unread < 0 or offset + size > len(self._cells):
            raise damaged("an array is larger than the bytes that hold it")
        # No cells bound the other sizes of an empty array, and a constructor may allocate by them.
        if not size and math.prod(filter(None, shape)) > 1 << 26:
            raise damaged("an empty array has a vast shape")
        self._spans.append((offset, offset + size))
        return self._cells[offset : offset + size].reshape(shape)


def _kind_of(node: object) -> type[Any]:
    match node:
        case {"kind": str(name), "fields": dict()}:
            if name not in KINDS:
                raise _newer(f"the kind {name[:60]!r}")
            return KINDS[name]
    raise damaged("a part has no kind or no fields")


def _newer(what: str) -> ContractError:
    return ContractError(f"it holds {what}, which only a newer release knows. Upgrade sumtoone.")


def _too_deep() -> ContractError:
    return damaged(f"its parts nest more than {MAX_DEPTH} deep")


def _unstorable(where: str, thing: object) -> WrongKindError:
    name = type(thing).__name__
    return WrongKindError(
        f"Cannot save {name}{'' if where == name else f' (at {where})'}: a file holds only "
        "sumtoone's own models, calibrators, learners, tables and costs, so that loading runs no "
        "code. For anything else use pickle, and unpickle only what you trust."
    )
