"""Rules that hold alike for one-vs-rest, one-vs-one and multilabel fits."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from sumtoone import (
    L2,
    BinaryLogistic,
    ContractError,
    ConvergenceError,
    Distribution,
    MultiLabel,
    OneVsOne,
    OneVsRest,
    SoftmaxRegression,
    WrongKindError,
    log_loss,
)
from sumtoone.numerics import tasks
from tests.support.fixtures import Color, blobs, three, two
from tests.support.learners import Boundary, NearestMean, Opaque

X, Y = blobs(rows=60)
FRAME = pd.DataFrame(X, columns=list("abcd"))
RIDGE = BinaryLogistic(L2(0.05))
FREE = BinaryLogistic(None)
learners = pytest.mark.parametrize("learner", [RIDGE, Opaque(RIDGE)], ids=["ours", "another"])


@pytest.fixture(params=[OneVsRest, OneVsOne, MultiLabel], ids=lambda route: route.__name__)
def route(request):
    return request.param


@pytest.fixture
def fit(route):
    def fit(learner, X, y, **options):
        if route is MultiLabel:
            y = y.map(lambda x: {x}) if isinstance(y, pd.Series) else [[x] for x in y]
        return route(learner).fit(X, y, **options)

    return fit


def assert_close(first, second):
    assert first.classes == second.classes
    np.testing.assert_allclose(first.values, second.values, atol=1e-6)


def test_the_stacked_product_equals_asking_each_model(fit):
    ours, another = fit(RIDGE, X, Y), fit(Opaque(RIDGE), X, Y)
    for rows in (X, 300 * X):
        np.testing.assert_allclose(ours.predict(rows).log_odds, another.predict(rows).log_odds)
    np.testing.assert_allclose(X @ ours.coefficients.T + ours.intercepts, ours.predict(X).log_odds)


def test_softmax_and_any_reference_serve_as_the_binary_learner(fit):
    softmax = SoftmaxRegression(L2(0.1), reference=True)
    assert_close(fit(softmax, X, Y).predict(X), fit(RIDGE, X, Y).predict(X))


def test_predictions_are_never_a_distribution_and_there_are_no_logits(fit):
    model = fit(RIDGE, X, Y)
    assert not hasattr(model, "logits")
    with pytest.raises(WrongKindError, match="log_loss needs Distribution"):
        log_loss(model.predict(X), Y)


@learners
@pytest.mark.parametrize(
    "container", [np.ndarray.tolist, np.asfortranarray, sparse.coo_matrix, pl.DataFrame]
)
def test_containers_change_nothing(fit, learner, container):
    assert_close(fit(learner, container(X), Y).predict(container(X)), fit(RIDGE, X, Y).predict(X))


@learners
def test_the_order_of_rows_changes_nothing(fit, learner):
    assert_close(fit(learner, X[::-1], Y[::-1]).predict(X), fit(learner, X, Y).predict(X))


@pytest.mark.parametrize("learner", [RIDGE, NearestMean()], ids=["ours", "another"])
def test_frame_columns_are_matched_by_name(fit, learner):
    model = fit(learner, FRAME, Y)
    assert model.feature_names == ("a", "b", "c", "d")
    assert_close(model.predict(FRAME[list("dcab")].assign(note="x")), model.predict(X))
    with pytest.raises(ContractError, match="lacks the column 'b'"):
        model.predict(FRAME.drop(columns="b"))
    with pytest.raises(ContractError, match="fitted on 4 features"):
        model.predict(X[:, :3])


@learners
def test_pandas_indexes_must_agree(fit, learner):
    frame, y = FRAME.sample(frac=1, random_state=0), pd.Series(Y)
    with pytest.raises(ContractError, match="different pandas indexes"):
        fit(learner, frame, y)
    assert_close(fit(learner, frame, y[frame.index]).predict(X), fit(learner, X, Y).predict(X))


@pytest.mark.parametrize("standardize", ["auto", False])
@pytest.mark.parametrize(("lo", "hi"), [(1.7e9, 1.7e9 + 86400), (1e6, 1e6 + 1), (0, 1e-4)])
def test_offsets_and_tiny_units_reach_the_optimum(route, fit, lo, hi, standardize):
    model = fit(BinaryLogistic(None, standardize=standardize), *three(lo, hi))
    expected = [6 / 9, 6 / 7, 3 / 4] if route is OneVsOne else [0.6, 0.3, 0.1]
    assert model.predict([[lo]]).values[0] == pytest.approx(expected, abs=1e-7)


def test_far_rows_keep_their_exact_log_odds(route, fit):
    first = fit(FREE, *three(0, 1)).predict([[400]]).log_odds[0, 0]
    ends = np.log([6 / 3, 1 / 3] if route is OneVsOne else [6 / 4, 1 / 9])
    assert first == pytest.approx(ends[0] + 400 * (ends[1] - ends[0]))


def test_separation_names_the_class(fit):
    x, y = np.array([[0], [0], [0], [0], [1], [1]]), list("ababbb")
    with pytest.raises(ConvergenceError, match=r"While fitting .*'a'.* separated"):
        fit(FREE, x, y)
    model = fit(replace(FREE, require_convergence=False), x, y)
    assert {report.status for report in model.report.values()} == {"separated"}
    assert "\n0 of " in repr(model)


@pytest.mark.parametrize("extra", [lambda x: x, np.ones_like], ids=["copy", "constant"])
def test_a_redundant_column_is_named_and_does_no_harm(fit, extra):
    x, y = two(0, 1)
    x = np.hstack([x, extra(x)])
    model = fit(FREE, x, y)
    assert model.predict(x[[0, -1]]).values[:, 0] == pytest.approx([0.8, 0.2])
    assert all("'x1'" in report.message for report in model.report.values())


@pytest.mark.parametrize(
    "labels",
    [list(Color), [2**53, 2**53 + 1, 2**53 + 2], np.array(["a", "b", "c"])],
    ids=["enum", "large", "numpy"],
)
def test_labels_come_back_plain_and_in_canonical_order(fit, labels):
    model = fit(RIDGE, X, [labels[k] for k in Y])
    assert model.classes == tuple(labels)
    assert type(model.classes[0]) in (Color, int, str)
    np.testing.assert_array_equal(model.predict(X).values, fit(RIDGE, X, Y).predict(X).values)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, "1"], "mix types"),
        ([1, None], "row 1 is missing"),
        ([1, np.nan], "row 1 is missing"),
        ([1, 2, 1], "X has 2 rows but"),
        (["a", "a"], "only one class|Every row has the label 'a'"),
    ],
)
def test_bad_labels_are_refused(fit, y, message):
    with pytest.raises(ContractError, match=message):
        fit(RIDGE, X[:2], y)


@learners
def test_whole_weights_repeat_rows_and_zero_drops_them(fit, learner):
    weights, x, y = np.arange(60) % 4, X.copy(), Y.copy()
    x[0], y[4] = np.nan, 9
    rows = np.repeat(np.arange(60), weights)
    expected = fit(learner, X[rows], Y[rows]).predict(X)
    assert_close(fit(learner, x, y, weights=weights).predict(X), expected)


@pytest.mark.parametrize("weight", [-1, np.nan, 0])
def test_bad_weights_are_refused(fit, weight):
    with pytest.raises(ContractError, match="weight"):
        fit(NearestMean(), X, Y, weights=[weight] * 60)


def test_a_missing_feature_is_named_by_its_row_in_x(fit):
    frame = FRAME.copy()
    frame.loc[41, "c"] = np.inf
    for act in (lambda: fit(RIDGE, frame, Y), lambda: fit(RIDGE, FRAME, Y).predict(frame)):
        with pytest.raises(ContractError, match=r"^X is inf in row 41, column 'c'"):
            act()


@learners
def test_no_rows_predict_nothing_and_fit_nothing(fit, learner):
    model = fit(learner, X, Y)
    assert model.predict(X[:0]).values.shape == model.predict([]).values.shape == (0, 3)
    with pytest.raises(ContractError, match="no rows"):
        fit(learner, X[:0], [])


def test_one_row_for_each_class_fits_with_the_defaults(fit):
    model = fit(BinaryLogistic(), np.eye(3), ["a", "b", "c"])
    assert model.predict(np.eye(3)).top() == ["a", "b", "c"]


def test_a_class_with_one_row_survives_cross_validation(fit):
    scores = fit(BinaryLogistic(), X, [7, *Y[1:]]).predict(X)
    assert scores.classes == (0, 1, 2, 7)
    assert np.isfinite(scores.log_odds).all()


def test_a_tie_goes_to_the_first_class(fit):
    assert fit(RIDGE, np.ones((6, 1)), [*Color][::-1] * 2).predict([[1]]).top() == [Color.RED]


def test_folds_are_those_of_the_whole_training_set(route, fit):
    groups = np.arange(60) // 10
    model = fit(BinaryLogistic(), X, Y, folds=GroupKFold(3), groups=groups)
    rows = np.flatnonzero(Y != 2) if route is OneVsOne else np.arange(60)
    folds = [
        [np.flatnonzero(np.isin(rows, side)) for side in fold]
        for fold in GroupKFold(3).split(X, groups=groups)
    ]
    alone = BinaryLogistic().fit(X[rows], Y[rows] == 0, folds=folds)
    np.testing.assert_allclose(model.models[0].path.log_loss, alone.path.log_loss)
    with pytest.raises(ContractError, match="the learner is NearestMean"):
        fit(NearestMean(), X, Y, folds=3)


@pytest.fixture(scope="module", params=["threads", "processes"])
def executor(request):
    if request.param == "threads":
        pool = ThreadPoolExecutor(2)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    with pool:
        yield pool


def test_an_executor_gives_the_same_bits_and_the_same_errors(fit, executor):
    weights = np.arange(60) % 5
    parallel = fit(BinaryLogistic(), X, Y, weights=weights, executor=executor)
    assert parallel.predict(X) == fit(BinaryLogistic(), X, Y, weights=weights).predict(X)
    with pytest.raises(ConvergenceError, match=r"While fitting .*'a'"):
        fit(FREE, np.eye(3), list("abc"), executor=executor)


def test_a_long_fit_shows_one_bar_on_a_terminal_and_none_in_a_log(route, fit, monkeypatch, capsys):
    monkeypatch.setattr(tasks, "_PATIENCE", -1)
    fit(RIDGE, X, Y)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    fit(RIDGE, X, Y)
    shown = capsys.readouterr().err
    assert f"{route.__name__}:" in shown
    assert "/3" in shown
    assert "BinaryLogistic" not in shown


def test_a_model_and_its_copies_cannot_be_changed(fit):
    model = fit(RIDGE, FRAME, Y)
    for held in (model, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert held.predict(X) == model.predict(X)
        assert not held.coefficients.flags.writeable
        with pytest.raises(AttributeError):
            held.classes = ()
        with pytest.raises(TypeError):
            held.report[0] = None
    with pytest.raises(ContractError, match="needs 3 binary models, not 2"):
        replace(model, models=model.models[:2])


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (BinaryLogistic, r"write BinaryLogistic\(\)"),
        (LogisticRegression(), "binary_learner"),
        (L2(), "not L2"),
        (OneVsRest(), "not OneVsRest"),
    ],
)
def test_what_is_not_a_binary_learner_is_refused_at_once(route, learner, message):
    with pytest.raises(WrongKindError, match=message):
        route(learner)


def test_a_learner_that_fits_in_place_is_refused(fit):
    class InPlace(Boundary):
        def fit(self, X, y):
            return self

    with pytest.raises(WrongKindError, match="must return a new model"):
        fit(InPlace(np.ones(4), 0), X, Y)


def test_another_learners_error_keeps_its_type_and_gains_the_class(fit):
    class Failing:
        def fit(self, X, y):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError, match=r"While fitting .*Color\.RED"):
        fit(Failing(), np.eye(3), list(Color))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (np.full((2, 2), 0.5), "needs Distribution, not ndarray"),
        (Distribution([[0.5, 0.5]] * 2, ["no", "yes"]), "missing False, True"),
        (Distribution([[0.5, 0.5]], [False, True]), "gave 1 rows for 2"),
    ],
)
def test_another_models_answer_is_checked(fit, answer, message):
    class Fixed:
        def predict(self, X):
            return answer

    model = replace(fit(NearestMean(), X, Y), models=(Fixed(),) * 3)
    with pytest.raises((ContractError, WrongKindError), match=message):
        model.predict(X[:2])
    with pytest.raises(AttributeError, match="has no report"):
        _ = model.report


@pytest.mark.parametrize("container", [list, pd.Series, pd.DataFrame, pl.DataFrame])
def test_another_learner_gets_texts_and_frames_as_they_are(fit, container):
    class Vocabulary:
        def __init__(self, words=()):
            self.words = list(words)

        def fit(self, X, y):
            assert hasattr(X, "columns") == hasattr(container, "columns")
            return Vocabulary(np.ravel(X)[y])

        def predict(self, X):
            return Distribution(np.eye(2)[1 * np.isin(np.ravel(X), self.words)], [False, True])

    texts = container(["purr", "woof", "moo", "miaow"])
    labels = ["cat", "dog", "cow", "cat"]
    assert fit(Vocabulary(), texts, labels).predict(texts).top() == labels
