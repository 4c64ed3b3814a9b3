"""Each rule that the tables share, applied to every one of them."""

import copy
import enum
import pickle
from types import MappingProxyType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sumtoone as s1
from sumtoone import ContractError, Distribution, IndependentScores, Logits, WrongKindError
from sumtoone.strategies import distributions, independent_scores, logits
from tests.support.fixtures import LEVELS, P3, Color

KINDS = [Distribution, IndependentScores, Logits]
each_kind = pytest.mark.parametrize("kind", KINDS)
with_rows = pytest.mark.parametrize("kind", KINDS[:2])
tables = distributions() | independent_scores() | logits()


@each_kind
def test_the_source_array_is_copied(kind):
    source = np.array(P3)
    table = kind(source, LEVELS)
    source[0] = 9
    assert table.values.tolist() == P3
    assert source.flags.writeable


@each_kind
@pytest.mark.parametrize(
    "derive",
    [
        lambda t: t,
        lambda t: t[::-1],
        lambda t: t[[0, 1]],
        lambda t: t.reorder(LEVELS[::-1]),
        copy.copy,
        copy.deepcopy,
        lambda t: pickle.loads(pickle.dumps(t)),
    ],
)
def test_no_array_that_a_table_hands_out_can_be_written(kind, derive):
    table = derive(kind(P3, LEVELS))
    for array in (table.values, np.asarray(table), table.column("low")):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True


@each_kind
def test_a_table_cannot_be_reassigned_rebuilt_or_subclassed(kind):
    table = kind(P3, LEVELS)
    changes = [
        lambda: setattr(table, "values", None),
        lambda: setattr(table, "_values", None),
        lambda: delattr(table, "_values"),
        lambda: table.__init__([[1, 0, 0]], LEVELS),
    ]
    for change in changes:
        with pytest.raises(AttributeError, match="cannot be changed"):
            change()
    assert table == kind[str](P3, LEVELS)
    with pytest.raises(WrongKindError, match="cannot subclass"):
        type("Mine", (kind,), {})


@each_kind
def test_arrays_are_shared_but_arithmetic_is_refused(kind):
    table = kind(P3, LEVELS)
    assert np.shares_memory(np.asarray(table), table.values)
    assert np.array(table).flags.writeable
    assert np.asarray(table, np.float32).dtype == np.float32
    for arithmetic in (np.log, lambda t: np.ones(3) * t, lambda t: t / 2):
        with pytest.raises(TypeError):
            arithmetic(table)


@given(tables, st.data())
def test_column_order_changes_nothing(table, data):
    order = data.draw(st.permutations(table.classes))
    other = table.reorder(order)
    assert other.classes == tuple(order)
    assert other == table
    assert hash(other) == hash(table)
    assert other.top_k(len(order)) == table.top_k(len(order))
    assert other.top() == table.top() == [best for (best,) in table.top_k(1)]
    assert other.column(order[0]).tolist() == other.values[:, 0].tolist()


@given(tables)
def test_a_pickle_is_equal(table):
    assert pickle.loads(pickle.dumps(table)) == table


def test_a_tampered_pickle_is_refused():
    data = pickle.dumps(Distribution([[0.75, 0.25]], [0, 1]))
    with pytest.raises(ContractError, match="sums to"):
        pickle.loads(data.replace(np.float64(0.25).tobytes(), np.float64(0.58).tobytes()))


@each_kind
def test_equality_needs_the_same_kind_labels_and_numbers(kind):
    table = kind(P3, range(3))
    others = [
        kind(P3, [1, 0, 2]),
        kind(P3, [0, 1, 3]),
        kind(P3[:2], range(3)),
        kind(P3, LEVELS),
        P3,
    ]
    others += [other(P3, range(3)) for other in KINDS if other is not kind]
    assert all(table != other for other in others)
    assert kind([[0.5, 0.5]], [0, 1]) != kind([[0.5, 0.5]], [False, True])


@each_kind
def test_a_slice_mask_or_index_list_keeps_the_type(kind):
    table, expected = kind(P3, LEVELS), kind([P3[0], P3[2]], LEVELS)
    for rows in (
        slice(None, None, 2),
        [0, -1],
        [True, False, True],
        np.array([0, 2]),
        range(0, 3, 2),
    ):
        assert table[rows] == expected
    assert len(table[[]]) == 0
    for rows in ((0, 1), "low", [0.5], [[0]]):
        with pytest.raises(WrongKindError, match=r"\.column\(label\)"):
            table[rows]


@with_rows
def test_a_row_is_a_read_only_mapping(kind):
    table = kind(P3, LEVELS)
    row = table[np.int64(-1)]
    assert dict(row) == {"low": 0.2, "mid": 0.1, "high": 0.7} == row
    assert (row.top(), len(row), "top" in row, row.get(None)) == ("high", 3, False, None)
    assert row.to_table() == table[2:]
    assert pickle.loads(pickle.dumps(row)) == row != table[0]
    assert len({row, table[2], table[-3]}) == 2
    assert kind.from_rows(table) == table
    with pytest.raises(TypeError):
        row["low"] = 1
    for place in (3, -4):
        with pytest.raises(IndexError, match=f"no row {place}"):
            table[place]


@each_kind
def test_ties_go_to_the_first_class_in_canonical_order(kind):
    even = [[0.4, 0.2, 0.4]]
    assert kind(even, ["c", "b", "a"]).top_k(3) == [("a", "c", "b")]
    assert kind(even, [10, 5, 9]).top() == [9]
    assert kind(even, [Color.BLUE, Color.RED, Color.GREEN]).top() == [Color.GREEN]


