"""Each row's largest share, and whether it is in the true column."""

from types import SimpleNamespace

import numpy as np

from sumtoone.numerics.arrays import Floats, Indices, Mask, pick, row_blocks
from sumtoone.numerics.ranking import top_columns

_NARROW = 16  # most classes for which comparing whole columns beats searching rows
_CELLS = 49_152  # a block and its one copy stay in the L2 cache
_MAJORITY = 0.5 + 1e-9  # above this, whatever the rounding, no other share can be as large


def top_shares(values: Floats, truth: Indices, order: Indices | None) -> tuple[Floats, Mask]:
    """The confidence and the hit of rows that sum to one. Ties fall as in `top_columns`."""
    if values.shape[1] <= _NARROW:
        return _compare_columns(values, truth, order)
    if not values.flags.c_contiguous:
        best = top_columns(values, order)
        return pick(values, best), best == truth
    # A majority for the true column settles a row from one cell, and the rest is never read.
    # Gathering the other rows pays only if they are few, which a sample tells.
    if (pick(values[::16], truth[::16]) > _MAJORITY).mean() < 0.5:
        return _search_rows(values, truth, order)
    confidence = pick(values, truth)
    hits = confidence > _MAJORITY
    unsettled = np.flatnonzero(~hits)
    for part in row_blocks(len(unsettled), values.shape[1], _CELLS):
        rows = unsettled[part]
        confidence[rows], hits[rows] = _search_rows(values.take(rows, axis=0), truth[rows], order)
    return confidence, hits


def _compare_columns(values: Floats, truth: Indices, order: Indices | None) -> tuple[Floats, Mask]:
    # Each column has a priority, and a row's winner is the highest among its largest shares.
    last = values.shape[1] - 1
    places = np.arange(last + 1) if order is None else order.argsort()
    priority = (last - places).astype(np.uint8)
    top, winner = np.empty(len(values)), np.empty(len(values), np.uint8)
    for rows in row_blocks(len(values), last + 1, _CELLS):
        columns = values[rows].T.copy()
        largest = columns == columns.max(axis=0, out=top[rows])
        (largest.view(np.uint8) * priority[:, None]).max(axis=0, out=winner[rows])
    wanted = last - truth.astype(np.uint8) if order is None else priority.take(truth)
    return top, winner == wanted


def _search_rows(values: Floats, truth: Indices, order: Indices | None) -> tuple[Floats, Mask]:
    best = _argmax_in_place(values)
    top = pick(values, best)
    if order is not None:  # only a tie that includes the true column can change a hit
        open_rows = np.flatnonzero((pick(values, truth) == top) & (top <= _MAJORITY))
        for part in row_blocks(len(open_rows), values.shape[1]):
            best[open_rows[part]] = top_columns(values[open_rows[part]], order)
    return top, best == truth


def _argmax_in_place(values: Floats) -> Indices:
    """NumPy's argmax first copies a read-only array, so it is shown a passing writable alias."""
    if not values.flags.writeable:
        layout = values.__array_interface__
        layout["data"] = (layout["data"][0], False)
        return np.asarray(np.asarray(SimpleNamespace(__array_interface__=layout)).argmax(axis=1))
    return np.asarray(values.argmax(axis=1))
