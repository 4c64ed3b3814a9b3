"""Three approximate inverses of the Hessian, from cheap and rough to dear and exact."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from sumtoone.linear.curvature import Curvature
from sumtoone.numerics.arrays import Floats, ones
from sumtoone.numerics.likelihood import Reals

Preconditioner: TypeAlias = Callable[[Floats], Floats]


def diagonal(curvature: Curvature) -> Preconditioner:
    """Each class alone, with its columns centred and taken to be uncorrelated."""
    sums, squares = curvature.moments()
    mass = sums[:, -1] + 1e-30
    means = sums / mass[:, None]
    means[:, -1] = 0.0
    inverse = 1 / (np.maximum(squares - sums * means, 1e-6 * squares) + curvature.ridge + 1e-30)

    def solve(residual: Floats) -> Floats:
        result = residual - means * residual[:, -1:]
        result *= inverse
        result[:, -1] -= np.vecdot(result, means)
        return result

    return solve


def kronecker(curvature: Curvature) -> Preconditioner:
    """(How classes are confused) x (how features covary), each over the rows in doubt."""
    classes, features = curvature.factors()
    typical = np.trace(classes) / max(len(classes) - (not curvature.pinned), 1)
    features *= typical
    # The ridge is no Kronecker factor, so it is shared between the two.
    share = float(np.mean(curvature.ridge / (features.diagonal() + curvature.ridge + 1e-30)))
    # Scaled to a unit diagonal first, since the ridge on a column in tiny units is beyond float32.
    scale = (features.diagonal() + curvature.ridge + 1e-30) ** -0.5
    features *= scale[:, None]
    features *= scale
    np.fill_diagonal(features, 1.0)
    classes = classes / typical + (not curvature.pinned) / len(classes)
    classes[np.diag_indices_from(classes)] += 0.05 + share
    left, right = _inverse_factor(classes), _inverse_factor(features)
    left = (left.T @ left).astype(right.dtype)

    def solve(residual: Floats) -> Floats:
        scaled = (residual * scale).astype(right.dtype)
        return np.asarray(left @ ((scaled @ right.T) @ right) * scale)

    return solve


def whole(curvature: Curvature) -> Preconditioner:
    """The Hessian itself."""
    from scipy.linalg.blas import dtrsv

    hessian = curvature.matrix()
    classes, width = curvature.shape
    if not curvature.pinned:
        # Adding the same to every class changes no probability, and no gradient points that way.
        # Giving that direction ordinary curvature makes the matrix safe to factor.
        usual = hessian.diagonal().reshape(classes, width).min(axis=0) / classes
        np.einsum("kili->kli", hessian.reshape(classes, width, classes, width))[:] += usual
    lower = cholesky(hessian)

    def solve(residual: Floats) -> Floats:
        half = dtrsv(lower, residual.ravel(), lower=1)
        return np.asarray(dtrsv(lower, half, lower=1, trans=1)).reshape(residual.shape)

    return solve


def centred(solve: Preconditioner) -> Preconditioner:
    """Keeps steps summing to zero over the classes, as the optimum under a ridge does."""

    def solve_centred(residual: Floats) -> Floats:
        step = solve(residual)
        step -= ones(len(step)).dot(step) / len(step)
        return step

    return solve_centred


def cholesky(matrix: Reals) -> Any:
    """The lower factor, with the diagonal raised as little as rounding demands."""
    from scipy.linalg import lapack

    factorise = lapack.dpotrf if matrix.dtype == np.float64 else lapack.spotrf
    own = matrix.diagonal() + 1e-30
    lift = float(np.finfo(matrix.dtype).eps)
    while lift < 1e3:
        np.fill_diagonal(matrix, own * (1 + lift))
        lower, failed = factorise(matrix.T, lower=1)
        if not failed:
            return lower
        lift *= 30
    return np.diag(np.sqrt(own))


def _inverse_factor(matrix: Reals) -> Any:
    from scipy.linalg import lapack

    invert = lapack.dtrtri if matrix.dtype == np.float64 else lapack.strtri
    return invert(cholesky(matrix), lower=1, overwrite_c=1)[0]
