"""On two real worker processes."""

import time

import dask.array as da
import numpy as np
import pytest

import sumtoone as s
import sumtoone.dask as sd
from sumtoone.dask.blocks import DaskBlocks
from tests.support.clusters import two_workers
from tests.support.fixtures import Color, blobs

RIDGE = s.SoftmaxRegression(s.L2(0.01))


@pytest.fixture(scope="module")
def client():
    with two_workers("1GB") as client:
        yield client


@pytest.fixture(scope="module")
def tall():
    """Rows enough for four blocks, in partitions that the blocks straddle."""
    X, y = blobs(rows=50_000, features=2, classes=8)
    return X, np.array(list("hgfedcba"))[y], da.from_array(X, (11_000, -1))


def test_a_fit_and_its_metrics_are_those_in_memory(client, tall):
    X, y, lazy = tall
    weights = np.arange(len(y)) % 3
    model = sd.fit(RIDGE, lazy, da.from_array(y, 20_000), weights=weights)
    expected = RIDGE.fit(X, y, weights=weights)
    np.testing.assert_allclose(model.coefficients, expected.coefficients, atol=1e-9)
    loss = sd.log_loss(sd.predict(model, lazy), y)
    assert loss == pytest.approx(s.log_loss(expected.predict(X), y), rel=1e-9)


def test_a_cross_validated_fit_leaves_nothing_on_the_workers(client):
    X, codes = blobs()
    y, folds = [list(Color)[code] for code in codes], [(range(80), range(80, 120))]
    model = sd.fit(s.SoftmaxRegression(), da.from_array(X, (50, -1)), y, folds=folds)
    expected = s.SoftmaxRegression().fit(X, y, folds=folds)
    assert model.report.strength == pytest.approx(expected.report.strength)
    assert sd.predict(model, da.from_array(X)).compute().top() == expected.predict(X).top()
    deadline = time.monotonic() + 20
    while any(client.has_what().values()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    "learner",
    [s.SoftmaxRegression(), s.OneVsRest(), s.OneVsOne(s.BinaryLogistic(s.L2(0.1)))],
    ids=lambda learner: type(learner).__name__,
)
def test_folds_and_binary_fits_run_on_the_clients_executor(client, learner):
    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    X, y = blobs()
    before = executed()
    model = learner.fit(X, y, executor=client.get_executor())
    assert executed() >= before + 3
    np.testing.assert_allclose(model.coefficients, learner.fit(X, y).coefficients, atol=1e-9)


def test_a_fit_survives_the_restart_of_the_worker_that_holds_most(client, tall, monkeypatch):
    X, y, lazy = tall
    passes, total = [], DaskBlocks.total

    def restarting(self, *arguments):
        passes.append(client.has_what())
        if len(passes) == 6:
            client.restart_workers([max(passes[-1], key=lambda w: len(passes[-1][w]))])
        return total(self, *arguments)

    monkeypatch.setattr(DaskBlocks, "total", restarting)
    model = sd.fit(RIDGE, lazy, y)
    assert passes[0].keys() != passes[-1].keys()
    np.testing.assert_allclose(model.coefficients, RIDGE.fit(X, y).coefficients, atol=1e-9)


def test_errors_come_back_as_ours(client):
    X, y = blobs()
    scores = sd.predict(s.OneVsRest(s.BinaryLogistic(s.L2(1))).fit(X, y), da.from_array(X))
    with pytest.raises(s.WrongKindError, match="needs Distribution, not IndependentScores"):
        sd.log_loss(scores, y)
