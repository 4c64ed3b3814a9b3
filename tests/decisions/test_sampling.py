import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sumtoone import Distribution, sample
from sumtoone.strategies import distributions


class Stuck(np.random.Generator):
    """Always draws the same number."""

    def __init__(self, number):
        super().__init__(np.random.PCG64(0))
        self.number = number

    def random(self, size=None):
        return np.full(size, self.number)


def assert_frequencies_match(d, draws):
    drawn = sample(d[[0] * draws], rng=0)
    for label, share in d[0].items():
        low, high = stats.binom.interval(1 - 1e-9, draws, min(share, 1) * (share > 1e-30))
        assert low <= drawn.count(label) <= high


@settings(max_examples=15)
@given(distributions(max_rows=1))
def test_frequencies_match(d):
    assert_frequencies_match(d, 4000)


@pytest.mark.parametrize("classes", [3, 32, 33, 150, 300])
def test_frequencies_match_for_narrow_and_wide_rows(classes):
    shares = np.random.default_rng(1).dirichlet(np.ones(classes), 1)
    assert_frequencies_match(Distribution(shares, range(classes)), 20_000)


@pytest.mark.parametrize("number", [0.0, 0.5, np.nextafter(1, 0)])
@pytest.mark.parametrize("classes", [5, 50, 300])
@pytest.mark.parametrize("rows", [20, 2000])
def test_a_class_of_probability_zero_is_never_drawn(number, classes, rows):
    rng = np.random.default_rng(0)
    shares = rng.random((rows, classes)) * (rng.random((rows, classes)) < 0.3)
    shares[np.arange(rows), rng.integers(0, classes, rows)] += 0.1
    d = Distribution(shares / shares.sum(axis=1, keepdims=True), range(classes))
    assert (d.values[np.arange(rows), sample(d, rng=Stuck(number))] > 0).all()


@given(distributions(min_rows=0), st.data())
def test_a_seed_gives_the_same_labels_in_any_column_order(d, data):
    other = d.reorder(data.draw(st.permutations(d.classes)))
    assert sample(other, rng=7) == sample(d, rng=np.random.default_rng(7))
