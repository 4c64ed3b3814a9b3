"""The fit at one strength, and the rule that says it has arrived."""

from collections.abc import Callable
from typing import TypeAlias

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
_FAR_APART = 10.0  # the gap between two classes' mean log odds

_Steps: TypeAlias = Callable[[Point], tuple[Floats, bool]]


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
    leaps = start is None and len(design.shares) == 2 and pinned and design.shares.min() > 1e-9
    start = objective.zeros() if start is None else start
    small = design.cells * max(len(start), 4) <= 200_000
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

    steps: _Steps = NewtonSteps(objective, near)
    if leaps:
        start = intercepts_only(design, pinned)
        steps = _leaping_from(start, design.shares, steps)
    if strength == 0:  # once every row is classed right, the classes are separated
        return minimise(objective, steps, start, lambda point: point.loss < 1e-13, watch)
    return minimise(objective, steps, start, lambda point: near(point.gradient, point, 1.0), watch)


def _leaping_from(start: Floats, shares: Floats, steps: _Steps) -> _Steps:
    """For two classes: a first step as far as linear discriminant analysis, which saves several.

    From the intercept alone, Newton's step is least squares, and its decrement is that fit's R².
    The discriminant points the same way, and is 1 / (1 - R²) times as long.
    """
    no, yes = shares

    def step(point: Point) -> tuple[Floats, bool]:
        change, accurate = steps(point)
        if point.theta is start and (explained := -np.vdot(point.gradient, change)) > 0:
            # Classes that lie far apart are seldom normal enough to be trusted further.
            stretch = min(1 / max(1 - explained, 1e-3), _FAR_APART * no * yes / explained)
            change = change * stretch
            change[0, -1] += (yes - no) / 2 * stretch * explained / (no * yes)
        return change, accurate

    return step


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
