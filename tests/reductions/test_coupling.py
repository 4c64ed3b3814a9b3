from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize
from scipy.special import log_softmax

from sumtoone import Distribution, PairwiseScores, WrongKindError, couple, log_loss
from tests.support.fixtures import P3, Color


def differences(logits):
    """Pairwise scores that agree exactly with softmax(logits)."""
    logits = np.asarray(logits, float)
    return PairwiseScores.from_log_odds(
        logits[:, :, None] - logits[:, None, :], range(logits.shape[1])
    )


def papers_matrix(wins, losses, classes):
    Q = np.zeros((classes, classes), type(wins[0]))
    for win, loss, (i, j) in zip(wins, losses, combinations(range(classes), 2), strict=True):
        Q[i, i] += loss * loss
        Q[j, j] += win * win
        Q[i, j] = Q[j, i] = -win * loss
    return Q


def exact_logs(margins, classes):
    """The constrained minimum in rational arithmetic, for margins in units of ln 2."""
    wins = [1 / (1 + Fraction(2) ** -margin) for margin in margins]
    Q = papers_matrix(wins, [1 - win for win in wins], classes)
    system = np.column_stack([Q + 1, np.ones(classes, object)])
    for i in range(classes):
        pivot = system[i] / system[i, i]
        system = system - np.outer(system[:, i], pivot)
        system[i] = pivot
    shares = system[:, -1] / system[:, -1].sum()
    return [np.log(2) * (log2(share.numerator) - log2(share.denominator)) for share in shares]


def log2(integer):
    shift = max(integer.bit_length() - 60, 0)
    return shift + np.log2(float(integer >> shift))


@pytest.mark.parametrize("classes", [2, 3, 7, 35])
def test_it_agrees_with_a_direct_constrained_minimisation(classes):
    values = np.random.default_rng(classes).beta(0.5, 0.5, (3, classes * (classes - 1) // 2))
    coupled = couple(PairwiseScores(values, range(classes)))
    for wins, shares in zip(values, coupled.values, strict=True):
        Q = papers_matrix(wins, 1 - wins, classes)
        direct = minimize(
            lambda p, Q=Q: (p @ Q @ p, 2 * Q @ p),
            np.full(classes, 1 / classes),
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * classes,
            constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
            options={"ftol": 1e-16},
        )
        assert shares == pytest.approx(direct.x, abs=1e-7)


@pytest.mark.parametrize(("rows", "classes"), [(9000, 3), (600, 26), (20, 100)])
def test_consistent_scores_give_their_distribution_back(rows, classes):
    p = np.random.default_rng(0).dirichlet(np.ones(classes), rows)
    table = PairwiseScores(p[:, :, None] / (p[:, :, None] + p[:, None, :]), range(classes))
    np.testing.assert_allclose(couple(table).values, p, rtol=1e-9)


@given(arrays(float, st.tuples(st.just(2), st.integers(2, 6)), elements=st.floats(-2000, 2000)))
def test_tiny_shares_keep_their_digits(logits):
    expected = log_softmax(logits, axis=1)
    np.testing.assert_allclose(couple(differences(logits)).log_values, expected, atol=1e-7)


@pytest.mark.parametrize("size", [5, 40, 400, 1500])
def test_confident_scores_that_disagree_match_exact_arithmetic(size):
    rng = np.random.default_rng(size)
    logits = rng.integers(-size, size, (12, 4))
    first, second = np.triu_indices(4, 1)
    margins = logits[:, first] - logits[:, second] + rng.choice([-3, -1, 2, size], (12, 6))
    found = couple(PairwiseScores.from_log_odds(margins * np.log(2), range(4)))
    expected = [exact_logs(row, 4) for row in margins.tolist()]
    np.testing.assert_allclose(found.log_values, expected, atol=1e-7)


def test_a_true_class_that_underflows_has_a_finite_loss():
    assert log_loss(couple(differences([[0, 800, 799]])), [0]) == pytest.approx(800.3132617)


def test_every_table_of_certain_scores_and_draws_is_solved():
    values = np.array(list(product([0.0, 0.5, 1.0], repeat=6)))
    for wins, p in zip(values, couple(PairwiseScores(values, range(4))).values, strict=True):
        expected = np.linalg.solve(papers_matrix(wins, 1 - wins, 4) + 1, np.ones(4))
        assert p.min() >= 0
        np.testing.assert_allclose(p, expected / expected.sum(), atol=1e-14)


def test_a_class_that_is_certain_to_beat_all_others_takes_everything():
    table = PairwiseScores.from_log_odds([[-np.inf, 50, np.inf]], ["a", "b", "c"])
    assert couple(table) == Distribution([[0, 1, 0]], ["a", "b", "c"])


@pytest.mark.parametrize("classes", [3, 7, 40])
def test_a_tie_goes_to_the_first_class(classes):
    table = PairwiseScores([[0.5] * (classes * (classes - 1) // 2)], range(classes, 0, -1))
    assert couple(table).top_k(3) == [(1, 2, 3)]
    assert couple(PairwiseScores([[0.7, 0.3, 0.7]], list(Color))).top() == [Color.RED]


@given(arrays(float, (3, 3), elements=st.floats(0, 1)), st.permutations(list(Color)))
def test_the_order_of_the_classes_changes_nothing(values, order):
    table = PairwiseScores(values, list(Color))
    turned = couple(table.reorder(order))
    assert turned.classes == tuple(order)
    assert turned.values.sum(axis=1) == pytest.approx(1, abs=1e-15)
    np.testing.assert_allclose(turned.reorder(Color).values, couple(table).values, rtol=1e-8)


def test_no_rows_give_an_empty_distribution():
    assert couple(PairwiseScores([], range(3))) == Distribution([], range(3))


def test_only_pairwise_scores_are_coupled():
    with pytest.raises(WrongKindError, match="couple needs PairwiseScores"):
        couple(Distribution(P3, range(3)))
    with pytest.raises(WrongKindError, match=r"in PairwiseScores\(values, classes\)"):
        couple(P3)
