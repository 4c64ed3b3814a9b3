"""The Hessian of the objective at a point: products with it, and its parts as matrices.

Newton's method needs an exact gradient but only a rough Hessian. So where the ridge makes it
safe, curvature is taken in float32 and without the rows that the model is already sure of.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from sumtoone.linear.design import Rows
from sumtoone.linear.objective import Fitted, Objective, Point, backward, forward
from sumtoone.numerics.arrays import Floats, Indices, row_blocks, take_rows
from sumtoone.numerics.likelihood import Reals, bend_in_place

if TYPE_CHECKING:
    from sumtoone.linear.features import Cells


@dataclass(frozen=True, eq=False)
class Bent:
    """The rows of a block that bend the objective."""

    rows: Rows
    chosen: Indices | None
    probabilities: Reals  # K x chosen
    weighted: Reals  # times the row weights
    held: "Cells | None"

    def matrix(self) -> Any:
        """Those rows, dense or sparse, in the precision of `probabilities`."""
        if self.held is not None:
            return self.held
        return take_rows(self.rows.matrix(self.probabilities.dtype.type), self.chosen)


def gram(x: "Cells", weights: Reals) -> Reals:
    """x.T @ diag(weights) @ x, dense."""
    rooted: Any = x * np.sqrt(weights)[:, None]
    product = rooted.T @ rooted
    return np.asarray(product if isinstance(x, np.ndarray) else product.toarray())


@lru_cache(maxsize=16)
def _pairs(count: int, offset: int) -> tuple[Indices, Indices]:
    first, second = np.triu_indices(count, offset)
    return first, second


class Curvature:
    """The Hessian at a point. It leaves out rows that bend the loss less than `neglect` times
    the average; with a `neglect` of 0, or a weak ridge, it is `exact`. `damping` adds to the ridge.
    """

    def __init__(
        self, objective: Objective, point: Point, neglect: float = 0.0, damping: float = 0.0
    ) -> None:
        self.ridge, self.pinned = objective.ridge + damping, objective.pinned
        self.theta, self.shape = point.theta, point.theta.shape
        design = objective.design
        # The loss bounds the mean curvature, whose float32 rounding must stay under the ridge.
        rounding = 1e-7 * min(point.loss, 1.0) / self.shape[0]
        small = design.cells * self.shape[0] < 50_000  # nothing to save but the casts
        exact = small or not neglect or objective.ridge[:-1].min(initial=1) <= rounding
        self.exact = exact
        # Nor can float32 tell p (1 - p) when nearly every p is close to 1.
        self.dtype = dtype = np.float64 if exact or point.loss < 1e-3 else np.float32
        floor = neglect * point.loss * design.cells / design.count

        def prepare(block: Fitted) -> tuple[Bent, int]:
            rows, shares, chosen = block.rows, block.probabilities, None
            weights, count = rows.weights, len(rows.weights)
            if not exact:
                matters = block.losses * rows.leverage() > floor
                matters &= weights > 0
                count = int(np.count_nonzero(matters))
                if count < 0.75 * len(weights):
                    chosen = matters.nonzero()[0]
                    shares, weights = take_rows(shares.T, chosen).T, weights.take(chosen)
                else:
                    weights = weights * matters
            if dtype is np.float32:
                shares = shares.astype(dtype)
                np.maximum(shares, 1e-12, out=shares)  # subnormal numbers are slow
            held = take_rows(rows.matrix(dtype), chosen) if rows.keeps else None
            weighted = shares * weights.astype(dtype, copy=False)
            return Bent(rows, chosen, shares, weighted, held), count

        self.blocks, self.count = point.blocks.map_and_total(prepare)

    def times(self, direction: Floats) -> Floats:
        """The Hessian times a direction shaped like theta."""
        cast, free = direction.astype(self.dtype, copy=False), int(self.pinned)

        def product(block: Bent) -> Any:
            x = block.matrix()
            change = forward(x, cast)
            return backward(
                x, bend_in_place(change, block.probabilities[free:], block.weighted[free:])
            )

        result = self.ridge * direction
        result += self.blocks.total(product)
        return result

    def moments(self) -> tuple[Floats, Floats]:
        """For each class's own curvature, the sums of x and of x**2. The second is the diagonal
        of the loss's Hessian."""
        free = int(self.pinned)

        def sums(block: Bent) -> tuple[Any, Any]:
            x, own = block.matrix(), (block.weighted * (1 - block.probabilities))[free:]
            return backward(x, own), backward(x * x, own)

        first, second = self.blocks.total(sums)
        return first.astype(np.float64, order="C"), second.astype(np.float64, order="C")

    def factors(self) -> tuple[Floats, Reals]:
        """Class and feature matrices whose Kronecker product is near the loss's Hessian."""

        def sums(block: Bent) -> tuple[Any, Any]:
            doubt = np.einsum("km,km->m", block.weighted, 1 - block.probabilities)
            return block.weighted @ block.probabilities.T, gram(block.matrix(), doubt)

        together, features = self.blocks.total(sums)
        classes = -together.astype(np.float64)
        np.fill_diagonal(classes, 0.0)
        np.fill_diagonal(classes, -classes.sum(axis=1))
        classes /= max(np.trace(classes), 1e-300)
        return classes[self.pinned :, self.pinned :], features

    def matrix(self) -> Floats:
        """The whole Hessian, ridge included, for theta flattened.

        A row's Hessian in its logits is the sum over pairs of p_k p_l (e_k - e_l)(e_k - e_l)'.
        That takes one Gram matrix for each pair, and subtracts nothing that could cancel.
        """
        (free, width), classes = self.shape, self.shape[0] + self.pinned
        grams = self.blocks.total(_pair_grams)
        if free == 1:
            return np.asarray(grams[0] + np.diag(self.ridge))
        first, second = _pairs(classes, 1)
        whole = np.zeros((classes, width, classes, width))
        whole[first, :, second] = whole[second, :, first] = -grams
        # An einsum that only picks a diagonal gives a view of it.
        own = np.einsum("kikj->kij", whole)
        own -= np.einsum("kilj->kij", whole)
        np.einsum("kii->ki", own)[:] += self.ridge
        return whole[self.pinned :, :, self.pinned :].reshape(free * width, free * width)