@pytest.mark.parametrize(
    ("rows", "classes", "k"),
    [(40_000, 5, 5), (700, 60, 3), (700, 60, 60), (400, 1000, 3), (9, 20_000, 50)],
)
def test_top_k_is_a_stable_sort(rows, classes, k):
    rng = np.random.default_rng(0)
    values = rng.integers(0, classes // 2, (rows, classes)).astype(float)  # with many ties
    values[rng.random(values.shape) < rng.choice([0, 0.5, 1], (rows, 1))] = -np.inf
    values[:, -1] = rng.integers(0, classes, rows)
    expected = np.argsort(-values, axis=1, kind="stable")[:, :k]
    table = Logits(values, range(classes))
    assert table.top_k(k) == list(map(tuple, expected.tolist()))
    assert table.top() == expected[:, 0].tolist()


@each_kind
def test_unknown_classes_and_bad_k_are_named(kind):
    table = kind(P3, LEVELS)
    with pytest.raises(
        ContractError, match="is 'top', but each class is one of 'low', 'mid', 'high'"
    ):
        table.column("top")
    with pytest.raises(ContractError, match="missing 'high'; extra 'top'"):
        table.reorder(["low", "mid", "top"])
    for k in (0, 4, 1.0, True):
        with pytest.raises(ContractError, match="k must be a whole number from 1 to 3"):
            table.top_k(k)


@each_kind
def test_no_rows_give_empty_results(kind):
    table = kind([], LEVELS)
    assert (table.values.shape, table.top(), table.top_k(2)) == ((0, 3), [], [])
    assert "0 rows" in repr(table)


SCORES = IndependentScores(P3, LEVELS)  # they sum to one, and are still scores


@pytest.mark.parametrize(
    "launder",
    [
        lambda: Distribution(SCORES, LEVELS),
        lambda: Distribution(list(SCORES), LEVELS),
        lambda: Distribution([SCORES], LEVELS),
        lambda: Distribution(SCORES[0], LEVELS),
        lambda: Distribution.from_rows(SCORES),
        lambda: Distribution.from_rows(list(SCORES)),
        lambda: Distribution.from_frame(SCORES),
        lambda: Distribution.from_log_values(SCORES, LEVELS),
        lambda: s1.DistributionRow(SCORES[0]),
        lambda: Logits(SCORES, LEVELS),
        lambda: s1.softmax(SCORES),
    ],
)
def test_scores_cannot_be_laundered(launder):
    with pytest.raises(WrongKindError, match=r"not (IndependentScores|ScoresRow)"):
        launder()


def test_no_other_kind_is_converted_by_wrapping():
    d = Distribution(P3, LEVELS)
    for launder in (
        lambda: IndependentScores(d, LEVELS),
        lambda: IndependentScores.from_log_odds(Logits(P3, LEVELS), LEVELS),
        lambda: IndependentScores.from_rows([d[0]]),
        lambda: Distribution.from_rows([MappingProxyType(SCORES[0])]),
        lambda: s1.softmax(d),
        lambda: s1.assume_distribution(d),
        lambda: s1.binary_log_loss(d, LEVELS),
    ):
        with pytest.raises(WrongKindError):
            launder()


COSTS = s1.Costs(by_action={"wait": dict.fromkeys(LEVELS, 1)})


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("log_loss", [LEVELS]),
        ("brier_score", [LEVELS]),
        ("entropy", []),
        ("sample", []),
        ("expected_cost", [COSTS]),
        ("decide", [COSTS]),
    ],
)
@pytest.mark.parametrize(
    ("value", "said"),
    [
        (SCORES, "IndependentScores: each score.*1.33.*JointCalibration.*assume_distribution"),
        (Logits(P3, LEVELS), r"Logits: .*softmax\(logits\)"),
        (np.array(P3), r"ndarray: .*Distribution\(values, classes\)"),
        (Distribution(P3, LEVELS)[0], r"DistributionRow: .*to_table\(\)"),
    ],
)
def test_only_a_distribution_gets_in(name, more, value, said):
    with pytest.raises(WrongKindError, match=f"^{name} needs Distribution, not {said}"):
        getattr(s1, name)(value, *more)


def test_no_rows_still_need_a_sound_k():
    with pytest.raises(ContractError, match="k must be a whole number"):
        Logits([], LEVELS).top_k(4)


def test_rows_of_two_kinds_differ_even_with_the_same_numbers():
    row = Distribution(P3, LEVELS)[0]
    assert row != SCORES[0]
    assert dict(row) == dict(SCORES[0])


def test_an_empty_table_of_scores_cannot_be_laundered_either():
    with pytest.raises(WrongKindError, match="origin sets the type"):
        Distribution.from_rows(SCORES[:0], classes=LEVELS)
    with pytest.raises(WrongKindError, match="origin sets the type"):
        Distribution.from_frame(SCORES)


def test_the_way_to_a_distribution_is_offered_only_where_one_is_needed():
    with pytest.raises(WrongKindError, match=r"needs IndependentScores.*not probabilities\.$"):
        s1.assume_distribution(Logits(P3, LEVELS))


def test_combined_flags_break_ties_after_single_ones_by_value():
    flag = enum.Flag("Access", "READ WRITE RUN")
    order = (flag.READ, flag.RUN, flag.READ | flag.WRITE, flag.WRITE | flag.RUN)
    assert Logits([[0] * 4], order[::-1]).top_k(4) == [order]


def test_the_repr_of_logits_treats_both_signs_alike():
    line = repr(Logits([[-2.5, 5e-4, -5e-5, 2e6]], range(4))).splitlines()[2]
    assert line.split() == ["0", "-2.5000", "0.0005", "-5.0e-05", "2.0e+06"]
