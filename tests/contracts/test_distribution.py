import numpy as np
import pytest
from hypothesis import given

from sumtoone import (
    ContractError,
    Distribution,
    DistributionRow,
    WrongKindError,
    log_loss,
    sample,
)
from sumtoone.strategies import distributions
from tests.support.fixtures import LEVELS, P3, Color

GOOD = [0.5, 0.25, 0.25]


@given(distributions())
def test_rows_sum_to_one(d):
    np.testing.assert_allclose(d.values.sum(axis=1), 1, rtol=0, atol=1e-13)
    assert d.values.min() >= 0


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ([1, 1, 1], "sums to 3, not 1. One-vs-rest"),
        ([0.9, 0.8, 0.7], "sums to 2.4, not 1. One-vs-rest.*classes\\).$"),
        ([0.2, 0.3, 0.1], "sums to 0.6, not 1. One-vs-rest.*left out"),
        ([1.2, -0.2, 0], "sums to 1, but class 'mid' is -0.2 .* negative. For logits"),
        ([np.nan, 0.5, 0.5], "sums to nan: class 'low' is NaN"),
        ([70, 20, 10], "sums to 100, not 1. These look like percentages"),
        ([2, 5, 1], "sums to 8, not 1, and class 'mid' is 5. For logits"),
        ([np.inf, 0, 0], "sums to inf, not 1, and class 'low' is inf"),
        ([1e308, 1e308, 0], "sums to inf"),
        (
            [0.33, 0.33, 0.33],
            "sums to 0.99, as after rounding to 2 decimals: pass tolerance=0.015$",
        ),
        ([0.333, 0.333, 0.333], "sums to 0.999, as after rounding to 3 .* tolerance=0.0015$"),
        ([1 / 3, 1 / 3, 1 / 3 + 0.002], "sums to 1.002, a near miss.*tolerance=0.004$"),
        ([1 / 3, 1 / 3, 1 / 3 + 0.02], "sums to 1.02, not 1. One-vs-rest"),
    ],
)
@pytest.mark.parametrize("place", [1, 20_000])
def test_a_bad_row_is_named_with_its_sum_and_likely_cause(row, said, place):
    values = np.tile(GOOD, (place + 2, 1))
    values[place] = row
    with pytest.raises(ContractError, match=f"^row {place} {said}"):
        Distribution(values, LEVELS)


def test_a_row_within_tolerance_is_rescaled_and_its_neighbours_are_kept_bit_for_bit():
    nearly = [0.1, 0.2, np.nextafter(0.7, 1) + 2e-16]
    d = Distribution([nearly, [0.5, 0.25, 0.2501]], LEVELS)
    assert d.values[0].tolist() == nearly
    assert d.values[1] == pytest.approx(np.array([0.5, 0.25, 0.2501]) / 1.0001, abs=1e-16)
    with pytest.raises(ContractError, match=r"sums to 1\.00011"):
        Distribution([[0.5, 0.25, 0.25011]], LEVELS)


def test_rescaling_depends_on_neither_other_rows_nor_column_order():
    values = np.random.default_rng(0).dirichlet(np.ones(7), 50).astype(np.float32)
    whole, order = Distribution(values, range(7)), [3, 0, 6, 2, 5, 1, 4]
    assert all(Distribution(values[[i]], range(7)) == whole[[i]] for i in range(50))
    assert Distribution(values[:, order], order) == whole


def test_the_suggested_tolerance_works_and_has_a_ceiling():
    assert Distribution([[0.33] * 3], LEVELS, tolerance=0.015).values[0] == pytest.approx(1 / 3)
    assert Distribution([[0.5, 0.45]], ["a", "b"], tolerance=0.05)[0]["a"] == 0.5 / 0.95
    assert Distribution([GOOD], LEVELS, tolerance=0).values.tolist() == [GOOD]
    with pytest.raises(ContractError, match=r"sums to 1\.000000001"):
        Distribution([[0.5, 0.25, 0.250000001]], LEVELS, tolerance=0)
    for tolerance in (0.051, -0.01, float("nan"), True, "0.01"):
        with pytest.raises(ContractError, match=r"tolerance must be from 0 to 0\.05"):
            Distribution(P3, LEVELS, tolerance=tolerance)


def test_half_precision_gets_its_own_tolerance():
    half = np.array([[0.4995, 0.25, 0.25]], np.float16)
    for values in (half, list(half)):
        assert sample(Distribution(values, LEVELS), rng=0)[0] in LEVELS
    with pytest.raises(ContractError, match="half-precision"):
        Distribution(half.astype(np.float32), LEVELS)


def test_negative_zero_is_zero():
    assert Distribution([[-0.0, 1.0]], [0, 1]).top() == [1]


