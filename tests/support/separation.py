"""Separation by linear programming: an answer that shares nothing with the library's."""

import re

import numpy as np
from scipy import sparse
from scipy.optimize import linprog


def separated_margins(X, y):
    """Rows x classes: whether a direction that harms no row can favour the row over that class.

    Maximises the total of t, with 0 <= t <= 1 and t <= the margin. Directions can be added and
    stretched, so t is 1 wherever any of them has a positive margin.
    """
    classes = y.max() + 1
    rows, rivals = np.nonzero(np.arange(classes) != y[:, None])
    x = np.column_stack([X, np.ones(len(X))])[rows]
    signs = np.eye(classes)[y[rows]] - np.eye(classes)[rivals]
    margins = (signs[:, :, None] * x[:, None, :]).reshape(len(rows), -1)
    count, size = margins.shape
    best = linprog(
        np.r_[np.zeros(size), -np.ones(count)],
        A_ub=sparse.hstack([-sparse.csr_array(margins), sparse.eye_array(count)]),
        b_ub=np.zeros(count),
        bounds=[(None, None)] * size + [(0, 1)] * count,
    )
    assert best.success
    result = np.zeros((len(y), classes), bool)
    result[rows, rivals] = best.x[size:] > 0.5
    return result


def kind_by_oracle(X, y):
    count = separated_margins(X, y).sum()
    return "none" if not count else "complete" if count == len(y) * y.max() else "quasi-complete"


def kind_reported(model):
    report = model.report
    if report.status != "separated":
        return "none" if report.converged else report.status
    return re.search(r"\((.*?) separation\)", report.message)[1]


def grid_design(seed, most_classes=4, most_features=4):
    """Small whole numbers, with labels that follow them more or less closely."""
    rng = np.random.default_rng(seed)
    classes, features = rng.integers(2, most_classes + 1), rng.integers(1, most_features + 1)
    rows = rng.integers(classes + 1, 5 * classes * features + 4)
    X = rng.integers(0, rng.integers(2, 6), (rows, features)).astype(float)
    logits = (X - X.mean(axis=0)) @ rng.normal(size=(features, classes)) * rng.choice([0, 1, 3])
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    y[:2] = 0, 1
    return X, np.unique(y, return_inverse=True)[1]
