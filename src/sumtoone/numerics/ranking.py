"""The best columns of each row. A tie goes to the column that comes first in `order`."""

from types import SimpleNamespace

import numpy as np

from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, Indices, ordered_blocks

_LOWEST = -np.finfo(np.float64).max
_NARROW = 16
_MOST_PASSES = 48  # beyond this, sorting a row beats taking its maximum k times


def first_largest(block: Floats) -> Indices:
    """`block.argmax(axis=1)`, which along many short rows loses its time to branches."""
    count, width = block.shape
    if width > _NARROW or count < 500:
        return np.asarray(_unsealed(block).argmax(axis=1))
    by_column = np.ascontiguousarray(block.T)
    marks = (by_column == by_column.max(axis=0)).view(np.uint8)
    marks *= np.arange(width, 0, -1, dtype=np.uint8)[:, None]
    return np.asarray(width - marks.max(axis=0), np.intp)


def _unsealed(block: Floats) -> Floats:
    """NumPy's argmax copies a read-only array first, so it is shown a passing writable alias."""
    if block.flags.writeable or block.size < 4096:
        return block
    layout = block.__array_interface__
    layout["data"] = (layout["data"][0], False)
    return np.asarray(SimpleNamespace(__array_interface__=layout, keeps_alive=block))


def top_columns(values: Floats, order: Indices | None) -> Indices:
    """The column of each row's largest value."""
    if order is None and values.shape[1] > _NARROW and values.flags.c_contiguous:
        return first_largest(values)  # one pass and no copy, so blocks would gain nothing
    best = np.empty(len(values), np.intp)
    for rows, block in ordered_blocks(values, order, 3 * BLOCK_CELLS // 2):
        best[rows] = first_largest(block)
    return best if order is None else order.take(best)


def top_k_columns(values: Floats, k: int, order: Indices | None) -> Indices:
    """A k x n array: each row's best column, then its second best, and so on."""
    best = np.empty((k, len(values)), np.intp)
    for rows, block in ordered_blocks(values, order, 2 * BLOCK_CELLS):
        if k > _MOST_PASSES or block.size <= 64:
            best[:, rows] = (-block).argsort(axis=1, kind="stable")[:, :k].T
        elif _take_best(block.copy(), best[:, rows]) == -np.inf:
            _take_best(np.maximum(block, _LOWEST, order="C"), best[:, rows])
    return best if order is None else order.take(best)


def _take_best(left: Floats, best: Indices) -> float:
    """Fill `best` by taking maxima out of `left`. Gives the least taken, which must not be the
    -inf that marks what is gone."""
    flat, starts = left.ravel(), np.arange(0, left.size, left.shape[1])
    for place in best[:-1]:
        place[:] = first_largest(left)
        flat[starts + place] = -np.inf
    best[-1] = first_largest(left)
    return float(flat.take(starts + best[-1]).min())
