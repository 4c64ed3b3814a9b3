"""Proximal Newton steps: each minimises the loss's quadratic model plus the L1 part as it is.

A step moves only a working set, of the non-zero entries and those most eager to join them. It is
sought by Hessian products, until those have cost more than forming and factoring the matrix.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from sumtoone.linear.design import Design, Rows
from sumtoone.linear.lasso import Lasso, LassoPoint
from sumtoone.linear.preconditioners import cholesky
from sumtoone.linear.steps import LARGEST_MATRIX
from sumtoone.linear.working_set import Products, WorkingSet
from sumtoone.numerics.arrays import Floats, Mask
from sumtoone.numerics.orthants import Position, descend_by_factoring, descend_by_products

_MOST_PRODUCTS = 1000  # in one step
_GROWTH = 1.3  # of the working set: letting in many correlated entries at once only costs time


class ProximalSteps:
    """Gives the step at each point of one fit, which is to end within `slack`."""

    def __init__(self, lasso: Lasso, slack: float, exact: bool) -> None:
        self._lasso, self._slack = lasso, slack
        self._magnitudes: Floats | None = None
        self._caution, self._roughness = 1.0, 0.0 if exact else 1.0
        self._products = 10  # that the last step by products took
        self._value = self._foretold = math.inf  # before the last step, and its promised gain

    def __call__(self, point: LassoPoint) -> tuple[Floats, bool]:
        lasso, chosen = self._lasso, self._choose(point)
        self._learn(point)
        ridge = lasso.smooth.ridge + self._damping(point)
        entries = WorkingSet(replace(lasso.smooth, ridge=ridge), point, chosen)
        columns = np.nonzero(chosen)[1]
        allowance = self._slack / 2 * lasso.pull(point)[columns]
        start = Position(
            point.theta[chosen], point.smooth_gradient[chosen], lasso.weights[columns], allowance
        )
        # Solving more finely than the quadratic model is true would be wasted.
        share = min(max((abs(self._foretold) / max(point.value, 1e-300)) ** 0.25, 0.05), 0.3)
        end, done, price = start.x, False, _price(lasso.smooth.design, entries)
        if price > self._products:
            # An entry with a slope but next to no curvature, such as a rare word's in a class
            # thought impossible, must not move any logit by more than a few units.
            curb = np.abs(point.gradient[chosen]) * self._magnitude()[columns] / 3
            hessian = Products(entries, self._roughness, curb)
            end, done = descend_by_products(hessian, start, share, min(1.5 * price, _MOST_PRODUCTS))
            self._products = hessian.products
        if not done and price < math.inf:
            end, done = descend_by_factoring(entries.matrix(), cholesky, start, share / 10)
        step = np.zeros_like(point.theta)
        step[chosen] = end - start.x
        self._value, self._foretold = point.value, -float(np.vdot(point.gradient, step)) / 2
        return step, done

    def _choose(self, point: LassoPoint) -> Mask:
        """The working set."""
        lasso, theta = self._lasso, point.theta
        urge = np.abs(point.smooth_gradient) - 0.9 * lasso.weights
        urge[theta != 0] = urge[:, -1] = np.inf
        if not (lasso.smooth.pinned or lasso.smooth.ridge.any()):
            # With all of a column's entries free, a shift of them all would meet no curvature.
            urge[urge[:, :-1].argmin(axis=0), np.arange(theta.shape[1] - 1)] = 0.0
        room = int(_GROWTH * np.count_nonzero(theta)) + max(200, 10 * len(theta))
        eager = urge[urge > 0]
        return np.asarray(urge > 0 if len(eager) <= room else urge >= np.sort(eager)[-room])

    def _learn(self, point: LassoPoint) -> None:
        """Trust the model as far as the last step gained what was foretold."""
        delivered = (self._value - point.value) / max(self._foretold, 1e-300)
        if delivered < 0.5:
            self._caution = min(4 * self._caution, 1e3)
        elif delivered > 0.9:
            self._caution /= 3
        if self._foretold < 1e-3 * point.value and delivered < 0.7:
            self._roughness /= 10  # the rows left out matter after all, as to a rare class
        self._roughness *= 0.97

    def _damping(self, point: LassoPoint) -> float:
        """A ridge on the step: L1 adds no curvature, and copies of a column leave none."""
        size, weakest = np.linalg.norm(point.gradient), self._lasso.weights[:-1].min(initial=1.0)
        # Above the rounding of float32 where the penalty is strong enough not to notice.
        least = self._roughness * min(2e-7 * min(point.loss, 1.0), 1e-3 * weakest)
        return float(max(self._caution * max(0.1 * size**1.5, min(size, 1e-4 * weakest)), least))

    def _magnitude(self) -> Floats:
        """The typical size of each column's entries, where they are not about zero."""

        def sums(rows: Rows) -> tuple[Any, Any]:
            sizes: Any = abs(rows.matrix(np.float32))
            weights = rows.weights.astype(np.float32)
            return weights @ (sizes * sizes), weights @ sizes

        if self._magnitudes is None:
            squares, sizes = self._lasso.smooth.design.blocks.total(sums)
            self._magnitudes = squares / (sizes + 1e-30)
        return self._magnitudes


def _price(design: Design, entries: WorkingSet) -> float:
    """What a step by factoring costs, in Hessian products. The terms are nanoseconds, roughly."""
    size, (classes, width) = len(entries.columns), entries.point.theta.shape
    if size > LARGEST_MATRIX:
        return math.inf
    stored = design.cells * width / design.width
    product = 40e3 + (0.4 if design.sparse else 0.035) * stored * (classes + 2)
    forming = 30e3 * classes + design.count * size * (0.014 * size + 1.5)
    factoring = size * (0.06 * size**2 + 15 * size + 3e3)
    return float((forming + factoring) / (product + 0.5 * design.count * classes))
