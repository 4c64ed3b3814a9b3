"""Numbers and labels in the containers that users really hold."""

import enum
import io
import pickle
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from sumtoone import (
    ContractError,
    Distribution,
    IndependentScores,
    Logits,
    SoftmaxRegression,
    WrongKindError,
    accuracy,
    log_loss,
)
from tests.support.fixtures import LEVELS, P3, Color

D = Distribution(P3, LEVELS)
BIG = [2**53, 2**53 + 1]


@pytest.mark.parametrize(
    "values",
    [
        tuple(map(tuple, P3)),
        list(np.array(P3)),
        np.asfortranarray(P3),
        np.array(P3, ">f8"),
        np.array(P3, object),
        np.ma.array(P3),
        [[Fraction(round(10 * p), 10) for p in row] for row in P3],
    ],
)
def test_any_container_of_numbers_gives_the_same_table(values):
    assert Distribution(values, LEVELS) == D


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ([0.7, 0.2, 0.1], r"not shape \(3,\).*\[\[\.\.\.\]\]"),
        ([P3], r"not shape \(1, 3, 3\)"),
        ([[0.5, 0.5]], "2 columns for 3 classes"),
        ([P3[0], [0.5, 0.5]], "Row 1 of the values has length 2, but row 0 has length 3"),
        ([[0.5, [0.2], 0.3]], "nested unevenly"),
        ([[0.7, "0.2", 0.1]], "Row 0, column 1 of the values holds '0.2'"),
        ([P3[0], [0.5, 0.5, None]], "Row 1, column 2 of the values holds None"),
        ([[1j, 0, 0]], "1j, not a real number"),
        ([[10**400, 0, 0]], "too large"),
        (np.ma.masked_equal(P3, 0.7)[1:], "Row 0 of the values is masked"),
    ],
)
def test_bad_numbers_are_named(values, said):
    with pytest.raises(ContractError, match=said):
        Distribution(values, LEVELS)


@pytest.mark.parametrize(
    ("values", "said"),
    [([{"low": 1}], "from_rows"), (pd.DataFrame(P3), "from_frame"), (None, "not NoneType")],
)
def test_containers_that_would_be_misread_are_refused(values, said):
    with pytest.raises(WrongKindError, match=said):
        Distribution(values, LEVELS)


def test_torch_tensors_work_in_every_precision():
    torch = pytest.importorskip("torch", reason="torch is optional")
    logits = torch.randn(20, 3, generator=torch.Generator().manual_seed(0), requires_grad=True)
    truth = logits.argmax(dim=1)
    expected = torch.nn.functional.cross_entropy(logits, truth).item()
    for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16):
        shares = logits.softmax(dim=1).to(dtype)
        for values, labels in ((shares, truth), (list(shares), list(truth))):
            assert log_loss(Distribution(values, range(3)), labels) == pytest.approx(
                expected, abs=4e-3
            )
    assert SoftmaxRegression().fit(logits, truth).predict(logits).classes == (0, 1, 2)
    with pytest.raises(ContractError, match=r"\.cpu\(\)"):
        Logits(logits.to("meta"), range(3))