def test_log_values_stay_exact_where_values_underflow():
    d = Distribution.from_log_values([[-2000.0, 0.0, -np.inf], np.log(GOOD)], LEVELS)
    assert d.values[0].tolist() == [0, 1, 0]
    assert d.log_values[0].tolist() == [-2000, 0, -np.inf]
    assert d.log_values[1] == pytest.approx(np.log(GOOD))
    for same in (d[:1], d[[0]], d[0].to_table(), d.reorder(LEVELS[::-1])[:1]):
        assert log_loss(same, ["low"]) == 2000
    assert Distribution.from_rows([GOOD_ROW, d[0]]).log_values[1, 0] == -2000
    assert d.top_k(3)[0] == ("mid", "low", "high")
    assert d != Distribution(d.values, LEVELS)


GOOD_ROW = dict(zip(LEVELS, GOOD, strict=True))


def test_rescaled_logs_are_rescaled_where_they_underflow_too():
    d = Distribution.from_log_values([[-2000.0, np.log(0.99)]], [0, 1], tolerance=0.02)
    assert d.log_values[0] == pytest.approx([-2000 - np.log(0.99), 0], abs=1e-12)


def test_a_top_k_list_is_never_rescaled():
    logs = np.log([[0.6, 0.3]])
    with pytest.raises(ContractError, match=r"row 0 sums to 0\.9 .* remainder='other'"):
        Distribution.from_log_values(logs, ["yes", "no"])
    d = Distribution.from_log_values(logs, ["yes", "no"], remainder="other")
    assert d.classes == ("yes", "no", "other")
    assert d.values[0] == pytest.approx([0.6, 0.3, 0.1])


def test_a_full_list_leaves_the_remainder_nothing():
    d = Distribution.from_log_values([[0.0, -12.0]], ["yes", "no"], remainder="other")
    assert d[0]["other"] == 0
    assert d[0]["yes"] == pytest.approx(1 / (1 + np.exp(-12)), abs=1e-15)


@pytest.mark.parametrize(
    ("logs", "remainder", "said"),
    [
        ([[1.0, 2.0]], "other", "For logits"),
        ([[800.0, 0.0]], None, "For logits"),
        ([[np.nan, 0.0]], "other", "NaN"),
        ([[-0.69, -0.69]], None, "wider tolerance"),
        ([[-1.0, -1.0]], "no", "a class already"),
    ],
)
def test_bad_log_values_are_refused(logs, remainder, said):
    with pytest.raises(ContractError, match=said):
        Distribution.from_log_values(logs, ["yes", "no"], remainder=remainder)


def test_dict_rows_are_matched_by_label():
    rows = [{"a": 0.25, "b": 0.75}, {"b": 0.5, "a": 0.5}, DistributionRow({"b": 1.0, "a": 0.0})]
    assert Distribution.from_rows(rows).values.tolist() == [[0.25, 0.75], [0.5, 0.5], [0, 1]]
    assert Distribution.from_rows(rows, classes=["b", "a"]).values[0].tolist() == [0.75, 0.25]
    assert Distribution.from_rows([{"a": 0.5, "b": 0.49}], tolerance=0.02)[0]["a"] == 0.5 / 0.99
    assert DistributionRow({"a": 0.5, "b": 0.49}, tolerance=0.02)["a"] == 0.5 / 0.99
    with pytest.raises(ContractError, match="row 1 do not match: missing 'b'; extra 'c'"):
        Distribution.from_rows([rows[0], {"a": 0.5, "c": 0.5}])
    with pytest.raises(ContractError, match="No class is in row 1"):
        Distribution.from_rows([rows[0], {}])
    with pytest.raises(WrongKindError, match=r"\[row\]"):
        Distribution.from_rows(rows[0])


def test_no_rows_need_their_classes():
    assert len(Distribution.from_rows([], classes=LEVELS)) == 0
    with pytest.raises(ContractError, match="pass classes="):
        Distribution.from_rows([])


def test_the_repr_is_a_small_table():
    assert repr(Distribution(P3[:2], LEVELS)) == (
        "Distribution: 2 rows x 3 classes\n"
        "      low     mid    high\n"
        "0  0.7000  0.2000  0.1000\n"
        "1  0.1000  0.7000  0.2000"
    )
    large = repr(Distribution(np.full((1000, 50), 0.02), range(50))).splitlines()
    assert large[0] == "Distribution: 1,000 rows x 50 classes"
    assert large[1].split() == ["0", "1", "2", "3", "...", "47", "48", "49", "top", "its", "value"]
    assert [line.split()[0] for line in large[2:]] == [*"01234", "...", *map(str, range(996, 1000))]


