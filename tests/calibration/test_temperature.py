import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold

from sumtoone import Distribution, Logits, TemperatureScaling, calibration_error, log_loss, softmax
from tests.support.data import LOGIT_SETS, logit_set, needs_data, reference
from tests.support.fixtures import cyc

ABC = range(3)


@pytest.mark.parametrize("size", [4, 30, 1e6, 1e-6, 1e200, 1e-200])
def test_the_units_of_the_logits_do_not_matter(size):
    values, y = cyc(size)
    fitted = TemperatureScaling().fit(Logits(values, ABC), y)
    assert fitted.temperature == pytest.approx(size / math.log(3), rel=1e-9)
    assert fitted.apply(Logits(values, ABC)).values.max(axis=1) == pytest.approx(0.6)
    assert fitted.report.converged


@pytest.mark.parametrize("size", [30, 5000])
def test_a_distribution_gives_the_temperature_of_its_logits_even_past_underflow(size):
    values, y = cyc(size)
    fitted = TemperatureScaling().fit(softmax(Logits(values, ABC)), y)
    assert fitted.temperature == pytest.approx(size / math.log(3))


def test_an_absent_class_keeps_its_share():
    values, y = cyc(4)
    fitted = TemperatureScaling().fit(Logits(values[y != 1], ABC), y[y != 1])
    assert fitted.apply(Logits([[4, 0, 0]], ABC)).values[0] == pytest.approx([0.6, 0.2, 0.2])


@pytest.mark.parametrize("classes", [2, 5, 40])
@pytest.mark.parametrize("scale", [0.05, 1.0, 20.0])
def test_it_agrees_with_a_scalar_search_on_heavy_tails(classes, scale):
    rng = np.random.default_rng(classes)
    z = rng.standard_t(2, size=(300, classes))
    y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
    best = minimize_scalar(
        lambda u: -log_softmax(z * scale / math.exp(u), axis=1)[np.arange(300), y].mean(),
        bounds=(-8, 8),
        options={"xatol": 1e-10},
    )
    fitted = TemperatureScaling().fit(Logits(z * scale, range(classes)), y)
    assert fitted.temperature == pytest.approx(math.exp(best.x), rel=1e-6)
    assert fitted.report.after == pytest.approx(best.fun, rel=1e-12)


@pytest.mark.parametrize("bias", [False, True])
def test_worse_than_chance_is_flattened_and_never_reversed(bias):
    values, y = cyc(-4)
    fitted = TemperatureScaling(bias=bias).fit(Logits(values, ABC), y)
    assert 0 < fitted.temperature < math.inf
    assert fitted.report.status == "separated"
    assert "no finite optimum" in fitted.report.message
    assert fitted.apply(Logits(values, ABC)).values == pytest.approx(1 / 3, abs=1e-6)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize(("size", "top"), [(1, 1 - 2 / 3 / 31), (9, 1 / (1 + 2 * math.exp(-9)))])
def test_all_correct_is_sharpened_as_far_as_the_rows_warrant_and_never_softened(bias, size, top):
    logits = Logits(cyc(size)[0], ABC)
    fitted = TemperatureScaling(bias=bias).fit(logits, logits.top())
    assert not fitted.report.converged
    assert "no finite optimum" in fitted.report.message
    assert fitted.apply(logits).values.max(axis=1) == pytest.approx(top)


def test_uniform_predictions_are_left_alone():
    assert TemperatureScaling().fit(Logits(np.ones((3, 3)), ABC), [0, 1, 1]).temperature == 1


def test_the_top_class_survives_a_lead_that_rounding_would_erase():
    values, y = cyc(1e6)
    close = Logits([[0, 1e-12, -1], [0, 0, 1e-300], [5, 5, 5]], ABC)
    assert TemperatureScaling().fit(Logits(values, ABC), y).apply(close).top() == [1, 2, 0]


def test_a_zero_stays_below_probabilities_smaller_than_any_seen_in_the_fit():
    values, y = cyc(2)
    fitted = TemperatureScaling().fit(softmax(Logits(values, ABC)), y)
    zero, tiny, rest = fitted.apply(Distribution([[0, 1e-9, 1 - 1e-9]], ABC)).values[0]
    assert 0 < zero < tiny < rest


def test_biases_recover_a_shift_in_class_frequencies():
    rng = np.random.default_rng(0)
    z, shift = 2 * rng.normal(size=(20_000, 3)), np.array([1.0, 0.0, -1.0])
    y = (z + shift + rng.gumbel(size=z.shape)).argmax(axis=1)
    fitted = TemperatureScaling(bias=True).fit(Logits(3 * z, ABC), y)
    assert fitted.temperature == pytest.approx(3, rel=0.03)
    assert fitted.biases == pytest.approx(shift, abs=0.05)


@needs_data
@pytest.mark.parametrize("name", LOGIT_SETS)
def test_reference_values(name):
    values, y = logit_set(name)
    logits, half = Logits(values, range(values.shape[1])), len(y) // 2
    expected = reference()["logits"]["sets"][name]
    fitted = TemperatureScaling().fit(logits[:half], y[:half])
    assert calibration_error(softmax(logits), y) == pytest.approx(expected["ece_15"], rel=1e-9)
    assert fitted.temperature == pytest.approx(expected["temperature"], rel=1e-9)
    scaled = log_loss(fitted.apply(logits[half:]), y[half:])
    assert scaled == pytest.approx(expected["second_half_log_loss_scaled"], rel=1e-9)


@needs_data
@pytest.mark.parametrize("name", LOGIT_SETS)
def test_ferrer_and_ramos_table(name):
    values, y = logit_set(name)
    logits = Logits(values, range(values.shape[1]))
    shares = np.bincount(y) / len(y)
    losses = {"raw": log_loss(softmax(logits), y), "temperature": 0, "temperature_bias": 0}
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(values, y):
        for key, bias in (("temperature", False), ("temperature_bias", True)):
            fitted = TemperatureScaling(bias=bias).fit(logits[train], y[train])
            losses[key] += log_loss(fitted.apply(logits[test]), y[test]) * len(test) / len(y)
    found = {key: round(loss / -(shares @ np.log(shares)), 3) for key, loss in losses.items()}
    assert found == reference()["ferrer_ramos_2025"]["sets"][name]["published"]
