import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from sumtoone import (
    ContractError,
    Distribution,
    IndependentScores,
    Logits,
    WrongKindError,
    accuracy,
    binary_log_loss,
    brier_score,
    entropy,
    log_loss,
    softmax,
    top_k_accuracy,
)
from sumtoone.strategies import distributions, labels_for
from tests.support.data import LOGIT_SETS, logit_set, needs_data, reference
from tests.support.fixtures import LEVELS, P3

D = Distribution(P3, LEVELS)
MEANS = [log_loss, brier_score, accuracy, lambda *a, **k: top_k_accuracy(*a, 2, **k)]


@pytest.mark.parametrize("order", [LEVELS, LEVELS[::-1], sorted(LEVELS)])
def test_labels_find_their_columns(order):
    assert log_loss(D.reorder(order), LEVELS) == pytest.approx(0.35667494)
    assert brier_score(D.reorder(order), LEVELS) == pytest.approx(0.14)


def test_a_class_may_be_absent_from_the_labels():
    assert log_loss(Distribution(P3, range(3)), [2, 2, 2]) == pytest.approx(1.4228993)


def test_nothing_is_clipped():
    assert log_loss(Distribution([[1e-30, 1], [0.5, 0.5]], [0, 1]), [0, 1]) == pytest.approx(
        34.88535
    )
    assert log_loss(Distribution([[0, 1]], [0, 1]), [0]) == math.inf
    assert str(log_loss(Distribution([[0, 1]], [0, 1]), [1])) == "0.0"
    assert binary_log_loss(IndependentScores([[1, 1]], [0, 1]), [0]) == math.inf
    assert binary_log_loss(IndependentScores.from_log_odds([[-900, 100]], [0, 1]), [0]) == 500


@pytest.mark.parametrize(("rows", "classes"), [(40_000, 3), (2000, 40)])
@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_match_their_peers(rows, classes, weighted):
    rng = np.random.default_rng(0)
    values, y = rng.dirichlet(np.ones(classes), rows), rng.integers(0, classes, rows)
    w = rng.random(rows) if weighted else None
    d = Distribution(np.repeat(values, 2, axis=0), range(classes))[::2]
    squares = ((values - np.eye(classes)[y]) ** 2).sum(axis=1)
    expected = [
        metrics.log_loss(y, values, sample_weight=w),
        np.average(squares, weights=w),
        metrics.accuracy_score(y, values.argmax(axis=1), sample_weight=w),
        metrics.top_k_accuracy_score(y, values, k=2, sample_weight=w),
    ]
    assert [mean(d, y, weights=w) for mean in MEANS] == pytest.approx(expected, rel=1e-12)
    np.testing.assert_allclose(entropy(d), stats.entropy(values, axis=1), rtol=1e-12)
    each = [metrics.log_loss(y == k, values[:, k], sample_weight=w) for k in range(classes)]
    scores = IndependentScores(values, range(classes))
    assert binary_log_loss(scores, y, weights=w) == pytest.approx(np.mean(each), rel=1e-12)


def test_entropy_at_its_extremes():
    d = Distribution([[1, 0, 0, 0], [0.25] * 4, [0.5, 0, 0.5, 0]], range(4))
    assert entropy(d).tolist() == pytest.approx([0, math.log(4), math.log(2)], abs=1e-15)
    assert not np.signbit(entropy(d)).any()
    assert entropy(d[:0]).shape == (0,)


@given(distributions(), st.data())
def test_neither_row_nor_class_order_changes_a_metric(d, data):
    labels = data.draw(labels_for(d))
    rows = data.draw(st.permutations(range(len(d))))
    other = d.reorder(data.draw(st.permutations(d.classes)))[rows]
    for mean in MEANS:
        assert mean(other, [labels[row] for row in rows]) == pytest.approx(mean(d, labels))
    np.testing.assert_allclose(entropy(other), entropy(d)[rows], atol=1e-14)


@pytest.mark.parametrize("mean", MEANS)
def test_weights_drop_and_repeat_rows(mean):
    d = Distribution([[0, 1, 0], *P3], LEVELS)  # the first row's loss is infinite
    expected = mean(d[[1, 1, 2, 3, 3, 3]], ["low", "low", "high", "mid", "mid", "mid"])
    for weights in ([0, 2, 1, 3], np.array([[0], [2], [1], [3]]) * 5e307, pd.Series([0, 2, 1, 3])):
        assert mean(d, ["low", "low", "high", "mid"], weights=weights) == pytest.approx(expected)


@pytest.mark.parametrize("mean", MEANS)
@pytest.mark.parametrize(
    ("weights", "said"),
    [
        ([1, -1, 1], "weight of row 1 is -1"),
        ([0, 1, np.nan], "weight of row 2 is nan"),
        ([1, np.inf, 1], "weight of row 1 is inf"),
        ([0, 0, 0], "All weights are zero"),
        ([1, 1], r"3 rows, but the weights have shape \(2,\)"),
        (pd.Series([1, 2, 3], index=[2, 1, 0]), "different pandas indexes"),
    ],
)
def test_bad_weights_are_refused(mean, weights, said):
    with pytest.raises(ContractError, match=said):
        mean(D, pd.Series(LEVELS), weights=weights)


@pytest.mark.parametrize("mean", MEANS)
def test_a_mean_needs_rows(mean):
    with pytest.raises(ContractError, match="no rows"):
        mean(D[:0], [])


@pytest.mark.parametrize("kind", [Distribution, IndependentScores, Logits])
def test_accuracy_breaks_ties_as_top_does(kind):
    table = kind([[0.25] * 4], ["d", "b", "a", "c"])
    assert [accuracy(table, [label]) for label in "abcd"] == [1, 0, 0, 0]
    assert [top_k_accuracy(table, [label], 2) for label in "abcd"] == [1, 1, 0, 0]


@needs_data
@pytest.mark.parametrize("name", LOGIT_SETS)
def test_published_scores_of_real_models(name):
    (values, y), expected = logit_set(name), reference()["logits"]["sets"][name]
    d = softmax(Logits(values, range(values.shape[1])))
    found = [accuracy(d, y), log_loss(d, y), brier_score(d, y)]
    assert found == pytest.approx(
        [expected[k] for k in ("accuracy", "log_loss", "brier")], rel=1e-12
    )


@pytest.mark.parametrize("mean", MEANS)
def test_a_mean_refuses_bare_numbers(mean):
    with pytest.raises(WrongKindError, match=r"needs Distribution.*not ndarray"):
        mean(np.array(P3), LEVELS)


@pytest.mark.parametrize("mean", MEANS)
@pytest.mark.parametrize("weights", [None, [1, 2, 3]])
def test_a_mean_is_a_plain_float(mean, weights):
    assert type(mean(D, LEVELS, weights=weights)) is float
