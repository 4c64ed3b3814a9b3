"""A penalised linear correction of K logits, by Newton's method.

Parameters have a row for each class: its slopes, then its bias. A class has a slope for every
logit (a matrix), or for its own alone (a vector), which keeps each pass at O(n K).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, Indices, Mask, row_blocks
from sumtoone.numerics.likelihood import Reals, bend_in_place, softmax_terms
from sumtoone.numerics.newton import Minimum, conjugate_gradients, minimise

_TOLERANCE, _FINE_TOLERANCE = 1e-6, 1e-10  # of the objective, as a share of its value
_NEGLECT = 0.02  # rows with less doubt than this share of the mean are left out of the Hessian
_MOST_PRODUCTS = 500  # in one step

_Bent: TypeAlias = tuple[Reals, Reals, Reals]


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
    probabilities: list[Reals]  # only as fine as the Hessian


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
        # A rough Hessian will do, unless the ridge is too weak to cover its rounding.
        rough = ridge.min() > 1e-9
        self._dtype: type[np.floating[Any]] = np.float32 if rough else np.float64
        self._neglect = _NEGLECT * rough
        self._value = self._foretold = math.inf  # before the last step, and its promised gain
        self._hessian: tuple[list[_Bent], Callable[[Floats], Floats]] | None = None

    def solve(self, fine: bool, watch: Callable[[Point], None] = lambda _: None) -> Minimum[Point]:
        """Minimise, starting from the centre."""
        # The distance to the optimum is at most the sum of gradient**2 / (2 * ridge).
        reach = 0.5 / self._ridge / (_FINE_TOLERANCE if fine else _TOLERANCE)

        def near(gradient: Floats, point: Point) -> bool:
            return bool(np.vdot(gradient * reach, gradient) <= point.value)

        return minimise(
            self._evaluate,
            lambda point: self._step(point, near),
            self._centre,
            lambda point: near(point.gradient, point),
            watch,
        )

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
            losses, slopes = softmax_terms(shares, truth, weights)
            loss += float(losses @ weights)
            gradient += _backward(slopes, features, self._width)
            probabilities.append(shares.astype(self._dtype, copy=False))
        return Point(theta, loss + penalty, self._tie(gradient), loss, probabilities)

    def _step(self, point: Point, near: Callable[[Floats, Point], bool]) -> tuple[Floats, bool]:
        delivered = (self._value - point.value) / max(self._foretold, 1e-300)
        if delivered < 0.7 and self._foretold < 1e-3 * point.value:
            self._neglect /= 30  # the last step fell short, so the rows left out do matter
        if self._hessian is None or self._foretold > 0.02 * point.value or abs(delivered - 1) > 0.1:
            self._hessian = None  # frees its rows before the next ones are gathered
            bent = self._bent_rows(point)
            self._hessian = bent, self._preconditioner(bent)
        bent, precondition = self._hessian

        def times(direction: Floats) -> Floats:
            result, cast = self._ridge * direction, direction.astype(self._dtype)
            for features, shares, weighted in bent:
                change = bend_in_place(corrected(cast, features), shares, weighted)
                result += _backward(change, features, self._width)
            return self._tie(result)

        def enough(residual: Floats, gain: float, left: float) -> bool:
            # A product costs a third of a new point, so it pays to solve finely.
            return left <= 0.003 * gain or near(2 * residual, point)

        step, _, done = conjugate_gradients(
            times, precondition, point.gradient, enough, _MOST_PRODUCTS
        )
        self._value, self._foretold = point.value, -float(np.vdot(point.gradient, step)) / 2
        return step, done

    def _bent_rows(self, point: Point) -> list[_Bent]:
        """Features, probabilities and weighted probabilities of the rows in doubt."""
        bent: list[_Bent] = []
        for block, shares in zip(self._blocks, point.probabilities, strict=True):
            features, weights = block.features.astype(self._dtype), block.weights
            doubt = 1 - shares.max(axis=0)
            kept = np.flatnonzero(doubt >= self._neglect * doubt.mean())
            if len(kept) < 0.75 * len(doubt):
                features, shares = features.take(kept, axis=1), shares.take(kept, axis=1)
                weights = weights[kept]
            shares += 1e-25  # subnormal numbers are slow
            bent.append((features, shares, shares * weights.astype(self._dtype)))
        return bent

    def _preconditioner(self, bent: list[_Bent]) -> Callable[[Floats], Floats]:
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
