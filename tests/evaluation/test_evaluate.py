import copy
import math
import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import precision_score, recall_score

import sumtoone as st
from sumtoone import ContractError, Costs, Distribution, Logits, WrongKindError, evaluate, softmax
from tests.support.data import LOGIT_SETS, logit_set, needs_data, reference
from tests.support.fixtures import LEVELS, P3, Color

COSTS = Costs(by_action={"act": {2: 9, 0: 0, 1: 1}, "wait": {2: -1, 0: 2, 1: 2}})


def model(rows, seed=0, sharpen=1.0, offsets=(0, 0, 0), bias=0.0):
    """Predictions and labels. They are calibrated unless sharpened or biased."""
    rng = np.random.default_rng(seed)
    logits = 2 * rng.normal(size=(rows, len(offsets))) + offsets
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return softmax(Logits(sharpen * logits + bias, range(len(offsets)))), y


def numbers(table):
    return table.to_frame("pandas").select_dtypes("number").to_numpy()


@pytest.mark.parametrize("weights", [None, np.arange(300) % 4, np.linspace(0, 1, 300)])
@pytest.mark.parametrize("binning", ["equal_width", "equal_mass"])
def test_values_are_those_of_the_single_measures(weights, binning):
    d, y = model(300, sharpen=2)
    d = d.reorder([1, 2, 0])
    binned = {"weights": weights, "bins": 7, "binning": binning}
    found = evaluate(d, y, costs=COSTS, **binned)
    for name in ("accuracy", "log_loss", "brier_score"):
        expected = getattr(st, name)(d, y, weights=weights)
        assert getattr(found, name).value == pytest.approx(expected)
    assert found.calibration_error.value == pytest.approx(st.calibration_error(d, y, **binned))
    cost = st.realized_cost(st.decide(d, COSTS), y, COSTS, weights=weights)
    assert found.realized_cost.value == pytest.approx(cost)
    counts = np.bincount(y, weights)
    prior = Distribution([counts / counts.sum()] * 300, range(3))
    for name in ("log_loss", "brier_score"):
        ratio = getattr(found, name).value / getattr(st, name)(prior, y, weights=weights)
        assert getattr(found, f"relative_{name}").value == pytest.approx(ratio)

    frame = found.per_class.to_frame("pandas")
    assert frame["count"].tolist() == pytest.approx(counts)
    for name, score in [("recall", recall_score), ("precision", precision_score)]:
        expected = score(y, d.top(), average=None, sample_weight=weights)
        assert frame[name].tolist() == pytest.approx(expected)
    each = np.ones(300) if weights is None else weights
    for k, error in st.per_class_calibration_error(d, y, **binned).items():
        result = found.per_class[k]
        assert result.calibration_error == pytest.approx(error)
        assert result.expected_count == pytest.approx(each @ d.column(k))
        assert result.log_loss.value == pytest.approx(st.log_loss(d, y, weights=each * (y == k)))


@needs_data
@pytest.mark.parametrize("name", LOGIT_SETS)
def test_relative_log_loss_is_ferrer_and_ramos_normalised_cross_entropy(name):
    logits, y = logit_set(name)
    found = evaluate(softmax(Logits(logits, range(logits.shape[1]))), y, resamples=100)
    published = reference()["ferrer_ramos_2025"]["sets"][name]["published"]["raw"]
    assert round(found.relative_log_loss.value, 3) == published


@pytest.mark.parametrize("rows", [1_000, 50_000])
def test_intervals_match_the_normal_theory_with_and_without_grouping(rows):
    d, y = model(rows)
    order = y.argsort()  # groups must not follow the order of the rows
    found = evaluate(d[order], y[order], resamples=2000).log_loss
    error = stats.sem(d.log_values[np.arange(rows), y])
    assert found.upper - found.lower == pytest.approx(2 * 1.96 * error, rel=0.08)


@pytest.mark.parametrize("sharpen", [1, 2])
def test_intervals_cover_the_truth(sharpen):
    truth = evaluate(*model(300_000, 999, sharpen), resamples=100)
    runs = [evaluate(*model(400, seed, sharpen), resamples=300) for seed in range(100)]
    for name in ("accuracy", "log_loss", "relative_brier_score", "calibration_error"):
        value = 0 if (name, sharpen) == ("calibration_error", 1) else getattr(truth, name).value
        assert sum(getattr(r, name).lower <= value <= getattr(r, name).upper for r in runs) >= 89
    if sharpen == 2:
        assert sum(run.calibration_error.lower > 0 for run in runs) >= 90


def test_the_seed_fixes_the_intervals():
    d, y = model(100)
    assert evaluate(d, y) == evaluate(d, y)
    assert evaluate(d, y).log_loss != evaluate(d, y, seed=1).log_loss


def test_column_order_changes_nothing():
    d = Distribution(P3, LEVELS)
    found, other = evaluate(d, LEVELS), evaluate(d.reorder(["mid", "high", "low"]), LEVELS)
    assert (other.log_loss.value, other.brier_score.value) == pytest.approx((0.35667494, 0.14))
    assert repr(found) == repr(other)


