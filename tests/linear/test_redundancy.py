import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial.legendre import legvander
from numpy.testing import assert_allclose
from scipy import sparse

from sumtoone import SoftmaxRegression
from tests.support.fixtures import blobs, two

PLAIN = SoftmaxRegression(None)
containers = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])


def curve(lo, hi):
    """One feature between `lo` and `hi`, the same on [-1, 1], and labels that wind with it."""
    rng = np.random.default_rng(0)
    x = rng.uniform(lo, hi, 800)
    u = (2 * x - lo - hi) / (hi - lo)
    logits = np.column_stack([0 * u, np.sin(5 * u), np.cos(6 * u)])
    return x[:, None], u, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


@containers
@pytest.mark.parametrize(
    "extra",
    [lambda x: x, lambda x: 0 * x + 7, lambda x: 1 - x, lambda x: 0.1 * x + 1e6],
    ids=["copy", "constant", "complement", "other units"],
)
def test_a_redundant_column_is_named_and_changes_nothing(extra, container):
    x, y = two(0, 1)
    X = container(np.hstack([x, extra(x)]))
    model, alone = PLAIN.fit(X, y), PLAIN.fit(x, y).summary()
    summary = model.summary()
    assert_allclose(model.predict(X).values[[0, -1], 1], [0.2, 0.8])
    assert summary.redundant == ("x1",)
    assert "'x1'" in str(summary)
    assert_allclose(summary.standard_errors, np.insert(alone.standard_errors, 1, np.nan, axis=1))
    assert (summary.degrees_of_freedom, summary.aic) == (1, pytest.approx(alone.aic))


def test_a_total_of_shares_is_constant_despite_its_rounding():
    X, y = blobs()
    totals = np.random.default_rng(0).dirichlet(np.ones(5), len(y)).sum(axis=1)
    assert np.ptp(totals) > 0
    assert PLAIN.fit(np.column_stack([totals, X]), y).summary().redundant == ("x0",)


@settings(max_examples=30)
@given(st.integers(0, 9999))
def test_just_the_columns_made_of_earlier_ones_are_dropped(seed):
    rng = np.random.default_rng(seed)
    made = np.append(False, rng.random(9) < 0.4)
    X = rng.normal(size=(200, 10)) * 10 ** rng.uniform(-1, 1, 10) + rng.choice([0, 1e3], 10)
    for column in np.flatnonzero(made):
        X[:, column] = X[:, :column] @ rng.normal(size=column) + rng.normal()
    summary = PLAIN.fit(X, rng.integers(0, 2, 200)).summary()
    assert summary.redundant == tuple(f"x{column}" for column in np.flatnonzero(made))


@containers
@pytest.mark.parametrize(("lo", "hi", "degree"), [(1990, 2020, 4), (0, 100, 12), (0, 1e-3, 8)])
def test_raw_powers_fit_as_orthogonal_polynomials_do(lo, hi, degree, container):
    x, u, y = curve(lo, hi)
    raw, orthogonal = container(x ** np.arange(1, degree + 1)), legvander(u, degree)[:, 1:]
    model, best = PLAIN.fit(raw, y), PLAIN.fit(orthogonal, y)
    assert_allclose(model.predict(raw).values, best.predict(orthogonal).values, atol=1e-5)
    # The top term's test does not depend on how the lower ones are written.
    assert_allclose(model.summary().z[:, -2], best.summary().z[:, -2], atol=1e-4)
    assert "Nearly redundant" in model.report.message


def test_a_power_that_rounding_has_wiped_out_is_named():
    x, _, y = curve(1990, 2020)
    model = PLAIN.fit(x ** np.arange(1, 8), y)
    assert model.summary().redundant == ("x5", "x6")
    assert "'x5', 'x6'" in model.report.message
    assert "centre the columns" in model.report.message


@pytest.mark.parametrize("size", [1e-4, 1e-7, 1e-10])
def test_a_slight_difference_between_columns_is_kept(size):
    X, y = blobs(200, 2, 2)
    close = np.column_stack([X[:, 0], X[:, 0] + size * X[:, 1]])
    summary, plain = PLAIN.fit(close, y).summary(), PLAIN.fit(X, y).summary()
    assert summary.log_likelihood == pytest.approx(plain.log_likelihood, rel=1e-5)
    assert_allclose(summary.standard_errors[0, 1] * size, plain.standard_errors[0, 1], rtol=1e-4)


@pytest.mark.parametrize("far", [1e6, 1e12, 1e20])
def test_one_wild_row_does_not_make_columns_redundant(far):
    X, y = blobs(200, 3, 2)
    plain = PLAIN.fit(X, y)
    model = PLAIN.fit(np.vstack([X, far * plain.coefficients[1]]), [*y, 1])
    assert_allclose(model.coefficients, plain.coefficients, rtol=1e-6)
