import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import coo_matrix

from sumtoone import (
    L2,
    AutoCalibration,
    BinaryLogistic,
    Calibrated,
    ContractError,
    Distribution,
    IndependentScores,
    IsotonicCalibration,
    JointCalibration,
    MultiLabel,
    OneVsOne,
    OneVsRest,
    PairwiseScores,
    PlattScaling,
    SoftmaxRegression,
    TemperatureScaling,
    WrongKindError,
    log_loss,
)
from tests.support.fixtures import Color, blobs

BINARY, SOFTMAX = BinaryLogistic(L2(0.01)), SoftmaxRegression(L2(0.01))
PLAIN = Calibrated(SOFTMAX, TemperatureScaling())
ROUTES = [
    (PLAIN, Distribution),
    (Calibrated(SOFTMAX, AutoCalibration()), Distribution),
    (Calibrated(OneVsRest(BINARY), JointCalibration()), Distribution),
    (Calibrated(OneVsRest(BINARY), PlattScaling()), IndependentScores),
    (Calibrated(OneVsOne(BINARY), IsotonicCalibration()), PairwiseScores),
]


class Spy:
    """A binary learner whose only feature is the row number, and which notes the rows it meets."""

    def __init__(self):
        self.trained, self.asked = set(), set()

    def fit(self, X, y, weights=None):
        self.trained.update(X[:, 0].tolist())
        return Informer(self.asked)


class Informer:
    def __init__(self, asked):
        self.asked = asked

    def predict(self, X):
        self.asked.update(X[:, 0].tolist())
        return Distribution(np.full((len(X), 2), 0.5), [False, True])


def rows_used(y, kind=OneVsRest, weights=None, **options):
    spy, X = Spy(), np.arange(len(y))[:, None]
    Calibrated(kind(spy), PlattScaling(), **options).fit(X, y, weights=weights)
    return sorted(spy.trained), sorted(spy.asked)


@pytest.mark.parametrize(("learner", "kind"), ROUTES)
def test_every_container_gives_the_same_predictions_of_the_calibrators_kind(learner, kind):
    X, y = blobs()
    y, names = [list(Color)[k] for k in y], list("abcd")
    model = learner.fit(X, y)
    expected = model.predict(X)
    assert type(expected) is kind
    assert model.classes == tuple(Color)
    assert model.report.rows == 30
    assert pickle.loads(pickle.dumps(model)).predict(X) == expected
    frame = pd.DataFrame(X, columns=names, index=np.arange(len(X))[::-1])
    for fit_on, predict_on in [
        (coo_matrix(X), coo_matrix(X)),
        (X.tolist(), X),
        (frame, frame[names[::-1]]),
        (pl.DataFrame(X, schema=names), frame),
    ]:
        found = learner.fit(fit_on, y).predict(predict_on)
        assert found.values == pytest.approx(expected.values, abs=1e-5)


@pytest.mark.parametrize("holdout", [0.1, 0.25, 0.6])
def test_each_class_is_split_between_training_and_calibration(holdout):
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [200, 60, 20]))
    trained, asked = rows_used(y, holdout=holdout)
    assert sorted(trained + asked) == list(range(280))
    assert np.bincount(y[asked]) == pytest.approx(holdout * np.bincount(y), abs=1)


def test_the_seed_fixes_the_split():
    y = np.arange(40) % 2
    assert rows_used(y, seed=1) == rows_used(y, seed=1) != rows_used(y, seed=2)


def test_a_class_of_one_row_trains_and_rows_of_no_weight_do_nothing():
    y = np.array([*range(8), *[8] * 12])
    trained, asked = rows_used(y, holdout=0.9, weights=np.arange(20) < 18)
    assert set(y[trained]) == set(range(9))
    assert sorted(trained + asked) == list(range(18))


def test_every_label_trains_on_both_answers():
    sets = [{"common", f"rare{i}"} for i in range(6)] + [{"common"}] * 12 + [set()]
    trained, asked = rows_used(sets, MultiLabel, holdout=0.7)
    assert {*range(6), 18} <= set(trained)
    assert asked
    assert not set(asked) & set(trained)


def test_multilabel_targets_may_be_sets_or_a_table():
    X, _ = blobs()
    table, names = X[:, :2] + X[:, 2:] > 0, np.array(["b", "a"])
    learner = Calibrated(MultiLabel(BINARY), PlattScaling())
    scores = learner.fit(X, [set(names[row]) for row in table]).predict(X)
    assert type(scores) is IndependentScores
    assert learner.fit(X, table, classes=names).predict(X) == scores
    with pytest.raises(ContractError, match="No row has the label 'c'"):
        learner.fit(X, [set(names[row]) for row in table], classes=["a", "b", "c"])


def test_it_repairs_an_overfitted_model():
    X, y = blobs(2400, features=120, spread=0.1)
    overfit = SoftmaxRegression(L2(1e-6))
    alone = log_loss(overfit.fit(X[:400], y[:400]).predict(X[400:]), y[400:])
    repaired = Calibrated(overfit, TemperatureScaling()).fit(X[:400], y[:400])
    assert log_loss(repaired.predict(X[400:]), y[400:]) < 0.8 * alone


def test_weights_reach_both_fits():
    X, y = np.zeros((400, 1)), np.arange(400) % 2
    model = Calibrated(SOFTMAX, TemperatureScaling(bias=True)).fit(X, y, weights=1 + 3 * y)
    for predictor in (model.model, model):
        assert predictor.predict(X[:1]).values[0] == pytest.approx([0.2, 0.8], abs=1e-3)


def test_an_executor_changes_nothing():
    X, y = blobs()
    learner = ROUTES[3][0]
    with ThreadPoolExecutor(2) as pool:
        assert learner.fit(X, y, executor=pool).predict(X) == learner.fit(X, y).predict(X)


@pytest.mark.parametrize(
    ("learner", "calibrator", "advice"),
    [
        (OneVsRest(), TemperatureScaling(), "use JointCalibration"),
        (OneVsOne(), JointCalibration(), "couple"),
        (MultiLabel(), JointCalibration(), "do not exclude each other"),
        (SOFTMAX, PlattScaling(), "use AutoCalibration"),
        (SOFTMAX, TemperatureScaling, r"write TemperatureScaling\(\)"),
        (TemperatureScaling(), SOFTMAX, "needs SoftmaxRegression"),
    ],
)
def test_a_mismatch_is_refused_before_any_fit(learner, calibrator, advice):
    with pytest.raises(WrongKindError, match=advice):
        Calibrated(learner, calibrator)


def test_a_model_cannot_be_given_the_calibrator_of_another_kind():
    joint, scores = (ROUTES[i][0].fit(*blobs()) for i in (0, 3))
    with pytest.raises(ContractError, match="does not take the predictions"):
        replace(scores, calibrator=joint.calibrator)


def test_errors_name_the_rows_as_the_caller_numbers_them():
    X, y = blobs()
    X[101, 2] = np.nan
    with pytest.raises(ContractError, match="row 101, column 2"):
        PLAIN.fit(X, y)


def test_bad_splits_are_refused():
    X, y = blobs()
    with pytest.raises(ContractError, match="different pandas indexes"):
        PLAIN.fit(pd.DataFrame(X), pd.Series(y, index=np.arange(120)[::-1]))
    with pytest.raises(ContractError, match="none can be held out"):
        PLAIN.fit(X[:3], [0, 1, 2])
    with pytest.raises(ContractError, match="no rows"):
        PLAIN.fit(X[:0], [])
    with pytest.raises(ContractError, match="holdout must be a number between 0 and 1"):
        replace(PLAIN, holdout=25)
