import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn import metrics

from sumtoone import (
    ContractError,
    Distribution,
    IndependentScores,
    WrongKindError,
    binary_log_loss,
    cost_thresholds,
    f1_thresholds,
    hamming_loss,
    macro_f1,
    micro_f1,
)
from tests.support.fixtures import LEVELS, P3

RNG = np.random.default_rng(0)
VALUES = RNG.random((40, 3))
Y = (RNG.random((40, 3)) < VALUES).astype(int)
SCORES = IndependentScores(VALUES, LEVELS)
SETS = [{label for label, yes in zip(LEVELS, row, strict=True) if yes} for row in Y]
MEASURES = [hamming_loss, micro_f1, macro_f1, binary_log_loss, f1_thresholds]


@pytest.mark.parametrize("weights", [None, RNG.random(40)])
def test_the_metrics_agree_with_scikit_learn(weights):
    said = np.greater_equal(VALUES, [0.3, 0.5, 0.8])
    ours = {"threshold": {"high": 0.8, "low": 0.3, "mid": 0.5}, "weights": weights}
    theirs = {"y_true": Y, "y_pred": said, "sample_weight": weights}
    assert hamming_loss(SCORES, SETS, **ours) == pytest.approx(metrics.hamming_loss(**theirs))
    for measure, average in ((micro_f1, "micro"), (macro_f1, "macro")):
        expected = metrics.f1_score(**theirs, average=average)
        assert measure(SCORES, SETS, **ours) == pytest.approx(expected)
    losses = [metrics.log_loss(Y[:, k], VALUES[:, k], sample_weight=weights) for k in range(3)]
    assert binary_log_loss(SCORES, SETS, weights=weights) == pytest.approx(np.mean(losses))


@pytest.mark.parametrize("measure", MEASURES)
def test_containers_and_column_orders_change_nothing(measure):
    lists = [sorted(labels) for labels in SETS]
    frame = pd.DataFrame(Y, columns=LEVELS)[["mid", "high", "low"]]
    turned = SCORES.reorder(["high", "low", "mid"])
    for targets in (lists, pd.Series(SETS), pl.Series(lists), frame, pl.DataFrame(frame == 1)):
        assert measure(turned, targets) == pytest.approx(measure(SCORES, SETS))


@pytest.mark.parametrize("table", [Y, Y == 1, Y.tolist(), sparse.csr_array(Y)])
def test_column_j_of_a_bare_table_is_label_j(table):
    numbered = IndependentScores(VALUES, range(3)).reorder([2, 0, 1])
    assert macro_f1(numbered, table) == pytest.approx(macro_f1(SCORES, SETS))
    with pytest.raises(ContractError, match="does not say which column is 'low'"):
        macro_f1(SCORES, table)


@pytest.mark.parametrize("measure", MEASURES)
def test_whole_weights_repeat_or_drop_rows(measure):
    weights = np.arange(40) % 3
    rows = np.repeat(np.arange(40), weights)
    expected = measure(SCORES[rows], [SETS[row] for row in rows])
    assert measure(SCORES, SETS, weights=weights) == pytest.approx(expected)


def test_one_label_for_each_row_is_a_set_of_one_to_binary_log_loss():
    scores = IndependentScores(P3, LEVELS)
    expected = -np.log(0.7 * 0.8 * 0.9) / 3
    for labels in (LEVELS, [[x] for x in LEVELS], [{x} for x in LEVELS], iter(LEVELS)):
        assert binary_log_loss(scores, labels) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ([{0}, {1, 7}], "A label of row 1 is 7"),
        ([{0}, [None]], "A label of row 1 is missing"),
        ([{0}, "ab"], "Row 1 has 'ab', but needs a set"),
        ([{0}], "2 rows but 1 label sets"),
        ([[0, 1], [1, 0]], "labels or indicators"),
        (np.array([[0, 1], [2, 0]]), "Row 1, label 0 of the indicator table is 2"),
        (np.array([[0, np.nan], [1, 0]]), "Row 0, label 1 .* is nan"),
        (np.ones((2, 3)), "3 columns for 2 labels"),
        (pd.DataFrame({0: [1, 0], 2: [0, 1]}), "missing '1'; extra '2'"),
    ],
)
def test_bad_targets_are_refused_by_name(targets, message):
    with pytest.raises(ContractError, match=message):
        hamming_loss(IndependentScores([[0.2, 0.9], [0.6, 0.1]], [0, 1]), targets)


@pytest.mark.parametrize("measure", MEASURES)
def test_other_kinds_and_empty_tables_are_refused(measure):
    with pytest.raises(WrongKindError, match="needs IndependentScores"):
        measure(Distribution(P3, LEVELS), SETS[:3])
    with pytest.raises(WrongKindError, match="not sets of labels"):
        measure(SCORES.above(0.5), SETS)
    with pytest.raises(ContractError, match="no rows"):
        measure(SCORES[:0], [])


def test_a_label_that_never_comes_up_is_left_out_of_macro_f1():
    scores = IndependentScores([[0.9, 0.1], [0.8, 0.2]], ["a", "b"])
    assert macro_f1(scores, [{"a"}, set()]) == pytest.approx(2 / 3)
    assert f1_thresholds(scores, [{"a"}, set()]) == pytest.approx({"a": 0.85, "b": 0.5})
    with pytest.raises(ContractError, match="0 / 0"):
        micro_f1(scores, [set(), set()], threshold=1)


GRID = [0.0, 1e-40, 1e-20, 0.3, np.nextafter(0.3, 1), 0.5, 0.9, 1.0]


