import copy
import pickle
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sumtoone import (
    ContractError,
    Distribution,
    IndependentScores,
    PairwiseScores,
    WrongKindError,
    accuracy,
    log_loss,
    top_k_accuracy,
)
from tests.support.fixtures import P3, Color

ABC = ["a", "b", "c"]
ABCD = [*ABC, "d"]
EDGES = [0.0, 1e-300, 1e-20, 1e-6, 0.3, 0.5 - 2**-54, 0.5, 0.7, 1 - 1e-6, 1 - 1e-12, 1.0]
SHAPES = st.tuples(st.integers(0, 4), st.just(6))
TABLES = st.one_of(
    arrays(float, SHAPES, elements=st.floats(0, 1) | st.sampled_from(EDGES)).map(
        lambda values: PairwiseScores(values, ABCD)
    ),
    arrays(float, SHAPES, elements=st.floats(-50, 50) | st.floats(allow_nan=False)).map(
        lambda margins: PairwiseScores.from_log_odds(margins, ABCD)
    ),
)


def test_columns_are_the_pairs_in_the_order_of_the_classes():
    table = PairwiseScores([[0.9, 0.75, 0.4]], ["c", "a", "b"])
    assert table.pairs == (("c", "a"), ("c", "b"), ("a", "b"))
    assert table.values.tolist() == [[0.9, 0.75, 0.4]]
    assert table.pair("c", "b").tolist() == [0.75]
    assert table.pair("b", "c").tolist() == [0.25]
    assert table.votes.tolist() == [[2, 0, 1]]
    assert table.top_k(3) == [("c", "b", "a")]
    assert list(table.to_frame("pandas")) == ["c vs a", "c vs b", "a vs b"]


def test_squares_are_read_without_their_diagonal():
    square = [[[np.nan, 0.75, 1.0], [0.25, 0, 0.5], [1e-30, 0.5, 7]]]
    table = PairwiseScores(square, ABC)
    assert table.values.tolist() == [[0.75, 1.0, 0.5]]
    assert table.pair("c", "a") == pytest.approx([1e-30], rel=1e-12, abs=0)
    margins = np.array([[[0, 2, -1], [-2, 0, 3], [1, -3, 0]]])
    assert PairwiseScores.from_log_odds(margins, ABC).log_odds[0] == pytest.approx([2, -1, 3])


@pytest.mark.parametrize(
    ("build", "values", "classes", "message"),
    [
        (PairwiseScores, [[0.5] * 3, [0.5, 1.2, 0.5]], ABC, "row 1, pair 'a' vs 'c' has 1.2"),
        (PairwiseScores, [[0.5, 0.5, np.nan]], ABC, "pair 'b' vs 'c' has NaN"),
        (PairwiseScores, [[[0, 0.9], [0.3, 0]]], ["a", "b"], "has 1.2, .* must be 1"),
        (PairwiseScores, [[0.5] * 4], ABCD, "4 classes make 6 pairs"),
        (PairwiseScores, [0.5] * 3, ABC, "Write one row as"),
        (PairwiseScores, [[]], ["a"], "at least two"),
        (PairwiseScores.from_log_odds, [[0, np.nan, 0]], ABC, "'a' vs 'c' has NaN"),
        (PairwiseScores.from_log_odds, [[[0, 2], [2, 0]]], ["a", "b"], "minus its other side"),
    ],
)
def test_bad_input_is_refused_by_name(build, values, classes, message):
    with pytest.raises(ContractError, match=message):
        build(values, classes)


def test_it_cannot_pass_for_another_kind_nor_they_for_it():
    table = PairwiseScores(P3, ABC)
    with pytest.raises(WrongKindError, match="couple"):
        log_loss(table, ABC)
    with pytest.raises(WrongKindError, match="origin sets the type"):
        Distribution(table, ABC)
    with pytest.raises(WrongKindError, match="origin sets the type"):
        PairwiseScores(IndependentScores(P3, ABC), ABC)
    with pytest.raises(WrongKindError, match=r"\.pair"):
        table.column("a")
    assert table != IndependentScores(P3, ABC)


def test_it_cannot_change():
    source = np.array(P3)
    table = PairwiseScores(source, ABC)
    source[:] = 0
    for held in (table, copy.deepcopy(table), table[1:], table.reorder(["c", "a", "b"])):
        for array in (held.values, held.votes, held.log_odds, held.pair("b", "a")):
            assert not array.flags.writeable
    assert table.values.tolist() == P3
    with pytest.raises(AttributeError):
        table.__init__(P3, ABC)


def test_a_cycle_of_votes_falls_back_on_confidence():
    assert PairwiseScores([[0.6, 0.4, 0.9]], ABC).top_k(3) == [("b", "a", "c")]
    assert PairwiseScores.from_log_odds([[800, -900, 810]], ABC).top_k(3) == [("c", "b", "a")]
    assert PairwiseScores([[0.9, 0.0, 1.0]], ABC).top_k(3) == [("b", "c", "a")]


def test_votes_come_before_confidence():
    table = PairwiseScores([[0.51, 0.51, 0.999]], ABC)
    assert table.top() == ["a"]
    assert accuracy(table, ["a"]) == 1
    assert [top_k_accuracy(table, ["b"], k) for k in (1, 2)] == [0, 1]


