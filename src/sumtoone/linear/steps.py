"""Newton steps by preconditioned conjugate gradients, at the least cost.

No one preconditioner suits all data, and which does cannot be told from the shape. So a fit
starts with the cheapest, and builds a better one once the products that it is spending would
have paid for it. Costs are counted, not timed, so that a fit is the same on every run.
"""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from sumtoone.linear import preconditioners
from sumtoone.linear.curvature import Curvature
from sumtoone.linear.lessons import Lesson
from sumtoone.linear.objective import Objective, Point
from sumtoone.linear.preconditioners import Preconditioner
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.newton import conjugate_gradients

LARGEST_MATRIX = 3000  # side of the largest square matrix that the solver forms: 72 MB
_MOST_PRODUCTS = 2000  # in one step
_DIRECT = 8  # a Hessian that costs no more products than this is factored at every step
_LADDER = (preconditioners.diagonal, preconditioners.kronecker, preconditioners.whole)
_WHOLE = len(_LADDER) - 1


class NewtonSteps:
    """Gives the step at each point of one fit. `near(residual, point)` ends a solve early."""

    def __init__(
        self, objective: Objective, near: Callable[[Floats, Point], bool] = lambda *_: False
    ) -> None:
        self._objective, self._near = objective, near
        self._curvature: Curvature | None = None
        self._neglect = 0.02
        self._rung = 0
        self._lessons: deque[Lesson] = deque(maxlen=3)
        self._prices: list[float] = []
        self._priced: object = None  # all of the curvature that the prices depend on
        self._solve: Preconditioner | None = None
        self._spent = 0  # products since `_solve` was built
        self._value = self._foretold = math.inf  # before the last step, and its promised gain

    def __call__(self, point: Point) -> tuple[Floats, bool]:
        curvature = self._curvature_at(point)
        fresh = curvature.theta is point.theta
        if self._priced != (basis := (curvature.count, curvature.exact)):
            self._priced, self._prices = basis, _prices(self._objective, curvature)
        prices = self._prices
        if prices[_WHOLE] <= _DIRECT:
            step, accurate = self._preconditioner(_WHOLE, curvature, fresh)(-point.gradient), True
        else:
            step, accurate = self._iterate(point, curvature, prices, fresh)
        self._value, self._foretold = point.value, -float(np.vdot(point.gradient, step)) / 2
        return step, accurate

    def _curvature_at(self, point: Point) -> Curvature:
        """New curvature, unless the last step was small and gained about what was foretold."""
        delivered = (self._value - point.value) / max(self._foretold, 1e-300)
        if self._foretold < 1e-3 * point.value and delivered < 0.7:
            self._neglect /= 30  # the rows left out matter after all, as to a rare class
        # Exact curvature serves fits that go on to the last digit, so it is renewed sooner.
        gain, miss = (1e-4, 0.03) if self._curvature and self._curvature.exact else (1e-3, 0.1)
        if not self._curvature or self._foretold > gain * point.value or abs(delivered - 1) > miss:
            self._curvature = None  # frees its rows before the next ones are gathered
            # Far from the optimum, flat directions invite wild steps. Near it they are real,
            # and only Newton's own steps follow them.
            far = self._foretold > 1e-4 * point.value
            size = math.sqrt(np.vdot(point.gradient, point.gradient))
            # Under a faint ridge they stay wild when the loss, and so its gradient, is tiny.
            faint = 0 < self._objective.ridge.max() < 1e-9
            damping = far * size * max(0.1 * size**0.5, 0.03 * faint)
            self._curvature = Curvature(self._objective, point, self._neglect, damping)
        return self._curvature

    def _iterate(
        self, point: Point, curvature: Curvature, prices: list[float], fresh: bool
    ) -> tuple[Floats, bool]:
        def enough(residual: Floats, gain: float, left: float) -> bool:
            # Solving more finely than the quadratic model is true would be wasted.
            share = min(0.12, max(math.sqrt(abs(gain) / max(point.value, 1e-300)), 1e-4))
            return left <= share * gain or self._near(residual, point)

        rung = self._rung
        if curvature.exact and prices[1] < math.inf:
            rung = max(rung, 1)  # with next to no ridge, correlation can hide slow directions
        rebuild = fresh and self._spent >= 2 * prices[rung]
        step, left = None, _MOST_PRODUCTS
        while True:
            solve = self._preconditioner(rung, curvature, rebuild)
            better = min(range(min(rung + 1, _WHOLE), _WHOLE + 1), key=prices.__getitem__)
            limit = int(min(max(prices[better], 10), left))
            for earlier in self._lessons:
                solve = earlier.teach(solve)
            lesson = Lesson()
            step, count, done = conjugate_gradients(
                curvature.times, solve, point.gradient, enough, limit, step, lesson.note
            )
            # Short solves come early, and with next to no ridge the Hessian never settles.
            if len(lesson) >= 7 and not curvature.exact:
                self._lessons.append(lesson)
            self._spent += count
            left -= count
            if done or not left:
                return step, done
            rung, rebuild = better, True

    def _preconditioner(self, rung: int, curvature: Curvature, rebuild: bool) -> Preconditioner:
        if self._solve is None or rebuild or rung != self._rung:
            self._solve, self._rung, self._spent = None, rung, 0
            solve = _LADDER[rung](curvature)
            self._solve = solve if curvature.pinned else preconditioners.centred(solve)
        return self._solve


def _prices(objective: Objective, curvature: Curvature) -> list[float]:
    """What each preconditioner costs to build, in Hessian products. The terms are nanoseconds,
    roughly: only their ratios matter."""
    design, rows = objective.design, curvature.count
    (free, width), classes = curvature.shape, len(design.shares)
    size, pairs = free * width, classes * (classes - 1) / 2
    stored = design.cells / design.count  # in a row
    if design.sparse:
        product, gram = 0.4 * stored * (free + 2), 3 * stored**2
    else:
        product, gram = 0.035 * width * (free + 2), 0.007 * width**2 + 0.3 * width
    product = 25e3 + rows * (product + 0.5 * free) + 5 * size
    kronecker = 60e3 + rows * (gram + 0.02 * classes**2) + 0.012 * (width**3 + classes**3)
    if not design.sparse or width <= 2 * pairs:
        gram = 0.009 * width**2 + min(0.3 * width, 0.1 * width**2 / pairs) + 0.3
    whole = 60e3 + rows * pairs * gram + 0.007 * size**3 + 5 * size**2
    # A dense feature matrix must also be cheap to apply, which beside sparse rows it seldom is.
    quick = 0.035 * width**2 * free < 2 * product
    usable = max(width, classes) <= LARGEST_MATRIX and (quick or curvature.exact)
    return [
        2.0,
        kronecker / product if usable else math.inf,
        whole / product if size <= LARGEST_MATRIX else math.inf,
    ]
