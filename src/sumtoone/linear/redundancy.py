"""Columns that add nothing to the earlier ones, which an unpenalised fit cannot tell apart."""

import numpy as np

from sumtoone.linear.curvature import gram
from sumtoone.linear.design import Design
from sumtoone.linear.steps import LARGEST_MATRIX
from sumtoone.numerics.arrays import Indices

# The share of a column's variance that must be its own. Rounding in the Gram matrix is near 1e-15.
_OWN_VARIANCE = 1e-13


def independent_columns(design: Design) -> Indices:
    """The design's columns that the intercept and the columns before them do not explain."""
    if design.width > LARGEST_MATRIX:
        return np.arange(design.width - 1)
    products = design.blocks.total(lambda rows: gram(rows.matrix(), rows.weights))
    means = products[-1, :-1]
    covariance = products[:-1, :-1] - np.outer(means, means)
    # A Cholesky factorisation in column order that steps over each column with nothing left.
    factor = np.zeros_like(covariance)
    found: list[int] = []
    for column in range(len(covariance)):
        done = factor[: len(found), column:]
        left = covariance[column, column:] - done[:, 0] @ done
        if left[0] > _OWN_VARIANCE * (1 + len(found)) * products[column, column]:
            factor[len(found), column:] = left / np.sqrt(left[0])
            found.append(column)
    return np.array(found, np.intp)
