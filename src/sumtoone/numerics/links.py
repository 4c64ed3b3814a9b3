"""From unrestricted numbers to probabilities and back: softmax and the sigmoid."""

from collections.abc import Callable

import numpy as np

from sumtoone.numerics.arrays import TINY, Floats, Mask, ones, row_blocks, row_sums

# Within +-340, exp neither overflows nor gives a share that underflows, so no shift is needed.
_MODERATE = 340.0
# Above this, a score fixes its log odds to no better than 1e-10.
_SATURATED = 1 - 1e-6


def underflowed(probabilities: Floats) -> Mask:
    """Where a probability is too small to give its logarithm back."""
    return probabilities < TINY


def saturated(scores: Floats) -> Mask:
    """Where a score is too near 0 or 1 to give its log odds back."""
    return (scores < TINY) | (scores > _SATURATED)


def log(probabilities: Floats) -> Floats:
    """The logarithm, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def logit(scores: Floats) -> Floats:
    """Log odds, infinite at 0 and 1."""
    with np.errstate(divide="ignore"):
        return np.log(scores / (1.0 - scores))


def sigmoid(log_odds: Floats) -> Floats:
    """1 / (1 + exp(-x)), accurate in both tails."""
    with np.errstate(over="ignore", under="ignore"):
        result: Floats = np.negative(log_odds)
        np.exp(result, out=result)
        result += 1.0
        return np.reciprocal(result, out=result)


def log_sigmoid(log_odds: Floats) -> Floats:
    """log(sigmoid(x)), accurate in both tails."""
    result: Floats = np.minimum(log_odds, 0.0) - np.log1p(np.exp(-np.abs(log_odds)))
    return result


def softmax_rows(
    logits_of: Callable[[slice], Floats], shape: tuple[int, int], values: Floats | None = None
) -> tuple[Floats, Floats | None]:
    """Softmax of the logits that `logits_of` gives block by block, so they need never all exist.

    Each row needs a finite maximum. The result goes in `values`, where the logits may lie too.
    The second result is None unless a share underflowed; then it has the exact logarithm there.
    """
    values = np.empty(shape) if values is None else values
    logs = None
    for rows in row_blocks(*shape):
        block, shares = logits_of(rows), values[rows]
        moderate = _all_moderate(block)
        if not moderate:
            with np.errstate(over="ignore"):
                block = block - block.max(axis=1, keepdims=True)
        np.exp(block, out=shares)
        totals = _spread_totals(shares)
        shares /= totals
        if not moderate and (underflowed(shares) & (block > -np.inf)).any():
            if logs is None:
                logs = np.full(shape, -np.inf)
            logs[rows] = block - np.log(totals)
    return values, logs


def _all_moderate(block: Floats) -> bool:
    # The sum of squares settles a small block in one cheap call.
    if block.size <= 1024 and np.vdot(block, block) < _MODERATE**2:
        return True
    return bool(block.min() > -_MODERATE and block.max() < _MODERATE)


def _spread_totals(block: Floats) -> Floats:
    """Row totals, shaped to divide by. NumPy broadcasts slowly along short rows."""
    classes = block.shape[1]
    return block.dot(ones(classes, classes)) if classes <= 12 else row_sums(block)[:, None]
