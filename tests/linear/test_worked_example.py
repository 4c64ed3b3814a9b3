"""Three people, fitted by plain gradient ascent."""

import numpy as np
import pytest
from scipy import sparse

from sumtoone import (
    L2,
    ContractError,
    ConvergenceError,
    GradientAscent,
    SoftmaxRegression,
    log_loss,
)
from tests.support.fixtures import blobs

X = np.array([[120.0, 25], [150, 50], [180, 75]])
PEOPLE = ["child", "teen", "adult"]
ASCENT = SoftmaxRegression(
    penalty=None,
    reference="child",
    solver=GradientAscent(step=1.0, passes=500),
    require_convergence=False,
)


def test_softmax_gives_each_person_their_own_class():
    model = ASCENT.fit(X, PEOPLE)
    d = model.predict(X).reorder(PEOPLE)
    assert d.values.diagonal() == pytest.approx([0.9876, 0.9731, 0.9917], abs=5e-5)
    assert log_loss(d, PEOPLE) == pytest.approx(0.016, abs=5e-4)
    assert d.top() == PEOPLE
    assert (model.report.converged, model.report.status) == (False, "separated")


def test_intercepts_in_standardised_units():
    model = ASCENT.fit((X - X.mean(axis=0)) / X.std(axis=0), PEOPLE)
    intercepts = dict(zip(model.classes, model.intercepts, strict=True))
    assert intercepts == pytest.approx({"child": 0, "teen": 3.96, "adult": -0.79}, abs=5e-3)


def test_the_slope_keeps_growing_after_accuracy_is_perfect():
    history, passes = ASCENT.fit(X, PEOPLE).history, [9, 99, 499]
    assert history.slope_norm[passes].round(1).tolist() == [2.3, 7.1, 11.4]
    assert [*history.loss[passes[:2]].round(2), history.loss[499].round(3)] == [0.43, 0.08, 0.016]
    assert history.accuracy[passes] == pytest.approx(1)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_the_ascent_is_the_textbook_one(standardize, container):
    X, y = blobs(30, 3)
    X[::3, 0] = 0
    Z = (X - X.mean(axis=0)) / X.std(axis=0) if standardize else X
    W, b = np.zeros((3, 3)), np.zeros(3)
    for _ in range(20):
        shares = np.exp(Z @ W + b)
        errors = (np.eye(3)[y] - shares / shares.sum(axis=1, keepdims=True)) / 30
        W, b = W + 0.5 * (Z.T @ errors - 0.1 * W), b + 0.5 * errors.sum(axis=0)
    learner = SoftmaxRegression(
        L2(0.1), standardize=standardize, solver=GradientAscent(0.5, 20), require_convergence=False
    )
    model = learner.fit(container(X), y)
    np.testing.assert_allclose(model.logits(X).values, Z @ W + b, atol=1e-12)
    assert (model.report.status, model.report.iterations) == ("iteration_limit", 20)


def test_an_ascent_that_stops_short_or_diverges_raises():
    X, y = blobs()
    with pytest.raises(ConvergenceError, match="more passes"):
        SoftmaxRegression(L2(0.1), solver=GradientAscent(passes=2)).fit(X, y)
    with pytest.raises(ConvergenceError, match="smaller step"):
        SoftmaxRegression(L2(1.0), solver=GradientAscent(step=100)).fit(X, y)
    for options in ({"step": 0}, {"step": np.nan}, {"passes": 0}):
        with pytest.raises(ContractError, match="must be"):
            GradientAscent(**options)
