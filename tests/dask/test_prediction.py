from functools import partial

import dask.array as da
import numpy as np
import pytest

import sumtoone as s
import sumtoone.dask as sd
from tests.support.fixtures import blobs, three

pytestmark = pytest.mark.usefixtures("local")
X, CODES = blobs()
Y = np.array(["b", "a", "c"])[CODES]
LAZY = da.from_array(X, ((50, 0, 7, 63), 2))
BINARY = s.BinaryLogistic(s.L2(0.1))
MODEL = s.SoftmaxRegression(s.L2(0.1)).fit(X, Y)
ONE_VS_REST = s.OneVsRest(BINARY).fit(X, Y)


def test_each_partition_is_a_table_and_together_they_are_the_whole():
    d = sd.predict(MODEL, LAZY)
    assert repr(d) == "Partitioned: 120 rows in 3 partitions"
    tables = [part.compute() for part in d.to_delayed()]
    assert tables == [MODEL.predict(part) for part in np.split(X, [50, 57])]
    whole = d.persist().compute()
    assert (type(whole), whole.classes) == (s.Distribution, MODEL.classes)
    np.testing.assert_allclose(whole.values, MODEL.predict(X).values, rtol=1e-13)


def test_probabilities_that_underflow_keep_their_logs():
    model = s.SoftmaxRegression(None).fit(*three(0, 1))
    d = sd.predict(model, da.from_array(np.array([[0.0], [400.0]]), 1))
    assert d.compute().log_values[1, 0] == pytest.approx(-1431.6158)
    assert sd.log_loss(d, [0, 0]) == pytest.approx((1431.6158 - np.log(0.6)) / 2)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("log_loss", MODEL),
        ("brier_score", MODEL),
        ("accuracy", ONE_VS_REST),
        ("top_k_accuracy", MODEL),
        ("binary_log_loss", ONE_VS_REST),
    ],
)
@pytest.mark.parametrize("weights", [None, np.maximum(np.arange(120) - 55, 0) * 1e306])
def test_mean_metrics_agree_with_those_in_memory(name, model, weights):
    options = {"k": 2} if name == "top_k_accuracy" else {}
    expected = getattr(s, name)(model.predict(X), Y, weights=weights, **options)
    metric = partial(getattr(sd, name), sd.predict(model, LAZY), **options)
    assert metric(Y.tolist(), weights=weights) == pytest.approx(expected, rel=1e-12)
    lazy = None if weights is None else da.from_array(weights, 11)
    assert metric(da.from_array(Y, 40), weights=lazy) == pytest.approx(expected, rel=1e-12)


def test_scores_are_refused_until_they_are_turned_into_a_distribution():
    for metric in (sd.log_loss, sd.brier_score):
        with pytest.raises(s.WrongKindError, match="needs Distribution, not IndependentScores"):
            metric(sd.predict(ONE_VS_REST, LAZY), Y)
    model = s.OneVsOne(BINARY).fit(X, Y)
    loss = sd.log_loss(sd.predict(model, LAZY).map(s.couple), Y)
    assert loss == pytest.approx(s.log_loss(s.couple(model.predict(X)), Y))


def test_a_row_of_weight_zero_counts_for_nothing_even_at_infinite_loss():
    class Given:
        def predict(self, part):
            return s.Distribution(part, [0, 1])

    d = sd.predict(Given(), da.from_array(np.array([[1, 0], [0.5, 0.5]]), (1, 2)))
    assert sd.log_loss(d, [1, 1]) == np.inf
    assert sd.log_loss(d, [1, 1], weights=[0, 3]) == pytest.approx(np.log(2))


def test_no_rows_give_an_empty_table_and_no_mean():
    d = sd.predict(MODEL, LAZY[:0])
    assert d.compute() == MODEL.predict(X[:0])
    with pytest.raises(s.ContractError, match="no rows"):
        sd.log_loss(d, [])


def test_bad_input_is_refused_with_its_place():
    d, labels = sd.predict(MODEL, LAZY), Y.copy()
    labels[60] = "z"
    with pytest.raises(s.ContractError, match=r"rows from 57.*row 3 is 'z'"):
        sd.log_loss(d, labels)
    with pytest.raises(s.ContractError, match="120 rows but 119 labels"):
        sd.log_loss(d, Y[1:])
    with pytest.raises(s.ContractError, match="All weights are zero"):
        sd.log_loss(d, Y, weights=np.zeros(120))
    with pytest.raises(s.ContractError, match="not negative"):
        sd.log_loss(d, Y, weights=np.arange(120) - 1)
    with pytest.raises(s.WrongKindError, match=r"use sumtoone\.log_loss"):
        sd.log_loss(MODEL.predict(X), Y)
    with pytest.raises(s.WrongKindError, match="call fit first"):
        sd.predict(s.SoftmaxRegression(), LAZY)
    with pytest.raises(s.WrongKindError, match="must give a table"):
        d.map(s.entropy).compute()
    with pytest.raises(s.ContractError, match="keep every row"):
        d.map(lambda table: table[:1]).compute()
