"""The best columns of each row. A tie goes to the column that comes first in `order`."""

import numpy as np

from sumtoone.numerics.arrays import Floats, Indices, ordered_blocks

_LOWEST = -np.finfo(np.float64).max
_MOST_PASSES = 48  # beyond this, sorting a row beats taking its maximum k times


def top_columns(values: Floats, order: Indices | None) -> Indices:
    """The column of each row's largest value."""
    best = np.empty(len(values), np.intp)
    for rows, block in ordered_blocks(values, order):
        block.argmax(axis=1, out=best[rows])
    return best if order is None else order.take(best)


def top_k_columns(values: Floats, k: int, order: Indices | None) -> Indices:
    """A k x n array: each row's best column, then its second best, and so on."""
    best = np.empty((k, len(values)), np.intp)
    for rows, block in ordered_blocks(values, order):
        if k > _MOST_PASSES:
            best[:, rows] = np.argsort(-block, axis=1, kind="stable")[:, :k].T
            continue
        left = np.maximum(block, _LOWEST, order="C")  # frees -inf to mark what is taken
        starts = np.arange(0, left.size, left.shape[1])
        for place in best[:, rows]:
            left.argmax(axis=1, out=place)
            left.ravel()[starts + place] = -np.inf
    return best if order is None else order.take(best)
