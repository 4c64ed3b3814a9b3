"""Curves from one column of log odds to calibrated log odds, fitted to yes/no outcomes.

Weights here count rows: they total the number of rows that the sample stands for.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sumtoone.numerics.arrays import Floats, Mask
from sumtoone.numerics.links import logit
from sumtoone.numerics.newton import Outcome, minimise

_CERTAIN = 40.0  # log odds at which float64 rounds a probability to 1
_HUGE = 1e150  # squares of differences of numbers up to this are finite


class Line(NamedTuple):
    """slope * (x - origin) + level. The origin keeps the digits of margins far from 0."""

    slope: float
    origin: float
    level: float
    outcome: Outcome
    iterations: int


@dataclass(frozen=True)
class _Point:
    theta: Floats
    value: float
    gradient: Floats
    curvature: Floats  # of each row


def finite_limits(log_odds: Floats) -> tuple[float, float]:
    """Bounds that make log odds finite and keep their order.

    If scores of exactly 0 or 1 occur, they come from rounding, and get twice the odds of the most
    extreme others. Otherwise the bounds lie so far out that they touch nothing else.
    """
    finite = np.isfinite(log_odds)
    low = max(float(log_odds.min(where=finite, initial=0.0)), -_HUGE)
    high = min(float(log_odds.max(where=finite, initial=0.0)), _HUGE)
    far = _CERTAIN + high - low
    return (
        low - (math.log(2) if np.isneginf(log_odds).any() else far),
        high + (math.log(2) if np.isposinf(log_odds).any() else far),
    )


def fit_platt(x: Floats, yes: Mask, weights: Floats) -> Line:
    """Logistic regression on finite x, with Platt's targets in place of 0 and 1."""
    hits, misses = float(weights @ yes), float(weights @ ~yes)
    if not len(x):
        return Line(0.0, 0.0, 0.0, "converged", 0)
    targets = np.where(yes, (hits + 1) / (hits + 2), 1 / (misses + 2))
    shares = weights / (hits + misses)
    level = float(logit(np.asarray(targets @ shares)))
    if x.min() == x.max() or not (hits and misses):
        return Line(0.0, 0.0, level, "converged", 0)
    origin = float(np.median(x))
    z = x - origin
    spread = float(np.abs(z).max())
    z /= spread

    def evaluate(theta: Floats) -> _Point:
        margins = theta[0] * z + theta[1]
        small = np.exp(-np.minimum(np.abs(margins), 200.0))
        losses = np.log1p(small) + margins * ((margins > 0) - targets)
        larger = 1 / (1 + small)
        smaller = small * larger
        errors = (np.where(margins > 0, larger, smaller) - targets) * shares
        gradient = np.array([errors @ z, errors.sum()])
        return _Point(theta, float(losses @ shares), gradient, larger * smaller * shares)

    def step(point: _Point) -> tuple[Floats, bool]:
        # About its weighted mean, z is uncorrelated with the intercept.
        total = point.curvature.sum()
        mean = point.curvature @ z / total
        variance = point.curvature @ (z - mean) ** 2
        slope = (mean * point.gradient[1] - point.gradient[0]) / max(variance, 1e-300)
        return np.array([slope, -point.gradient[1] / total - mean * slope]), True

    found = minimise(evaluate, step, np.array([0.0, level]))
    slope, level = found.point.theta.tolist()
    return Line(slope / spread, origin, level, found.outcome, found.iterations)


def fit_isotonic(x: Floats, yes: Mask, weights: Floats) -> tuple[Floats, Floats]:
    """The corners of the best rising step curve on finite x: where, and at what log odds.

    Only equal x are pooled. A step of m rows with no yes gets 1 / (m + 2) rather than 0, by the
    rule of succession, or half the odds of the next step if that is less. So too at the top.
    """
    from scipy.optimize import isotonic_regression

    if not len(x):
        return np.zeros(1), np.zeros(1)
    distinct, place = np.unique(x, return_inverse=True)
    hits, misses = np.bincount(place, weights * yes), np.bincount(place, weights * ~yes)
    edges = isotonic_regression(hits / (hits + misses), weights=hits + misses).blocks
    hits, misses = np.add.reduceat(hits, edges[:-1]), np.add.reduceat(misses, edges[:-1])
    with np.errstate(divide="ignore"):
        levels = np.log(hits) - np.log(misses)
    inner = levels[np.isfinite(levels)]
    levels[hits == 0] = min(-math.log1p(misses[0]), inner.min(initial=np.inf) - math.log(2))
    levels[misses == 0] = max(math.log1p(hits[-1]), inner.max(initial=-np.inf) + math.log(2))
    corners, first = np.unique(np.column_stack([edges[:-1], edges[1:] - 1]), return_index=True)
    return distinct[corners], levels[first // 2]