@pytest.mark.parametrize("order", list(permutations(Color)))
@pytest.mark.parametrize("row", [[0.7, 0.3, 0.7], [0.5, 0.5, 0.5], [1.0, 0.0, 1.0]])
def test_a_full_tie_goes_to_the_first_class_in_any_column_order(order, row):
    table = PairwiseScores([row], list(Color)).reorder(order)
    assert table.votes.tolist() == [[1, 1, 1]]
    assert table.top() == [Color.RED]
    assert table.top_k(3) == [tuple(Color)]


def test_ranking_agrees_with_counting_by_hand_across_blocks():
    margins = np.random.default_rng(0).normal(size=(7000, 10))
    votes, confidence = np.zeros((2, len(margins), 5))
    for column, (i, j) in zip(margins.T, combinations(range(5), 2), strict=True):
        votes[:, i] += column > 0
        votes[:, j] += column < 0
        confidence[:, i] += column
        confidence[:, j] -= column
    expected = np.argsort(-(1000 * votes + confidence), axis=1)
    table = PairwiseScores.from_log_odds(margins, range(5))
    assert np.array_equal(table.votes, votes)
    assert np.array_equal(table.top(), expected[:, 0])
    assert np.array_equal(table.top_k(3), expected[:, :3])


@given(TABLES, st.permutations(ABCD))
def test_reordering_classes_changes_no_answer(table, order):
    turned = table.reorder(order)
    assert turned.classes == tuple(order)
    assert turned == table
    assert hash(turned) == hash(table)
    assert turned.top_k(4) == table.top_k(4)
    assert turned.pair("d", "b") == pytest.approx(table.pair("d", "b"), rel=1e-9, abs=1e-300)


@given(TABLES, st.permutations(ABCD))
def test_a_pickle_keeps_every_bit(table, order):
    table = table.reorder(order)
    restored = pickle.loads(pickle.dumps(table))
    assert np.array_equal(restored.values, table.values)
    assert np.array_equal(restored.log_odds, table.log_odds)


def test_saturated_margins_survive_slices_and_tell_tables_apart():
    table = PairwiseScores.from_log_odds([[40.0], [-800.0], [50.0]], ["a", "b"])
    assert table[[1, 2]].log_odds.tolist() == [[-800], [50]]
    assert table[:1] != table[2:]
    assert table != PairwiseScores.from_log_odds([[40.0], [-800.0], [50.0]], ["b", "a"])


def test_stored_log_odds_are_checked_against_the_values():
    with pytest.raises(ContractError, match="log odds disagree"):
        PairwiseScores._restore([[1.0]], ["a", "b"], [[-40.0]])


def test_no_rows_give_empty_answers():
    table = PairwiseScores([], ABC)
    assert (table.top(), table.top_k(2), table.votes.shape) == ([], [], (0, 3))


def test_the_repr_names_each_pair():
    assert repr(PairwiseScores([[0.9, 0.75, 0.4]], ABC)).splitlines() == [
        "PairwiseScores: 1 row x 3 pairs of 3 classes",
        "   a vs b  a vs c  b vs c",
        "0  0.9000  0.7500  0.4000",
    ]


@pytest.mark.parametrize(
    ("wins", "losses", "message"),
    [(0.5, 0.3, r"has 0\.8, .* must be 1"), (1.0, -1e-5, r"has -1e-05, .* lies in \[0, 1\]")],
)
def test_the_lower_side_of_a_square_is_checked_too(wins, losses, message):
    with pytest.raises(ContractError, match=message):
        PairwiseScores([[[0, wins], [losses, 0]]], ["a", "b"])


@pytest.mark.parametrize("miss", [-5e-5, 5e-5])
def test_sides_that_nearly_sum_to_one_are_rescaled_in_their_own_row(miss):
    table = PairwiseScores([[[0, 0.1], [0.9, 0]], [[0, 0.7], [0.3 + miss, 0]]], ["a", "b"])
    assert table.values[0, 0] == 0.1
    assert table.values[1, 0] == pytest.approx(0.7 / (1 + miss), abs=1e-15)


def test_a_pair_needs_two_classes_and_a_frame_is_not_read_by_position():
    table = PairwiseScores(P3, ABC)
    with pytest.raises(ContractError, match="'a' is given twice"):
        table.pair("a", "a")
    with pytest.raises(WrongKindError, match="by position"):
        PairwiseScores(table.to_frame("pandas"), ABC)


def test_frame_headers_stay_distinct_when_a_label_holds_the_separator():
    table = PairwiseScores([np.arange(6) / 8], ["a", "a vs b", "b vs c", "c"])
    frame = table.to_frame("pandas")
    assert frame.to_numpy().tolist() == table.values.tolist()
    assert frame["'a vs b' vs 'c'"][0] == table.pair("a vs b", "c")[0]


def test_equality_needs_the_same_kind_and_labels():
    table = PairwiseScores([[0.3]], [0, 1])
    assert table != PairwiseScores([[0.3]], [False, True])
    assert table != PairwiseScores([[0.3]], [0, 2])
    assert table != [[0.3]]
