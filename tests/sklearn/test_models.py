"""Labels, frames, bad rows and immutability, through the adapters."""

import copy
import pickle
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace
from enum import IntEnum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMClassifier
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from sumtoone import L2, ContractError, WrongKindError, brier_score, log_loss, sample, save
from sumtoone.sklearn import SoftmaxClassifier, distribution_model, scores_model
from tests.support.fixtures import LEVELS, P3, Color, blobs

X, Y = blobs(90)
FRAME = pd.DataFrame(X, columns=["a", "b c", "d", "e"])
CODED = LogisticRegression().fit(X, Y)


class Echo:
    """Gives back X as its probabilities."""

    def __init__(self, classes=LEVELS):
        self.classes_ = classes

    def predict_proba(self, X):
        return X


class Forgetful(BaseEstimator):
    """A transformer that does not remember its columns."""

    def fit(self, X, y):
        return self

    def transform(self, X):
        return X


def echo(classes=LEVELS):
    return distribution_model(Echo(classes), assume_joint=True)


@pytest.mark.parametrize(
    ("row", "total"),
    [
        ((1, 1, 1), "3"),
        ((0.9, 0.8, 0.7), "2.4"),
        ((0.2, 0.3, 0.1), "0.6"),
        ((1.2, -0.2, 0), "1"),
        ((np.nan, 0.5, 0.5), "nan"),
        ((70, 20, 10), "100"),
    ],
)
def test_vouching_does_not_skip_validation(row, total):
    with pytest.raises(ContractError, match=f"row 1 sums to {total}"):
        echo().predict(np.array([P3[0], row]))


def test_scores_that_sum_to_one_stay_scores():
    with pytest.raises(WrongKindError):
        log_loss(scores_model(Echo()).predict(P3), LEVELS)


@given(st.permutations(range(3)))
def test_the_estimators_class_order_changes_nothing(order):
    predicted = echo([LEVELS[k] for k in order]).predict(np.array(P3)[:, order])
    assert log_loss(predicted, LEVELS) == pytest.approx(0.35667494)
    assert brier_score(predicted, LEVELS) == pytest.approx(0.14)


def test_half_precision_rows_are_accepted():
    rows = np.array([[0.3333, 0.333, 0.333]], np.float16)
    assert abs(rows.sum(dtype=float) - 1) > 4e-4
    assert sample(echo().predict(rows), rng=np.random.default_rng(0))[0] in LEVELS


def test_codes_take_their_classes_back():
    fitted = XGBClassifier(n_estimators=2, n_jobs=1).fit(X, Y)
    expected = [LEVELS[code] for code in fitted.predict(X)]
    for classes in (LEVELS, np.array(LEVELS), {2: "high", 0: "low", 1: "mid"}):
        assert distribution_model(fitted, classes=classes).predict(X).top() == expected


@given(st.permutations(LEVELS))
def test_real_labels_are_never_renamed_by_position(classes):
    model = distribution_model(Echo(), classes=classes, assume_joint=True)
    assert model.predict(P3).top() == LEVELS


def test_an_enum_is_matched_by_value():
    fitted = LogisticRegression().fit(X, np.array(["red", "green", "blue"])[Y])
    predicted = distribution_model(fitted, classes=Color).predict(X)
    assert predicted.top() == [Color(value) for value in fitted.predict(X)]
    level = IntEnum("Level", {"HIGH": 2, "LOW": 0, "MID": 1})
    assert distribution_model(CODED, classes=level).classes == (level.LOW, level.MID, level.HIGH)


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (Color, "does not say which member"),
        ([2, 0, 1], "two things"),
        (["a", "b"], "3 classes are 0, 1, 2, but classes= has 2"),
        (["a", "a", "b"], "'a' is given more than once"),
        ([1, "1", 2], "mix types"),
        (["a", None, "b"], "missing"),
        ("abc", "bare string"),
        ({0: "a", 1: "b", 5: "c"}, "missing 2; extra 5"),
        ({0: "a", 1: "a", 2: "c"}, "more than once"),
    ],
)
def test_doubtful_classes_are_refused(classes, message):
    with pytest.raises(ContractError, match=message):
        distribution_model(CODED, classes=classes)


def test_other_labels_need_a_dict():
    with pytest.raises(ContractError, match="Pass a dict"):
        distribution_model(Echo(), classes=["a", "b", "c"], assume_joint=True)


