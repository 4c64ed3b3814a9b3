"""Array types, sealing, and the row blocks that every kernel works in.

Tables are n x K: a row for each case, a column for each class.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = 2.0**-52
TINY = 2.0**-1022  # below this a float64 loses digits
BLOCK_CELLS = 32_768  # a block and two temporaries stay in the L2 cache

_Scalar = TypeVar("_Scalar", bound=np.generic)


def seal(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """A read-only view of an array that we own. Unlike a cleared flag, it cannot be undone."""
    return np.asarray(array.data.toreadonly())


def row_blocks(rows: int, width: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Slices that cover `rows` rows, about `cells` cells at a time."""
    step = cells // (width or 1) or 1
    if rows <= step:
        return [slice(0, rows)] if rows else []
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def ordered_blocks(
    values: Floats, order: Indices | None, cells: int = BLOCK_CELLS
) -> Iterator[tuple[slice, Floats]]:
    """Row blocks of a table, with their columns taken in `order` (None: as they are)."""
    for rows in row_blocks(len(values), values.shape[1], cells):
        yield rows, values[rows] if order is None else values[rows].take(order, axis=1)


def copy_blocks(source: NDArray[Any], target: Floats) -> Iterator[tuple[slice, Floats]]:
    """Fill `target` block by block, so that each block can be checked while it is in cache."""
    for rows in row_blocks(len(target), target.shape[1]):
        block = target[rows]
        block[...] = source[rows]
        yield rows, block


def all_within(block: Floats, highest: float) -> bool:
    """Whether every number is from 0 to `highest`."""
    # As unsigned integers, NaN and negative numbers are the largest, so one pass usually tells.
    if block.view(np.uint64).max() <= np.float64(highest).view(np.uint64):
        return True
    return bool(block.min() >= 0 and block.max() <= highest)  # -0.0 is fine


@lru_cache(maxsize=32)
def ones(*shape: int) -> Floats:
    """A shared, read-only array of ones."""
    return seal(np.ones(shape))


def row_sums(block: Floats) -> Floats:
    """Row totals as a matrix-vector product, several times faster than `sum(axis=1)`."""
    return block.dot(ones(block.shape[1]))  # type: ignore[no-any-return]


def pick(values: Floats, columns: Indices) -> Floats:
    """`values[i, columns[i]]` for each row i."""
    if not values.flags.c_contiguous:
        return values[np.arange(len(values)), columns]
    cells = np.arange(0, values.size, values.shape[1])
    cells += columns
    return values.ravel().take(cells)


def take_rows(x: Any, chosen: Indices | None) -> Any:
    """`x[chosen]` (None: all rows), dense or sparse. A dense result keeps the layout of `x`."""
    if chosen is None:
        return x
    if isinstance(x, np.ndarray) and x.flags.c_contiguous:
        return x.take(chosen, axis=0)
    if isinstance(x, np.ndarray) and x.flags.f_contiguous:
        return x.T.take(chosen, axis=1).T
    return x[chosen]
