import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from sumtoone import (
    L2,
    BinaryLogistic,
    ContractError,
    GradientAscent,
    OneVsRest,
    accuracy,
    binary_log_loss,
)
from tests.support.fixtures import blobs
from tests.support.learners import NearestMean

X, Y = blobs(rows=80, classes=4)
RIDGE = BinaryLogistic(L2(0.05), standardize=False)


def test_the_three_people_get_totals_of_133_and_035():
    people, ages = [[120, 25], [150, 50], [180, 75]], ["child", "teen", "adult"]
    learner = BinaryLogistic(
        None, standardize=True, solver=GradientAscent(1.0, 500), require_convergence=False
    )
    model = OneVsRest(learner).fit(people, ages)
    scores = model.predict(people)
    assert scores.values.sum(axis=1) == pytest.approx([1.329, 0.353, 1.329], abs=5e-4)
    assert binary_log_loss(scores, ages) == pytest.approx(0.215, abs=5e-4)
    assert accuracy(scores, ages) == 1
    assert scores.column("teen") == pytest.approx([1 / 3] * 3, abs=1e-5)
    assert model.intercepts[model.classes.index("teen")] == pytest.approx(-0.6931, abs=1e-4)
    assert model.report["teen"].iterations == 49
    assert [model.report[age].converged for age in ages] == [False, True, False]


def test_the_margins_are_those_of_scikit_learn():
    peer = OneVsRestClassifier(LogisticRegression(C=1 / (80 * 0.05), tol=1e-10)).fit(X, Y)
    found = OneVsRest(RIDGE).fit(X, Y).predict(X).log_odds
    np.testing.assert_allclose(found, peer.decision_function(X), atol=1e-5)


def test_several_labels_to_a_row_are_pointed_to_multilabel():
    for y in ([{"a"}, {"a", "b"}], np.eye(2)):
        with pytest.raises(ContractError, match="use MultiLabel"):
            OneVsRest().fit(X[:2], y)


def test_adding_a_class_fits_one_model_and_keeps_the_others():
    learner = NearestMean()
    old = OneVsRest(learner).fit(X[Y != 1], Y[Y != 1])
    new = old.add_class(1, X, Y)
    assert len(learner.seen) == 4
    assert (old.classes, new.classes) == ((0, 2, 3), (0, 1, 2, 3))
    np.testing.assert_array_equal(new.predict(X).values[:, [0, 2, 3]], old.predict(X).values)
    whole = OneVsRest(learner).fit(X, Y)
    np.testing.assert_array_equal(new.predict(X).column(1), whole.predict(X).column(1))


def test_an_added_class_finds_its_columns_as_the_others_do():
    frame, weights = pd.DataFrame(X, columns=list("abcd")), np.arange(80) % 3
    expected = OneVsRest(RIDGE).fit(X, Y, weights=weights).coefficients[1]
    for first, second in ((frame, frame[list("dbca")]), (frame, X), (X, frame)):
        new = (
            OneVsRest(RIDGE).fit(first[Y != 1], Y[Y != 1]).add_class(1, second, Y, weights=weights)
        )
        np.testing.assert_allclose(new.coefficients[1], expected, atol=1e-6)
        assert list(new.report) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("label", "y", "message"),
    [
        (2, [0, 2], "2 is a class already"),
        (7, [0, 2], "No row of y has the new class 7"),
        (7, [7, 7], "only one class"),
        (7, [7, 8], "A label in y is 8"),
        ("new", ["new", "old"], "mix types"),
    ],
)
def test_a_bad_addition_is_refused(label, y, message):
    with pytest.raises(ContractError, match=message):
        OneVsRest(RIDGE).fit(X, Y).add_class(label, X[:2], y)
