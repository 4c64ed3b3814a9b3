from enum import IntEnum, StrEnum

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csc_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sumtoone import L2, ContractError, SoftmaxRegression, WrongKindError
from sumtoone.sklearn import SoftmaxClassifier, distribution_model
from tests.support.fixtures import LEVELS, Color, blobs, three

X, Y = blobs(90)
FRAME = pd.DataFrame(X, columns=list("abcd"))


@parametrize_with_checks([SoftmaxClassifier(), SoftmaxClassifier(L2(0.01))])
def test_it_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_agrees_with_logistic_regression():
    ours = SoftmaxClassifier(L2(1 / len(X)), standardize=False).fit(X, Y)
    theirs = LogisticRegression(tol=1e-10, solver="newton-cg").fit(X, Y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-5)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-4)
    assert ours.predict_proba(csc_matrix(X)) == pytest.approx(ours.predict_proba(X.tolist()))


def test_its_default_is_softmax_regressions():
    expected = SoftmaxRegression().fit(X, Y).predict(X)
    assert SoftmaxClassifier().fit(X, Y).model_.predict(X) == expected


def test_it_works_in_a_pipeline_under_a_search():
    y = np.array(LEVELS)[Y]
    pipeline = make_pipeline(StandardScaler(), SoftmaxClassifier())
    grid = {"softmaxclassifier__penalty": [L2(100), L2(0.01)]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3).fit(FRAME, y)
    assert search.best_params_ == {"softmaxclassifier__penalty": L2(0.01)}
    held_out = cross_val_predict(search.best_estimator_, FRAME, y, method="predict_proba")
    assert (search.classes_[held_out.argmax(axis=1)] == y).mean() > 0.6


def test_log_probabilities_do_not_underflow():
    fitted = SoftmaxClassifier(None).fit(*three(0, 1))
    assert fitted.predict_log_proba([[400]])[0, 0] == pytest.approx(-1431.6158)


def test_frame_columns_are_matched_by_name():
    fitted = SoftmaxClassifier(L2(0.1)).fit(FRAME, Y)
    shuffled = pl.from_pandas(FRAME[list("dbca")])
    assert fitted.predict_proba(shuffled) == pytest.approx(fitted.predict_proba(FRAME))
    assert fitted.feature_names_in_.tolist() == list("abcd")
    with pytest.raises(ContractError, match="lacks the column 'd'"):
        fitted.predict(FRAME[list("abc")])


def test_no_rows_give_no_predictions():
    assert SoftmaxClassifier(L2(0.1)).fit(X, Y).predict_proba(X[:0]).shape == (0, 3)


def test_indexes_must_agree():
    with pytest.raises(ContractError, match="different pandas indexes"):
        SoftmaxClassifier().fit(FRAME, pd.DataFrame(Y)[::-1])


@pytest.mark.parametrize("labels", [list(Color), [2**53, 2**53 + 1, 2**53 + 2], LEVELS])
def test_labels_come_back_as_they_went_in(labels):
    codes = SoftmaxClassifier(L2(0.1)).fit(X, Y).predict(X)
    fitted = SoftmaxClassifier(L2(0.1)).fit(X, [labels[k] for k in Y])
    assert fitted.predict(X).tolist() == [labels[k] for k in codes]


@pytest.mark.parametrize(("y", "message"), [([1, "1"], "mix types"), (["a", None], "row 1")])
def test_bad_labels_are_refused_by_name(y, message):
    with pytest.raises(ContractError, match=message):
        SoftmaxClassifier().fit(X[:2], y)


def test_a_penalty_by_name_is_refused_with_the_remedy():
    with pytest.raises(WrongKindError, match=r"must be L2\(\)"):
        SoftmaxClassifier("l2").fit(X, Y)


@pytest.mark.parametrize("scoring", ["neg_log_loss", "accuracy"])
@pytest.mark.parametrize(
    "kind", [StrEnum("S", "low mid high"), IntEnum("I", {"a": 3, "b": 1, "c": 2})]
)
def test_an_enum_that_is_not_in_sorted_order_scores_as_its_codes_do(kind, scoring):
    def score(y):
        return cross_val_score(SoftmaxClassifier(L2(0.1)), X, y, scoring=scoring, cv=2)

    assert score([list(kind)[k] for k in Y]) == pytest.approx(score(Y), rel=1e-4)


def test_distribution_model_gives_such_an_enum_back():
    kind = IntEnum("I", {"a": 2, "b": 0, "c": 1})
    y = [list(kind)[k] for k in Y]
    d = distribution_model(SoftmaxClassifier(L2(0.1)).fit(X, y), classes=kind).predict(X)
    expected = SoftmaxRegression(L2(0.1)).fit(X, y).predict(X)
    assert {type(label) for label in d.classes} == {kind}
    assert d.reorder(kind).values == pytest.approx(expected.values, abs=1e-5)
