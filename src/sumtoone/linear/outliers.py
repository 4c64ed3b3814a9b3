"""Units that outliers do not set.

Standardised beside one value of 1e12, all other rows look alike. So a fit that is in doubt is
looked at again in units of the median and the median deviation.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from sumtoone.linear.design import Design, Rows
from sumtoone.linear.redundancy import independent, with_scaling
from sumtoone.linear.scaling import Scaling
from sumtoone.numerics.arrays import Floats

_SAMPLE = 255  # rows; any ordinary value will do as a centre
_WILD = 1e7  # standard deviation over median deviation
_FARTHEST = 1e-100  # of the standard deviation, so that an outlier's square stays in range


def has_wild_values(design: Design) -> bool:
    """Whether standardising leaves the ordinary rows of some column few digits to differ in."""
    return bool((design.scaling.spread > _WILD * _robust_scaling(design).spread).any())


def robust(design: Design) -> Design:
    """The design in those units, with columns compared as if all rows were of one length."""
    moved = with_scaling(design, _robust_scaling(design))
    even = moved.blocks.map(lambda rows: replace(rows, weights=1 / rows.leverage()))
    chosen = independent(replace(moved, blocks=even)).scaling
    return moved if chosen is moved.scaling else with_scaling(design, chosen)


def _robust_scaling(design: Design) -> Scaling:
    scaling = design.scaling
    height = max(min(_SAMPLE, 2**22 // (scaling.width + 1)), 3)

    def sample(rows: Rows) -> Floats:
        block: Any = rows.source.read()
        block = block[:: -(-block.shape[0] // height)][:, scaling.kept]
        return np.asarray(block if isinstance(block, np.ndarray) else block.toarray(), np.float64)

    def merge(first: Floats, second: Floats) -> Floats:
        both = np.vstack([first, second])
        return both[:: -(-len(both) // height)]

    values = np.sort(design.blocks.total(sample, merge), axis=0)
    centre = values[(len(values) - 1) // 2]
    if design.sparse:
        centre = np.where(scaling.centre, centre, 0.0)  # unstored cells cannot be moved
    deviations = np.sort(np.abs(values - centre), axis=0)
    middle = len(values) - 1 - np.count_nonzero(deviations, axis=0) // 2
    spread = deviations[middle, np.arange(len(centre))]
    spread = np.where(spread > 0, np.maximum(spread, _FARTHEST * scaling.spread), scaling.spread)
    return replace(scaling, centre=centre, spread=spread)