def _pair_grams(block: Bent) -> Reals:
    x, shares, weighted = block.matrix(), block.probabilities, block.weighted
    if len(shares) == 2:
        return gram(x, weighted[0] * shares[1])[None]
    first, second = _pairs(len(shares), 1)
    count, width = x.shape
    if isinstance(x, np.ndarray) and x.size * len(first) < 20_000:  # calls cost more than sums
        return np.asarray((x.T * (weighted[first] * shares[second])[:, None]) @ x)
    if width > 2 * len(first):
        return np.array(
            [gram(x, weighted[k] * shares[j]) for k, j in zip(first, second, strict=True)]
        )
    # Few columns and many pairs: one product of all pairs of classes with all pairs of columns.
    left, right = _pairs(width, 0)
    packed = np.zeros((len(first), len(left)), shares.dtype)
    for rows in row_blocks(count, len(first) + len(left), 2**18):
        part = x[rows]
        columns = np.ascontiguousarray((part if isinstance(part, np.ndarray) else part.toarray()).T)
        packed += (
            _pair_products(weighted[:, rows], shares[:, rows], 1)
            @ _pair_products(columns, columns, 0).T
        )
    grams = np.empty((len(first), width, width), shares.dtype)
    grams[:, left, right] = grams[:, right, left] = packed
    return grams


def _pair_products(a: Reals, b: Reals, offset: int) -> Any:
    """a[i] * b[j] for each j >= i + offset, in the order of `_pairs`."""
    count = len(a) - offset
    result = np.empty((count * (count + 1) // 2, a.shape[1]), a.dtype)
    start = 0
    for i in range(count):
        np.multiply(a[i], b[i + offset :], out=result[start : start + count - i])
        start += count - i
    return result
