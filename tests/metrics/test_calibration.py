import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn.calibration import calibration_curve

from sumtoone import (
    ContractError,
    Distribution,
    IndependentScores,
    Logits,
    WrongKindError,
    accuracy,
    calibration_error,
    per_class_calibration_error,
    per_class_reliability,
    reliability,
    softmax,
)
from tests.benchmarks.timing import peak_bytes
from tests.support.data import LOGIT_SETS, logit_set, needs_data, reference
from tests.support.fixtures import LEVELS, P3, Color

MEASURES = [calibration_error, reliability, per_class_calibration_error, per_class_reliability]
BINNINGS = ["equal_width", "equal_mass"]


def slow_error(values, hits, bins, binning="equal_width"):
    """The definition, one bin at a time."""
    edges = [k / bins for k in range(1, bins + 1)]
    if binning == "equal_mass":
        edges = [sorted(values)[-(-k * len(values) // bins) - 1] for k in range(1, bins + 1)]
    masks = [(values > lo) & (values <= hi) for lo, hi in zip([-1, *edges], edges, strict=False)]
    return sum(abs(values[mask].sum() - hits[mask].sum()) for mask in masks) / len(values)


def coarse(rows, classes, seed, boost=0):
    """Shuffled columns of small fractions, which are full of ties and of values on edges."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    odds = np.ones((rows, classes))
    odds[np.arange(rows), truth] += boost
    values = rng.multinomial(6, odds / odds.sum(axis=1, keepdims=True)) / 6
    names = rng.permutation(classes) if seed % 2 else np.arange(classes)
    return Distribution(values, names), names[truth]


@needs_data
@pytest.mark.parametrize("name", LOGIT_SETS)
def test_published_logits_give_the_reference_error(name):
    logits, y = logit_set(name)
    d = softmax(Logits(logits, range(logits.shape[1])))
    expected = pytest.approx(reference()["logits"]["sets"][name]["ece_15"], abs=1e-12)
    assert calibration_error(d, y) == expected
    assert reliability(d, y).calibration_error == expected


@pytest.mark.parametrize("binning", BINNINGS)
@given(
    rows=st.integers(1, 60),
    classes=st.sampled_from([1, 2, 3, 16, 17, 40]),
    bins=st.integers(1, 13),
    seed=st.integers(0, 999),
    boost=st.sampled_from([0, 10, 80]),
)
def test_errors_match_the_definition(binning, rows, classes, bins, seed, boost):
    d, y = coarse(rows, classes, seed, boost)
    options = {"bins": bins, "binning": binning}
    expected = slow_error(d.values.max(axis=1), np.array(d.top()) == y, bins, binning)
    assert calibration_error(d, y, **options) == pytest.approx(expected)
    assert reliability(d, y, **options).calibration_error == pytest.approx(expected)
    by_class = {k: slow_error(d.column(k), y == k, bins, binning) for k in d.classes}
    assert per_class_calibration_error(d, y, **options) == pytest.approx(by_class)


@pytest.mark.parametrize(("classes", "boost"), [(3, 0), (20, 0), (20, 60)])
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -2)])
def test_many_blocks_and_strided_rows_match_the_definition(classes, boost, rows):
    d, y = coarse(70_001, classes, 1, boost)
    d, y = d[rows], y[rows]
    expected = slow_error(d.values.max(axis=1), np.array(d.top()) == y, 15)
    assert calibration_error(d, y) == pytest.approx(expected)
    assert per_class_calibration_error(d, y)[2] == pytest.approx(
        slow_error(d.column(2), y == 2, 15)
    )
    assert not d.values.flags.writeable


def test_bins_are_closed_on_the_right():
    d = Distribution([[3 / 4, 1 / 4], [5 / 6, 1 / 6]], ["a", "b"])
    assert calibration_error(d, ["a", "b"], bins=6) == pytest.approx(0.29166667)


@pytest.mark.parametrize("bins", [7, 15, 25, 49, 100])
def test_an_edge_belongs_below_and_the_next_float_above(bins):
    edges = np.arange(bins + 1) / bins
    scores = IndependentScores(np.r_[edges, np.nextafter(edges[:-1], 1)][:, None], ["a"])
    found = per_class_reliability(scores, ["a"] * len(scores), bins=bins)["a"]
    assert found.count.tolist() == [3] + [2] * (bins - 1)


def test_certainty_is_in_the_last_bin():
    found = reliability(Distribution([[1, 0], [0.95, 0.05]], range(2)), [0, 1])
    assert (found.count.tolist(), found.bin_upper.tolist()) == ([2], [1])


@pytest.mark.parametrize("order", [list(Color), list(Color)[::-1]])
def test_a_tie_goes_to_the_first_class_as_in_accuracy(order):
    d = Distribution([[0.2, 0.4, 0.4]], list(Color)).reorder(order)
    for label, hit in [(Color.GREEN, 1), (Color.BLUE, 0)]:
        assert reliability(d, [label]).frequency[0] == accuracy(d, [label]) == hit


def test_column_order_changes_nothing():
    d = Distribution(P3, LEVELS)
    other = d.reorder(["high", "low", "mid"])
    assert calibration_error(other, LEVELS) == pytest.approx(0.3)
    assert reliability(other, LEVELS) == reliability(d, LEVELS)
    assert per_class_reliability(other, LEVELS) == per_class_reliability(d, LEVELS)


def test_an_absent_class_is_scored_on_its_false_alarms():
    errors = per_class_calibration_error(Distribution(P3, range(3)), [2, 2, 2])
    assert errors == pytest.approx({0: 1 / 3, 1: 1 / 3, 2: 2 / 3})


def test_curves_match_scikit_learn_and_intervals_match_scipy():
    rng = np.random.default_rng(0)
    values, y = rng.random((500, 2)), rng.integers(2, size=500)
    found = per_class_reliability(IndependentScores(values, range(2)), y, bins=10)[1]
    frequency, confidence = calibration_curve(y, values[:, 1], n_bins=10)
    assert found.frequency == pytest.approx(frequency)
    assert found.confidence == pytest.approx(confidence)
    test = binomtest(round(found.frequency[3] * found.count[3]), int(found.count[3]))
    assert (found.lower[3], found.upper[3]) == pytest.approx(test.proportion_ci(method="wilson"))


@pytest.mark.parametrize("binning", BINNINGS)
def test_scores_take_label_sets_and_a_distribution_does_not(binning):
    rng = np.random.default_rng(0)
    values = rng.random((200, 3))
    marks = rng.random((200, 3)) < values
    sets = IndependentScores(marks, LEVELS).above(1)
    found = per_class_calibration_error(IndependentScores(values, LEVELS), sets, binning=binning)
    expected = [slow_error(values[:, k], marks[:, k], 15, binning) for k in range(3)]
    assert list(found.values()) == pytest.approx(expected)
    with pytest.raises(ContractError, match="MultiLabel"):
        per_class_calibration_error(Distribution(P3, LEVELS), sets[:3])


def test_equal_mass_bins_hold_equal_counts():
    d = Distribution(np.random.default_rng(0).dirichlet([0.2] * 3, 300), range(3))
    assert reliability(d, [0] * 300, binning="equal_mass").count.tolist() == [20] * 15


@pytest.mark.parametrize("binning", BINNINGS)
@given(seed=st.integers(0, 999), weights=st.lists(st.integers(0, 7), min_size=1).filter(any))
def test_whole_weights_repeat_or_drop_rows(binning, seed, weights):
    d, y = coarse(len(weights), 3, seed)
    rows = np.repeat(np.arange(len(d)), weights)

    def summary(*given, **options):
        options["binning"] = binning
        curves = [
            reliability(*given, **options),
            *per_class_reliability(*given, **options).values(),
        ]
        columns = [np.ravel(column) for curve in curves for column in vars(curve).values()]
        return np.concatenate([[calibration_error(*given, **options)], *columns])

    assert summary(d, y, weights=weights) == pytest.approx(summary(d[rows], y[rows]))


@pytest.mark.parametrize("weight", [1e-300, 0.01, 1000.5, 1e300])
def test_the_scale_of_other_weights_does_not_move_intervals(weight):
    d, y = coarse(50, 3, 0)
    found, plain = reliability(d, y, weights=[weight] * 50), reliability(d, y)
    assert found.lower == pytest.approx(plain.lower)
    assert found.count == pytest.approx(plain.count * weight, abs=0)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -1, 1]}, "row 1"),
        ({"weights": [1, 1, np.nan]}, "row 2"),
        ({"weights": [0, 0, 0]}, "All weights are zero"),
        ({"bins": 0}, "bins"),
        ({"bins": 2.5}, "bins"),
        ({"bins": 10**9}, "bins"),
        ({"binning": "quantile"}, "equal_mass"),
    ],
)
def test_bad_options_are_refused(measure, options, message):
    with pytest.raises(ContractError, match=message):
        measure(Distribution(P3, LEVELS), LEVELS, **options)


@pytest.mark.parametrize("measure", MEASURES)
def test_no_rows_and_logits_are_refused(measure):
    with pytest.raises(ContractError, match="no rows"):
        measure(Distribution([], LEVELS), [])
    with pytest.raises(WrongKindError, match="softmax"):
        measure(Logits(P3, LEVELS), LEVELS)


@pytest.mark.parametrize("measure", MEASURES[:2])
def test_scores_have_no_top_label_calibration(measure):
    with pytest.raises(WrongKindError, match="JointCalibration"):
        measure(IndependentScores(P3, LEVELS), LEVELS)


def test_too_many_bins_for_the_classes_are_refused_with_the_size():
    d = Distribution(np.eye(1, 50_000), range(50_000))
    with pytest.raises(ContractError, match=r"16\.0 GB.*bins=400"):
        per_class_reliability(d, [0], bins=10_000)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_equal_and_read_only(clone):
    found = reliability(Distribution(P3, LEVELS), LEVELS)
    assert clone(found) == found
    assert not clone(found).frequency.flags.writeable


def test_bins_print_and_convert():
    found = reliability(Distribution(P3, LEVELS), LEVELS, bins=4)
    assert "(0.5000, 0.7500] 3 0.7000 1.0000" in " ".join(repr(found).split())
    assert found.to_frame("polars")["count"].to_list() == [3]


@pytest.mark.parametrize("shape", [(400_000, 3), (2_000, 1_000)])
def test_memory_is_the_labels_plus_four_megabytes(shape):
    d = Distribution(np.full(shape, 1 / shape[1]), range(shape[1])[::-1])
    y = np.zeros(shape[0], int)
    assert peak_bytes(lambda: calibration_error(d, y)) < y.nbytes + 4e6


def test_weights_count_in_the_error_by_hand():
    d = Distribution([[0.9, 0.1], [0.6, 0.4]], ["a", "b"])
    error = calibration_error(d, iter(["a", "b"]), weights=[3, 1])
    assert error == pytest.approx((3 * 0.1 + 0.6) / 4)
    assert type(error) is float


@pytest.mark.parametrize(
    ("weights", "rows"),
    [
        ([300, 100], 400),
        ([3, 0.5], 3.5**2 / (3**2 + 0.5**2)),
        ([2.0**53, 1], 1),
    ],
)
def test_intervals_rest_on_the_count_or_else_on_the_effective_rows(weights, rows):
    found = reliability(Distribution([[0.9, 0.1]] * 2, range(2)), [0, 0], weights=weights)
    # With no miss, Wilson's lower end is n / (n + z^2).
    assert found.lower == pytest.approx([rows / (rows + norm.ppf(0.975) ** 2)])
    assert found.count == pytest.approx([sum(weights)])


def test_a_weight_too_small_to_square_still_stands_for_one_row():
    d = Distribution([[0.6, 0.4], [0.9, 0.1]], range(2))
    found = reliability(d, [0, 0], weights=[1e-200, 1])
    assert found.lower == pytest.approx([1 / (1 + norm.ppf(0.975) ** 2)] * 2)


def test_scores_read_their_labels_from_an_iterator():
    errors = per_class_calibration_error(IndependentScores(P3, LEVELS), iter(LEVELS))
    assert errors == pytest.approx(dict.fromkeys(LEVELS, (0.3 + 0.2 + 0.1) / 3))


def test_bins_equal_only_the_same_bins():
    d = Distribution(P3, LEVELS)
    assert reliability(d, LEVELS) != reliability(d, LEVELS[::-1])
    assert reliability(d, LEVELS) != 0.3


def test_many_bins_print_as_their_two_ends():
    scores = IndependentScores(np.linspace(0.01, 0.99, 50)[:, None], ["a"])
    lines = repr(per_class_reliability(scores, ["a"] * 50, bins=50)["a"]).splitlines()
    assert lines[1].split() == ["bin", "count", "confidence", "frequency", "95%", "interval"]
    starts = [f"({k / 50:.4f}," for k in range(50)]
    expected = ["[0.0000,", *starts[1:10], "...", *starts[-10:]]
    assert [line.split()[0] for line in lines[2:]] == expected


@pytest.mark.parametrize(
    ("weight", "shown"), [(1200, "1,200"), (1.5, "1.5"), (0.004, "0.004"), (1e20, "1e+20")]
)
def test_a_total_weight_prints_at_any_scale(weight, shown):
    found = reliability(Distribution(P3[:1], LEVELS), ["low"], weights=[weight])
    assert repr(found).splitlines()[2].split()[2] == shown


def test_bins_may_be_counted_by_a_narrow_numpy_integer():
    found = reliability(Distribution([[1, 0]], range(2)), [0], bins=np.int8(127))
    assert (found.bin_lower[0], found.bin_upper[0]) == pytest.approx((126 / 127, 1))


@pytest.mark.parametrize("measure", MEASURES)
def test_there_are_fifteen_bins_by_default(measure):
    rng = np.random.default_rng(0)
    d = Distribution(rng.dirichlet([1, 1], 200), range(2))
    y = (rng.random(200) < d.column(1)).astype(int)
    assert measure(d, y) == measure(d, y, bins=15) != measure(d, y, bins=16)


def test_bins_cannot_be_reassigned():
    with pytest.raises(AttributeError, match="frequency"):
        reliability(Distribution(P3, LEVELS), LEVELS).frequency = None


def test_a_bin_that_holds_only_zeros_is_kept():
    found = per_class_reliability(IndependentScores([[0], [1]], ["a"]), ["a", "a"])["a"]
    assert (found.confidence.tolist(), found.frequency.tolist()) == ([0, 1], [1, 1])


@pytest.mark.parametrize("seed", range(5))
def test_rounding_leaves_whole_counts_whole_and_shares_at_most_one(seed):
    weights = np.random.default_rng(seed).integers(1, 50, 300)
    d, y = Distribution([[1, 0]] * 300, range(2)), [0] * 300
    for found in (
        reliability(d, y, weights=weights),
        per_class_reliability(d, y, weights=weights)[0],
    ):
        assert found.count.tolist() == [weights.sum()]
        assert max(found.frequency[0], found.confidence[0]) <= 1


def test_weights_whose_total_overflows_still_give_the_error():
    found = reliability(Distribution(P3, LEVELS), LEVELS, weights=[1e308] * 3)
    assert found.calibration_error == pytest.approx(0.3)
