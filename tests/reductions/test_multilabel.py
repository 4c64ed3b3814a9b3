import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

from sumtoone import (
    L2,
    BinaryLogistic,
    ContractError,
    IndependentScores,
    MultiLabel,
    binary_log_loss,
    f1_thresholds,
    hamming_loss,
    macro_f1,
    micro_f1,
)
from tests.support.data import DATA, needs_data

RNG = np.random.default_rng(0)
X = RNG.normal(size=(50, 3))
Y = X + RNG.normal(size=(50, 3)) > 0.3
NAMES = ["sun", "rain", "wind"]
SETS = IndependentScores(Y, NAMES).above(1)
LEARNER = MultiLabel(BinaryLogistic(L2(0.05)))
MODEL = LEARNER.fit(X, SETS)


@pytest.mark.parametrize(
    ("targets", "classes"),
    [
        ([sorted(labels) for labels in SETS], None),
        (pd.Series(SETS), NAMES),
        (pd.DataFrame(Y, columns=NAMES), None),
        (pd.DataFrame(Y, columns=NAMES), NAMES[::-1]),
        (Y, NAMES),
        ((1 * Y).tolist(), NAMES),
        (sparse.csr_matrix(Y), NAMES),
    ],
)
def test_sets_and_indicator_tables_give_the_same_model(targets, classes):
    model = LEARNER.fit(X, targets, classes=classes)
    assert model.classes == ("rain", "sun", "wind")
    assert model.predict(X) == MODEL.predict(X)


def test_the_columns_of_a_bare_table_are_numbered():
    scores = LEARNER.fit(X, Y).predict(X)
    assert scores.classes == (0, 1, 2)
    assert binary_log_loss(scores, Y) == pytest.approx(binary_log_loss(MODEL.predict(X), SETS))


def test_thresholds_belong_to_the_model_and_are_found_by_label():
    limits = {"wind": 0.9, "sun": 0.2, "rain": 0.5}
    tuned = pickle.loads(pickle.dumps(MODEL.with_thresholds(limits)))
    assert tuned.thresholds == limits
    assert tuned.predict_sets(X) == MODEL.predict(X).above(limits) != MODEL.predict_sets(X)
    assert MODEL.predict_sets(X) == MODEL.predict(X).above(0.5)
    assert set(MODEL.with_thresholds(0).predict_sets(X)) == {frozenset(NAMES)}


@pytest.mark.parametrize(
    ("thresholds", "message"),
    [({"sun": 0.5, "rain": 0.5}, "missing 'wind'"), (50, "threshold for 'rain' is 50")],
)
def test_bad_thresholds_are_refused(thresholds, message):
    with pytest.raises(ContractError, match=message):
        MODEL.with_thresholds(thresholds)


@pytest.mark.parametrize(
    ("targets", "classes", "message"),
    [
        (["sun", "rain"], None, "use OneVsRest"),
        ([set(), set()], None, "No row has a label"),
        ([{"a"}, {"a", "b"}], None, "Every row has the label 'a'"),
        ([{"a"}, {"b"}], ["a", "b", "c"], "No row has the label 'c'"),
        ([{"a"}, {"b"}], ["a"], "A label of row 1 is 'b'"),
        (np.array([[1, 0], [0, 0]]), None, "No row has the label 1"),
        (np.eye(2), NAMES, "2 columns for 3 labels"),
    ],
)
def test_targets_that_teach_nothing_are_refused(targets, classes, message):
    with pytest.raises(ContractError, match=message):
        LEARNER.fit(X[:2], targets, classes=classes)


@needs_data
def test_the_emotions_of_music_clips():
    with np.load(DATA / "multilabel_emotions.npz") as file:
        clips, table, names = file["X"], file["Y"], file["labels"]
    moods = pd.DataFrame(table, columns=names)
    train, test = slice(391), slice(391, None)

    learner = BinaryLogistic(L2(0.05), standardize=True)
    scores = MultiLabel(learner).fit(clips[train], moods[train]).predict(clips[test])
    scaled = StandardScaler().fit(clips[train]).transform(clips)
    peer = OneVsRestClassifier(LogisticRegression(C=1 / (391 * 0.05), tol=1e-10))
    expected = peer.fit(scaled[train], table[train]).predict_proba(scaled[test])
    np.testing.assert_allclose(scores.reorder(names).values, expected, atol=1e-5)

    scores = MultiLabel().fit(clips[train], moods[train]).predict(clips[test])
    assert hamming_loss(scores, moods[test]) < 0.22 < table[test].mean()
    assert micro_f1(scores, moods[test]) > 0.6
    first = MultiLabel().fit(clips[:260], moods[:260])
    tuned = f1_thresholds(first.predict(clips[260:391]), moods[260:391])
    scores = first.predict(clips[test])
    assert macro_f1(scores, moods[test], threshold=tuned) > macro_f1(scores, moods[test])
