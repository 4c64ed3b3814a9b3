"""The inverse temperature b at which softmax(b * logits) has the least log loss.

Call a logit's distance below the best of its row its gap. The loss is least where the gap that
the model expects equals the mean gap of the true classes. The logarithm of the expected gap is
nearly straight in log b, so Newton's method on that scale arrives in about three passes.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from sumtoone.numerics.arrays import Floats, Indices, pick, row_blocks, row_sums
from sumtoone.numerics.newton import Outcome, minimise

_NEGLIGIBLE = -200.0  # exp is slow where it underflows
_FLAT = 1e-9  # a mean gap this small is as good as uniform
_LARGEST_LOG = 690.0  # keeps b and 1 / b finite


class Temperature(NamedTuple):
    """A fit. Its `inverse` is finite and positive even if the loss has no finite optimum."""

    inverse: float
    unit: float  # at least `inverse`, and enough to keep the logits apart for a later correction
    outcome: Outcome | Literal["all_correct", "worse_than_chance"]
    iterations: int
    loss_before: float
    loss_after: float


@dataclass(frozen=True)
class _Point:
    theta: Floats  # log b
    value: float
    gradient: Floats
    step: float


class _Gaps:
    """Minus the gaps, in class-major blocks."""

    def __init__(self, logits: Floats, truth: Indices, weights: Floats) -> None:
        self.blocks: list[tuple[Floats, Floats, float]] = []
        self.true = self.even = 0.0  # mean gaps: of the true class, and of one drawn at random
        self.wrong = 0.0  # the weight of the rows whose true class is not on top
        classes = logits.shape[1]
        for rows in row_blocks(*logits.shape):
            block = logits[rows].T.copy("C" if classes <= 32 else "F")
            shares, tops = weights[rows], block.max(axis=0)
            block -= tops
            gaps = tops - pick(logits[rows], truth[rows])
            lowest = float(block.min())
            if lowest > -np.inf:
                self.even -= float(row_sums(block.T) @ shares) / classes
            else:
                self.even -= float(block.mean(axis=0, where=block > -np.inf) @ shares)
            self.true += float(gaps @ shares)
            self.wrong += float((gaps > 0) @ shares)
            self.blocks.append((block, shares, lowest))

    def moments(self, inverse: float) -> tuple[float, float, float]:
        """Means over rows of the log total, and of the mean and variance of the scaled gap."""
        log_total = mean = variance = 0.0
        for block, weights, lowest in self.blocks:
            scaled = block * inverse
            if lowest * inverse < _NEGLIGIBLE:
                np.maximum(scaled, _NEGLIGIBLE, out=scaled)
            terms = np.exp(scaled)
            totals = row_sums(terms.T)
            terms *= scaled
            first = row_sums(terms.T) / totals
            second = np.einsum("km,km->m", terms, scaled) / totals
            log_total += float(np.log(totals) @ weights)
            mean -= float(first @ weights)
            variance += float((second - first * first) @ weights)
        return log_total, mean, variance


@np.errstate(over="ignore")
def fit_temperature(
    logits: Floats, truth: Indices, weights: Floats, size: float, precision: float
) -> Temperature:
    """Fit to n x K logits, which are finite at the true classes. `weights` total one.

    If every row is correct, the loss falls for ever as b grows. Then b is fitted as if one more
    row, beyond the `size` seen, had a class drawn at random; but it is never under 1.
    The relative error of b is about the square of `precision`.
    """
    gaps = _Gaps(logits, truth, weights)
    moments = cache(gaps.moments)
    before = moments(1.0)[0] + gaps.true
    if gaps.even == 0:  # no temperature changes anything
        return Temperature(1.0, 1.0, "converged", 0, before, before)
    least_unit = _bounded(1 / gaps.even)
    if gaps.true >= gaps.even * (1 - 1e-12):
        inverse = _bounded(_FLAT * least_unit)
        after = moments(inverse)[0] + inverse * gaps.true
        return Temperature(inverse, least_unit, "worse_than_chance", 0, before, after)
    target = gaps.true or gaps.even / (size + 1)

    def evaluate(theta: Floats) -> _Point:
        inverse = math.exp(min(max(theta[0], -_LARGEST_LOG), _LARGEST_LOG))
        log_total, mean, variance = moments(inverse)
        wanted = inverse * target
        step = math.copysign(3.0, mean - wanted)
        if min(mean, variance, wanted) > 1e-80:
            step = min(max(math.log(mean / wanted) * mean / variance, -3.0), 3.0)
        return _Point(theta, log_total + wanted, np.array([wanted - mean]), step)

    # A calibrated model misses by a gap of about 1 when it is wrong, in whatever units it came.
    guess = math.log(_bounded(gaps.wrong / gaps.true) if gaps.true else least_unit)
    found = minimise(
        evaluate,
        lambda point: (np.array([point.step]), True),
        np.array([guess if abs(guess) > 1.5 else 0.0]),
        lambda point: abs(point.step) < precision,
    )
    point = found.point
    if not gaps.true:
        inverse = _bounded(max(math.exp(point.theta[0]), 1.0))
        unit = max(inverse, least_unit)
        return Temperature(
            inverse, unit, "all_correct", found.iterations, before, moments(inverse)[0]
        )
    # The last step squares the error, and is too small to need checking.
    last = point.step if abs(point.step) < precision else 0.0
    inverse = _bounded(math.exp(point.theta[0] + last))
    after = point.value + last * float(point.gradient[0]) / 2
    unit = max(inverse, least_unit)
    return Temperature(inverse, unit, found.outcome, found.iterations, before, after)


def _bounded(inverse: float) -> float:
    return min(max(inverse, math.exp(-_LARGEST_LOG)), math.exp(_LARGEST_LOG))


@np.errstate(over="ignore")
def scaled_gaps(logits: Floats, inverse: float) -> Floats:
    """b * (logits - their row's best), for n x K logits. Subtracting first keeps every digit."""
    gaps: Floats = logits - pick(logits, logits.argmax(axis=1))[:, None]  # faster than max
    gaps *= inverse
    return gaps


def smoothed_logs(logits: Floats, inverse: float, smoothing: float) -> Floats:
    """log((1 - smoothing) * softmax(b * logits) + smoothing / K), for n x K logits."""
    result, classes = np.empty(logits.shape), logits.shape[1]
    for rows in row_blocks(*logits.shape):
        gaps = scaled_gaps(logits[rows], inverse)
        shares = np.exp(np.maximum(gaps, _NEGLIGIBLE, out=gaps), out=gaps)
        shares *= ((1 - smoothing) / row_sums(shares))[:, None]
        shares += smoothing / classes
        np.log(shares, out=result[rows])
    return result
