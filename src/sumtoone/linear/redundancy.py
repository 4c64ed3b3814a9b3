"""Columns that repeat earlier ones, exactly or nearly, which only a penalty could tell apart.

A Gram matrix squares small differences, so it cannot tell a copy from the fourth power of a year.
A column in doubt is therefore replaced by what is left of it once the others are regressed out,
and measured again. What is left is either rounding, or a sound column for the solver.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from sumtoone.linear.curvature import gram
from sumtoone.linear.design import Design, Rows
from sumtoone.linear.scaling import Scaling
from sumtoone.linear.steps import LARGEST_MATRIX
from sumtoone.numerics.arrays import EPSILON, TINY, Floats, Indices, Mask, row_blocks

if TYPE_CHECKING:
    from sumtoone.linear.features import Cells

_CLEAR = 1e-6  # a column with this share of variance to itself needs no second look
_ROUNDINGS = 16  # what a column computed from others may be off by, even through 15-digit text


@dataclass(frozen=True, eq=False)
class Basis(Scaling):
    """A scaling under which the `mixed` columns are then replaced by `x @ mixing`."""

    mixed: Indices
    mixing: Floats

    def transform(self) -> Floats:
        """The square matrix that takes standardised rows to the solver's."""
        result = np.eye(len(self.mixing))
        result[:, self.mixed] = self.mixing
        return result

    def apply(self, block: "Cells", dtype: DTypeLike) -> "Cells":
        x: Any = super().apply(block, np.float64)
        if isinstance(x, np.ndarray):
            x[:, self.mixed] = x @ self.mixing
        else:
            x = x @ type(x)(self.transform())
        result: Cells = x.astype(dtype, copy=False)
        return result

    def slope_norm(self, theta: Floats) -> float:
        return super().slope_norm(self._unmix(theta))

    def to_features(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        return super().to_features(self._unmix(theta))

    def _unmix(self, theta: Floats) -> Floats:
        plain = theta.copy()
        plain[:, self.mixed] = 0.0
        return np.asarray(plain + theta[:, self.mixed] @ self.mixing.T)


def rounding_of(scaling: Scaling) -> Floats:
    """How far rounding may have moved each of the solver's columns, in a row of length one."""
    plain = EPSILON * np.append(4 + np.abs(scaling.centre) / scaling.spread, 4)
    return np.asarray(plain @ np.abs(scaling.transform()) if isinstance(scaling, Basis) else plain)


def with_scaling(design: Design, scaling: Scaling) -> Design:
    """The same rows and weights in other units."""
    blocks = design.blocks.map(lambda b: Rows(b.source, scaling, b.weights, b.keeps))
    return replace(design, blocks=blocks, scaling=scaling)


def independent(design: Design) -> Design:
    """Without the columns that the intercept and earlier columns explain to within rounding,
    and with those that they nearly explain made distinct. A very wide design is left alone."""
    width, scaling = design.width, design.scaling
    if width > LARGEST_MATRIX:
        return design
    plain: Any = design.blocks.total(lambda rows: gram(rows.matrix(), rows.weights))
    sizes = np.sqrt(plain.diagonal())
    rounding = EPSILON * (sizes + np.append(np.abs(scaling.centre) / scaling.spread, 0) * sizes[-1])
    if _all_clear(plain, rounding):
        return design
    # Each row of `recipes` makes one of the solver's columns from the standardised ones.
    recipes, mixed = np.eye(width), np.zeros(width, np.bool_)
    alive = np.roll(np.arange(width), 1)  # the intercept comes first
    while True:
        products = _products(design, plain, recipes, mixed)[np.ix_(alive, alive)]
        sizes = np.sqrt(np.maximum(products.diagonal(), TINY))
        current = recipes[alive] / sizes[:, None]
        noise = np.abs(current) @ rounding * np.where(mixed[alive], _ROUNDINGS, 2)
        remainders, clear, spent = _sift(products / sizes / sizes[:, None], noise)
        if clear.all():
            break
        unclear = alive[~clear]
        recipes[unclear], mixed[unclear] = remainders[~clear] @ current * sizes[~clear, None], True
        # A recipe that used a dropped column starts afresh.
        stale = np.flatnonzero(recipes[:, alive[spent]].any(axis=1))
        recipes[stale], mixed[stale] = 0.0, False
        recipes[stale, stale] = 1.0
        alive = alive[~spent]
    if len(alive) == width and not mixed.any():
        return design
    scaling, order = scaling.only(alive[1:]), np.roll(alive, -1)
    if mixed.any():
        mixing = current[mixed[alive]][:, order].T
        scaling = Basis(**vars(scaling), mixed=np.flatnonzero(mixed[order]), mixing=mixing)
    return with_scaling(design, scaling)


def _all_clear(products: Floats, rounding: Floats) -> bool:
    """The usual case, at the cost of one factorisation."""
    root = inverse_root(products.copy(), 1 / _CLEAR / len(products))
    return root is not None and bool((np.abs(root) @ rounding).max() < 1e-3)


def inverse_root(matrix: Floats, inflation: float) -> Floats | None:
    """R with R.T @ R the inverse of `matrix`, which it overwrites. None if that is singular, or
    so nearly that collinearity multiplies a diagonal entry of the inverse by over `inflation`."""
    from scipy.linalg import lapack

    own = matrix.diagonal().copy()
    lower, failed = lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)
    if failed or own.min() < 1e-200:
        return None
    root: Floats = lapack.dtrtri(lower, lower=1, overwrite_c=1)[0]
    return root if (np.einsum("ij,ij->j", root, root) * own).max() < inflation else None