@pytest.mark.parametrize(
    ("labels", "plain"),
    [
        (pd.Series(BIG, dtype="Int64"), BIG),
        (pl.Series(BIG), BIG),
        (pa.chunked_array([BIG]), BIG),
        (np.array([2**63, 2**63 + 1], np.uint64), [2**63, 2**63 + 1]),
        (pd.Series([False, True], dtype="boolean"), [False, True]),
        (pd.Series(["a", "b"], dtype="category"), ["a", "b"]),
        (pd.Categorical([3, 4], categories=[9, 4, 3]), [3, 4]),
        (pl.Series(["a", "b"], dtype=pl.Categorical), ["a", "b"]),
        (pa.array(["a", "b"]).dictionary_encode(), ["a", "b"]),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.array(["a", "b"], np.dtypes.StringDType()), ["a", "b"]),
        (list(np.array(["a", "b"])), ["a", "b"]),
        (list(np.array([False, True])), [False, True]),
        (np.array([[1], [2]], np.int8), [1, 2]),
        ([[1], [2]], [1, 2]),
        (np.array([1.0, 2.0]), [1, 2]),
        (pd.DataFrame({"y": ["a", "b"]}), ["a", "b"]),
        (pl.DataFrame({"y": [1, 2]}), [1, 2]),
        ({"a": 1, "b": 2}.keys(), ["a", "b"]),
        (np.array([Color.RED, Color.BLUE]), [Color.RED, Color.BLUE]),
    ],
)
def test_labels_come_back_as_plain_python_values(labels, plain):
    table = Distribution(np.eye(2), labels)
    model = SoftmaxRegression().fit([[0], [1]], labels)
    for found in (table.classes, table.top(), model.classes):
        assert list(found) == plain
        assert list(map(type, found)) == list(map(type, plain))
    assert accuracy(Distribution(np.eye(2), plain), labels) == 1


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        ([1, "1"], r"mix types.*'1' \(str\)"),
        ([True, 2], r"mix types.*True \(bool\)"),
        ([1, np.nan], r"1 is missing \(nan\)"),
        (np.array([1, np.nan]), r"1 is missing \(nan\)"),
        (["a", None], r"1 is missing \(None\)"),
        (pd.Series([True, None], dtype="boolean"), "1 is missing"),
        (pl.Series(["a", None]), "1 is missing"),
        ([1, 2.5], "1 is 2.5, but a float"),
        ([1.0, 2.0**53], "below 2\\*\\*53"),
        ("ab", "one bare string"),
        ([b"a", b"b"], "of type bytes"),
        (np.array([0, 1], "datetime64[ns]"), "of type datetime64"),
        ([{"a"}, {"a", "b"}], "MultiLabel"),
        (np.eye(2, dtype=int), "MultiLabel"),
    ],
)
def test_bad_labels_are_refused_by_name(labels, said):
    with pytest.raises(ContractError, match=said):
        Distribution(np.eye(2), labels)
    with pytest.raises(ContractError, match=said):
        SoftmaxRegression().fit([[0], [1]], labels)


def test_classes_are_distinct_ordered_and_given():
    for twice in (["a", "b", "a"], ["a", "a", "b"]):
        with pytest.raises(ContractError, match="The class 'a' is given more than once"):
            Distribution(P3, twice)
    with pytest.raises(WrongKindError, match="in order"):
        Distribution(P3, set(LEVELS))
    with pytest.raises(ContractError, match="No class"):
        Distribution([], [])


@pytest.mark.parametrize(
    "classes", [[5, -3, 0], [0, 10**9, 7], range(300, 0, -1), LEVELS, list(Color)]
)
@pytest.mark.parametrize("container", [list, np.array])
def test_long_columns_of_labels_find_their_classes(classes, container):
    columns = np.random.default_rng(0).integers(0, 3, 40_000)
    table = Logits(np.eye(len(classes), dtype=bool)[columns], classes)
    labels = [classes[column] for column in columns]
    assert accuracy(pickle.loads(pickle.dumps(table[:9])), container(labels[:9])) == 1
    assert accuracy(table, container(labels)) == 1


@pytest.mark.parametrize("stranger", [-4, 1, 6])
def test_a_label_that_is_no_class_is_named_with_its_row(stranger):
    labels = np.zeros(40_000, np.int8)
    labels[39_000] = stranger
    with pytest.raises(ContractError, match=f"label of row 39000 is {stranger}, but each class"):
        accuracy(Logits(np.zeros((40_000, 3)), [5, -3, 0]), labels)


@pytest.mark.parametrize("stranger", ["lo", "lowest", "Low", "", "l" * 30])
def test_a_string_is_never_taken_for_a_similar_class(stranger):
    with pytest.raises(ContractError, match=f"label of row 999 is '{stranger}'"):
        accuracy(Logits(np.zeros((1000, 3)), LEVELS), np.array(["low"] * 999 + [stranger]))


def test_members_of_another_enum_never_match_by_value():
    size, rank = enum.IntEnum("Size", "SMALL LARGE"), enum.IntEnum("Rank", "FIRST SECOND")
    table = Distribution(np.eye(2), size)
    assert accuracy(table, [1, 2]) == 1
    assert table.reorder([2, 1]).classes[0] is size.LARGE
    with pytest.raises(ContractError, match=r"is Rank\.FIRST"):
        accuracy(table, list(rank))
    with pytest.raises(ContractError, match=r"missing Size\.SMALL, Size\.LARGE; extra Rank\.FIRST"):
        table.reorder(rank)


def test_labels_must_be_one_for_each_row_and_come_second():
    with pytest.raises(ContractError, match="3 rows but 2 labels"):
        log_loss(D, LEVELS[:2])
    with pytest.raises(WrongKindError, match="predictions come first"):
        log_loss(D, D)


backends = pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])


