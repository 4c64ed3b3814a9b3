"""The weighted mean over rows that every metric ends in."""

from collections.abc import Callable

import numpy as np

from sumtoone.contracts.inputs import Weights, as_weights, require_same_index
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats, Mask, row_blocks, seal


def row_weights(weights: Weights | None, rows: int, labels: object, caller: str) -> Floats | None:
    """Checked weights for a mean over at least one row, scaled so that no sum overflows."""
    if rows == 0:
        raise ContractError(f"{caller} is a mean over rows, and there are no rows: give some.")
    checked = as_weights(weights, rows)
    if checked is None:
        return None
    require_same_index(labels=labels, weights=weights)
    most = checked.max()
    return seal(checked if 1e-30 < most < 1e30 else checked / most)


def mean_over_rows(
    per_row: Callable[[slice], Floats | Mask], rows: int, width: int, weights: Floats | None
) -> float:
    """The mean of a quantity computed block by block. A row of weight 0 counts for nothing."""
    total = 0.0
    for block in row_blocks(rows, width):
        terms = per_row(block)
        if weights is None:
            total += float(terms.sum())
        else:
            shares = weights[block]
            total += float(np.where(shares > 0, terms, 0.0) @ shares)
    return total / (rows if weights is None else float(weights.sum()))
