"""Kernels for tables with a column for each pair of classes: (0, 1), (0, 2), ... (K-2, K-1).

A cell is the probability that the first class of its pair beats the second.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sumtoone.numerics.arrays import Floats, Indices, Mask, pick, row_blocks, row_sums, seal
from sumtoone.numerics.links import log

# Above this, the other side of a pair fixes its log odds to no better than 1e-10.
LOPSIDED = 1 - 1e-6


class Layout(NamedTuple):
    """Where the pairs of K classes stand."""

    first: Indices  # the classes of each column
    second: Indices
    column: Indices  # K x K: the column of i and j
    side: NDArray[np.int8]  # K x K: 1 where i is the first of that pair, -1 the second, else 0


def pair_count(classes: int) -> int:
    """K (K - 1) / 2."""
    return classes * (classes - 1) // 2


@lru_cache(maxsize=4)
def layout(classes: int) -> Layout:
    """The shared, read-only layout for this many classes."""
    first, second = np.triu_indices(classes, 1)
    column, side = np.zeros((classes, classes), np.intp), np.zeros((classes, classes), np.int8)
    column[first, second] = column[second, first] = np.arange(len(first))
    side[first, second], side[second, first] = 1, -1
    return Layout(seal(first), seal(second), seal(column), seal(side))


def larger_side(values: Floats) -> Floats:
    """max(r, 1 - r): the same number to the last bit, whichever way round a pair is written."""
    return np.maximum(values, 1.0 - values)


def lopsided(values: Floats) -> Mask:
    """Where one side of a pair is too near 1 to give the log odds back."""
    return larger_side(values) > LOPSIDED


def pair_log_odds(values: Floats) -> Floats:
    """Log odds that only change sign when a pair that is not lopsided is turned round."""
    rest = 1.0 - values
    return log(np.where(rest > LOPSIDED, values, 1.0 - rest)) - log(rest)


def count_votes(values: Floats, classes: int) -> Floats:
    """n x K: the pairs that each class wins. A draw is half a vote to each side."""
    pairs = layout(classes)
    votes = np.empty((len(values), classes))
    for rows in row_blocks(len(values), values.shape[1], 1 << 17):
        block = values[rows]
        outcomes = (block > 0.5).view(np.int8) - (1.0 - block > 0.5).view(np.int8)
        met = np.ascontiguousarray(outcomes.T).take(pairs.column, axis=0)
        met *= pairs.side[:, :, None]
        votes[rows] = met.sum(axis=1, dtype=np.int16).T
    votes += classes - 1
    votes /= 2
    return votes


def best_classes(
    votes: Floats, log_odds_at: Callable[[Indices, Indices], Floats], k: int, order: Indices | None
) -> Indices:
    """k x n: classes by votes, then by their summed log odds, then as they come in `order`.

    `log_odds_at(rows, columns)` is asked only about classes that contend with another.
    """
    count, classes = votes.shape
    order = np.arange(classes) if order is None else order
    pairs = layout(classes)
    best = np.empty((k, count), np.intp)
    for rows in row_blocks(count, classes * k):
        block = votes[rows].take(order, axis=1)
        best[0, rows] = block.argmax(axis=1)
        lowest = pick(block, best[0, rows]) if k == 1 else np.sort(block, axis=1)[:, -k]
        contends = block >= lowest[:, None]
        open_rows = np.flatnonzero(row_sums(contends.astype(np.float64)) > 1)
        if not len(open_rows):
            continue
        row, place = np.nonzero(contends[open_rows])
        certain, confidence = np.zeros((2, len(open_rows), classes))
        for part in row_blocks(len(row), classes):
            cells, own = (row[part], place[part]), order[place[part]]
            margins = log_odds_at(rows.start + open_rows[row[part], None], pairs.column[own])
            margins[np.arange(len(own)), own] = 0.0
            margins *= pairs.side[own]
            certain[cells], confidence[cells] = _sum_margins(margins)
        ranked = np.lexsort((-confidence, -certain, -block[open_rows]))
        best[:, rows.start + open_rows] = ranked[:, :k].T
    return order.take(best)


def _sum_margins(margins: Floats) -> tuple[Floats, Floats]:
    """Each row's sum in two parts: its infinities, counted with their signs, and the rest."""
    infinite = np.isinf(margins)
    certain = np.sign(margins, where=infinite, out=np.zeros(margins.shape)).sum(axis=1)
    margins[infinite] = 0.0
    margins.sort(axis=1)  # so that the same margins in any order give the same sum
    return np.asarray(certain), (margins / margins.shape[1]).sum(axis=1)
