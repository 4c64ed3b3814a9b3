"""Row kernels for tables whose rows sum to one."""

import math

import numpy as np

from sumtoone.numerics.arrays import TINY, Floats, Indices, ordered_blocks, row_blocks, row_sums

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
    """Draw a column for each row. Columns are walked in `order`, so a seed fixes the labels."""
    count, classes = values.shape
    drawn = np.empty(count, np.intp)
    # A running total is slow along a long row: draw a group of columns, then one within it.
    size = math.isqrt(classes)
    starts, within = np.arange(0, classes, size), np.arange(size)
    for rows, block in ordered_blocks(values, order):
        if classes <= _ONE_STAGE:
            drawn[rows] = _invert(block, rng.random(len(block)))
            continue
        first, second = rng.random((len(block), 2)).T
        start = size * _invert(np.add.reduceat(block, starts, axis=1), first)
        columns = start[:, None] + within
        group = block.take(columns + np.arange(0, block.size, classes)[:, None], mode="clip")
        group *= columns < classes  # the last group may be short
        drawn[rows] = start + _invert(group, second)
    return drawn if order is None else order.take(drawn)


def _invert(block: Floats, uniform: Floats) -> Indices:
    """The first column whose running total passes uniform x total. Its share is never 0."""
    if len(block) < 256:
        running = block.cumsum(axis=1)
        return np.asarray((running > (uniform * running[:, -1])[:, None]).argmax(axis=1))
    running = block.T.copy()
    for column in range(1, len(running)):
        running[column] += running[column - 1]
    passed = running <= uniform * running[-1]
    return np.asarray(passed.view(np.uint8).sum(axis=0, dtype=np.uint8), np.intp)