def test_the_repr_hides_no_small_number_and_keeps_odd_labels_on_one_line():
    lines = repr(Distribution([[1e-30, 1, 0]], ["a\nb", "x" * 40 + "end", " "])).splitlines()
    assert lines[1].split() == ["'a\\nb'", "xxxxxxxxxx~xxxxxxend", "'", "'"]
    assert lines[2].split() == ["0", "1.0e-30", "1.0000", "0.0000"]


def test_a_row_shows_its_largest_shares():
    assert (
        repr(Distribution(P3, LEVELS)[0])
        == "DistributionRow({'low': 0.7, 'mid': 0.2, 'high': 0.1})"
    )
    wide = repr(Distribution([np.arange(20) / 190], range(20))[0])
    assert wide.startswith("DistributionRow({19: 0.1, 18: 0.09474,")
    assert wide.endswith("... 12 smaller})")


def test_the_repr_counts_rows_from_the_left_and_names_members():
    lines = repr(Distribution(np.full((12, 3), 1 / 3), Color)).splitlines()
    assert lines[1].split() == ["RED", "GREEN", "BLUE"]
    assert [line[:3].rstrip() for line in lines[2:]] == [*"01234", "...", "8", "9", "10", "11"]
    assert "..." not in repr(Distribution(np.full((10, 8), 1 / 8), range(8)))


@pytest.mark.parametrize(
    ("shares", "said"),
    [
        ([0.6, 0.3], r"0\.9 .* to hold the rest\.$"),
        ([0.6, 0.7], r"1\.3 .* For logits, [^.]*\.$"),
        ([0.6, 0.39], r"0\.99 .* top-k .* wider tolerance"),
    ],
)
def test_one_bad_row_of_log_values_is_named_among_good_ones(shares, said):
    with pytest.raises(ContractError, match=f"^row 1 sums to {said}"):
        Distribution.from_log_values(np.log([[0.5, 0.5], shares, [0.5, 0.5]]), ["yes", "no"])


def test_a_remainder_leaves_underflowed_logs_as_they_were_given():
    d = Distribution.from_log_values([[np.log(0.6), -2000]], ["yes", "no"], remainder="other")
    assert d.log_values[0] == pytest.approx([np.log(0.6), -2000, np.log(0.4)], abs=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, int])
def test_log_values_of_any_dtype_are_copied_to_float64(dtype):
    source = np.array([[0, -200, -2000]], dtype)
    d = Distribution.from_log_values(source, LEVELS)
    source[:] = 0
    assert d.values[0] == pytest.approx([1, np.exp(-200), 0], rel=1e-15, abs=0)
    assert d.log_values[0] == pytest.approx([0, -200, -2000])
    assert not d.log_values.flags.writeable


def test_no_tolerance_still_allows_float64_rounding_in_log_values():
    shares = np.random.default_rng(0).dirichlet(np.ones(7), 50)
    d = Distribution.from_log_values(np.log(shares), range(7), tolerance=0)
    np.testing.assert_allclose(d.values, shares, rtol=1e-14)


def test_the_row_at_fault_is_named_after_rows_that_are_only_just_valid():
    rows = [[1, 0, 0], [0.5, 0.25, np.nextafter(0.25, 1) + 2e-16], [1, 1, 1]]
    with pytest.raises(ContractError, match=r"^row 2 sums to 3"):
        Distribution(rows, LEVELS, tolerance=0)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ([1 / 3, 1 / 3, 1 / 9], r"0\.7778, not 1"),
        ([1 / 3, 1 / 3, 1 / 3 - 2e-4], r"0\.9998, a near miss"),
        ([1 / 3, 1 / 3, 1 / 3 + 2e-4], r"1\.0002, a near miss"),
        ([0.330001, 0.330001, 0.330001], r"0\.990003, not 1\. One-vs-rest"),
        ([1.5, 0, 0], r"1\.5, not 1, and class 'low' is 1\.5"),
        ([0.9, 0.6, 0], r"1\.5, not 1\. One-vs-rest.*classes\)\.$"),
    ],
)
def test_a_total_shows_the_digits_that_matter_and_only_the_causes_that_fit(row, said):
    with pytest.raises(ContractError, match=f"sums to {said}"):
        Distribution([row], LEVELS)


def test_sixteen_bit_integers_are_not_half_precision():
    with pytest.raises(ContractError, match="sums to"):
        Distribution([np.array([1, 0, 0], np.int16), [0.4995, 0.25, 0.25]], LEVELS)


def test_column_order_changes_no_bit_where_the_total_itself_is_rounded():
    values = np.random.default_rng(0).dirichlet(np.ones(7), 50) * 1.00005
    order = [3, 0, 6, 2, 5, 1, 4]
    assert Distribution(values[:, order], order) == Distribution(values, range(7))
