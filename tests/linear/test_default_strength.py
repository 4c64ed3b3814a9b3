import numpy as np
import pytest
from sklearn.datasets import load_digits

from sumtoone import L2, BinaryLogistic, SoftmaxRegression, log_loss
from tests.support.fixtures import blobs


def held_out(learner, X, y):
    half = len(y) // 2
    return log_loss(learner.fit(X[:half], y[:half]).predict(X[half:]), y[half:])


def shuffled_digits():
    X, y = load_digits(return_X_y=True)
    rows = np.random.default_rng(0).permutation(len(y))
    return X[rows], y[rows]


def mixed_units():
    X, y = blobs(1200, 6)
    return X * [1e4, 1, 1, 1e-3, 1e-3, 1e-3], y


@pytest.mark.parametrize(
    ("data", "standardize"),
    [
        (shuffled_digits(), "auto"),
        (blobs(600, 150, 3, spread=0.15), "auto"),
        (blobs(300, 100, 3, spread=0), "auto"),
        (mixed_units(), False),
    ],
    ids=["digits", "wide", "no signal", "mixed units"],
)
def test_the_default_is_near_the_best_strength_on_new_rows(data, standardize):
    grid = [SoftmaxRegression(L2(s), standardize=standardize) for s in np.logspace(-10, 2, 25)]
    best = min(held_out(learner, *data) for learner in grid)
    assert held_out(SoftmaxRegression(standardize=standardize), *data) <= 1.05 * best


@pytest.mark.parametrize("strength", [1e-8, 1e-12, 1e-16])
def test_a_tiny_strength_on_separable_data_still_converges(strength):
    assert (
        SoftmaxRegression(L2(strength)).fit(*blobs(300, 150, 3, spread=0.15)).report.iterations < 60
    )


def test_the_final_fit_is_the_fit_at_the_chosen_strength():
    X, y = blobs()
    model = SoftmaxRegression().fit(X, y)
    assert model.report.strength == model.path.strengths[model.path.log_loss.argmin()]
    fixed = SoftmaxRegression(L2(model.report.strength)).fit(X, y)
    np.testing.assert_allclose(model.coefficients, fixed.coefficients, atol=1e-6)
    assert fixed.path is None


def test_the_path_stops_soon_after_the_minimum():
    path = SoftmaxRegression().fit(*blobs(300, 60, spread=0.3)).path
    assert (np.diff(path.strengths) < 0).all()
    assert 1 <= len(path) - 1 - path.log_loss.argmin() <= 4


def test_folds_are_seeded():
    X, y = blobs()
    first, again, other = (SoftmaxRegression(L2(seed=s)).fit(X, y).path.log_loss for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_rows_sorted_by_class_and_rare_classes():
    X, y = blobs(200, 3, spread=2)
    X, y = np.vstack([X, [[9, 9, 9], [-9, 0, 9], [-9, 0, 8]]]), np.append(y, [3, 4, 4])
    rows = y.argsort(kind="stable")
    model = SoftmaxRegression().fit(X[rows], y[rows])
    assert model.classes == (0, 1, 2, 3, 4)
    shuffled = SoftmaxRegression().fit(X, y).path.log_loss.min()
    assert model.path.log_loss.min() == pytest.approx(shuffled, rel=0.05)
    assert (model.predict(X).values > 0).all()


def test_one_row_per_class_falls_back_and_says_so():
    report = SoftmaxRegression().fit([[0], [1], [2]], ["a", "b", "c"]).report
    assert (report.converged, report.strength) == (True, 1 / 3)
    assert "Too few rows" in report.message


def test_large_data_holds_out_one_fifth_unless_a_class_is_rare():
    X, y = blobs(10_000, 2, 2)
    assert "on 2,000 held-out rows" in BinaryLogistic().fit(X, y).report.message
    assert (
        "on 10,000 held-out rows"
        in BinaryLogistic().fit(X, X[:, 0] > X[:, 0].max() - 1).report.message
    )


def test_rows_of_weight_zero_do_not_touch_the_choice():
    X, y = blobs()
    weights = np.arange(len(y)) % 4 > 0
    found, expected = (
        SoftmaxRegression().fit(X, y, weights=weights),
        SoftmaxRegression().fit(X[weights], y[weights]),
    )
    np.testing.assert_allclose(found.path.log_loss, expected.path.log_loss)
