"""L1 and the elastic net at a given strength."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import log_softmax
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from sumtoone import (
    L1,
    L2,
    BinaryLogistic,
    ContractError,
    ConvergenceError,
    ElasticNet,
    SoftmaxRegression,
)
from sumtoone.numerics import newton
from tests.support.data import banking77, needs_data, reference, tabular, vowel
from tests.support.fixtures import blobs, three, two

both_penalties = pytest.mark.parametrize("penalty", [L1, ElasticNet])
both_learners = pytest.mark.parametrize("learner", [SoftmaxRegression, BinaryLogistic])


def fit_and_check(learner, X, y, weights=None, slack=2e-4):
    """Fit, and check the objective and the Karush-Kuhn-Tucker conditions from their definitions."""
    model = learner.fit(X, y, weights=weights)
    strength, mix = learner.penalty.strength, learner.penalty.mix
    w = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    w = w / w.sum()
    unit = np.sqrt(w @ (X - w @ X) ** 2) if learner.standardize else np.ones(X.shape[1])
    unit[unit < 1e-12] = 1.0
    logs = log_softmax(X @ model.coefficients.T + model.intercepts, axis=1)
    truth = np.asarray(y)[:, None] == np.array(model.classes)
    residuals = (np.exp(logs) - truth) * w[:, None]
    free = int(isinstance(learner, BinaryLogistic))
    W = (model.coefficients * unit)[free:]
    slope = (X.T @ residuals).T[free:] / unit + strength * (1 - mix) * W
    limit = strength * mix
    unmet = np.where(W == 0, np.abs(slope) - limit, np.abs(slope + limit * np.sign(W)))
    allowed = slack * (limit + strength * (1 - mix) * np.abs(W).max(axis=0))
    assert (unmet <= allowed + 1e-12).all()
    assert np.abs(residuals.sum(axis=0)).max() <= 1e-6
    penalty = limit * np.abs(W).sum() + strength * (1 - mix) / 2 * (W**2).sum()
    assert model.report.objective == pytest.approx(penalty - w @ (logs * truth).sum(axis=1))
    return model


@needs_data
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("case", range(8))
def test_glmnet_objectives_and_counts(case, container):
    known = reference()["vowel_glmnet"]["fits"][case]
    X, y = vowel("train")
    penalty = ElasticNet(known["lambda"], known["alpha"])
    model = SoftmaxRegression(penalty, standardize=known["standardize"]).fit(container(X), y)
    assert model.report.objective == pytest.approx(known["objective"], abs=1e-9)
    assert np.count_nonzero(model.coefficients) == known["nonzero"]


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(8, 120),
    features=st.integers(1, 60),
    classes=st.integers(2, 6),
    binary=st.booleans(),
    power=st.floats(-6, 0),
    mix=st.sampled_from([1.0, 0.999, 0.5, 0.01]),
    standardize=st.booleans(),
    traits=st.sets(st.sampled_from(["copies", "units", "zeros", "weights", "correlated"])),
)
def test_every_fit_meets_the_conditions_for_an_optimum(
    seed, rows, features, classes, binary, power, mix, standardize, traits
):
    rng = np.random.default_rng(seed)
    X, y = blobs(rows, features, 2 if binary else classes, seed, spread=0.5)
    if "correlated" in traits:
        X = X.cumsum(axis=1)
    if "zeros" in traits:
        X *= rng.random(X.shape) < 0.2
    if "copies" in traits:
        X = np.hstack([X, X[:, :3], -X[:, :1]])
    if "units" in traits:
        X *= 10 ** rng.uniform(-3, 3, X.shape[1])
    weights = rng.exponential(size=rows) if "weights" in traits else None
    learner = BinaryLogistic if binary else SoftmaxRegression
    fit_and_check(learner(ElasticNet(10**power, mix), standardize=standardize), X, y, weights)


@pytest.mark.parametrize("mix", [1.0, 0.5])
@pytest.mark.parametrize(("learner", "classes"), [(BinaryLogistic, 2), (SoftmaxRegression, 3)])
def test_agrees_with_scikit_learn(learner, classes, mix):
    X, y = blobs(200, 8, classes, spread=0.4)
    model = learner(ElasticNet(0.03, mix), standardize=False).fit(X, y)
    peer = LogisticRegression(
        C=1 / (200 * 0.03), l1_ratio=mix, solver="saga", tol=1e-10, max_iter=10_000, random_state=0
    )
    if getattr(peer, "penalty", None) == "l2":  # before 1.8, l1_ratio alone did nothing
        peer.set_params(penalty="elasticnet")
    peer.fit(X, y)
    ours = model.coefficients[-len(peer.coef_) :]
    assert ours == pytest.approx(peer.coef_, abs=1e-6)
    assert 0 < np.count_nonzero(ours) == np.count_nonzero(peer.coef_) < ours.size


def test_one_feature_has_a_closed_form():
    # The slope of the loss is (p - 0.8) / 2 at x = 1, so L1(s) leaves p = 0.8 - 2 s there.
    model = BinaryLogistic(L1(0.05), standardize=False).fit(*two(0, 1))
    assert model.predict([[0], [1]]).column(1) == pytest.approx([0.3, 0.7])
    assert not BinaryLogistic(L1(0.15), standardize=False).fit(*two(0, 1)).coefficients.any()


def test_the_ends_of_the_mix_are_l1_and_l2():
    X, y = blobs()
    for mix, penalty in ((0, L2), (1, L1)):
        blended = SoftmaxRegression(ElasticNet(0.02, mix)).fit(X, y)
        pure = SoftmaxRegression(penalty(0.02)).fit(X, y)
        assert np.array_equal(blended.coefficients, pure.coefficients)
    nearly = SoftmaxRegression(ElasticNet(0.02, 1e-12)).fit(X, y).coefficients
    assert nearly == pytest.approx(SoftmaxRegression(L2(0.02)).fit(X, y).coefficients, abs=1e-5)


def test_two_class_softmax_equals_binary_logistic_under_l1():
    X, y = blobs(classes=2, features=10, spread=0.3)
    joint, binary = (kind(L1(0.03)).fit(X, y) for kind in (SoftmaxRegression, BinaryLogistic))
    assert joint.predict(X).values == pytest.approx(binary.predict(X).values)
    assert np.count_nonzero(joint.coefficients) == np.count_nonzero(binary.coefficients)


def test_an_even_number_of_classes_gives_one_answer_with_a_zero_in_each_column():
    X, y = blobs(classes=4, features=6)
    model = fit_and_check(SoftmaxRegression(L1(1e-3), standardize=True), X, y)
    assert (model.coefficients == 0).any(axis=0).all()
    relabelled = SoftmaxRegression(L1(1e-3), standardize=True).fit(X[::-1], 3 - y[::-1])
    assert relabelled.coefficients[::-1] == pytest.approx(model.coefficients, abs=1e-6)


@both_penalties
@pytest.mark.parametrize("standardize", [True, False, "auto"])
def test_containers_give_the_same_fit(penalty, standardize, tmp_path):
    X, y = blobs(400, 300, 3, spread=0.5)
    X *= np.random.default_rng(0).random(X.shape) < 0.1
    np.save(tmp_path / "X.npy", X)
    learner = SoftmaxRegression(penalty(0.01), standardize=standardize)
    dense = learner.fit(X, y).coefficients
    assert 0 < np.count_nonzero(dense) < dense.size
    for other in (sparse.csc_matrix(X), np.load(tmp_path / "X.npy", mmap_mode="r")):
        coefficients = learner.fit(other, y).coefficients
        assert coefficients == pytest.approx(dense, abs=1e-3)
        assert np.array_equal(coefficients == 0, dense == 0)


@both_penalties
@both_learners
@pytest.mark.parametrize("strength", [0.01, 1e300, None])
def test_intercepts_are_free(learner, penalty, strength):
    X, y = np.tile([[0.0], [1.0]], (10, 1)), np.repeat([1, 0], [16, 4])
    model = learner(penalty(strength)).fit(X, y)
    assert not model.coefficients.any()
    assert model.predict(X).column(1) == pytest.approx(0.8)


@both_penalties
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("lo", "hi"), [(1.7e9, 1.7e9 + 86400), (1e6, 1e6 + 1), (0, 1e-4)])
def test_offsets_and_units_do_not_stop_a_weak_fit_early(penalty, standardize, lo, hi):
    model = SoftmaxRegression(penalty(1e-16), standardize=standardize).fit(*three(lo, hi))
    assert model.predict([[lo]]).values[0] == pytest.approx([0.6, 0.3, 0.1], abs=1e-6)


@both_penalties
@pytest.mark.parametrize("strength", [1e-2, 1e-8])
def test_separated_classes_have_a_finite_optimum(penalty, strength):
    quasi = np.array([[0.0], [0], [0], [0], [1], [1]]), [0, 1, 0, 1, 1, 1]
    fit_and_check(BinaryLogistic(penalty(strength), standardize=True), *quasi)
    fit_and_check(
        SoftmaxRegression(penalty(strength), standardize=True), *load_iris(return_X_y=True)
    )


@both_penalties
@both_learners
def test_a_copied_or_constant_column_is_harmless(learner, penalty):
    X, y = two(0, 1)
    X = np.hstack([X, X, np.full_like(X, 7)])
    model = learner(penalty(1e-9)).fit(X, y)
    assert model.predict(X[[0, -1]]).column(1) == pytest.approx([0.2, 0.8], abs=1e-6)
    assert not model.coefficients[:, 2].any()


def test_the_elastic_net_shares_weight_between_copies():
    X, y = blobs()
    coefficients = SoftmaxRegression(ElasticNet(0.01)).fit(np.hstack([X, X]), y).coefficients
    assert coefficients[:, :4] == pytest.approx(coefficients[:, 4:], abs=1e-6)


@both_penalties
def test_whole_weights_repeat_or_drop_rows(penalty):
    X, y = blobs(classes=4, features=8)
    counts = np.random.default_rng(0).integers(0, 4, len(y))
    X[counts == 0] = 1e100
    learner = SoftmaxRegression(penalty(0.02))
    weighted = learner.fit(X, y, weights=counts).coefficients
    repeated = learner.fit(X.repeat(counts, axis=0), y.repeat(counts)).coefficients
    assert weighted == pytest.approx(repeated, abs=1e-6)
    assert np.array_equal(weighted == 0, repeated == 0)


@both_penalties
@pytest.mark.parametrize("weights", [[1, -1, 1], [1, np.nan, 1], [0, 0, 0]])
def test_bad_weights_are_refused(penalty, weights):
    with pytest.raises(ContractError, match=r"[Ww]eight"):
        SoftmaxRegression(penalty(0.1)).fit(np.eye(3), [0, 1, 2], weights=weights)


@both_penalties
def test_tiny_input(penalty):
    model = SoftmaxRegression(penalty()).fit(np.eye(3), ["a", "b", "c"])
    assert "Too few rows" in model.report.message
    assert model.report.strength == 1 / 3
    assert len(model.predict(np.empty((0, 3)))) == 0
    constant = SoftmaxRegression(penalty(0.1)).fit(np.ones((4, 2)), [0, 1, 1, 1])
    assert constant.predict([[1, 1]]).values[0] == pytest.approx([0.25, 0.75])
    with pytest.raises(ContractError, match="only one class"):
        SoftmaxRegression(penalty()).fit(np.eye(3), [1, 1, 1])
    with pytest.raises(ContractError, match=r"no rows|no labels"):
        SoftmaxRegression(penalty()).fit(np.empty((0, 3)), [])


@both_learners
@pytest.mark.parametrize("penalty", [L1(1e-3), L1(1e-7), ElasticNet(1e-5)])
def test_raw_units(learner, penalty):
    fit_and_check(learner(penalty, standardize=False), *load_breast_cancer(return_X_y=True))


@pytest.mark.parametrize("penalty", [L1(1e-2), L1(1e-5), ElasticNet(1e-3)])
@pytest.mark.parametrize("correlated", [False, True])
def test_far_more_columns_than_rows(penalty, correlated):
    X, y = blobs(60, 1500, 4, spread=0.2)
    X = X.cumsum(axis=1) if correlated else X
    model = fit_and_check(SoftmaxRegression(penalty, standardize=True), X, y)
    assert penalty.mix < 1 or np.count_nonzero(model.coefficients) <= 60 * 3


@needs_data
@pytest.mark.parametrize(
    ("name", "penalty", "standardize"),
    [
        ("shuttle", L1(1e-5), True),
        ("shuttle", ElasticNet(1e-3), False),
        ("mnist5k", L1(2e-3), True),
    ],
)
def test_hard_real_data(name, penalty, standardize):
    fit_and_check(SoftmaxRegression(penalty, standardize=standardize), *tabular(name))


@needs_data
def test_sparse_text_with_77_classes():
    texts, y = banking77("train")
    fit_and_check(
        SoftmaxRegression(L1(1e-4), standardize=False), TfidfVectorizer().fit_transform(texts), y
    )


def test_a_fit_short_of_its_optimum_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MAX_ITERATIONS", 2)
    with pytest.raises(ConvergenceError, match="ran out of iterations"):
        SoftmaxRegression(L1(1e-3)).fit(*blobs())
    model = SoftmaxRegression(L1(1e-3), require_convergence=False).fit(*blobs())
    assert model.report.status == "iteration_limit"


@pytest.mark.parametrize("mix", [-0.1, 1.5, np.nan, None, "half", True])
def test_a_bad_mix_is_refused(mix):
    with pytest.raises(ContractError, match="from 0 to 1"):
        ElasticNet(0.1, mix)


@both_penalties
@pytest.mark.parametrize("strength", [0, -1, np.inf, "1"])
def test_a_bad_strength_is_refused(penalty, strength):
    with pytest.raises(ContractError, match="positive number"):
        penalty(strength)


def test_penalties_are_values():
    penalty = ElasticNet(np.float32(0.5), mix=1, seed=3)
    assert pickle.loads(pickle.dumps(penalty)) == penalty == ElasticNet(0.5, 1.0, seed=3)
    assert L1(0.5) != L2(0.5)
