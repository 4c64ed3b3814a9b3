"""Cross-validated L1 and elastic net fits, and folds of the user's own."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from sumtoone import L1, BinaryLogistic, ContractError, ElasticNet, SoftmaxRegression, log_loss
from tests.support.fixtures import blobs


def few_useful(rows=300, classes=3, seed=0):
    """Three columns that tell the classes apart, then forty of noise."""
    X, y = blobs(rows, 3, classes, seed)
    return np.hstack([X, np.random.default_rng(seed + 1).normal(size=(rows, 40))]), y


@pytest.mark.parametrize("mix", [1.0, 0.5, 0.01])
@pytest.mark.parametrize(("learner", "classes"), [(SoftmaxRegression, 4), (BinaryLogistic, 2)])
def test_the_path_runs_from_no_coefficients_until_nothing_is_gained(learner, classes, mix):
    X, y = few_useful(classes=classes)
    model = learner(ElasticNet(mix=mix)).fit(X, y)
    path = model.path
    assert path.nonzero[0] == 0 < path.nonzero[1] < path.nonzero[-1]
    assert not learner(ElasticNet(path.strengths[0], mix)).fit(X, y).coefficients.any()
    assert learner(ElasticNet(path.strengths[1], mix)).fit(X, y).coefficients.any()
    best = path.log_loss.argmin()
    assert path.log_loss[-1] > 0.997 * path.log_loss[:-1].min()  # rising again, or level
    assert model.report.strength == path.strengths[best]
    given = learner(ElasticNet(model.report.strength, mix)).fit(X, y)
    assert model.coefficients == pytest.approx(given.coefficients, abs=1e-5)
    assert np.array_equal(model.coefficients == 0, given.coefficients == 0)


def test_the_path_is_what_separate_fits_of_the_folds_give():
    X, y = few_useful()
    pairs = list(KFold(3).split(X))
    path = SoftmaxRegression(L1(), standardize=False).fit(X, y, folds=pairs).path
    for strength, loss, count in zip(path.strengths, path.log_loss, path.nonzero, strict=True):
        learner = SoftmaxRegression(L1(strength), standardize=False)
        fits = [(learner.fit(X[train], y[train]), test) for train, test in pairs]
        losses = [log_loss(model.predict(X[test]), y[test]) for model, test in fits]
        assert loss == pytest.approx(np.mean(losses), rel=5e-3)
        counts = [np.count_nonzero(model.coefficients) for model, _ in fits]
        assert count == pytest.approx(np.mean(counts), rel=0.1, abs=1)


@pytest.mark.parametrize("penalty", [L1, ElasticNet])
@pytest.mark.parametrize("units", [1.0, 1e-4])
def test_the_choice_is_near_the_best_on_new_rows(penalty, units):
    X, y = few_useful(5300)
    X[:, :2] *= units  # two useful columns come in only far down the path
    X = X[:, :8]

    def score(strength):
        model = SoftmaxRegression(penalty(strength), standardize=False).fit(X[:300], y[:300])
        return log_loss(model.predict(X[300:]), y[300:])

    assert score(None) <= 1.03 * min(map(score, np.logspace(-12, 0, 25)))


def test_noise_alone_leaves_next_to_nothing():
    X, y = few_useful()
    assert np.count_nonzero(SoftmaxRegression(L1()).fit(X[:, 3:], y).coefficients) <= 5


def test_sparse_rows_give_the_same_choice():
    X, y = few_useful()
    X[np.abs(X) < 1] = 0
    dense, stored = (SoftmaxRegression(L1()).fit(form, y) for form in (X, sparse.csr_array(X)))
    assert stored.report.strength == pytest.approx(dense.report.strength, rel=0.02)


@pytest.mark.parametrize("penalty", [L1, ElasticNet])
def test_a_class_absent_from_a_fold(penalty):
    X, y = few_useful()
    y[-4:] = 3  # no training row of a split by time has it
    model = SoftmaxRegression(penalty()).fit(X, y, folds=TimeSeriesSplit(3))
    assert model.classes == (0, 1, 2, 3)
    assert model.predict(X).column(3).mean() == pytest.approx(4 / 300, rel=1e-3)
    assert model.path.log_loss.min() < 0.8 * model.path.log_loss[0]


def test_grouped_folds_stop_copies_of_a_row_from_flattering_a_weak_penalty():
    X, y = (part.repeat(4, axis=0) for part in few_useful(60))
    groups = [f"customer {row // 4}" for row in range(240)]
    learner = SoftmaxRegression(L1())
    grouped = learner.fit(X, y, folds=GroupKFold(5), groups=groups)
    assert grouped.report.strength > 10 * learner.fit(X, y).report.strength
    paired = learner.fit(X, y, folds=GroupKFold(5).split(X, y, groups))
    assert np.array_equal(grouped.path.log_loss, paired.path.log_loss)


def test_an_executor_gives_the_same_model():
    X, y = few_useful()
    learner = SoftmaxRegression(ElasticNet())
    alone = learner.fit(X, y)
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(1, get_context("spawn"))):
        with executor:
            shared = learner.fit(X, y, executor=executor)
        assert np.array_equal(shared.path.log_loss, alone.path.log_loss)
        assert np.array_equal(shared.coefficients, alone.coefficients)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds"),
        ({"folds": [([0, 1, 2], [2, 3])]}, "both trains and tests on row 2"),
        ({"folds": [([0, 1, 2], [300])]}, "names row 300"),
        ({"folds": GroupKFold(3)}, "groups"),
        ({"folds": GroupKFold(3), "groups": [0, 1, 2]}, "could not split"),
        ({"groups": np.arange(300)}, "needs a splitter"),
    ],
)
def test_bad_folds_are_refused(options, message):
    with pytest.raises(ContractError, match=message):
        SoftmaxRegression(L1()).fit(*few_useful(), **options)


def test_groups_with_another_pandas_index_are_refused():
    X, y = blobs()
    groups = pd.Series(np.arange(len(y)) % 6)[::-1]
    with pytest.raises(ContractError, match="X and groups have different pandas indexes"):
        SoftmaxRegression().fit(pd.DataFrame(X), y, folds=GroupKFold(3), groups=groups)
