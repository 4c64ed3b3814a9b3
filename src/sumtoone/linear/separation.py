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

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from sumtoone.linear.design import Design, Rows
from sumtoone.linear.objective import Point, backward
from sumtoone.linear.shortfall import Gaps, Margins, Shortfall, least_shortfall
from sumtoone.numerics.arrays import Mask

_FAINT = 1e-9  # a shortfall below this may be the solver's own error
_RUNAWAY = 1e4
_EDGE = 1e-6  # a margin this near to its target rests on it


@dataclass(frozen=True, eq=False)
class Separation:
    """K x K, for each pair of classes: whether any of their margins is positive, and any tied.

    `tied` is None if the ties were not looked for.
    """

    apart: Mask
    tied: Mask | None

    @staticmethod
    def complete(classes: int) -> "Separation":
        return Separation(~np.eye(classes, dtype=np.bool_), np.zeros((classes, classes), np.bool_))


def classes_all_rows(point: Point) -> bool:
    """Whether each row's own class has well over half: then the separation is complete."""
    return point.blocks.total(lambda block: float(block.losses.max()), max) < 0.5


def split_by_one_column(design: Design) -> Mask:
    """K x K: the pairs of which just one class is ever non-zero in some column of one sign.

    That takes one pass to see, and proves separation: it is the usual case in text.
    """
    classes, kept = len(design.shares), design.scaling.kept

    def signs(rows: Rows) -> tuple[Mask, Mask]:
        x: Any = rows.source.read()
        members = (np.arange(classes)[:, None] == rows.source.truth).astype(np.float64)
        return backward(x > 0, members)[:, kept] > 0, backward(x < 0, members)[:, kept] > 0

    above, below = design.blocks.total(signs)
    present = (above | below)[:, above.any(axis=0) != below.any(axis=0)].astype(np.float64)
    pairs = present @ (1 - present).T > 0
    return np.asarray(pairs | pairs.T)


def find_separation(
    design: Design, advance: Callable[[], None]
) -> Separation | Literal["none", "undecided"]:
    """Examine a design. It is "undecided" if the answer turns on digits that rounding hides."""
    classes = len(design.shares)
    blocks = design.blocks.map(_untied(classes))
    direction, sure = np.zeros((classes - 1, design.width)), True
    left, before = design.count * (classes - 1), math.inf
    while 0 < left < before:
        found, minimal = least_shortfall(design, blocks, direction, advance)
        if not found.faults:
            tied = blocks.total(lambda block: _by_pair(block, block.tied))
            return Separation(blocks.total(lambda block: _by_pair(block, block.free)), tied)
        worst = found.blocks.total(lambda block: float((block[1] * block[0].free).max()), max)
        # A wrong tie can hide a separating direction, but never make one up.
        sure = sure and minimal and worst > _FAINT
        tie = _tie(worst / 20) if worst > _FAINT else _tie_strained(found)
        # A direction that has run off after rounding in X has no digits left to start from.
        direction, before = found.direction * (np.abs(found.direction).max() < _RUNAWAY), left
        blocks, left = found.blocks.map_and_total(tie)
    return "none" if sure and not left else "undecided"


def _tie_strained(found: Shortfall) -> Callable[[Gaps], tuple[Margins, int]]:
    """For the pairs of classes whose ties do not hold. Where classes overlap by a hair, the margins
    that strain them fall short by too little to see, so those nearest their target are taken."""
    slack = found.slack
    pairs = found.blocks.total(lambda b: _by_pair(b[0], b[0].tied & (np.abs(b[1]) > slack)))

    def nearest(block: Gaps) -> float:
        margins, gaps = block
        candidates = margins.free & pairs[:, margins.rows.source.truth]
        return float(gaps.max(where=candidates, initial=-np.inf))

    return _tie(found.blocks.total(nearest, max) - _EDGE, pairs)


def _untied(classes: int) -> Callable[[Rows], Margins]:
    def untied(rows: Rows) -> Margins:
        free = np.arange(classes)[:, None] != rows.source.truth
        return Margins(rows, np.zeros_like(free), free)

    return untied


def _tie(limit: float, pairs: Mask | None = None) -> Callable[[Gaps], tuple[Margins, int]]:
    """Ties the margins that fall short by more than `limit`, and counts those left free."""

    def tie(block: Gaps) -> tuple[Margins, int]:
        margins, gaps = block
        short = margins.free & (gaps > limit)
        if pairs is not None:
            short &= pairs[:, margins.rows.source.truth]
        free = margins.free & ~short
        return Margins(margins.rows, margins.tied | short, free), int(np.count_nonzero(free))

    return tie


def _by_pair(block: Margins, chosen: Mask) -> Mask:
    """K x K: the pairs of classes that have any of these margins. Masks add up as "or"."""
    rivals, rows = np.nonzero(chosen)
    pairs = np.zeros((len(chosen), len(chosen)), np.bool_)
    pairs[rivals, block.rows.source.truth[rows]] = True
    return pairs | pairs.T