@backends
@pytest.mark.parametrize("kind", [Distribution, IndependentScores, Logits])
@pytest.mark.parametrize("classes", [LEVELS, [2, 0, 1], list(Color)])
def test_frames_round_trip_by_label(backend, kind, classes):
    table = kind(P3, classes)
    frame = table.reorder(classes[::-1]).to_frame(backend)
    assert type(frame).__module__.startswith(backend)
    back = kind.from_frame(frame, classes)
    assert back == table
    assert back.classes == table.classes
    if backend == "pandas" or classes is LEVELS:
        assert kind.from_frame(frame) == table


def test_a_frame_is_a_copy():
    frame = D.to_frame("pandas")
    frame.iloc[0, 0] = 9
    assert D.values[0, 0] == 0.7
    with pytest.raises(ContractError, match="backend must be"):
        D.to_frame("excel")


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_integer_classes_survive_csv_headers_or_the_error_says_how(read):
    text = Distribution(P3, range(3)).to_frame("pandas").to_csv(index=False)
    frame = read(io.StringIO(text))
    assert accuracy(Distribution.from_frame(frame, range(3)), [0, 1, 2]) == 1
    with pytest.raises(ContractError, match="pass classes= to from_frame"):
        accuracy(Distribution.from_frame(frame), [0, 1, 2])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_name_their_bad_column(make):
    with pytest.raises(ContractError, match="Column 'id' holds String"):
        Distribution.from_frame(make({"a": [1.0], "id": ["x"]}))
    for column in ([0.5, None], [1, None]):
        with pytest.raises(ContractError, match=r"Column 'b' has a missing value \(NaN\) in row 1"):
            Distribution.from_frame(make({"a": [0.5, 0.5], "b": column}))
    with pytest.raises(ContractError, match="missing 'c'; extra 'b'"):
        Distribution.from_frame(make({"a": [0.5], "b": [0.5]}), ["a", "c"])


def test_unusual_frames():
    nullable = pd.DataFrame({"a": [0, 1], "b": [True, False]}).convert_dtypes()
    assert Distribution.from_frame(nullable).top() == ["b", "a"]
    half = pd.DataFrame(np.array([[0.4995, 0.5]], np.float16))
    assert Distribution.from_frame(half).top() == [1]
    rounded = pd.DataFrame([[0.5, 0.49]])
    assert Distribution.from_frame(rounded, tolerance=0.02).top() == [0]
    with pytest.raises(ContractError, match="its own name"):
        Distribution.from_frame(pd.DataFrame([[0.5, 0.5]], columns=["a", "a"]))
    with pytest.raises(WrongKindError, match="Collect a lazy frame"):
        Distribution.from_frame(pl.LazyFrame({"a": [1.0]}))


def test_members_are_headed_by_their_values_in_text_frames():
    assert Distribution(P3, Color).to_frame("polars").columns == ["red", "green", "blue"]


def test_nullable_and_decimal_columns_keep_their_rows_and_columns():
    frame = pd.DataFrame(P3[:2], columns=LEVELS).convert_dtypes()
    decimals = pa.table({k: [Decimal(str(x)) for x in frame[k]] for k in LEVELS})
    for given in (frame, decimals):
        np.testing.assert_allclose(Distribution.from_frame(given).values, P3[:2], rtol=1e-15)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_may_have_no_rows_but_needs_columns(make):
    assert Distribution.from_frame(make({k: [] for k in LEVELS})) == D[:0]
    with pytest.raises(ContractError, match="No class"):
        Distribution.from_frame(make({}))


def test_what_is_no_frame_is_not_told_to_collect():
    with pytest.raises(WrongKindError, match=r"not list\.$"):
        Distribution.from_frame(P3)


def test_a_number_among_rows_is_named():
    with pytest.raises(ContractError, match="Row 1 of the values has length 1, but row 0 has"):
        Distribution([P3[0], 0.5], LEVELS)


def test_a_float64_tensor_keeps_every_digit():
    torch = pytest.importorskip("torch", reason="torch is optional")
    assert Distribution(torch.tensor(P3, dtype=torch.float64), LEVELS) == D


def test_narrow_weights_are_averaged_in_float64():
    weights = np.array([1, 2, 7], np.float16)
    assert accuracy(D, ["low"] * 3, weights=weights) == pytest.approx(0.1, rel=1e-14)


def test_series_that_share_an_index_are_matched_by_position():
    labels = pd.Series(["low"] * 3, index=[7, 2, 5])
    assert accuracy(D, labels, weights=pd.Series([1, 1, 2], index=labels.index)) == 0.25


def test_a_float_is_a_label_only_while_it_is_exact_on_either_side_of_zero():
    assert Logits([[0, 0]], [1 - 2.0**53, 2.0**53 - 1]).classes == (1 - 2**53, 2**53 - 1)
    with pytest.raises(ContractError, match=r"below 2\*\*53"):
        Logits([[0]], [-(2.0**53)])


