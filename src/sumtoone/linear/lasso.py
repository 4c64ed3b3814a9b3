"""The objective with an L1 part, and the test of its optimum."""

from dataclasses import dataclass

import numpy as np

from sumtoone.linear.design import Design
from sumtoone.linear.objective import Objective, Point
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.orthants import least_subgradient


@dataclass(frozen=True, eq=False)
class LassoPoint(Point):
    """`value` includes the L1 part, and `gradient` is the least subgradient: 0 at the optimum."""

    smooth_gradient: Floats


class Lasso:
    """`smooth` + sum(weights * |theta|), with `weights` by column and 0 for intercepts."""

    def __init__(self, smooth: Objective, strength: float) -> None:
        scaling = smooth.design.scaling
        with np.errstate(over="ignore"):
            weights = np.clip(strength * scaling.to_units, 1e-200, 1e100)
        self.smooth, self.weights = smooth, np.append(weights, 0.0)

    def __call__(self, theta: Floats) -> LassoPoint:
        """The point that predicts as `theta` does, at the least penalty."""
        if not self.smooth.pinned:
            theta = theta - self._cheapest_shift(theta)
        point = self.smooth(theta)
        value = point.value + float(np.abs(theta).sum(axis=0) @ self.weights)
        least = least_subgradient(theta, point.gradient, self.weights)
        return LassoPoint(theta, value, least, point.loss, point.blocks, point.gradient)

    def _cheapest_shift(self, theta: Floats) -> Floats:
        """What to take from every class's entry in each column, which changes no probability.

        Under L1 alone it is a median. With an even number of classes there is a range of those,
        and its lower end leaves a zero. A ridge draws the shift from there towards the mean.
        """
        shift: Floats = theta.mean(axis=0)
        used = np.flatnonzero(theta[:, :-1].any(axis=0))
        ordered = np.sort(theta[:, used], axis=0)
        ridge, weights, count = self.smooth.ridge[used], self.weights[used], len(theta)
        if not ridge.any():
            shift[used] = ordered[(count - 1) // 2]
            return shift
        # Row i is where the penalty's slope would vanish, were i entries below the shift.
        balance = np.arange(count, -count - 1, -2)[:, None] / count
        level = shift[used] + balance * (weights / np.maximum(ridge, 1e-100 * weights))
        shift[used] = np.minimum(np.maximum(ordered, level[1:]).min(axis=0), level[0])
        return shift

    def pull(self, point: Point) -> Floats:
        """How hard the penalty pulls on each column: the yardstick for what is left of a slope.

        Counting on no more than 0.01 keeps strongly penalised fits accurate in their
        probabilities too. An intercept is held to the standard of the weakest column.
        """
        pull = np.minimum(self.weights + self.smooth.ridge * np.abs(point.theta).max(axis=0), 1e-2)
        pull[-1] = pull[:-1].min(initial=1e-2)
        return np.asarray(pull)

    def within(self, point: Point, slack: float, rounding: float = 0.0) -> bool:
        """Whether the conditions for the optimum hold to `slack` times the penalty's pull."""
        return bool((np.abs(point.gradient) <= slack * self.pull(point) + rounding).all())


def intercepts_only(design: Design, pinned: bool) -> Floats:
    """The best parameters whose coefficients are all zero."""
    theta = np.zeros((len(design.shares), design.width))
    theta[:, -1] = np.log(np.maximum(design.shares, 1e-300))  # a fold may lack a class
    return theta[1:] - theta[0] if pinned else theta


def emptying_strength(design: Design, pinned: bool) -> float:
    """The least strength of L1 at which every coefficient is zero."""
    scaling = design.scaling
    point = Objective(design, scaling.ridge(0.0), pinned)(intercepts_only(design, pinned))
    return float(np.max(np.abs(point.gradient[:, :-1]) * (scaling.spread / scaling.unit)))
