import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from sumtoone import BinaryLogistic, ContractError, OneVsRest, WrongKindError
from sumtoone.sklearn import binary_learner
from tests.support.fixtures import LEVELS, blobs

X, Y = blobs(90)


def one_at_a_time(estimator, **options):
    fits = [clone(estimator).fit(X, (k == Y).astype(int), **options) for k in range(3)]
    return np.column_stack([fitted.predict_proba(X)[:, 1] for fitted in fits])


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        KNeighborsClassifier(),
        XGBClassifier(n_estimators=3, n_jobs=1),
        LGBMClassifier(n_estimators=3, verbose=-1, n_jobs=1),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_each_column_is_the_estimator_fitted_against_the_rest(estimator):
    model = OneVsRest(binary_learner(estimator)).fit(X, Y)
    assert model.predict(X).values == pytest.approx(one_at_a_time(estimator), abs=1e-6)
    assert pickle.loads(pickle.dumps(model)).predict(X) == model.predict(X)
    assert not hasattr(estimator, "classes_")


def test_margins_get_probabilities_from_platt_scaling():
    scores = OneVsRest(binary_learner(LinearSVC(random_state=0))).fit(X, Y).predict(X)
    expected = one_at_a_time(CalibratedClassifierCV(LinearSVC(random_state=0), ensemble=False))
    assert scores.values == pytest.approx(expected)


@pytest.mark.parametrize(
    "wrap",
    [lambda e: e, make_pipeline, lambda e: GridSearchCV(make_pipeline(make_pipeline(e)), {}, cv=2)],
    ids=["alone", "pipeline", "search"],
)
@pytest.mark.filterwarnings("ignore:The scoring")
def test_weights_reach_the_classifier(wrap):
    weights = 1.0 + np.arange(len(Y)) % 5
    model = OneVsRest(binary_learner(wrap(LogisticRegression()))).fit(X, Y, weights=weights)
    expected = one_at_a_time(LogisticRegression(), sample_weight=weights)
    assert model.predict(X).values == pytest.approx(expected)


def test_weights_are_never_ignored():
    with pytest.raises(ContractError, match="takes no sample_weight"):
        OneVsRest(binary_learner(KNeighborsClassifier())).fit(X, Y, weights=1.0 + Y)


def test_frames_and_texts_reach_the_estimator():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = OneVsRest(binary_learner(LogisticRegression())).fit(frame, Y)
    assert model.predict(frame[list("dcba")]) == model.predict(frame)
    learner = binary_learner(make_pipeline(TfidfVectorizer(), LogisticRegression()))
    assert OneVsRest(learner).fit(LEVELS, LEVELS).predict(["so low"]).top() == ["low"]


def test_later_changes_to_the_estimator_do_not_reach_the_learner():
    estimator = LogisticRegression()
    learner = binary_learner(estimator)
    estimator.set_params(C=9)
    assert repr(learner) == "binary_learner(LogisticRegression())"


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (LogisticRegression, r"write LogisticRegression\(\)"),
        (BinaryLogistic(), "need no adapter"),
        (LinearRegression(), "gives no scores"),
        (make_pipeline(FrozenEstimator(LogisticRegression().fit(X, Y % 2))), "ignores fit"),
        (FrozenEstimator(LinearSVC().fit(X, Y % 2)), "ignores fit"),
    ],
)
def test_what_cannot_learn_is_refused(estimator, message):
    with pytest.raises(WrongKindError, match=message):
        binary_learner(estimator)


def test_only_yes_and_no_are_fitted():
    with pytest.raises(ContractError, match="booleans"):
        binary_learner(LogisticRegression()).fit(X, Y)
