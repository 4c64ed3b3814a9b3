"""The weighted mean log loss of a linear model, plus a ridge, summed over row blocks.

Parameters are a matrix `theta` with a row for each free class and a column for each column of
the design. If `pinned`, the first class has no row and a logit of 0: that is binary logistic
regression, and the form without a redundant direction that an unpenalised fit needs.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sumtoone.linear.design import Design, Rows
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.blocks import Blocks
from sumtoone.numerics.likelihood import softmax_terms, two_class_terms

if TYPE_CHECKING:
    from sumtoone.linear.features import Cells


def forward(x: "Cells", theta: Any) -> Any:
    """theta @ x.T, contiguous: class-major, unless many classes make a transpose a waste."""
    if isinstance(x, np.ndarray):
        return theta @ x.T if len(theta) > 3 else (theta[:, None] @ x.T)[:, 0]
    result = (x @ theta.T).T
    return result if len(theta) > 16 else np.ascontiguousarray(result)


def backward(x: "Cells", by_row: Any) -> Any:
    """by_row @ x."""
    if isinstance(x, np.ndarray):
        return by_row @ x if len(by_row) > 3 else (by_row[:, None] @ x)[:, 0]
    return (x.T @ by_row.T).T


def all_logits(x: "Cells", theta: Floats, pinned: bool) -> Floats:
    """K x m logits, with the pinned class's zeros."""
    logits: Floats = forward(x, theta)
    if not pinned:
        return logits
    padded = np.zeros((len(logits) + 1, logits.shape[1]))
    padded[1:] = logits
    return padded


@dataclass(frozen=True, eq=False)
class Fitted:
    """A block at given parameters."""

    rows: Rows
    probabilities: Floats  # K x m
    losses: Floats


@dataclass(frozen=True, eq=False)
class Point:
    """The objective at `theta`. `loss` leaves the penalty out."""

    theta: Floats
    value: float
    gradient: Floats
    loss: float
    blocks: Blocks[Fitted]


@dataclass(frozen=True, eq=False)
class Objective:
    """Mean log loss + sum(ridge * theta**2) / 2, with `ridge` by column and 0 for intercepts."""

    design: Design
    ridge: Floats
    pinned: bool

    def zeros(self) -> Floats:
        """Where fits start. Even shares have the most curvature, so the first step is safe."""
        return np.zeros((len(self.design.shares) - self.pinned, self.design.width))

    def __call__(self, theta: Floats) -> Point:
        pinned = self.pinned

        def fit(rows: Rows) -> tuple[Fitted, tuple[float, Floats]]:
            x: Any = rows.matrix()
            if pinned and len(theta) == 1:
                losses, slopes, shares = two_class_terms(x @ theta[0], rows.source.signs)
                slopes *= rows.weights
                slope = (x.T @ slopes)[None]
            else:
                shares = all_logits(x, theta, pinned)
                losses, slopes = softmax_terms(shares, rows.source.truth, rows.weights)
                slope = backward(x, slopes[pinned:])
            return Fitted(rows, shares, losses), (float(losses.dot(rows.weights)), slope)

        blocks, sums = self.design.blocks.map_and_total(fit)
        loss, slope = sums
        pull = self.ridge * theta
        value = loss + float(np.vdot(pull, theta)) / 2
        pull += slope
        return Point(theta, value, pull, loss, blocks)
