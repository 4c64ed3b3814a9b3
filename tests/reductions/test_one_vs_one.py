import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier

from sumtoone import L2, BinaryLogistic, ContractError, ConvergenceError, OneVsOne, couple, log_loss
from tests.support.fixtures import blobs, three
from tests.support.learners import NearestMean


def test_votes_and_tie_breaks_are_those_of_scikit_learn():
    X, y = blobs(rows=100, classes=5)
    peer = OneVsOneClassifier(LogisticRegression(C=1 / (40 * 0.01), tol=1e-10)).fit(X, y)
    fresh = np.random.default_rng(1).normal(size=(500, 4))
    scores = OneVsOne(BinaryLogistic(L2(0.01), standardize=False)).fit(X, y).predict(fresh)
    assert (scores.votes.max(axis=1) < 4).sum() > 10  # some rows hold a cycle
    np.testing.assert_array_equal(scores.votes, peer.decision_function(fresh).round())
    np.testing.assert_array_equal(scores.top(), peer.predict(fresh))


def test_coupling_a_saturated_fit_gives_the_class_shares():
    model = OneVsOne(BinaryLogistic(None)).fit(*three(0, 1))
    assert couple(model.predict([[0]])).values[0] == pytest.approx([0.6, 0.3, 0.1])
    assert log_loss(couple(model.predict([[400]])), [0]) == pytest.approx(1431.6158, abs=1e-3)


def test_reports_and_errors_name_the_pair():
    X, y = [[0], [1], [0], [1], [1], [5]], list("aabbcc")
    with pytest.raises(ConvergenceError, match=r"'a' \(True\) against 'c' \(False\)"):
        OneVsOne(BinaryLogistic(None)).fit(X, y)
    model = OneVsOne(BinaryLogistic(None, require_convergence=False)).fit(X, y)
    assert tuple(model.report) == model.pairs == (("a", "b"), ("a", "c"), ("b", "c"))
    assert model.report["a", "b"].converged
    assert repr(model.report).splitlines()[3].split()[:4] == ["a", "vs", "c", "separated"]


def test_a_worker_is_sent_only_the_rows_of_its_pair():
    sizes = []

    class Measuring(ThreadPoolExecutor):
        def submit(self, *call):
            sizes.append(len(pickle.dumps(call)))
            return super().submit(*call)

    X, y = blobs(rows=1000, features=20, classes=10)
    with Measuring(1) as executor:
        OneVsOne(BinaryLogistic(L2(1.0))).fit(X, y, executor=executor)
    assert len(sizes) == 45
    assert max(sizes) < X.nbytes / 4


def test_ten_thousand_classes_are_refused_before_any_fit():
    learner = NearestMean()
    with pytest.raises(ContractError, match=r"49,995,000 binary models, about .* GiB.*OneVsRest"):
        OneVsOne(learner).fit(np.zeros((10_000, 2)), np.arange(10_000))
    assert learner.seen == []


def test_a_table_too_large_to_hold_is_refused():
    model = OneVsOne(NearestMean()).fit(*blobs(classes=20))
    with pytest.raises(ContractError, match="predict at most 2,825,636 rows"):
        model.predict(np.broadcast_to(np.zeros(4), (10**7, 4)))
