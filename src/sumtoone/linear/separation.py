"""Whether the likelihood has no maximum, decided from the rows alone.

Along a direction in the parameters, a row has a margin over each rival class. The classes are
separated if some direction makes no margin negative and some positive. A margin is *tied* if it
is 0 in all such directions: with no ties the separation is complete, and with nothing but ties
there is none.

To find the ties, minimise the squared shortfall of the margins: from 0 if known to be tied, and
else from 1. A shortfall of nothing is a separating direction. Otherwise the gradient's vanishing
says that a positive combination of the margins that fall short is always 0, so those are tied
too, and the search goes again. Weights play no part, nor does how far the fit got.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from sumtoone.linear.design import Design, Rows
from sumtoone.linear.objective import Point
from sumtoone.linear.shortfall import Gaps, Margins, least_shortfall
from sumtoone.numerics.arrays import Mask

_FAINT = 1e-9  # a shortfall below this may be the solver's own error


@dataclass(frozen=True, eq=False)
class Separation:
    """K x K, for each pair of classes: whether any of their margins is positive, and any tied."""

    apart: Mask
    tied: Mask

    @staticmethod
    def complete(classes: int) -> "Separation":
        return Separation(~np.eye(classes, dtype=np.bool_), np.zeros((classes, classes), np.bool_))


def classes_all_rows(point: Point) -> bool:
    """Whether each row's own class has well over half: then the separation is complete."""
    return point.blocks.total(lambda block: float(block.losses.max()), max) < 0.5


def find_separation(
    design: Design, advance: Callable[[], None]
) -> Separation | Literal["none", "undecided"]:
    """Examine a design. It is "undecided" if the answer turns on digits that rounding hides."""
    classes = len(design.shares)
    blocks = design.blocks.map(_untied(classes))
    direction = np.zeros((classes - 1, design.width))
    while found := least_shortfall(design, blocks, direction, advance):
        if not found.faults:
            free, tied = blocks.total(_count_by_pair)
            return Separation(free + free.T > 0, tied + tied.T > 0)
        worst = found.blocks.total(lambda block: float((block[1] * block[0].free).max()), max)
        if worst < _FAINT:
            break
        blocks, left = found.blocks.map_and_total(_tie_above(worst / 20))
        if not left:
            return "none"
        direction = found.direction
    return "undecided"


def _untied(classes: int) -> Callable[[Rows], Margins]:
    def untied(rows: Rows) -> Margins:
        free = np.arange(classes)[:, None] != rows.source.truth
        return Margins(rows, np.zeros_like(free), free)

    return untied


def _tie_above(limit: float) -> Callable[[Gaps], tuple[Margins, int]]:
    def tie(block: Gaps) -> tuple[Margins, int]:
        margins, gaps = block
        free = margins.free & (gaps <= limit)
        tied = margins.tied | (margins.free & ~free)
        return Margins(margins.rows, tied, free), int(np.count_nonzero(free))

    return tie


def _count_by_pair(block: Margins) -> tuple[Any, ...]:
    truth, classes = block.rows.source.truth, len(block.free)
    return tuple(
        np.array([np.bincount(truth[rivals], minlength=classes) for rivals in mask])
        for mask in (block.free, block.tied)
    )
