"""Row kernels for tables whose rows sum to one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumtoone.numerics.arrays import (
    BLOCK_CELLS,
    TINY,
    Floats,
    Indices,
    ones,
    ordered_blocks,
    row_blocks,
    row_sums,
)

_ONE_STAGE = 32  # most classes drawn among directly


def row_entropies(values: Floats) -> Floats:
    """-sum p log p for each row, with 0 log 0 = 0."""
    result = np.empty(len(values))
    for rows in row_blocks(*values.shape):
        block = values[rows]
        terms = np.log(block if block.min() > 0 else np.maximum(block, TINY))
        terms *= block
        np.subtract(0.0, row_sums(terms), out=result[rows])
    return result


def squared_errors(block: Floats, truth: Indices) -> Floats:
    """Each row's squared distance from certainty in its true column."""
    errors = block.copy()
    errors.ravel()[np.arange(0, errors.size, errors.shape[1]) + truth] -= 1.0
    if errors.shape[1] > 32:
        return np.asarray(np.vecdot(errors, errors))
    errors *= errors
    return row_sums(errors)


def draw_columns(values: Floats, order: Indices | None, rng: "np.random.Generator") -> Indices:
    """Draw a column for each row, in as few bytes as will do. Columns are walked in `order`, so
    that a seed fixes the labels."""
    narrow = values.shape[1] <= _ONE_STAGE
    result: NDArray[Any] = np.empty(len(values), np.uint8 if values.shape[1] <= 256 else np.intp)
    for rows, block in ordered_blocks(values, order, (2 if narrow else 8) * BLOCK_CELLS):
        drawn = _invert(block, rng.random(len(block))) if narrow else _draw_by_groups(block, rng)
        result[rows] = drawn if order is None else order.take(drawn)
    return result


def _draw_by_groups(block: Floats, rng: "np.random.Generator") -> Indices:
    """A running total is slow along a long row: draw a group of columns, then one within it."""
    count, width = block.shape
    size = math.isqrt(width) if width <= 256 else 2 * math.isqrt(width)
    starts, within = np.arange(0, width, size), np.arange(size)[:, None]
    if width <= 256 and width % size == 0:
        totals = row_sums(block.reshape(-1, size)).reshape(count, -1)
    elif width <= 256:
        totals = np.array([part @ ones(part.shape[1]) for part in np.hsplit(block, starts[1:])]).T
    else:
        totals = np.add.reduceat(block, starts, axis=1)
    first, second = rng.random((count, 2)).T
    start = starts.take(_invert(totals, first))
    group = block.take(within + (start + np.arange(0, block.size, width)), mode="clip")
    group[width - starts[-1] :] *= start != starts[-1]  # the last group may be short
    return start + _invert(group.T, second)


def _invert(block: Floats, uniform: Floats) -> Indices:
    """The first column whose running total passes uniform x total. Its share is never 0."""
    if len(block) < 256 or block.shape[1] > 255:
        running = block.cumsum(axis=1)
        return np.asarray((running > (uniform * running[:, -1])[:, None]).argmax(axis=1))
    running = block.T.copy()
    for column in range(1, len(running)):
        running[column] += running[column - 1]
    passed = running[:-1] <= uniform * running[-1]
    return np.asarray(passed.view(np.uint8).sum(axis=0, dtype=np.uint8))
