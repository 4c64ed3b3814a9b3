"""The direction whose margins fall least short: of 0 where they are tied, and of 1 elsewhere.

A margin is how far a direction in the parameters favours a row's own class over one rival, for a
row scaled to length one. The sum of squared shortfalls is piecewise quadratic, so Newton steps
with an exact line search end at its minimum.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sumtoone.linear.design import Design, Rows
from sumtoone.linear.objective import Fitted, Objective, Point, all_logits, backward
from sumtoone.linear.redundancy import rounding_of
from sumtoone.linear.steps import NewtonSteps
from sumtoone.numerics.arrays import Floats, Mask
from sumtoone.numerics.blocks import Blocks

_MOST_STEPS = 200
_SHRUNK = 1e-4  # NewtonSteps damps by the size of the gradient, and little damping is wanted here


@dataclass(frozen=True, eq=False)
class Margins:
    """K x m: which of a block's margins are tied, and which are free to be positive."""

    rows: Rows
    tied: Mask
    free: Mask

    def along(self, direction: Floats) -> Floats:
        """The margins."""
        truth = self.rows.source.truth
        logits = all_logits(self.rows.matrix(), direction, True)
        np.subtract(logits[truth, np.arange(len(truth))], logits, out=logits)
        logits /= np.sqrt(self.rows.leverage())
        return logits

    def counted(self, gaps: Floats) -> Mask:
        """Which gaps are shortfalls: a free margin may pass its target."""
        return self.tied | (gaps > 0)


Gaps = tuple[Margins, Floats]  # targets minus margins


@dataclass(frozen=True, eq=False)
class Shortfall:
    """A direction, half its mean squared shortfall, and the margins that keep it from
    separating: free ones below a half, and tied ones beyond rounding."""

    direction: Floats
    value: float
    gradient: Floats
    blocks: Blocks[Gaps]
    faults: int
    slack: float  # the rounding allowed in a tied margin


def least_shortfall(
    design: Design, blocks: Blocks[Margins], start: Floats, advance: Callable[[], None]
) -> tuple[Shortfall, bool]:
    """A direction without faults, or else the minimum; and whether the iterations sufficed."""
    steps = NewtonSteps(Objective(design, np.zeros(design.width), True))
    at, idle = _evaluate(design, blocks, start), 0
    for _ in range(_MOST_STEPS):
        if not at.faults or idle == 2:
            return at, True
        value, fitted = at.value * _SHRUNK**2, at.blocks.map(_as_fitted(design.count))
        step = steps(Point(at.direction, value, at.gradient * _SHRUNK, value, fitted))[0] / _SHRUNK
        moved = _evaluate(design, blocks, at.direction + _best_length(at.blocks, step) * step)
        idle = idle + 1 if moved.value >= at.value * (1 - 1e-12) else 0
        at = moved if moved.value < at.value else at
        advance()
    return at, False


def _evaluate(design: Design, blocks: Blocks[Margins], direction: Floats) -> Shortfall:
    errors = np.abs(direction).max(axis=0) * rounding_of(design.scaling)
    slack = min(16 * float(np.linalg.norm(errors)), 1e-6)

    def measure(block: Margins) -> tuple[Gaps, tuple[float, Floats, int]]:
        truth, gaps = block.rows.source.truth, block.free - block.along(direction)
        short = gaps * block.counted(gaps)
        faults = int(np.count_nonzero(np.abs(short) > np.where(block.free, 0.5, slack)))
        value = float(np.vdot(short, short)) / 2
        short /= np.sqrt(block.rows.leverage())
        short[truth, np.arange(len(truth))] = -short.sum(axis=0)
        return (block, gaps), (value, backward(block.rows.matrix(), short[1:]), faults)

    gaps, sums = blocks.map_and_total(measure)
    value, gradient, faults = sums
    return Shortfall(direction, value / design.count, gradient / design.count, gaps, faults, slack)


def _as_fitted(count: int) -> Callable[[Gaps], Fitted]:
    """With slight, equal probabilities for the rivals that count, the log loss is curved as the
    shortfall is. So its Newton steps serve here too."""

    def as_fitted(block: Gaps) -> Fitted:
        margins, gaps = block
        rows, slight = margins.rows, 1e-4 / len(gaps)
        shares = np.where(margins.counted(gaps), slight, 0.0)
        shares[rows.source.truth, np.arange(shares.shape[1])] = 1 - shares.sum(axis=0)
        weights = 1 / (slight * count * rows.leverage())
        return Fitted(replace(rows, weights=weights), shares, np.zeros(len(weights)))

    return as_fitted


def _best_length(blocks: Blocks[Gaps], step: Floats) -> float:
    """Where the shortfall stops falling along `step`: Newton's method within a bracket."""
    lines = blocks.map(lambda block: (*block, block[0].along(step)))
    length, low, high = 1.0, 0.0, np.inf

    def derivatives(line: tuple[Margins, Floats, Floats]) -> tuple[float, float]:
        margins, gaps, rates = line
        gaps = gaps - length * rates
        rates = rates * margins.counted(gaps)
        return -float(np.vdot(gaps, rates)), float(np.vdot(rates, rates))

    for _ in range(60):
        slope, bend = lines.total(derivatives)
        if abs(slope) <= 1e-6 * bend * length:
            break
        low, high = (length, high) if slope < 0 else (low, length)
        length -= slope / bend
        if not low < length < high:
            length = (low + high) / 2 if low else high / 8
    return length
