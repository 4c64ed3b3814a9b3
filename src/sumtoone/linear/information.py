"""The exact Hessian of an unpenalised fit: proof of a finite optimum, and standard errors.

A Newton step changes each probability, to first order, by the factor 1 + (its logit's change -
the row's mean change), and those new probabilities satisfy the score equations. If all of them
are positive, no direction can help some rows and harm none: the optimum is finite. A step that
changes next to nothing therefore proves both that the optimum exists and that it was reached,
which no test of the gradient or of the loss can do.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sumtoone.linear.curvature import Curvature
from sumtoone.linear.objective import Fitted, Objective, Point, all_logits, backward
from sumtoone.linear.redundancy import Basis, inverse_root, rounding_of
from sumtoone.linear.scaling import Scaling
from sumtoone.numerics.arrays import Floats

_SETTLED = 1e-7  # the largest change of a log probability that a further step would make
_ROUGHLY = 1e-3  # the same, once rounding keeps the steps from shrinking
_INFLATION = 1e13  # of a variance by collinearity, past which the inverse Hessian is rounding
_VANISHED = 1e-80  # the objective floors probabilities below this


@dataclass(frozen=True, eq=False)
class Optimum:
    """A point proved optimal. `root.T @ root` is the inverse Hessian of the mean loss."""

    point: Point
    root: Floats


def confirm(
    objective: Objective, point: Point, watch: Callable[[Point], None], finite: bool
) -> Optimum | None:
    """The optimum, if plain Newton steps from `point` prove and reach it.

    These steps go on where gains are too small for the loss to show, as with an outlier or a tiny
    weight. Unless the optimum is known to be `finite`, the first step must prove that it is.
    """
    previous, inflation = math.inf, _INFLATION
    if not finite:  # an overlap that is only rounding in X proves nothing
        inflation = min(inflation, 1e-2 / rounding_of(objective.design.scaling).max())
    for _ in range(200):
        blocks = point.blocks.map(_without_floor)
        root = inverse_root(Curvature(objective, replace(point, blocks=blocks)).matrix(), inflation)
        if root is None:
            return None
        step = -(root.T @ (root @ blocks.total(_gradient).ravel())).reshape(point.theta.shape)
        change = blocks.total(_largest_change(step), max)
        if change < _SETTLED or previous / 2 < change < _ROUGHLY:
            return Optimum(point, root)
        if not (finite or change < 0.5):
            return None
        for length in 0.25 ** np.arange(12):
            moved = objective(point.theta + length * step)
            if moved.value <= point.value * (1 + 1e-9) + 1e-15:
                break
        else:
            return None
        point, previous = moved, change
        watch(point)
    return None


def standard_errors(optimum: Optimum, scaling: Scaling, rows: float) -> Floats:
    """Terms x K x K: the standard error of each difference between two classes' parameters.

    The terms are the kept columns, in the units of X, then the intercept.
    """
    free, width = optimum.point.theta.shape
    # Changing units in the root, not in the covariance, keeps the digits of far-off columns.
    root = optimum.root.reshape(-1, width)
    root = root @ scaling.transform().T if isinstance(scaling, Basis) else root.copy()
    root[:, -1] -= root[:, :-1] @ (scaling.centre / scaling.spread)
    by_term = np.ascontiguousarray(root.reshape(-1, free, width).T)
    covariances = np.zeros((width, free + 1, free + 1))
    covariances[:, 1:, 1:] = by_term @ by_term.swapaxes(1, 2)
    own = covariances.diagonal(axis1=1, axis2=2)
    variances = np.maximum(own[:, :, None] + own[:, None, :] - 2 * covariances, 0.0)
    units = np.append(scaling.spread, 1.0) * math.sqrt(rows)
    return np.asarray(np.sqrt(variances) / units[:, None, None])


def _without_floor(block: Fitted) -> Fitted:
    if block.probabilities.min() > _VANISHED:
        return block
    return replace(block, probabilities=block.probabilities * (block.probabilities > _VANISHED))


def _gradient(block: Fitted) -> Floats:
    """The gradient, with 1 - p summed from the rivals, which keeps its digits near p = 1."""
    truth = block.rows.source.truth
    cells = truth, np.arange(len(truth))
    residuals = block.probabilities * block.rows.weights
    residuals[cells] = 0.0
    residuals[cells] = -residuals.sum(axis=0)
    return np.asarray(backward(block.rows.matrix(), residuals[1:]))


def _largest_change(step: Floats) -> Callable[[Fitted], float]:
    def largest(block: Fitted) -> float:
        change = all_logits(block.rows.matrix(), step, True)
        change -= np.einsum("km,km->m", block.probabilities, change)
        change *= block.probabilities > 0
        return float(np.abs(change).max())

    return largest
