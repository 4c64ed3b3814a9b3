"""Fits at a given strength, or without a penalty."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.linear_model import LogisticRegression

from sumtoone import (
    L2,
    BinaryLogistic,
    ContractError,
    ConvergenceError,
    SoftmaxRegression,
    WrongKindError,
    log_loss,
)
from sumtoone.numerics import newton
from tests.benchmarks.timing import peak_bytes
from tests.support.data import needs_data, reference, tabular, vowel
from tests.support.fixtures import blobs, three, two

seeds = st.integers(0, 10_000)
containers = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])


def objective(model, X, y, strength):
    return log_loss(model.predict(X), y) + strength / 2 * (model.coefficients**2).sum()


def peer(X, y, strength):
    options = {"solver": "newton-cholesky", "tol": 1e-10, "max_iter": 300}
    return LogisticRegression(C=1 / (len(y) * strength), **options).fit(X, y)


def peer_objective(X, y, strength):
    fitted = peer(X, y, strength)
    own = fitted.predict_log_proba(X)[np.arange(len(y)), y]
    return -own.mean() + strength / 2 * (fitted.coef_**2).sum()


@containers
@pytest.mark.parametrize(("learner", "classes"), [(SoftmaxRegression, 3), (BinaryLogistic, 2)])
def test_parameters_match_scikit_learn(container, learner, classes):
    X, y = load_wine(return_X_y=True)
    y = y % classes
    model, expected = learner(L2(0.01), standardize=False).fit(container(X), y), peer(X, y, 0.01)
    rows = len(expected.coef_)
    np.testing.assert_allclose(model.coefficients[-rows:], expected.coef_, atol=1e-6)
    np.testing.assert_allclose(model.intercepts[-rows:], expected.intercept_, atol=1e-5)
    np.testing.assert_allclose(
        model.predict(container(X)).values, expected.predict_proba(X), atol=1e-7
    )
    assert model.report.objective == pytest.approx(objective(model, X, y, 0.01), rel=1e-12)
    assert (model.report.converged, model.report.strength) == (True, 0.01)


@containers
@pytest.mark.parametrize("strength", [1e-5, 1e-2, 10])
def test_a_larger_fit_is_within_a_millionth_of_the_optimum(container, strength):
    X, y = load_digits(return_X_y=True)
    model = SoftmaxRegression(L2(strength), standardize=False).fit(container(X), y)
    assert objective(model, X, y, strength) <= peer_objective(X, y, strength) * (1 + 1e-6)


@containers
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "ends", [(1.7e9, 1.7e9 + 86400), (1e6, 1e6 + 1), (0, 1e-4), (1e15, 1e15 + 1)]
)
def test_no_offset_or_scale_stops_the_solver_early(container, standardize, ends):
    X, y = three(*ends)
    model = SoftmaxRegression(None, standardize=standardize).fit(container(X), y)
    assert model.predict(container(X)).values[0] == pytest.approx([0.6, 0.3, 0.1], abs=1e-9)


@pytest.mark.parametrize("penalty", [None, L2(1e-6)])
def test_one_wild_outlier_does_not_stop_the_solver_early(penalty):
    X, y = two(0, 1)
    model = BinaryLogistic(penalty, standardize=False).fit([*X, [1e9]], [*y, 1])
    assert model.predict([[0], [1]]).column(1) == pytest.approx([0.2, 0.8], abs=1e-4)


def test_a_signal_hidden_between_two_almost_equal_columns_is_found():
    X, y = blobs(3000, 40, 6, spread=0.2)
    X[:, 1] = (start := 1e6 * np.random.default_rng(1).normal(size=3000)) + 3 * X[:, 0]
    plain = X.copy()
    X[:, 0], plain[:, 1] = start, start / 1e6
    learner = SoftmaxRegression(L2(1e-9), standardize=False)
    assert learner.fit(X, y).report.objective == pytest.approx(
        learner.fit(plain, y).report.objective, rel=1e-5
    )


def test_predictions_far_out_keep_their_logarithms():
    d = SoftmaxRegression(None).fit(*three(0, 1)).predict([[400]])
    assert d.log_values[0, 0] == pytest.approx(-1431.6158, abs=5e-5)
    assert log_loss(d, [0]) == pytest.approx(1431.6158, abs=5e-5)


@pytest.mark.parametrize(
    "data", [([[0], [0], [0], [0], [1], [1]], [0, 1, 0, 1, 1, 1]), load_iris(return_X_y=True)]
)
def test_separated_data_is_named_as_such(data):
    with pytest.raises(ConvergenceError, match=r"separated.*L2\(\)"):
        SoftmaxRegression(None).fit(*data)
    report = SoftmaxRegression(None, require_convergence=False).fit(*data).report
    assert (report.converged, report.status) == (False, "separated")
    assert SoftmaxRegression(L2(1e-10)).fit(*data).report.converged


def test_a_fit_that_runs_out_of_iterations_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MAX_ITERATIONS", 2)
    with pytest.raises(ConvergenceError, match="ran out of iterations"):
        SoftmaxRegression(L2(0.001)).fit(*blobs())


@settings(max_examples=15)
@given(seeds)
def test_two_class_softmax_is_binary_logistic(seed):
    X, y = blobs(80, 2, 2, seed, spread=0.3)
    for joint, binary in ((None, None), (L2(0.2), L2(0.1))):
        np.testing.assert_allclose(
            SoftmaxRegression(joint).fit(X, y).predict(X).values,
            BinaryLogistic(binary).fit(X, y).predict(X).values,
            atol=1e-7,
        )


@settings(max_examples=15)
@given(seeds, st.permutations("abc"))
def test_no_order_of_rows_or_classes_changes_a_fit(seed, names):
    X, y = blobs(seed=seed)
    rows, learner = np.random.default_rng(seed).permutation(len(y)), SoftmaxRegression(L2(0.01))
    renamed = learner.fit(X[rows], np.array(names)[y[rows]]).predict(X).reorder(names)
    np.testing.assert_allclose(renamed.values, learner.fit(X, y).predict(X).values, atol=1e-9)


@settings(max_examples=15)
@given(
    seeds, st.sampled_from([True, False, "auto"]), st.sampled_from([np.asarray, sparse.coo_matrix])
)
def test_weights_drop_and_repeat_rows(seed, standardize, container):
    X, y = blobs(60, seed=seed)
    rng = np.random.default_rng(seed)
    X[rng.random(X.shape) < 0.5] = 0
    weights = rng.integers(0, 4, 60)
    X[weights == 0], y[weights == 0] = np.nan, 7  # dropped rows count for nothing at all
    learner = SoftmaxRegression(L2(0.01), standardize=standardize)
    weighted = learner.fit(container(X), y, weights=weights)
    repeated = learner.fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert weighted.classes == (0, 1, 2)
    np.testing.assert_allclose(weighted.coefficients, repeated.coefficients, atol=1e-7)


@containers
def test_standardize_sets_the_units_of_the_penalty(container):
    X, y = blobs(100, 3)
    X[:50, 1] = X[:51, 2] = 0  # exactly half, and more than half
    X *= [1e3, 1e-3, 50]
    rms = np.sqrt((X[51:, 2] ** 2).mean())
    for standardize, units in ((True, X.std(axis=0)), ("auto", [*X.std(axis=0)[:2], rms])):
        model = SoftmaxRegression(L2(0.1), standardize=standardize).fit(container(X), y)
        np.testing.assert_allclose(
            model.coefficients * units, peer(X / units, y, 0.1).coef_, atol=1e-7
        )


def test_constant_columns_leave_the_class_frequencies():
    for X in (np.full((20, 2), 0.1), np.empty((20, 0)), sparse.csr_array((20, 3))):
        for penalty in (None, L2(1.0), L2()):
            model = SoftmaxRegression(penalty).fit(X, [0] * 4 + [1] * 16)
            assert model.predict(X).values[0] == pytest.approx([0.2, 0.8])
            assert not model.coefficients.any()


def test_sparse_input_is_never_densified():
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 5000, 20_000), rng.integers(0, 200_000, 20_000)
    X, y = sparse.coo_array((np.ones(20_000), cells), (5000, 200_000)), rng.integers(0, 3, 5000)
    learner = SoftmaxRegression(L2(1e-3))
    assert peak_bytes(lambda: learner.fit(X, y).predict(X)) < 8 * 5000 * 200_000 / 100


def test_repeated_sparse_entries_add_up_and_the_input_is_left_alone():
    X = sparse.csr_matrix(([1.0, 2.0, 1.0, 4.0], [0, 0, 0, 0], [0, 2, 3, 3, 4]), (4, 1))
    learner, y = SoftmaxRegression(L2(0.1)), [0, 1, 1, 0]
    found, expected = learner.fit(X, y), learner.fit([[3], [1], [0], [4]], y)
    np.testing.assert_allclose(found.coefficients, expected.coefficients)
    assert X.data.tolist() == [1, 2, 1, 4]


@containers
@pytest.mark.parametrize(("bad", "said"), [(np.nan, r"missing \(NaN\)"), (-np.inf, "-inf")])
@pytest.mark.parametrize("row", [0, 69_999])
def test_a_cell_that_is_not_finite_is_named(container, bad, said, row):
    X, y = blobs(70_000, 2)
    model = SoftmaxRegression(L2(1.0)).fit(X[:50], y[:50])
    X[row, 1] = bad
    for use in (
        lambda: SoftmaxRegression().fit(container(X), y),
        lambda: model.predict(container(X)),
    ):
        with pytest.raises(ContractError, match=f"X is {said} in row {row}, column 1"):
            use()


@pytest.mark.parametrize(
    ("X", "y", "said"),
    [
        (np.empty((0, 2)), [], "no rows"),
        ([[1], [2]], ["a", "a"], "only one class: every row is 'a'"),
        ([[1], [2]], [0, 1, 1], "X has 2 rows but y has 3"),
        ([1, 2], [0, 1], r"reshape\(-1, 1\)"),
        ([["tall"], ["short"]], [0, 1], "holds 'tall'"),
        ([[0], [1e200]], [0, 1], "'x0' varies on a scale beyond"),
        ([[0], [1e-200]], [0, 1], "'x0' varies on a scale beyond"),
    ],
)
def test_data_that_cannot_be_fitted_is_refused_with_the_cause(X, y, said):
    with pytest.raises(ContractError, match=said):
        SoftmaxRegression().fit(X, y)


@pytest.mark.parametrize(
    ("make", "error", "said"),
    [
        (lambda: L2(0), ContractError, "penalty=None"),
        (lambda: L2(np.inf), ContractError, "positive number"),
        (lambda: L2(seed=-1), ContractError, "seed"),
        (lambda: SoftmaxRegression(0.1), WrongKindError, "penalty must be"),
        (lambda: SoftmaxRegression(solver="lbfgs"), WrongKindError, "Leave it out"),
        (lambda: SoftmaxRegression(standardize="yes"), ContractError, "standardize must be"),
        (lambda: SoftmaxRegression(reference=7).fit(*blobs()), ContractError, "reference is 7"),
        (lambda: BinaryLogistic().fit(*blobs()), ContractError, "two classes, but y has 3"),
        (lambda: SoftmaxRegression(None).fit(*blobs(), folds=3), ContractError, "leave them out"),
    ],
)
def test_bad_options_are_refused(make, error, said):
    with pytest.raises(error, match=said):
        make()


@needs_data
def test_published_vowel_errors_and_likelihood():
    expected, model = reference()["vowel_unpenalised"], SoftmaxRegression(None).fit(*vowel("train"))
    for split in ("test", "train"):
        X, y = vowel(split)
        assert (model.predict(X).top() != y).sum() == expected[f"{split}_errors"]
    assert -len(y) * log_loss(model.predict(X), y) == pytest.approx(
        expected["log_likelihood"], abs=1e-8
    )


@needs_data
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_rare_classes_and_outliers_reach_the_optimum():
    X, y = tabular("shuttle")
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    model = SoftmaxRegression(L2(1e-4), standardize=False).fit(X, y)
    assert objective(model, X, y, 1e-4) == pytest.approx(peer_objective(X, y, 1e-4), rel=1e-9)


def test_a_column_in_tiny_units_changes_nothing_without_standardising():
    X, y = blobs(3000, 60, 8, spread=0.3)
    X = X @ np.random.default_rng(0).normal(size=(60, 60))
    learner = SoftmaxRegression(L2(1e-4), standardize=False)
    padded = learner.fit(np.column_stack([X, 1e-30 * X[:, 0] ** 2]), y)
    assert padded.report.objective == pytest.approx(learner.fit(X, y).report.objective, rel=1e-6)
