import numpy as np
import pytest

from sumtoone import ContractError, IndependentScores, ScoresRow
from tests.support.fixtures import LEVELS

SCORES = IndependentScores([[0.9, 0.5, 0.1], [0.0, 0.2, 0.3], [1, 1, 1]], LEVELS)


@pytest.mark.parametrize(
    ("cell", "said"), [(1.01, "1.01.*from_log_odds"), (-0.1, "-0.1"), (np.nan, "NaN.*Fill")]
)
def test_a_score_lies_between_zero_and_one(cell, said):
    with pytest.raises(ContractError, match=f"row 1, class 'high' is {said}"):
        IndependentScores([[0, 1, 0.5], [0.5, 0.5, cell]], LEVELS)


@pytest.mark.parametrize("margins", [[-802, -801, -800], [40, 50, 60], [-np.inf, 0, np.inf]])
def test_margins_keep_their_order_where_the_sigmoid_saturates(margins):
    scores = IndependentScores.from_log_odds([margins], range(3))
    assert scores.top() == [scores[0].top()] == [2]
    assert scores.top_k(3) == [(2, 1, 0)]
    assert scores.log_odds.tolist() == [margins]


def test_log_odds_and_scores_agree():
    margins = np.linspace(-40, 40, 81)[:, None]
    scores = IndependentScores.from_log_odds(margins, ["a"])
    np.testing.assert_allclose(scores.values, 1 / (1 + np.exp(-margins)), rtol=1e-15)
    np.testing.assert_allclose(scores.log_odds, margins, rtol=0, atol=1e-9)
    with pytest.raises(ContractError, match="row 0, class 'b' has NaN"):
        IndependentScores.from_log_odds([[0, np.nan]], ["a", "b"])


def test_above_includes_the_threshold_and_aligns_by_label():
    assert SCORES.above(0.5) == [{"low", "mid"}, set(), set(LEVELS)]
    assert SCORES.above({"high": 0.3, "low": 1, "mid": 0})[:2] == [{"mid"}, {"mid", "high"}]
    assert SCORES[:0].above(0.5) == []


@pytest.mark.parametrize(
    ("threshold", "said"),
    [
        ({"low": 0.5, "mid": 0.5}, "thresholds do not match: missing 'high'"),
        ({"low": 0.5, "mid": 0.5, "high": 0.5, "top": 0.5}, "extra 'top'"),
        ({"low": 0.5, "mid": 1.5, "high": 0.5}, "for 'mid' is 1.5"),
        (-0.1, "from 0 to 1"),
        (float("nan"), "from 0 to 1"),
        ([0.5, 0.5, 0.5], "a dict with one for each class"),
    ],
)
def test_bad_thresholds_are_named(threshold, said):
    with pytest.raises(ContractError, match=said):
        SCORES.above(threshold)


def test_reprs_show_totals_and_no_percentages():
    assert repr(SCORES[:1]) == (
        "IndependentScores: 1 row x 3 classes\n"
        "      low     mid    high  | total\n"
        "0  0.9000  0.5000  0.1000  | 1.500"
    )
    assert repr(ScoresRow({"a": 0.9, "b": 0.5})) == "ScoresRow({'a': 0.9, 'b': 0.5}, total 1.400)"


def test_log_odds_are_read_only_and_may_have_no_rows():
    assert not SCORES.log_odds.flags.writeable
    assert IndependentScores.from_log_odds([], LEVELS).log_odds.shape == (0, 3)


@pytest.mark.parametrize("threshold", [True, False])
def test_a_boolean_is_not_a_threshold(threshold):
    with pytest.raises(ContractError, match="give a number from 0 to 1"):
        SCORES.above(threshold)


def test_a_threshold_may_be_a_narrow_float():
    assert SCORES.above(np.float32(0.5)) == [{"low", "mid"}, set(), set(LEVELS)]