def test_ties_fall_as_in_top():
    found = evaluate(Distribution([[0.5, 0.5]], ["b", "a"]), ["a"])
    assert found.accuracy.value == found.per_class["a"].precision.value == 1


def test_measures_without_rows_are_none():
    found = evaluate(Distribution(P3, range(3)), [2, 2, 2])
    assert found.log_loss.value == pytest.approx(1.4228993)
    assert found.relative_log_loss is found.per_class[0].recall is found.realized_cost is None
    assert "at least two classes" in repr(found)
    assert np.isnan(found.per_class.to_frame("pandas")["recall"][0])


def test_tiny_probabilities_are_not_clipped():
    found = evaluate(Distribution([[1e-30, 1], [0.5, 0.5]], range(2)), [0, 1])
    assert found.log_loss.value == pytest.approx(34.88535)
    found = evaluate(softmax(Logits([[0, 2000], [0, 0]], range(2))), [0, 1])
    assert found.log_loss.value == pytest.approx((2000 + math.log(2)) / 2)
    assert found.impossible_rows == ()


def test_a_true_class_at_zero_is_pointed_out():
    d = Distribution([[1, 0], [0.5, 0.5], [1, 0], [0.4, 0.6]], ["a", "b"])
    found = evaluate(d, ["b", "a", "b", "b"], weights=[0, 1, 1, 1])
    assert found.log_loss == st.Estimate(math.inf, math.inf, math.inf)
    assert found.impossible_rows == (2,)
    assert "row 2; class 'b'" in found.warnings[0]
    assert found.per_class["a"].log_loss.value == pytest.approx(math.log(2))
    assert "nan" not in repr(found)


def test_a_row_of_weight_zero_is_dropped_even_with_infinite_loss():
    d, y = Distribution([[1, 0, 0], *P3], LEVELS), ["mid", *LEVELS]
    assert repr(evaluate(d, y, weights=[0, 1, 1, 1])) == repr(evaluate(d[1:], y[1:]))


def test_whole_weights_repeat_rows():
    d, y = model(400)
    weights = np.arange(400) % 9
    rows = np.repeat(np.arange(400), weights)
    found, expected = evaluate(d, y, weights=weights), evaluate(d[rows], y[rows])
    assert numbers(found)[:, 0] == pytest.approx(numbers(expected)[:, 0])
    widths = [np.diff(numbers(e)[:5, 1:]) for e in (found, expected)]
    assert widths[0] == pytest.approx(widths[1], rel=0.12)


@pytest.mark.parametrize("weight", [1e-300, 0.5, 1e300, 1e308])
def test_the_scale_of_other_weights_changes_no_measure(weight):
    d, y = model(300, bias=[0, 0, -5])
    found, plain = evaluate(d, y, weights=[weight] * 300), evaluate(d, y)
    assert numbers(found) == pytest.approx(numbers(plain))
    assert found.suspect_classes == plain.suspect_classes != ()


def test_a_rare_class_is_pointed_out_behind_a_good_average():
    found = evaluate(*model(5000, offsets=(0, 0, -6), bias=[0, 0, -4]))
    assert found.calibration_error.value < 0.03
    assert found.suspect_classes == (2,)
    assert "Class 2" in repr(found)


def test_a_rare_class_that_is_oversold_is_pointed_out():
    found = evaluate(*model(5000, offsets=(0, 0, -6), bias=[0, 0, 2]))
    assert found.suspect_classes == (2,)
    assert "add up to" in found.warnings[0]


@pytest.mark.parametrize("classes", [3, 200])
def test_a_calibrated_model_raises_no_alarm(classes):
    assert evaluate(*model(2000, offsets=[0] * classes), resamples=100).warnings == ()


def test_one_row_claims_no_certainty():
    found = evaluate(Distribution([[0.8, 0.2]], range(2)), [0])
    assert (found.log_loss.lower, found.log_loss.upper) == (0, math.inf)
    assert found.accuracy.lower < 0.25


