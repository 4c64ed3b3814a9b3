"""The columns of many clean labels at once. Anything doubtful raises LookupError or TypeError,
and `Classes` then reads those labels one by one."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.labels import Column
from sumtoone.numerics.arrays import Indices

_SPAN = 1 << 17  # integer classes up to this far apart are looked up in an array
_FEW = 200  # labels, up to which a dict is quicker than any array


class Lookup:
    """Finds `labels`, whose columns are `positions`."""

    def __init__(self, labels: Sequence[object], positions: Mapping[object, int]) -> None:
        self._labels, self._positions = labels, positions
        self._by_identity = None
        if any(isinstance(label, Enum) for label in labels):
            # Hashing a member runs Python code, and would match another Enum's by value.
            self._by_identity = {id(label): column for column, label in enumerate(labels)}

    def __call__(self, part: Column) -> NDArray[np.integer[Any]]:
        if isinstance(part, np.ndarray):
            if len(part) > _FEW and part.dtype.kind in "iub" and self._integers is not None:
                return _find_integers(part, *self._integers)
            if len(part) > _FEW and part.dtype.kind == "U" and self._strings is not None:
                found = _find_strings(part, self._strings)
                if found is not None:
                    return found
            part = part.tolist()
        if self._by_identity is not None:
            columns = tuple(map(self._by_identity.__getitem__, map(id, part)))
        else:
            columns = itemgetter(*part)(self._positions)
            columns = columns if len(part) > 1 else (columns,)
        if len(self._labels) <= 256:
            return np.frombuffer(bytes(columns), np.uint8)
        return np.fromiter(columns, np.intp, len(part))

    @cached_property
    def _integers(self) -> tuple[int, int, Indices | None] | None:
        """Their range, and each one's column unless that is the integer itself."""
        integers = np.array(self._labels)
        if integers.dtype.kind not in "ib":
            return None
        lowest, highest = int(integers.min()), int(integers.max())
        if highest - lowest >= _SPAN:
            return None
        table = np.full(highest - lowest + 1, -1, np.intp)
        table[integers - lowest] = np.arange(len(integers))
        return lowest, highest, None if (integers == np.arange(len(integers))).all() else table

    @cached_property
    def _strings(self) -> NDArray[np.str_] | None:
        if len(self._labels) > 256 or set(map(type, self._labels)) != {str}:
            return None
        strings = np.array(self._labels)
        return strings if strings.tolist() == list(self._labels) else None  # NumPy drops "\0"


def _find_integers(part: NDArray[Any], lowest: int, highest: int, table: Indices | None) -> Indices:
    if int(part.min()) < lowest or int(part.max()) > highest:
        raise LookupError
    if table is None:
        return part
    columns: Indices = table.take(part.astype(np.intp, copy=False) - lowest)
    if columns.min() < 0:
        raise LookupError
    return columns


def _find_strings(part: NDArray[np.str_], known: NDArray[np.str_]) -> NDArray[np.uint8] | None:
    """Guess each column from a hash of the characters, then check every guess."""
    width = max(part.itemsize, known.itemsize) // 4
    if width > 24:  # padding would cost more than making Python strings
        return None
    given, classes = (
        np.ascontiguousarray(strings, f"=U{width}").view(np.uint32).reshape(-1, width)
        for strings in (part, known)
    )
    factors = np.cumprod(np.full(width, 0x9E3779B1, np.uint32), dtype=np.uint32)
    table = np.zeros(1 << 16, np.uint8)
    table[(classes @ factors) >> 16] = np.arange(len(known))
    columns = table.take((given @ factors) >> 16)
    return columns if np.array_equal(classes.take(columns, axis=0), given) else None
