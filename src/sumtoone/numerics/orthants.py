"""Minimising a convex quadratic plus sum(weights * |x|), one pattern of signs at a time.

Within one pattern the L1 part is linear, so a linear solve finds the minimum. The two methods
differ in how they solve, and in how they stop the entries that would change sign on the way.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from sumtoone.numerics.arrays import Floats, Mask
from sumtoone.numerics.newton import conjugate_gradients

_MOST_FACTORISATIONS = 20  # one to three are usual
_PRODUCTS_PER_PATTERN = 30  # the pattern may be wrong, so it is looked at again after these


class Hessian(Protocol):
    """A positive definite matrix, known by its products. It counts them."""

    diagonal: Floats
    products: int

    def times(self, direction: Floats) -> Floats: ...
    def preconditioner(self, free: Mask) -> Callable[[Floats], Floats]:
        """A rough inverse of the part for the `free` entries, which gives 0 for the others."""
        ...


def least_subgradient(x: Floats, gradient: Floats, weights: Floats) -> Floats:
    """The slope of a smooth function plus the L1 part, downhill at each kink. 0 at the minimum."""
    pull = np.where(x == 0, np.clip(-gradient, -weights, weights), np.copysign(weights, x))
    return np.asarray(gradient + pull)


@dataclass(frozen=True, eq=False)
class Position:
    """A point, and the quadratic's gradient there. A slope within `allowance` counts as 0."""

    x: Floats
    gradient: Floats
    weights: Floats
    allowance: Floats

    def slope(self) -> Floats:
        return least_subgradient(self.x, self.gradient, self.weights)

    def size(self, slope: Floats, diagonal: Floats) -> float:
        """The squared length of a slope, in units of equal curvature."""
        return float(slope @ (slope / diagonal)) if (np.abs(slope) > self.allowance).any() else 0.0

    def signs(self, slope: Floats) -> Floats:
        """The side of zero that each entry must keep to; 0 if it is not penalised."""
        return np.asarray(np.sign(np.where(self.x == 0, -slope, self.x)) * (self.weights > 0))


def descend_by_products(
    hessian: Hessian, at: Position, share: float, budget: float
) -> tuple[Floats, bool]:
    """Cut the slope to `share` of what it was, and say if `budget` products sufficed for that.

    Conjugate gradients give a step, and all entries that it takes past zero stop there.
    """
    diagonal, slope, blocked = hessian.diagonal, at.slope(), False
    goal = share**2 * at.size(slope, diagonal)
    while (size := at.size(slope, diagonal)) > goal:
        if hessian.products >= budget:
            return at.x, False
        free = (at.x != 0) | (at.weights == 0)
        # An entry that has just been stopped would zigzag, if let go before the rest settle.
        if not blocked or at.size(slope * free, diagonal) < 0.3 * size:
            free |= slope != 0
        slope *= free
        found = _search(hessian, at, slope, _rough_step(hessian, free, slope, goal))
        if found is None:
            return at.x, False
        blocked = bool((found.x[free] == 0).any())
        at, slope = found, found.slope()
    return at.x, True


def _rough_step(hessian: Hessian, free: Mask, slope: Floats, goal: float) -> Floats:
    scale = free / hessian.diagonal
    enough = max(goal / 2, 0.1 * float(slope**2 @ scale))
    return conjugate_gradients(
        hessian.times,
        hessian.preconditioner(free),
        slope,
        lambda residual, *_: bool(residual**2 @ scale <= enough),
        _PRODUCTS_PER_PATTERN,
    )[0]


def _search(hessian: Hessian, at: Position, slope: Floats, step: Floats) -> Position | None:
    """A lower point along `step`, with the entries that reach zero left there."""
    x, signs, length = at.x, at.signs(slope), 1.0
    closing = (step * signs < 0) & (x != 0)
    nearest = float(np.min(-x[closing] / step[closing], initial=1.0)) * (1 + 1e-12)
    for attempt in range(30):
        moved = x + length * step
        moved[moved * signs < 0] = 0.0
        change = moved - x
        bent = hessian.times(change)
        if (fall := -(slope @ change)) > 0 and change @ bent <= 1.8 * fall:
            return replace(at, x=moved, gradient=at.gradient + bent)
        # Stopping short of the nearest zero would leave the same obstacle for the next step.
        if length <= nearest:
            length *= 0.4
        else:
            length = max(0.4 * length, nearest) if attempt < 8 else nearest
    return None


def descend_by_factoring(
    hessian: Floats, cholesky: Callable[[Floats], Any], at: Position, share: float
) -> tuple[Floats, bool]:
    """Like `descend_by_products`, but exact for each pattern however correlated the entries are."""
    diagonal, slope = hessian.diagonal(), at.slope()
    goal = share**2 * at.size(slope, diagonal)
    for _ in range(_MOST_FACTORISATIONS):
        if at.size(slope, diagonal) <= goal:
            return at.x, True
        free = (at.x != 0) | (at.weights == 0) | (slope != 0)
        lower, moved = cholesky(hessian[np.ix_(free, free)]), at.x.copy()
        moved[free] = _slide(lower, at.x[free], slope[free], at.signs(slope)[free])
        change = moved - at.x
        bent = hessian @ change
        if not change @ (slope + bent / 2) < 0:
            break
        at = replace(at, x=moved, gradient=at.gradient + bent)
        slope = at.slope()
    return at.x, False


def _slide(lower: Any, x: Floats, slope: Floats, signs: Floats) -> Floats:
    """Head for the minimum. Hold each entry that reaches zero, and head for the new minimum.

    Holding one changes the inverse by a matrix of rank one, so nothing is factored again.
    """
    from scipy.linalg import lapack

    kinked, step = signs != 0, lapack.dpotrs(lower, -slope, lower=1)[0]
    if not ((x + step) * signs < 0).any():
        return np.asarray(x + step)
    inverse = lapack.dpotri(lower, lower=1)[0]
    inverse += np.tril(inverse, -1).T
    updates = np.empty(inverse.shape)
    for count in range(len(x)):
        crossing = np.flatnonzero((x + step) * signs < 0)
        if not len(crossing):
            x += step
            break
        lengths = -x[crossing] / step[crossing]
        length = max(lengths.min(), 0.0)
        ties = crossing[lengths <= length]
        held = ties[np.abs(step[ties]).argmax()]
        x += length * step
        signs[held] = 0.0
        column = inverse[:, held] - updates[:count, held] @ updates[:count]
        if not column[held] > 1e-13 * inverse[held, held]:  # cancellation: factor afresh
            break
        step -= column * (step[held] / column[held])
        step *= 1 - length
        updates[count] = column / np.sqrt(column[held])
    x[kinked & (x * signs <= 0)] = 0.0
    return x