@pytest.mark.parametrize(
    ("labels", "error", "said"),
    [
        ([[0], [1, 2], [2]], ContractError, "exactly one label"),
        ([[0, 1], [1, 2], [0, 2]], ContractError, "exactly one label"),
        ([[0], 1, [2]], ContractError, "exactly one label"),
        (sparse.csr_array(np.eye(3)), ContractError, r"shape \(3, 3\).*one-hot"),
        ([0, pd.NaT, 2], ContractError, r"row 1 is missing \(NaT\)"),
        (2, WrongKindError, "not int"),
    ],
)
def test_labels_that_are_not_one_flat_column_are_refused(labels, error, said):
    with pytest.raises(error, match=said):
        accuracy(Distribution(P3, range(3)), labels)


@pytest.mark.parametrize("count", [256, 257, 300])
@pytest.mark.parametrize("container", [list, np.array])
@pytest.mark.parametrize("name", [int, str])
def test_columns_past_one_byte_are_found(count, container, name):
    classes = [name(k) for k in range(count)]
    assert log_loss(Distribution(np.eye(count), classes), container(classes)) == 0


@pytest.mark.parametrize(
    ("classes", "dtype"),
    [
        ([0, 1, 2], np.uint8),
        ([0, 2, 1], np.int64),
        ([1, 2, 3], np.int64),
        ([-1, 0, 1], np.int64),
        ([-100, 0, 100], np.int8),
        ([2**63, 2**63 + 1, 2**63 + 2], np.uint64),
        ([3, 1, 2], float),
        (["a", "ab", "abc"], object),
        (["a" * 30, "b", "c"], str),
    ],
)
def test_long_arrays_of_any_dtype_find_their_classes(classes, dtype):
    table = Logits(np.tile(np.eye(3), (100, 1)), classes)
    assert accuracy(table, np.array(classes * 100, dtype)) == 1


@pytest.mark.parametrize(
    ("classes", "known", "stranger"),
    [
        ([0, 1, 2], 0, 3),
        ([0, 1, 2], 0, -1),
        ([0, 1, 2], 0, 0.5),
        (["a", "b", "c"], "a", "ab"),
        (["ab", "b", "c"], "b", "a"),
        (["a\0", "b", "c"], "b", "a"),
    ],
)
def test_one_stranger_in_a_long_array_is_found(classes, known, stranger):
    with pytest.raises(ContractError, match=f"label of row 299 is {stranger!r}"):
        accuracy(Logits(np.zeros((300, 3)), classes), np.array([known] * 299 + [stranger]))


@pytest.mark.parametrize(("classes", "label"), [([0, 1], "0"), (["0", "1"], 0)])
def test_a_long_array_of_digits_never_matches_across_types(classes, label):
    with pytest.raises(ContractError, match="differ only in type"):
        accuracy(Logits(np.zeros((300, 2)), classes), np.full(300, label))


def test_thresholds_of_another_enum_never_match_by_value():
    size, rank = enum.IntEnum("Size", "SMALL LARGE"), enum.IntEnum("Rank", "FIRST SECOND")
    scores = IndependentScores([[0.2, 0.8]], size)
    assert scores.above({1: 0.1, 2: 0.9}) == [{size.SMALL}]
    with pytest.raises(ContractError, match=r"extra Rank\.FIRST"):
        scores.above(dict.fromkeys(rank, 0.5))


def test_a_mismatch_names_only_what_is_wrong_and_cuts_long_lists_short():
    with pytest.raises(ContractError, match=r"match: missing 'high'\. .* in any order\.$"):
        D.reorder(LEVELS[:2])
    with pytest.raises(ContractError, match=r"match: extra 'top'\. .* Drop the extra ones\.$"):
        D.reorder([*LEVELS, "top"])
    with pytest.raises(ContractError, match=r"one of 0, 1, 2, 3, 4, 5, 6, 7 and 12 more\."):
        Logits([], range(20)).column(20)


def test_training_labels_that_are_equal_across_types_are_not_merged():
    with pytest.raises(ContractError, match="mix types"):
        SoftmaxRegression().fit([[0], [1], [2]], [0, 1, True])


def test_narrow_integers_do_not_wrap_round_to_another_class():
    classes = np.arange(-110, 111, dtype=np.int8)
    assert accuracy(Logits(np.eye(len(classes)), classes), classes) == 1


def test_weights_work_where_pandas_was_never_imported(monkeypatch):
    monkeypatch.delitem(sys.modules, "pandas")
    assert accuracy(D, ["low"] * 3, weights=[1, 1, 2]) == 0.25