@pytest.mark.parametrize("labels", [(2**53, 2**53 + 1), (False, True), ("no", "yes")])
def test_labels_come_back_as_plain_values(labels):
    classes = distribution_model(LogisticRegression().fit(X, np.array(labels)[Y % 2])).classes
    assert classes == labels
    assert type(classes[0]) is type(labels[0])


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        SoftmaxClassifier(L2(0.1)),
        XGBClassifier(n_estimators=2, n_jobs=1),
        LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1),
        GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {}, cv=2),
        make_pipeline(Forgetful(), LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1)),
        Pipeline([("skip", "passthrough"), ("fit", LogisticRegression())]),
        VotingClassifier([("a", LogisticRegression())], voting="soft"),
        BaggingClassifier(LogisticRegression(), 2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_frame_columns_are_matched_by_name(estimator):
    fitted = clone(estimator).fit(FRAME, Y)
    model = distribution_model(fitted)
    shuffled = FRAME[["e", "b c", "a", "d"]].assign(note="text")
    expected = pytest.approx(fitted.predict_proba(FRAME), abs=1e-6)
    assert model.predict(shuffled).values == expected
    assert model.predict(pl.from_pandas(shuffled)).values == expected
    with pytest.raises(ContractError, match="lacks the column 'd'"):
        model.predict(FRAME.drop(columns="d"))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_arrow_tables_are_matched_by_name():
    fitted = OneVsRestClassifier(LogisticRegression()).fit(FRAME, Y)
    model = scores_model(fitted)
    shuffled = pa.Table.from_pandas(FRAME[["e", "b c", "a", "d"]])
    assert model.predict(shuffled).values == pytest.approx(model.predict(FRAME).values)


def test_a_pipeline_still_takes_text_and_does_without_dropped_columns():
    frame = FRAME.assign(city=np.array(LEVELS)[Y])
    columns = make_column_transformer((OneHotEncoder(), ["city"]), (StandardScaler(), [0, 1]))
    fitted = make_pipeline(columns, LogisticRegression()).fit(frame, Y)
    model = distribution_model(fitted)
    predicted = model.predict(frame[["city", "b c", "a"]])
    assert predicted.values == pytest.approx(fitted.predict_proba(frame))
    with pytest.raises(ContractError, match="city"):
        model.predict(FRAME)
    texts = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(LEVELS, LEVELS)
    assert distribution_model(texts).predict(["so low"]).top() == ["low"]


def test_a_bad_cell_is_named_unless_the_estimator_takes_it():
    model = distribution_model(LogisticRegression().fit(FRAME, Y))
    gap = FRAME.assign(d=FRAME["d"].mask(FRAME.index == 7))
    with pytest.raises(ContractError, match=r"'d' has a missing value \(NaN\) in row 7"):
        model.predict(gap)
    with pytest.raises(ContractError, match="Column 'd' holds"):
        model.predict(FRAME.assign(d="text"))
    with pytest.raises(ContractError, match="LogisticRegression refused X"):
        distribution_model(CODED).predict(X[:, :2])
    tolerant = HistGradientBoostingClassifier(max_iter=2).fit(FRAME, Y)
    assert len(distribution_model(tolerant).predict(gap)) == len(gap)


def test_a_boosters_complaint_becomes_ours():
    fitted = LGBMClassifier(n_estimators=1, verbose=-1, n_jobs=1).fit(X, Y)
    with pytest.raises(ContractError, match="LGBMClassifier refused X: The number of features"):
        distribution_model(fitted).predict(FRAME[["a"]])


def test_a_tensor_with_gradients_is_read():
    tensor = pytest.importorskip("torch").tensor(X, requires_grad=True)
    assert distribution_model(CODED).predict(tensor) == distribution_model(CODED).predict(X)


def test_no_rows_give_an_empty_table():
    for empty in (X[:0], [], csr_array(X[:0])):
        assert distribution_model(CODED).predict(empty).values.shape == (0, 3)


def test_an_unfitted_estimator_is_refused():
    for estimator in (LogisticRegression(), make_pipeline(LGBMClassifier()), XGBClassifier()):
        with pytest.raises(ContractError, match="fit it"):
            distribution_model(estimator)


def test_refitting_the_estimator_does_not_reach_the_model():
    pipeline = make_pipeline(LogisticRegression()).fit(X, Y)
    model = distribution_model(pipeline, classes=LEVELS)
    before = model.predict(X)
    pipeline[0].coef_[:] = 0
    pipeline.set_params(logisticregression=OneVsRestClassifier(LogisticRegression())).fit(X, Y)
    for same in (model, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert same.predict(X) == before
    with pytest.raises(FrozenInstanceError):
        model.estimator = pipeline
    with pytest.raises(WrongKindError, match="against the rest"):
        replace(model, estimator=pipeline)


def test_save_refuses_the_estimator_by_name(tmp_path):
    with pytest.raises(WrongKindError, match="LogisticRegression"):
        save(distribution_model(CODED), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_prediction_does_not_share_the_estimators_array():
    rows = np.array(P3)
    predicted = echo().predict(rows)
    rows[:] = 9
    assert predicted.values.tolist() == P3


def test_repr_names_the_way_to_the_classifier():
    model = distribution_model(make_pipeline(LogisticRegression()).fit(X, Y))
    assert repr(model) == "DistributionModel: Pipeline > LogisticRegression, 3 classes (0, 1, 2)"


def test_the_extra_is_named_and_no_booster_is_imported():
    code = """
import sys
sys.modules["sklearn"] = None
try:
    import sumtoone.sklearn
except ModuleNotFoundError as error:
    print(error)
del sys.modules["sklearn"]
import sumtoone.sklearn
print({"xgboost", "lightgbm"} & set(sys.modules))
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.endswith("pip install 'sumtoone[sklearn]'.\nset()\n")


def test_an_estimator_that_no_longer_works_as_we_read_it_is_refused(monkeypatch):
    X, y = blobs()
    model = distribution_model(LogisticRegression().fit(X, y))
    usual = LogisticRegression.predict_proba
    monkeypatch.setattr(LogisticRegression, "predict_proba", lambda self, X: usual(self, X / 2))
    for _ in range(2):
        with pytest.raises(ContractError, match="gives other probabilities"):
            model.predict(X)