def _products(design: Design, plain: Floats, recipes: Floats, mixed: Mask) -> Floats:
    """The Gram matrix with the mixed columns in place. They are measured from the rows."""
    if not mixed.any():
        return plain
    mixing = recipes[mixed].T

    def measure(rows: Rows) -> tuple[Floats, Floats]:
        x: Any = rows.matrix()
        count = mixing.shape[1]
        across, among = np.zeros(mixing.shape), np.zeros((count, count))
        for part in row_blocks(x.shape[0], count, 2**21):
            made = x[part] @ mixing
            weighted = made * rows.weights[part, None]
            across += x[part].T @ weighted
            among += made.T @ weighted
        return across, among

    across, among = design.blocks.total(measure)
    across[mixed] = among
    result = plain.copy()
    result[:, mixed], result[mixed] = across, across.T
    return result


def _sift(products: Floats, noise: Floats) -> tuple[Floats, Mask, Mask]:
    """Gram-Schmidt on columns of length one, in order, stepping over those in doubt.

    Returns each column's remainder as a combination of columns, which remainders stand clear of
    the rounding in `products`, and which are no more than the `noise` in the columns.
    """
    count = len(products)
    remainders, own = np.eye(count), products.diagonal().copy()
    units = np.zeros((count, count))  # the clear remainders, at length one
    clear, spent = np.zeros((2, count), np.bool_)

    def sweep(start: int, stop: int) -> None:
        if stop - start > 1:
            middle = (start + stop) // 2
            sweep(start, middle)
            done = units[start:middle, :middle]
            shared = done @ products[:middle, middle:stop]
            remainders[middle:stop, :middle] -= shared.T @ done
            own[middle:stop] -= np.einsum("ij,ij->j", shared, shared)
            sweep(middle, stop)
            return
        recipe = remainders[start]
        bulk = recipe @ recipe
        if max(own[start], 0.0) + 1e-13 * bulk <= min(np.abs(recipe) @ noise, 1e9) ** 2:
            spent[start] = True
        elif own[start] > _CLEAR * bulk:
            clear[start], units[start] = True, recipe / np.sqrt(own[start])

    sweep(0, count)
    return remainders, clear, spent