def test_one_class_is_perfect():
    found = evaluate(Distribution([[1.0]] * 2, ["only"]), ["only"] * 2)
    assert (found.accuracy.value, found.log_loss.value, found.warnings) == (1, 0, ())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"weights": [1, -1, 1]}, ContractError, "row 1"),
        ({"resamples": 3}, ContractError, "resamples"),
        ({"seed": None}, ContractError, "seed"),
        ({"costs": COSTS}, ContractError, "missing 'high'"),
        ({"costs": [[0, 1]]}, WrongKindError, "Costs"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        evaluate(Distribution(P3, LEVELS), LEVELS, **options)


def test_scores_and_no_rows_are_refused():
    with pytest.raises(WrongKindError, match="JointCalibration"):
        evaluate(st.IndependentScores(P3, LEVELS), LEVELS)
    with pytest.raises(ContractError, match="no rows"):
        evaluate(Distribution([], LEVELS), [])


def test_labels_stay_text_in_a_notebook():
    names = ["<script>alert(1)</script>", "a & b", "$x$"]
    page = evaluate(Distribution(np.eye(3), names), names[::-1])._repr_html_()
    assert "<script" not in page
    assert page.count("&lt;script&gt;") >= 2  # in the table, and in the warning
    assert "a &amp; b" in page


def test_many_classes_print_briefly():
    found = evaluate(*model(3000, offsets=[0] * 100, bias=np.arange(100) % 2 * -9), resamples=100)
    assert len(found.suspect_classes) > 40
    assert len(repr(found).splitlines()) < 55


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_every_table_converts_to_every_frame(backend):
    found = evaluate(Distribution(P3, list(Color)), list(Color))
    assert found.to_frame(backend).shape == (6, 4)
    assert found.per_class.to_frame(backend).shape == (3, 13)
    assert found.compare(found).to_frame(backend).shape == (6, 5)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_equal_and_still_compares(clone):
    found = evaluate(Distribution(P3, list(Color)), list(Color))
    assert clone(found) == found
    assert clone(found).compare(found).log_loss.value == 0


def test_per_class_is_a_mapping():
    results = evaluate(Distribution(P3, LEVELS), LEVELS).per_class
    assert list(results) == sorted(LEVELS)
    assert "other" not in results
    assert f"{results['low'].log_loss:.2f}" == "0.36"


class TestCompare:
    def test_pairing_finds_a_gain_that_separate_intervals_miss(self):
        (good, y), (bad, _) = model(3000), model(3000, sharpen=1.25)
        after, before = evaluate(good, y), evaluate(bad, y)
        assert after.log_loss.upper > before.log_loss.lower
        found = after.compare(before).log_loss
        differences = (bad.log_values - good.log_values)[np.arange(3000), y]
        assert found.value == pytest.approx(differences.mean())
        assert found.upper - found.lower == pytest.approx(3.92 * stats.sem(differences), rel=0.1)
        verdicts = dict(after.compare(before).to_frame("pandas")[["measure", "verdict"]].values)
        assert (verdicts["log_loss"], verdicts["accuracy"]) == ("better", "same")

    def test_the_calibration_interval_allows_for_noise_on_either_side(self):
        def difference(rows, seed):
            good, bad = (evaluate(*model(rows, seed, s), resamples=200) for s in (1, 1.3))
            return good.compare(bad).calibration_error

        truth = -st.calibration_error(*model(300_000, 999, 1.3))
        runs = [difference(500, seed) for seed in range(50)]
        assert sum(run.lower <= truth <= run.upper for run in runs) >= 45
        assert difference(20_000, 0).upper < 0

    def test_higher_accuracy_is_better(self):
        (good, y), (bad, _) = model(500), model(500, seed=1)
        verdicts = evaluate(bad, y).compare(evaluate(good, y)).to_frame("pandas")["verdict"]
        assert set(verdicts) == {"worse"}

    def test_column_order_is_no_difference(self):
        d, y = model(500)
        found = evaluate(d, y, costs=COSTS).compare(evaluate(d.reorder([2, 0, 1]), y, costs=COSTS))
        assert found.to_frame("pandas")["verdict"].tolist() == ["same"] * 7

    def test_a_few_rows_give_no_verdict(self):
        sure = evaluate(Distribution(np.eye(3), LEVELS), LEVELS)
        found = sure.compare(evaluate(Distribution(P3, LEVELS), LEVELS))
        assert set(found.to_frame("pandas")["verdict"]) == {"unclear"}

    def test_infinite_losses(self):
        d, y = model(50)
        hard = evaluate(Distribution(np.eye(3)[d.top()], range(3)), y)
        assert evaluate(d, y).compare(hard).log_loss.upper == -math.inf
        assert hard.compare(hard).log_loss is None
        assert "infinite" in repr(hard.compare(hard))

    @pytest.mark.parametrize(
        "options", [{"seed": 1}, {"bins": 5}, {"resamples": 200}, {"weights": np.arange(50)}]
    )
    def test_other_options_are_refused(self, options):
        d, y = model(50)
        with pytest.raises(ContractError, match=next(iter(options))):
            evaluate(d, y).compare(evaluate(d, y, **options))

    def test_other_rows_and_other_things_are_refused(self):
        d, y = model(50)
        with pytest.raises(ContractError, match="same rows"):
            evaluate(d, y).compare(evaluate(d[::-1], y[::-1]))
        with pytest.raises(ContractError, match="extra"):
            evaluate(d, y).compare(evaluate(Distribution(P3, LEVELS), LEVELS))
        with pytest.raises(WrongKindError, match="evaluate"):
            evaluate(d, y).compare(d)


@pytest.mark.parametrize(
    ("top", "finding"),
    [(0.95, "overconfident: 95.0%"), (0.55, "underconfident: 55.0%"), (0.75, None)],
)
def test_plain_miscalibration_is_put_into_words(top, finding):
    d = st.Distribution([[top, 1 - top], [1 - top, top]] * 400, [0, 1])
    warnings = st.evaluate(d, [0, 1] * 300 + [1, 0] * 100).warnings
    expected = f"The top probabilities are {finding} on average, for an accuracy of 75.0%."
    assert [text.partition(" Calibrate")[0] for text in warnings] == [expected] * bool(finding)
