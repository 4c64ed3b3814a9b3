"""The softmax log loss of a block of logits, and its first two derivatives.

Arrays here are class-major, K x m, so that sums over classes run along whole rows of memory.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sumtoone.numerics.arrays import Floats, Indices

Reals: TypeAlias = NDArray[np.floating[Any]]  # float64, or float32 for curvature

# exp is slow where it underflows, and a share of e**-200 is nothing to any derivative.
_NEGLIGIBLE = -200.0


def softmax_terms(logits: Floats, truth: Indices, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's log loss, and the gradient of the weighted loss in the logits.

    The logits, which must be contiguous, become probabilities.
    """
    down, across = logits.strides
    true_cells = truth * (down // 8)
    true_cells += np.arange(0, len(truth) * (across // 8), across // 8)
    logits -= logits.max(axis=0)
    true_logits = logits.ravel("K").take(true_cells)
    if logits.min() < _NEGLIGIBLE:
        np.maximum(logits, _NEGLIGIBLE, out=logits)
    np.exp(logits, out=logits)
    totals = logits.sum(axis=0)
    logits *= 1.0 / totals
    losses = np.log(totals, out=totals)
    losses -= true_logits
    slopes = np.multiply(logits, weights, out=np.empty_like(logits))
    slopes.ravel("K")[true_cells] -= weights
    return losses, slopes


def two_class_terms(log_odds: Floats, signs: Floats) -> tuple[Floats, Floats, Floats]:
    """With two classes one exponential serves both: the losses, their slopes in the log odds, and
    the 2 x m probabilities. `signs` is 1 where the second class is true, and -1 elsewhere."""
    bounded = log_odds
    if log_odds.min() < _NEGLIGIBLE or log_odds.max() > -_NEGLIGIBLE:
        bounded = np.clip(log_odds, _NEGLIGIBLE, -_NEGLIGIBLE)
    probabilities = np.empty((2, len(log_odds)))
    no, yes = probabilities[0], probabilities[1]
    np.exp(bounded, out=yes)
    np.reciprocal(np.add(yes, 1.0, out=no), out=no)
    yes *= no
    # Signed so that the true class's is positive: picking by maximum is far quicker than by mask.
    for_yes, for_no = yes * signs, no * signs
    np.negative(for_no, out=for_no)
    losses = np.maximum(for_yes, for_no)
    np.negative(np.log(losses, out=losses), out=losses)
    if bounded is not log_odds:
        losses += np.maximum(signs * (bounded - log_odds), 0.0)
    slopes = np.minimum(for_yes, for_no, out=for_yes)
    slopes *= signs
    return losses, slopes, probabilities


def bend_in_place(change: Reals, probabilities: Reals, weighted: Reals) -> Reals:
    """The Hessian in the logits times a change in them. `weighted` is probabilities x weights."""
    change -= np.einsum("km,km->m", probabilities, change)
    change *= weighted
    return change