@given(arrays(float, 8, elements=st.sampled_from(GRID)), arrays(bool, 8).filter(np.any))
def test_no_threshold_beats_the_tuned_one(values, yes):
    scores, truth = IndependentScores(values[:, None], [0]), yes[:, None]

    def cost(threshold):
        return np.sum((values >= threshold) & ~yes) + 4 * np.sum((values < threshold) & yes)

    tuned = micro_f1(scores, truth, threshold=f1_thresholds(scores, truth))
    assert tuned == pytest.approx(max(micro_f1(scores, truth, threshold=t) for t in GRID))
    cheapest = cost_thresholds(scores, truth, false_positive=1, false_negative=4)
    assert cost(cheapest[0]) == min(map(cost, GRID))


def test_costs_are_found_by_label_and_calibrated_scores_give_their_ratio():
    rng = np.random.default_rng(1)
    values = rng.random((20_000, 2))
    truth = pd.DataFrame(rng.random(values.shape) < values, columns=["a", "b"])
    scores = IndependentScores(values, ["a", "b"])
    found = cost_thresholds(scores, truth, false_positive=3, false_negative={"b": 1, "a": 12})
    assert found == pytest.approx({"a": 0.2, "b": 0.75}, abs=0.04)
    with pytest.raises(ContractError, match="false_negative for 'a' is -1"):
        cost_thresholds(scores, truth, false_positive=3, false_negative=-1)


@pytest.mark.parametrize("cost", [0, np.inf, True, "1"])
def test_a_cost_is_a_positive_finite_number(cost):
    with pytest.raises(ContractError, match="false_positive for 'low' is"):
        cost_thresholds(SCORES, SETS, false_positive=cost, false_negative=1)


@pytest.mark.parametrize(
    ("values", "nearest"), [([0.7, 0.5, 0.4, 0.2], 0.6), ([1, 0.9, 0.8, 0.7], 0.35)]
)
def test_of_equally_good_thresholds_the_nearest_to_a_half_is_taken(values, nearest):
    # F1 is 2/3 both for the first row alone and for all four.
    scores = IndependentScores(np.c_[values], ["a"])
    assert f1_thresholds(scores, [{"a"}, set(), set(), {"a"}]) == pytest.approx({"a": nearest})


def test_of_equally_cheap_thresholds_the_nearest_to_the_cost_ratio_is_taken():
    # Two false alarms cost as much as one miss, so 0.9 ties with 0.25.
    scores, truth = IndependentScores([[0.8], [0.6], [0.5]], ["a"]), [set(), set(), {"a"}]
    assert cost_thresholds(scores, truth, false_positive=1, false_negative=2) == {"a": 0.25}
    assert cost_thresholds(scores, truth, false_positive=2, false_negative=1) == {"a": 0.9}


def test_a_threshold_never_parts_equal_scores_but_parts_neighbouring_floats():
    tied = IndependentScores([[0.9], [0.4], [0.4], [0.4], [0.4]], ["a"])
    for truth in ([1, 1, 0, 0, 0], [1, 0, 0, 0, 1]):
        sets = [{"a"} if yes else set() for yes in truth]
        assert f1_thresholds(tied, sets) == pytest.approx({"a": 0.65})
    close = IndependentScores([[np.nextafter(0.5, 1)], [0.5]], ["a"])
    assert close.above(f1_thresholds(close, [{"a"}, set()])) == [{"a"}, set()]


@pytest.mark.parametrize(
    ("targets", "table"),
    [
        ([{0, 1}, [0, 1]], [[1, 1, 0], [1, 1, 0]]),
        ([[0, 1], [1]], [[1, 1, 0], [0, 1, 0]]),
        ([[0], [1]], [[1, 0, 0], [0, 1, 0]]),
        ([[0, 1], [1, 2]], [[1, 1, 0], [0, 1, 1]]),
        ([[0, 2]], [[1, 0, 1]]),
    ],
)
def test_lists_that_cannot_be_indicators_are_labels(targets, table):
    assert hamming_loss(IndependentScores(table, range(3)), targets) == 0


def test_one_row_that_repeats_a_bit_makes_lists_indicators():
    table = [[0, 1], [1, 1]]
    assert hamming_loss(IndependentScores(table, range(2)), table) == 0


def test_one_column_holds_labels_unless_there_is_one_class():
    column, scores = np.array([[1], [0]]), IndependentScores([[0.2, 0.8], [0.8, 0.2]], range(2))
    assert binary_log_loss(scores, column) == pytest.approx(-np.log(0.8))
    assert binary_log_loss(scores, np.c_[1 - column, column]) == pytest.approx(-np.log(0.8))
    assert binary_log_loss(scores[:1], [{1}]) == pytest.approx(-np.log(0.8))
    alone = IndependentScores([[0.8], [0.2]], [0])
    assert binary_log_loss(alone, column) == pytest.approx(-np.log(0.8))


@pytest.mark.parametrize("numbers", [P3, P3[:1], [], np.array(P3)])
def test_bare_numbers_are_not_taken_for_sets_of_labels(numbers):
    with pytest.raises(WrongKindError, match="bare numbers"):
        hamming_loss(numbers, SETS[:3])


def test_results_are_plain_floats():
    results = [measure(SCORES, SETS) for measure in (hamming_loss, micro_f1, macro_f1)]
    assert set(map(type, [*results, *f1_thresholds(SCORES, SETS).values()])) == {float}


@pytest.mark.parametrize("truth", [[{"a"}, set()], [set(), set()]])
def test_scores_that_are_all_one_still_get_a_threshold(truth):
    scores = IndependentScores([[1], [1]], ["a"])
    assert cost_thresholds(scores, truth, false_positive=1, false_negative=1) == {"a": 0.5}
