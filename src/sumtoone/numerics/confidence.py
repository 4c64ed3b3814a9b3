"""Each row's largest share, and whether it is in the true column."""

import numpy as np

from sumtoone.numerics.arrays import Floats, Indices, Mask, pick, row_blocks
from sumtoone.numerics.ranking import top_columns

_MAJORITY = 0.5 + 1e-9  # above this, whatever the rounding, no other share can be as large


def top_shares(values: Floats, truth: Indices, order: Indices | None) -> tuple[Floats, Mask]:
    """The confidence and the hit of rows that sum to one. Ties fall as in `top_columns`."""
    # A majority for the true column settles a row from one cell, and the rest is never read.
    # Gathering the other rows pays only if they are few, which a sample tells.
    if len(values) < 64 or (pick(values[::64], truth[::64]) > _MAJORITY).mean() < 0.5:
        return _search(values, truth, order)
    confidence = pick(values, truth)
    hits = confidence > _MAJORITY
    unsettled = np.flatnonzero(~hits)
    for part in row_blocks(len(unsettled), values.shape[1]):
        rows = unsettled[part]
        confidence[rows], hits[rows] = _search(values.take(rows, axis=0), truth[rows], order)
    return confidence, hits


def _search(values: Floats, truth: Indices, order: Indices | None) -> tuple[Floats, Mask]:
    best = top_columns(values, order)
    return pick(values, best), best == truth
