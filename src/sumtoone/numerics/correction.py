"""A penalised linear correction of K logits, by Newton's method.

Parameters have a row for each class: its slopes, then its bias. A class has a slope for every
logit (a matrix), or for its own alone (a vector), which keeps each pass at O(n K).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, Indices, Mask, row_blocks
from sumtoone.numerics.likelihood import Reals, bend_in_place, losses_in_place, residuals
from sumtoone.numerics.newton import Minimum, conjugate_gradients, minimise

_TOLERANCE = 1e-8  # of the objective, as a share of its value
_NEGLECT = 0.02  # rows with less doubt than this share of the mean are left out of the Hessian
_MOST_PRODUCTS = 500  # in one step


class _Block(NamedTuple):
    features: Floats  # K x m
    masked: Mask | None
    truth: Indices
    weights: Floats


@dataclass(frozen=True, eq=False)
class Point:
    """The objective at `theta`. `loss` leaves the penalty out."""

    theta: Floats
    value: float
    gradient: Floats
    loss: float
    probabilities: list[Floats]


def corrected(theta: Reals, features: Reals) -> Any:
    """K x m logits from K x m features."""
    logits = features * theta[:, :1] if theta.shape[1] == 2 else theta[:, :-1] @ features
    logits += theta[:, -1:]
    return logits


def _backward(by_cell: Reals, features: Reals, width: int) -> Any:
    """The transpose of `corrected`."""
    result = np.empty((len(by_cell), width))
    if width == 2:
        result[:, 0] = np.vecdot(by_cell, features)
    else:
        result[:, :-1] = by_cell @ features.T
    result[:, -1] = by_cell @ np.ones(by_cell.shape[1], by_cell.dtype)
    return result


class Correction:
    """Mean log loss + sum(ridge * (theta - centre)**2) / 2.

    `features` are n x K and finite, `weights` total one and `ridge` is positive. A `masked` cell
    has probability 0. If `tied`, all classes share one slope.
    """

    def __init__(
        self,
        features: Floats,
        masked: Mask | None,
        truth: Indices,
        weights: Floats,
        centre: Floats,
        ridge: Floats,
        tied: bool = False,
    ) -> None:
        self._centre, self._ridge, self._tied = centre, ridge, tied
        classes, self._width = centre.shape
        self._blocks = [
            _Block(
                features[rows].T.copy(),
                None if masked is None else masked[rows].T,
                truth[rows],
                weights[rows],
            )
            for rows in row_blocks(len(truth), classes, max(BLOCK_CELLS, 256 * classes))
        ]
        # The distance to the optimum is at most the sum of gradient**2 / (2 * ridge).
        self._reach = 0.5 / np.minimum(ridge, 1e-2)
        # A rough Hessian will do, unless the ridge is too weak to cover its rounding.
        rough = ridge.min() > 1e-9
        self._dtype: type[np.floating[Any]] = np.float32 if rough else np.float64
        self._neglect = _NEGLECT * rough
        self._value = self._foretold = math.inf  # before the last step, and its promised gain

    def solve(self, watch: Callable[[Point], None] = lambda _: None) -> Minimum[Point]:
        """Minimise, starting from the centre."""
        return minimise(
            self._evaluate, self._step, self._centre, lambda at: self._near(at.gradient, at), watch
        )

    def _near(self, gradient: Floats, point: Point) -> bool:
        return bool(np.vdot(gradient * self._reach, gradient) <= _TOLERANCE * point.value)

    def _tie(self, theta: Floats) -> Floats:
        if self._tied:
            theta[:, 0] = theta[:, 0].mean()
        return theta

    def _evaluate(self, theta: Floats) -> Point:
        gradient = self._ridge * (theta - self._centre)
        penalty, loss, probabilities = float(np.vdot(gradient, theta - self._centre)) / 2, 0.0, []
        for features, masked, truth, weights in self._blocks:
            shares = corrected(theta, features)
            if masked is not None:
                shares[masked] = -np.inf
            loss += float(losses_in_place(shares, truth) @ weights)
            gradient += _backward(residuals(shares, truth, weights), features, self._width)
            probabilities.append(shares)
        return Point(theta, loss + penalty, self._tie(gradient), loss, probabilities)

    def _step(self, point: Point) -> tuple[Floats, bool]:
        if self._value - point.value < 0.7 * self._foretold < 1e-3 * point.value:
            self._neglect /= 30  # the last step fell short, so the rows left out do matter
        bent = self._bent_rows(point)

        def times(direction: Floats) -> Floats:
            result, cast = self._ridge * direction, direction.astype(self._dtype)
            for features, shares, weighted in bent:
                change = bend_in_place(corrected(cast, features), shares, weighted)
                result += _backward(change, features, self._width)
            return self._tie(result)

        def enough(residual: Floats, gain: float, left: float) -> bool:
            share = min(0.1, max(math.sqrt(abs(gain) / max(point.value, 1e-300)), 1e-3))
            return left <= share * gain or self._near(2 * residual, point)

        step, _, done = conjugate_gradients(
            times, self._preconditioner(bent), point.gradient, enough, _MOST_PRODUCTS
        )
        self._value, self._foretold = point.value, -float(np.vdot(point.gradient, step)) / 2
        return step, done

    def _bent_rows(self, point: Point) -> list[tuple[Reals, Reals, Reals]]:
        """Features, probabilities and weighted probabilities of the rows in doubt."""
        bent: list[tuple[Reals, Reals, Reals]] = []
        for block, shares in zip(self._blocks, point.probabilities, strict=True):
            doubt = 1 - shares.max(axis=0)
            kept = np.flatnonzero(doubt >= self._neglect * doubt.mean())
            rough = shares.astype(self._dtype).take(kept, axis=1)
            rough[rough < 1e-15] = 0.0  # subnormal numbers are slow
            features = block.features.astype(self._dtype).take(kept, axis=1)
            bent.append((features, rough, rough * block.weights[kept].astype(self._dtype)))
        return bent

    def _preconditioner(self, bent: list[tuple[Reals, Reals, Reals]]) -> Callable[[Floats], Floats]:
        """Inverts, for each class, the variances of its features plus the square of their mean.

        Log probabilities all lie far to one side of 0, so the mean is the stiffest direction.
        """
        sums, squares = np.zeros((2, *self._centre.shape))
        for features, shares, weighted in bent:
            own = weighted * (1 - shares)
            sums += _backward(own, features, self._width)
            squares += _backward(own, features * features, self._width)
        if self._tied:
            diagonal = self._tie(squares + self._ridge)
            return lambda residual: residual / diagonal
        totals = sums[:, -1:] + 1e-30
        diagonal = np.maximum(squares - sums * sums / totals, 1e-6 * squares) + self._ridge
        eased = sums / diagonal
        damping = 1 / (totals + np.vecdot(sums, eased)[:, None])
        return lambda r: r / diagonal - eased * (np.vecdot(eased, r)[:, None] * damping)
