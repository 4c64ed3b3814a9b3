"""Bins of probabilities. A bin is (lower, upper], and the first also holds 0."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, Indices, row_blocks

_LANES = 4


def width_edges(bins: int) -> Floats:
    """The edges of equal-width bins: the floats nearest to 0, 1 / bins, ..., 1."""
    return np.arange(bins + 1) / bins


def width_bins(values: Floats, edges: Floats) -> Indices:
    """The equal-width bin of each positive value."""
    places = values * (len(edges) - 1)
    found = places.astype(np.intp)
    # The product is rounded, so the edge itself decides. Few values lie on one.
    on_edge = values <= edges.take(found)
    if on_edge.any():
        found -= on_edge
    return found


def mass_edges(values: Floats, weights: Floats | None, bins: int) -> Floats:
    """The edges of bins of about equal weight. Equal values are never parted."""
    steps = np.arange(1, bins)
    if weights is None:
        inner = np.sort(values)[(steps * len(values) - 1) // bins]
    else:
        order = values.argsort()
        running = weights[order].cumsum()
        # The margin keeps a total that reaches its target exactly from missing it by rounding.
        inner = values[order[running.searchsorted(steps / bins * running[-1] * (1 - 1e-11))]]
    return np.concatenate([[0.0], inner, [1.0]])


def bins_between(values: Floats, edges: Floats) -> Indices:
    """The bin of each value, for any edges."""
    return edges[1:-1].searchsorted(values)


class BinTotals:
    """A running total for each bin.

    Neighbouring rows often share a bin, and each addition would wait for the one before. So rows
    take turns among several copies of the totals.
    """

    def __init__(self, bins: int) -> None:
        self._totals = np.zeros((_LANES, bins))

    def add(self, places: Indices, terms: Floats) -> None:
        """Add one row block's terms to their bins. `places` is used up."""
        places += _lane_starts(self._totals.shape[1])[: len(places)]
        np.add.at(self._totals.ravel(), places, terms)

    def sums(self) -> Floats:
        """The totals so far."""
        return np.asarray(self._totals.sum(axis=0))


@lru_cache(maxsize=2)
def _lane_starts(bins: int) -> Indices:
    return np.tile(np.arange(_LANES) * bins, BLOCK_CELLS // _LANES)


def column_tallies(
    values: Floats, truth: NDArray[Any], weights: Floats, variances: Floats | None, edges: Floats
) -> Floats:
    """Four K x bins sums over equal-width bins: weight, weighted value, hits, and `variances`.

    `truth` is each row's true column, or a yes/no table. Without `variances`, the last sum is
    the first again.
    """
    classes, bins = values.shape[1], len(edges) - 1
    sums = np.zeros((4, classes, bins))
    weight, value, hits, variance = sums.reshape(4, -1)
    lowest = np.zeros((3, classes))
    for rows in row_blocks(*values.shape):
        block, shares = values[rows], weights[rows]
        # Most cells of a wide table are in the first bin, which matrix products total.
        above = block > edges[1]
        below = (~above).astype(np.float64)
        cells = np.flatnonzero(above)
        row = cells // classes
        high = block.ravel().take(cells)
        slots = (cells - row * classes) * bins + width_bins(high, edges)
        cell_weights = shares.take(row)
        np.add.at(weight, slots, cell_weights)
        np.add.at(value, slots, cell_weights * high)
        lowest[0] += shares.dot(below)
        if variances is not None:
            np.add.at(variance, slots, variances[rows].take(row))
            lowest[2] += variances[rows].dot(below)
        below *= block
        lowest[1] += shares.dot(below)
    sums[[0, 1, 3], :, 0] = lowest
    for rows in row_blocks(len(values), 1):
        marks = truth[rows]
        row, column = np.nonzero(marks) if marks.ndim == 2 else (np.arange(len(marks)), marks)
        true_values = np.maximum(values[rows][row, column], edges[1])
        np.add.at(hits, column * bins + width_bins(true_values, edges), weights[rows].take(row))
    if variances is None:
        variance[:] = weight
    return sums
