"""The fit at one strength, and the rule that says it has arrived."""

from collections.abc import Callable

import numpy as np

from sumtoone.linear.design import Design
from sumtoone.linear.lasso import Lasso, intercepts_only
from sumtoone.linear.objective import Objective, Point
from sumtoone.linear.proximal import ProximalSteps
from sumtoone.linear.steps import NewtonSteps
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.newton import Minimum, minimise

_TOLERANCE = 1e-6
_FINE_TOLERANCE = 1e-13  # for problems so small that two more steps cost nothing
_ROUGH_TOLERANCE = 1e-3  # enough to compare strengths by held-out loss
_SLACK, _FINE_SLACK, _ROUGH_SLACK = 1e-4, 1e-8, 3e-2  # the same three, with an L1 part
_ROUNDING = 1e-13  # of a gradient


def solve(
    design: Design,
    strength: float,
    mix: float,
    pinned: bool,
    start: Floats | None = None,
    rough: bool = False,
    watch: Callable[[Point], None] = lambda _: None,
) -> Minimum[Point]:
    """Minimise the penalised loss. With a strength of 0, go on until float64 can gain no more.

    A ridge r curves the objective by at least r in its direction, so the distance to the optimum
    is at most the sum of gradient**2 / 2r. The fit ends when that is under 1e-6 of its value.
    """
    ridge = design.scaling.ridge(strength * (1 - mix))
    objective = Objective(design, ridge, pinned)
    start = objective.zeros() if start is None else start
    small = design.cells * len(start) <= 200_000
    if strength and mix:
        slack = _ROUGH_SLACK if rough else _FINE_SLACK if small else _SLACK
        start = start if start.any() else intercepts_only(design, pinned)
        return _solve_lasso(Lasso(objective, strength * mix), start, slack, watch)
    tolerance = _ROUGH_TOLERANCE if rough else _FINE_TOLERANCE if small else _TOLERANCE
    # Counting on no more than 1e-3 keeps strongly penalised fits accurate in their probabilities
    # too. An intercept has no ridge, and is held to the standard of the weakest.
    convexity = np.clip(ridge, 1e-5 if rough else 1e-200, 1e-3)
    convexity[-1] = convexity[:-1].min(initial=1e-6)
    scale = 0.5 / convexity

    def near(gradient: Floats, point: Point, share: float = 0.5) -> bool:
        return bool(np.vdot(gradient * scale, gradient) <= share * tolerance * point.value)

    steps = NewtonSteps(objective, near)
    if strength == 0:  # once every row is classed right, the classes are separated
        return minimise(objective, steps, start, lambda point: point.loss < 1e-13, watch)
    return minimise(objective, steps, start, lambda point: near(point.gradient, point, 1.0), watch)


def _solve_lasso(
    lasso: Lasso, start: Floats, slack: float, watch: Callable[[Point], None]
) -> Minimum[Point]:
    """Go on until no slope is left beyond `slack` times the penalty's own pull.

    By convexity the distance to the optimum is then at most about `slack` times the penalty.
    With the right zeros, it is nearer the square of `slack`.
    """
    steps, iterations = ProximalSteps(lasso, slack, exact=False), 0
    # Under a very weak penalty the slopes go on falling when the value no longer shows it.
    for attempt in range(10):
        found = minimise(lasso, steps, start, lambda point: lasso.within(point, slack), watch)
        start, iterations = found.point.theta, iterations + found.iterations
        rounding = _ROUNDING if found.outcome == "converged" else 0.0
        if lasso.within(found.point, max(slack, _SLACK), rounding):
            return Minimum(found.point, "converged", iterations)
        if found.outcome == "iteration_limit":
            return Minimum(found.point, "iteration_limit", iterations)
        if not attempt:
            steps = ProximalSteps(lasso, slack, exact=True)
    return Minimum(found.point, "stalled", iterations)
