import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special

from sumtoone import (
    ContractError,
    IndependentScores,
    Logits,
    assume_distribution,
    softmax,
)
from sumtoone.strategies import logits

rows = arrays(float, st.integers(2, 40), elements=st.floats(-8, 8))


def of(row):
    return softmax(Logits([row], range(len(row)))).values[0]


@pytest.mark.parametrize("shape", [(1, 3), (30_000, 3), (500, 12), (500, 13), (3, 40_000)])
@pytest.mark.parametrize("scale", [1, 100, 1000])
def test_softmax_matches_scipy(shape, scale):
    values = scale * np.random.default_rng(0).normal(size=shape)
    d = softmax(Logits(values, range(shape[1])))
    np.testing.assert_allclose(d.values, special.softmax(values, axis=1), rtol=1e-12, atol=1e-300)
    np.testing.assert_allclose(d.log_values, special.log_softmax(values, axis=1), atol=1e-11)


@given(logits())
def test_softmax_rows_sum_to_one_and_keep_their_order(table):
    d = softmax(table)
    np.testing.assert_allclose(d.values.sum(axis=1), 1, rtol=0, atol=1e-13)
    ranked = np.take_along_axis(d.values, table.values.argsort(axis=1), axis=1)
    assert (np.diff(ranked, axis=1) >= 0).all()


@given(rows, st.floats(-1e4, 1e4))
def test_softmax_ignores_a_shift(row, shift):
    np.testing.assert_allclose(of(row + shift), of(row), rtol=1e-10)


@given(rows, st.floats(0.01, 5))
def test_raising_one_logit_lowers_every_other_share(row, rise):
    raised = row.copy()
    raised[0] += rise
    assert of(raised)[0] > of(row)[0]
    assert (of(raised)[1:] < of(row)[1:]).all()


def test_a_masked_class_gets_nothing_and_extremes_are_safe():
    assert of([2, -np.inf, 0]) == pytest.approx([0.88079708, 0, 0.11920292])
    assert of([1e308, -1e308, 0]).tolist() == [1, 0, 0]
    assert of([5.0]).tolist() == [1]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ([2, np.inf, -3], ", class 1 is inf"),
        ([2, 0, np.nan], ", class 2 is NaN"),
        ([-np.inf] * 3, " masks every class"),
    ],
)
def test_logits_without_a_softmax_are_refused(row, said):
    with pytest.raises(ContractError, match=f"row 20000{said}"):
        Logits([[0, 0, -np.inf]] * 20_000 + [row], range(3))


def test_assume_distribution_divides_by_the_total():
    d = assume_distribution(IndependentScores([[0.9, 0.3, 0.0], [1, 1, 1]], ["c", "a", "b"]))
    assert d.classes == ("c", "a", "b")
    np.testing.assert_allclose(d.values, [[0.75, 0.25, 0], [1 / 3] * 3], rtol=1e-15)


def test_assume_distribution_uses_the_margins_where_scores_underflow():
    scores = IndependentScores.from_log_odds([[-802, -801, -800], [-900, 0, 0]], range(3))
    d = assume_distribution(scores)
    assert d.values[0] == pytest.approx([0.09003, 0.24473, 0.66524], abs=5e-6)
    assert d.log_values[1, 0] == pytest.approx(-900)


def test_assume_distribution_needs_a_total():
    with pytest.raises(ContractError, match="row 20000 scores 0 for every class"):
        assume_distribution(IndependentScores([[0.5, 0]] * 20_000 + [[0, 0]], [0, 1]))
