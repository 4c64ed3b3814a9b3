"""Numbers in JSON, which has no infinities of its own."""

import math
import numbers
import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from sumtoone.contracts.display import counted
from sumtoone.contracts.wire.faults import Fault, Place, check_size, describe
from sumtoone.numerics.arrays import Floats, row_blocks

INFINITIES = {"-Infinity": -math.inf, "Infinity": math.inf}


def read_cells(cells: Sequence[Any], place_of: Callable[[int], tuple[str, Place]]) -> Floats:
    """A flat list of numbers. `place_of` names a cell that is not one, and gives its place."""
    if set(map(type, cells)) <= {float, int}:
        try:
            return np.fromiter(cells, np.float64, len(cells))
        except OverflowError:
            pass
    read = [cell if type(cell) is float else _number(cell) for cell in cells]
    if None in read:
        index = read.index(None)
        where, place = place_of(index)
        hint = ' JavaScript writes NaN and infinities as null: write -inf as "-Infinity".'
        raise Fault(
            f"{where} is {describe(cells[index])}: give a float64 number, without quotes."
            + hint * (cells[index] is None),
            *place,
        )
    return np.array(read, np.float64)


def read_rows(rows: object, width: int, field: str, column_name: Callable[[int], str]) -> Floats:
    """A list of rows of `width` numbers each."""
    if not isinstance(rows, list | tuple):
        raise Fault(f"{field!r} must be a list of rows, not {describe(rows)}.", field)
    check_size(len(rows), width)
    values = np.empty((len(rows), width))
    for block in row_blocks(len(rows), width):
        part = rows[block]
        if not set(map(type, part)) <= {list, tuple} or set(map(len, part)) != {width}:
            _check_shapes(part, block.start, width, field)

        def place_of(cell: int, start: int = block.start) -> tuple[str, Place]:
            row, column = start + cell // width, cell % width
            return f"row {row}, {column_name(column)}", (field, row, column)

        values[block] = read_cells(list(chain.from_iterable(part)), place_of).reshape(-1, width)
    return values


def write_rows(values: Floats, *, streamed: bool = False) -> Iterable[Sequence[float | str]]:
    """Rows with their infinities spelled out.

    `streamed` rows are made one at a time: holding them all keeps the garbage collector busy
    for longer than writing them takes.
    """
    if streamed:
        blocks = (values[rows] for rows in row_blocks(*values.shape))
        return chain.from_iterable(map(_stream, blocks))
    if not np.isinf(values).any():
        return values.tolist()  # type: ignore[no-any-return]
    cells = values.astype(object)
    for spelling, infinity in INFINITIES.items():
        cells[values == infinity] = spelling
    return cells.tolist()  # type: ignore[no-any-return]


def _stream(block: Floats) -> Iterable[Sequence[float | str]]:
    if np.isinf(block).any():
        return write_rows(block)
    return struct.iter_unpack(f"{block.shape[1]}d", block.tobytes())


def _number(cell: object) -> float | None:
    if isinstance(cell, str):
        return INFINITIES.get(cell)
    if isinstance(cell, bool) or not isinstance(cell, numbers.Real):
        return None
    try:
        return float(cell)
    except OverflowError:
        return None


def _check_shapes(rows: Sequence[object], start: int, width: int, field: str) -> None:
    for place, row in enumerate(rows, start):
        if not isinstance(row, list | tuple):
            raise Fault(
                f"row {place} is {describe(row)}, not a list of numbers. "
                "Write even a single row as [[...]].",
                field,
                place,
            )
        if len(row) != width:
            raise Fault(
                f"row {place} has {counted(len(row), 'number')}: give {width}.", field, place
            )
