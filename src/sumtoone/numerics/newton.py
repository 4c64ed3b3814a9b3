"""Newton's method with a line search, for convex objectives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeAlias, TypeVar

import numpy as np

from sumtoone.numerics.arrays import Floats

MAX_ITERATIONS = 500  # far above the 5 to 50 that fits take
_ROUNDING = 1e-14  # relative changes of the objective below this are noise

Outcome: TypeAlias = Literal["converged", "iteration_limit", "stalled"]


class Point(Protocol):
    """An objective evaluated at `theta`."""

    @property
    def theta(self) -> Floats: ...
    @property
    def value(self) -> float: ...
    @property
    def gradient(self) -> Floats: ...


P = TypeVar("P", bound=Point)


@dataclass(frozen=True)
class Minimum(Generic[P]):
    """Where a minimiser stopped, and why."""

    point: P
    outcome: Outcome
    iterations: int


def minimise(
    evaluate: Callable[[Floats], P],
    newton_step: Callable[[P], tuple[Floats, bool]],
    start: Floats,
    settled: Callable[[P], bool] = lambda _: False,
    watch: Callable[[P], None] = lambda _: None,
) -> Minimum[P]:
    """Step until a point is `settled`, or there is nothing left to gain in float64.

    A merely small gain never ends the search: on the exponential tail of an outlier's loss,
    steps gain little while the optimum is far away.

    `newton_step` solves Hessian x step = -gradient, and says whether it did so accurately.
    `watch` sees each new point.
    """
    point = evaluate(start)
    for iteration in range(MAX_ITERATIONS):
        if settled(point):
            return Minimum(point, "converged", iteration)
        step, accurate = newton_step(point)
        slope = float(np.vdot(point.gradient, step))
        noise = _ROUNDING * max(abs(point.value), 1e-2)
        if abs(slope) <= 2 * noise:
            # The value cannot show so small a gain, but the parameters still can.
            last = evaluate(point.theta + step)
            point = last if last.value <= point.value + 100 * noise else point
            watch(point)
            return Minimum(point, "converged" if accurate else "stalled", iteration + 1)
        found = _search(evaluate, point, step, slope) if slope < 0 else None
        if found is None:
            # Large parameters that cancel make the value noisier than `noise`.
            arrived = accurate and abs(slope) <= 1e5 * noise
            return Minimum(point, "converged" if arrived else "stalled", iteration)
        point = found
        watch(point)
    return Minimum(point, "iteration_limit", MAX_ITERATIONS)


def _search(evaluate: Callable[[Floats], P], start: P, step: Floats, slope: float) -> P | None:
    """A lower point along `step`, if there is one."""
    length = 1.0
    for _ in range(60):
        point = evaluate(start.theta + length * step)
        fall = start.value - point.value
        if fall >= -1e-2 * length * slope:
            break
        # Towards the bottom of the parabola through what is known.
        shrink = length * slope / (2 * (fall + length * slope)) if math.isfinite(fall) else 0.0
        length *= min(max(shrink, 0.1), 0.5)
    else:
        return None
    # Where the loss decays exponentially a Newton step is too short, and doubling it is cheap.
    while 1 <= length < 8 and np.vdot(point.gradient, step) < 0.3 * slope:
        length *= 2
        further = evaluate(start.theta + length * step)
        if not further.value < point.value:
            break
        point = further
    return point


def conjugate_gradients(
    times: Callable[[Floats], Floats],
    precondition: Callable[[Floats], Floats],
    gradient: Floats,
    enough: Callable[[Floats, float, float], bool],
    limit: int,
    start: Floats | None = None,
    note: Callable[[Floats, Floats, float], None] = lambda *_: None,
) -> tuple[Floats, int, bool]:
    """Solve times(step) = -gradient. Also gives the products taken, and whether they sufficed.

    `enough(residual, gain, left)` ends the search, given what the quadratic model has gained so
    far and an estimate of what is left to gain. `note` sees each direction, its product and its
    curvature.
    """
    if start is None:
        step, residual, gain = np.zeros_like(gradient), -gradient, 0.0
    else:
        step, residual = start.copy(), -gradient - times(start)
        gain = float(np.vdot(residual - gradient, step)) / 2
    direction = precondition(residual)
    energy = float(np.vdot(residual, direction))
    longest = 0.0
    for count in range(limit):
        if not energy > 0:
            return step, count, True
        bent = times(direction)
        curvature = float(np.vdot(direction, bent))
        if not curvature > 0:  # flat, to rounding
            return (step if gain else direction), count + 1, True
        note(direction, bent, curvature)
        length = energy / curvature
        step += length * direction
        residual -= length * bent
        gain += length * energy / 2
        eased = precondition(residual)
        energy, previous = float(np.vdot(residual, eased)), energy
        # Step lengths sample the inverse curvature, so the longest best bounds what is left.
        longest = max(longest, length)
        if enough(residual, gain, longest * energy / 2):
            return step, count + 1, True
        direction *= energy / previous
        direction += eased
    return step, limit, False
