"""Pairwise coupling by the second method of Wu, Lin and Weng (2004), solved exactly.

With r_ij the probability that i beats j, the shares p minimise the sum over pairs of
(r_ji p_i - r_ij p_j)^2 = p'Qp among those that total one, so Qp is the same number in every place.
Q is singular when the pairs agree. Adding 1 to the diagonal at a leading class w gives a definite
matrix A, and then p = u + slack * v, where Au = e_w, Av = 1 and slack = (1 - u_w) / v_w.

A has no positive entry off its diagonal, so Cholesky's method adds only like signs there. No share
comes out negative, and one of 1e-200 has as many right digits as one of 0.5.

Arrays here have the table's rows on their last axis.
"""

from functools import lru_cache

import numpy as np

from sumtoone.numerics.arrays import Floats, Indices, row_blocks, seal
from sumtoone.numerics.links import log, log_sigmoid
from sumtoone.numerics.pairs import LOPSIDED, layout

_MOST_IN_STEP = 30  # with more classes, LAPACK on each row beats NumPy across the rows
_AGREEMENT = 1e-9  # two sides of a pair that differ by less than this differ by rounding
_FAINT = 1e-280  # a smaller share may have lost terms to underflow


def couple_rows(values: Floats, exact: Floats | None, classes: int) -> tuple[Floats, Floats | None]:
    """n x K shares from n x pairs scores, and their logs if any underflow.

    `exact` has the log odds of the scores that are lopsided.
    """
    count, pairs = values.shape
    shares, logs = np.empty((count, classes)), None
    in_step = classes <= _MOST_IN_STEP
    for rows in row_blocks(count, 1, 1 + 90_000 // (pairs + 2 * classes)):
        sides = np.empty((2, pairs, rows.stop - rows.start))
        wins, losses = sides
        wins[...] = values[rows].T
        np.subtract(1.0, wins, out=losses)
        if exact is not None:
            cells = np.flatnonzero(wins > LOPSIDED)
            losses.ravel()[cells] = wins.take(cells) * np.exp(-exact[rows].T.ravel()[cells])
        diagonal = _diagonal(sides, classes)
        leader = diagonal.argmin(axis=0)
        at_leader = leader, np.arange(len(leader))
        diagonal[at_leader] += 1.0
        u, v = (_solve_in_step if in_step else _solve_each)(wins * losses, diagonal, leader)
        gap = 1.0 - u[at_leader]
        if len(close := np.flatnonzero(gap < 1e-6)):  # the subtraction has cancelled its digits
            gap[close] = _misfit(wins[:, close], losses[:, close], u[:, close])
            gap[close] /= u[at_leader][close]
        slope = v / v[at_leader]
        block = u + gap * slope
        best = block.max(axis=0)
        np.copyto(block, best, where=block > best * (1 - 1e-13))  # rounding must not break a tie
        totals = block.sum(axis=0)
        block /= totals
        shares[rows] = block.T
        if exact is None or block.min() >= _FAINT:
            continue
        if logs is None:
            logs = np.full(shares.shape, -np.inf)
        for row in np.flatnonzero(block.min(axis=0) < _FAINT):
            odds = exact[rows.start + row] * np.array([[1.0], [-1.0]])
            log_sides = np.where(sides[..., row] < _FAINT, log_sigmoid(odds), log(sides[..., row]))
            found = _log_shares(log_sides, diagonal[:, row], leader[row], slope[:, row])
            faint = block[:, row] < _FAINT
            logs[rows.start + row] = found - np.log(totals[row])
            shares[rows.start + row, faint] = np.exp(logs[rows.start + row, faint])
    return shares, logs


@lru_cache(maxsize=4)
def _columns_led(classes: int) -> list[slice]:
    """For each class but the last, the pairs in which it is the first."""
    starts = np.diagonal(layout(classes).column, 1).tolist()
    return [slice(start, start + classes - 1 - i) for i, start in enumerate(starts)]


@lru_cache(maxsize=4)
def _defeats(classes: int) -> Indices:
    """(K - 1) x K: where each class's defeats stand among all wins followed by all losses."""
    pairs = layout(classes)
    places = pairs.column + len(pairs.first) * (pairs.side > 0)
    return seal(places[pairs.side != 0].reshape(classes, -1).T.copy())


def _diagonal(sides: Floats, classes: int) -> Floats:
    """Q_ii: the squared probabilities with which class i loses, summed over its pairs."""
    defeats = sides.reshape(-1, sides.shape[2]).take(_defeats(classes), axis=0)
    return np.asarray(np.einsum("jin,jin->in", defeats, defeats))


def _solve_in_step(links: Floats, diagonal: Floats, leader: Indices) -> Floats:
    """u and v, by eliminating one class at a time in all rows at once. `links` are -Q_ij."""
    classes, count = diagonal.shape
    # The upper triangle of -A, beside the two right-hand sides: one formula updates them all.
    table = np.empty((classes, classes + 2, count))
    table[:, -2], table[:, -1] = np.arange(classes)[:, None] == leader, 1.0
    inverse = np.empty((classes, count))
    for j, columns in enumerate([*_columns_led(classes), slice(0)]):
        row = table[j, j:]
        np.negative(diagonal[j], out=row[0])
        row[1:-2] = links[columns]
        if j:
            row += np.einsum("kn,kin->in", table[:j, j] * inverse[:j], table[:j, j:])
        np.divide(-1.0, row[0], out=inverse[j])
    solved = table[:, -2:]
    solved[-1] *= inverse[-1]
    for j in reversed(range(classes - 1)):
        solved[j] += np.einsum("in,irn->rn", table[j, j + 1 : -2], solved[j + 1 :])
        solved[j] *= inverse[j]
    return solved.transpose(1, 0, 2)


def _solve_each(links: Floats, diagonal: Floats, leader: Indices) -> Floats:
    """u and v, by a LAPACK call for each row."""
    from scipy.linalg.lapack import dposv

    classes, count = diagonal.shape
    upper = layout(classes).side > 0
    solved = np.zeros((count, 2, classes))
    solved[np.arange(count), 0, leader], solved[:, 1] = 1.0, 1.0
    matrix = np.zeros((classes, classes))
    spine = matrix.ravel()[:: classes + 1]
    for above, on, sides in zip(np.negative(links.T), diagonal.T, solved, strict=True):
        matrix[upper], spine[:] = above, on
        sides[:] = dposv(matrix.T, sides.T, lower=True, overwrite_a=True)[1].T
    return solved.transpose(1, 2, 0)


def _misfit(wins: Floats, losses: Floats, u: Floats) -> Floats:
    """u'Qu, which is u_w (1 - u_w), summed pair by pair so that nothing large cancels."""
    pairs = layout(len(u))
    first, second = losses * u[pairs.first], wins * u[pairs.second]
    second -= first
    second *= np.abs(second) > _AGREEMENT * first
    return np.asarray(np.einsum("pn,pn->n", second, second))


def _log_shares(log_sides: Floats, diagonal: Floats, leader: int, slope: Floats) -> Floats:
    """log(u + slack * v) for one row whose shares span more than float64 can hold."""
    pairs = layout(len(diagonal))
    log_links = np.where(pairs.side != 0, log_sides.sum(axis=0)[pairs.column], -np.inf)
    # The strongest chain of links from the leader gives the size of each u, within a small factor.
    sizes = np.where(np.arange(len(diagonal)) == leader, 0.0, -np.inf)
    while not np.array_equal(sizes, grown := np.maximum(sizes, (log_links + sizes).max(axis=1))):
        sizes = grown
    live = np.flatnonzero(sizes > -np.inf)
    scaled = np.exp(log_links[np.ix_(live, live)] + sizes[live] - sizes[live, None])
    log_u = sizes.copy()
    log_u[live] += np.log(np.linalg.solve(np.diag(diagonal[live]) - scaled, 1.0 * (live == leader)))
    ends = np.array([log_sides[1] + log_u[pairs.first], log_sides[0] + log_u[pairs.second]])
    low, high = np.sort(ends[:, ends.max(axis=0) > -np.inf], axis=0)
    apart = -np.expm1(low - high)
    terms = 2 * (high + log(apart))[apart > _AGREEMENT]
    log_gap = np.logaddexp.reduce(terms, initial=-np.inf) - log_u[leader]
    return np.asarray(np.logaddexp(log_u, log_gap + np.log(slope)))
