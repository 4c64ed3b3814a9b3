"""Column statistics, and the standardised units that the solver works in."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from sumtoone.errors import ContractError
from sumtoone.linear.features import column_name
from sumtoone.numerics.arrays import Floats, Indices, row_blocks

if TYPE_CHECKING:
    from sumtoone.linear.features import Cells

Standardize: TypeAlias = bool | Literal["auto"]
_FAR = 1e4  # standard deviations from zero, past which a model keeps a column's origin
_NARROW = 32  # columns up to which NumPy is faster along columns than along rows


def column_sums(block: "Cells", weights: Floats, anchor: Floats, zeros: bool) -> Floats:
    """Four rows: weighted sums of x - anchor, of its square and of x != 0, and unstored counts.

    The anchor is one row of X, so a column's offset cannot cancel the digits of its spread.
    """
    sums = np.zeros((4, len(anchor)))
    with np.errstate(all="ignore"):
        if isinstance(block, np.ndarray):
            for rows in row_blocks(*block.shape):
                part = block[rows].astype(np.float64, order=_layout(len(anchor)))
                if zeros:
                    sums[2] += weights[rows] @ (part != 0).astype(np.float64)
                part -= anchor
                sums[0] += weights[rows] @ part
                part *= part
                sums[1] += weights[rows] @ part
            return sums

        def by_column(terms: Floats | None) -> Floats:
            return np.asarray(np.bincount(block.indices, terms, len(anchor)), np.float64)

        shares = np.repeat(weights, np.diff(block.indptr))
        moved = block.data - anchor[block.indices]
        sums[3] = len(weights) - by_column(None)
        unstored = np.where(sums[3] > 0, np.maximum(weights.sum() - by_column(shares), 0.0), 0.0)
        sums[0] = by_column(shares * moved) - unstored * anchor
        sums[1] = by_column(shares * moved**2) + unstored * anchor**2
        sums[2] = by_column(shares * (block.data != 0))
        return sums


def _centre(sample: Floats, mean: Floats, spread: Floats) -> Floats:
    """The mean, or the median where wild outliers set the spread.

    Measured from the mean, the other rows would then differ only in their last digits.
    """
    median = np.sort(sample, axis=0)[len(sample) // 2]
    gaps = np.abs(sample - median)
    close = gaps < 1e-4 * spread
    varying = (close & (gaps > 0)).any(axis=0)
    if not varying.any():
        return mean
    return np.where(varying & (close.mean(axis=0) > 0.5), median, mean)


def _layout(width: int) -> Literal["C", "F"]:
    return "F" if width <= _NARROW else "C"


@dataclass(frozen=True, eq=False)
class Scaling:
    """The solver sees (x - centre) / spread for the `kept` columns, then a column of ones.

    It does so whatever `standardize` says, which sets only the `unit` that the penalty measures
    each coefficient in. Arrays have an entry for each kept column.
    """

    width: int
    kept: Indices  # a constant column is left out, and gets a coefficient of 0
    mean: Floats
    centre: Floats  # see _centre; 0 where subtracting it would fill in a sparse column
    spread: Floats
    unit: Floats

    @staticmethod
    def from_sums(
        sums: Floats, sample: Floats, standardize: Standardize, names: tuple[str, ...] | None
    ) -> "Scaling":
        """From `column_sums` over all rows, with weights that total one. Their anchor was the
        first of the `sample` rows."""
        anchor = sample[0]
        extreme = ~(sums[1] < 1e280) | ((sums[1] < 1e-280) & (sums[0] != 0))
        if extreme.any():
            raise ContractError(
                f"Column {column_name(names, int(extreme.argmax()))!r} varies on a scale beyond "
                "1e140 or below 1e-140, where squares leave float64: check its units."
            )
        kept = np.flatnonzero(sums[1])
        shift, square, nonzero, unstored = sums[:, kept]
        mean, spread = anchor[kept] + shift, np.sqrt(square - shift**2)
        unit = spread.copy() if standardize else np.ones(len(kept))
        if standardize == "auto":
            rare = nonzero < 0.5 - 1e-9  # exactly half must not turn on rounding
            unit[rare] = np.hypot(spread, mean)[rare] / np.sqrt(nonzero[rare])
        centre = np.where(unstored, 0.0, _centre(sample[:, kept], mean, spread))
        return Scaling(len(anchor), kept, mean, centre, spread, unit)

    def only(self, columns: Indices) -> "Scaling":
        """With only these of the kept columns."""
        names = ("kept", "mean", "centre", "spread", "unit")
        changes: dict[str, Any] = {name: getattr(self, name)[columns] for name in names}
        return replace(self, **changes)

    def ridge(self, strength: float) -> Floats:
        """An L2 penalty's weight on each of the solver's columns, the intercept last."""
        return np.append(np.minimum(strength * self.to_units**2, 1e100), 0.0)

    @cached_property
    def to_units(self) -> Floats:
        """From the solver's coefficients to those that the penalty sees."""
        return self.unit / self.spread

    def slope_norm(self, theta: Floats) -> float:
        """The length of the coefficients in the units that the penalty sees."""
        slopes = theta[:, :-1] * self.to_units
        return math.sqrt(np.vdot(slopes, slopes))

    def apply(self, block: "Cells", dtype: DTypeLike) -> "Cells":
        """A block of rows as the solver sees it. A sparse block stays sparse."""
        count, width = block.shape[0], len(self.kept)
        if not isinstance(block, np.ndarray):
            return self._apply_sparse(block if width == self.width else block[:, self.kept], dtype)
        layout, factor = _layout(self.width), 1.0 / self.spread
        result = np.empty((count, width + 1), dtype, order=layout)
        for rows in row_blocks(count, width):
            part = block[rows] if width == self.width else block[rows].take(self.kept, axis=1)
            part = np.subtract(part, self.centre, order=layout, dtype=np.float64)
            np.multiply(part, factor, out=result[rows, :-1], casting="same_kind")
        result[:, -1] = 1.0
        return result

    def _apply_sparse(self, block: Any, dtype: DTypeLike) -> "Cells":
        count, width = block.shape
        data = (block.data - self.centre[block.indices]) / self.spread[block.indices]
        ends = block.indptr[1:]
        parts = (
            np.insert(data.astype(dtype, copy=False), ends, 1.0),
            np.insert(block.indices, ends, width),
            block.indptr + np.arange(count + 1, dtype=ends.dtype),
        )
        result: Cells = type(block)(parts, shape=(count, width + 1))
        return result

    def to_features(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """Coefficients in the units of X, the logits at `origin`, and that origin."""
        slopes = theta[:, :-1] / self.spread
        coefficients, origin = np.zeros((len(theta), self.width)), np.zeros(self.width)
        coefficients[:, self.kept] = slopes
        origin[self.kept] = np.where(np.abs(self.centre) > _FAR * self.spread, self.centre, 0.0)
        return coefficients, theta[:, -1] + slopes @ (origin[self.kept] - self.centre), origin
