"""The Hessian for only some entries of theta: those that an L1 fit is about to move."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from sumtoone.linear.curvature import Curvature
from sumtoone.linear.design import Rows
from sumtoone.linear.objective import Fitted, Objective, Point
from sumtoone.numerics.arrays import Floats, Indices, Mask, row_blocks

if TYPE_CHECKING:
    from sumtoone.linear.features import Cells


@dataclass(frozen=True, eq=False)
class _NarrowRows(Rows):
    """Some columns of a block, cut from its standardised rows rather than made again."""

    whole: Rows = field(kw_only=True)
    columns: Indices = field(kw_only=True)

    def matrix(self, dtype: type = np.float64) -> "Cells":
        if dtype not in self.keeps:
            return super().matrix(dtype)
        x: Any = self.whole.matrix(dtype)
        by_rows = isinstance(x, np.ndarray) and x.flags.c_contiguous
        result: Cells = x.take(self.columns, axis=1) if by_rows else x[:, self.columns]
        return result

    def leverage(self) -> Floats:
        return self.whole.leverage()


class WorkingSet:
    """The `chosen` entries of theta as one vector, class by class. They include all intercepts."""

    def __init__(self, objective: Objective, point: Point, chosen: Mask) -> None:
        used = np.flatnonzero(chosen.any(axis=0))
        if len(used) <= 0.8 * chosen.shape[1]:
            scaling = objective.design.scaling.only(used[:-1])

            def narrow(block: Fitted) -> Fitted:
                rows = block.rows
                part = _NarrowRows(
                    rows.source, scaling, rows.weights, rows.keeps, whole=rows, columns=used
                )
                return replace(block, rows=part)

            objective = replace(objective, ridge=objective.ridge[used])
            point = replace(point, theta=point.theta[:, used], blocks=point.blocks.map(narrow))
            chosen = chosen[:, used]
        self.objective, self.point = objective, point
        self.classes, self.columns = np.nonzero(chosen)

    def matrix(self) -> Floats:
        """Their Hessian, exactly: diag(p) - p p' between classes, times x x' between columns."""
        columns, size, free = self.columns, len(self.columns), int(self.objective.pinned)
        ends = np.searchsorted(self.classes, np.arange(len(self.point.theta) + 1))
        spans = [slice(*pair) for pair in pairwise(ends)]

        def part(block: Fitted) -> Floats:
            x: Any = block.rows.matrix()
            shares, roots = block.probabilities[free:], np.sqrt(block.rows.weights)
            total = np.zeros((size, size))
            own: list[Any] = [0.0] * len(spans)  # kept apart, as p - p**2 would cancel
            for rows in row_blocks(x.shape[0], 1, max(2**17 // size, 512)):
                cells = x[rows] if isinstance(x, np.ndarray) else x[rows].toarray()
                spread = np.multiply(cells.T, roots[rows], order="C")[columns]
                for k, (span, p) in enumerate(zip(spans, shares[:, rows], strict=True)):
                    doubted = spread[span] * np.sqrt(p * (1 - p))
                    own[k] += doubted @ doubted.T
                    spread[span] *= p
                if len(spans) > 1:
                    total -= spread @ spread.T
            for span, square in zip(spans, own, strict=True):
                total[span, span] = square
            return total

        hessian = self.point.blocks.total(part)
        hessian[np.diag_indices(size)] += self.objective.ridge[columns] + 1e-100
        return hessian


def _thinned(point: Point, count: float, total: int) -> Point:
    """With weight on only about `count` of the `total` rows, which stand for the rest.

    A row's chance grows with how much it can bend the loss, which favours rare classes and
    outliers in doubt. Rows are picked at even steps of their summed chances: nothing is random.
    """

    def bends(block: Fitted) -> Floats:
        return block.rows.weights * np.minimum(block.losses, 1.0) * block.rows.leverage()

    scale = count / max(point.blocks.total(lambda block: float(bends(block).sum())), 1e-200)

    def thin(block: Fitted) -> Fitted:
        chances = np.clip(scale * bends(block), 0.3 * count / total, 1.0)
        picked = np.diff(np.floor(chances.cumsum() + 0.5), prepend=0.0)
        return replace(
            block, rows=replace(block.rows, weights=block.rows.weights * picked / chances)
        )

    return replace(point, blocks=point.blocks.map(thin))


class Products:
    """A working set's Hessian by its products, with `damping` on the diagonal.

    A `roughness` of 1 takes it in float32 and from a share of the rows; towards 0 it is exact.
    """

    def __init__(self, entries: WorkingSet, roughness: float, damping: Floats) -> None:
        objective, point = entries.objective, entries.point
        sample = 8 * len(entries.columns) + 1000
        if 2 * sample < roughness * objective.design.count:
            point = _thinned(point, sample / roughness, objective.design.count)
        self._curvature = curvature = Curvature(objective, point, 0.02 * roughness)
        self._classes, self._damping = entries.classes, damping
        self._cells = entries.classes * curvature.shape[1] + entries.columns
        self._intercepts = np.flatnonzero(entries.columns == curvature.shape[1] - 1)
        sums, squares = (moment.take(self._cells) for moment in curvature.moments())
        self._means = sums / (sums[self._intercepts] + 1e-30)[self._classes]
        self._means[self._intercepts] = 0.0
        self.diagonal: Floats = np.maximum(squares - sums * self._means, 1e-6 * squares)
        self.diagonal += curvature.ridge[entries.columns] + damping + 1e-30
        self.products = 0

    def times(self, direction: Floats) -> Floats:
        self.products += 1
        whole = np.zeros(self._curvature.shape)
        whole.put(self._cells, direction)
        result: Floats = self._curvature.times(whole).take(self._cells)
        return result + self._damping * direction

    def preconditioner(self, free: Mask) -> Callable[[Floats], Floats]:
        """Each class alone, with its free columns centred and taken to be uncorrelated."""
        inverse, means = free / self.diagonal, self._means

        def solve(residual: Floats) -> Floats:
            result: Floats = (
                residual - means * residual[self._intercepts][self._classes]
            ) * inverse
            result[self._intercepts] -= np.bincount(self._classes, result * means)
            return result

        return solve
