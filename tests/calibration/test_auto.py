import math

import numpy as np
import pytest
from scipy.special import logsumexp

from sumtoone import (
    AutoCalibration,
    Distribution,
    Logits,
    MatrixScaling,
    PlattScaling,
    TemperatureScaling,
    VectorScaling,
    WrongKindError,
    accuracy,
    log_loss,
    softmax,
)
from sumtoone.numerics.stacking import stack
from tests.support.fixtures import cyc

QUICK = AutoCalibration([TemperatureScaling(), MatrixScaling()])


def calibrated(rows, classes=4, seed=0):
    rng = np.random.default_rng(seed)
    z = 2 * rng.normal(size=(rows, classes))
    return z, (z + rng.gumbel(size=z.shape)).argmax(axis=1)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rows", [30, 400])
def test_calibrated_input_is_returned_as_it_is(rows, seed):
    z, y = calibrated(rows, seed=seed)
    d = softmax(Logits(z, range(4)))
    fitted = AutoCalibration().fit(d, y)
    assert fitted.chosen == ()
    assert fitted.apply(d) == d
    assert "leaves the input alone" in repr(fitted)
    assert fitted.report.before == fitted.report.after == pytest.approx(log_loss(d, y))


@pytest.mark.parametrize(("scale", "shift"), [(4, 0), (0.3, 0), (1, [2, 0, 0, -1])])
def test_it_comes_close_to_the_truth_and_says_what_it_chose(scale, shift):
    z, y = calibrated(6000)
    logits = Logits(scale * z + shift, range(4))
    fitted = AutoCalibration().fit(logits[:1000], y[:1000])
    ideal = log_loss(softmax(Logits(z[1000:], range(4))), y[1000:])
    assert log_loss(fitted.apply(logits[1000:]), y[1000:]) < ideal + 0.015
    assert all(repr(calibrator) in fitted.report.message for calibrator in fitted.chosen)
    assert not fitted.report.in_sample
    assert "cross-validated" in repr(fitted)


def test_the_reported_loss_is_not_flattered_by_a_candidate_that_memorises():
    z, y = calibrated(200, classes=12)
    logits, loose = Logits(8 * z, range(12)), MatrixScaling(strength=1e-4)
    reported = AutoCalibration([loose]).fit(logits, y).report.after
    assert reported > loose.fit(logits, y).report.after + 0.3


@pytest.mark.parametrize("size", [4, 30, 1e6])
def test_symmetric_overconfidence_is_undone(size):
    z, y = cyc(size)
    logits = Logits(z, range(3))
    top = AutoCalibration().fit(logits, y).apply(logits).values.max(axis=1)
    assert top == pytest.approx(0.6, abs=0.02)


def test_a_masked_class_stays_at_zero_and_a_remote_one_keeps_its_logarithm():
    z, y = cyc(8)
    fitted = AutoCalibration([TemperatureScaling()]).fit(Logits(z, range(3)), y)
    logs = fitted.apply(Logits([[0, -np.inf, -1e5]], range(3))).log_values[0]
    remote = math.log(fitted.shares[1]) - 1e5 / fitted.parts[0].temperature
    assert logs == pytest.approx([0, -np.inf, remote])


def test_input_left_alone_still_loses_its_exact_zeros():
    d = Distribution(np.eye(3), range(3))
    fitted = QUICK.fit(d, [0, 1, 2])
    assert fitted.chosen == ()
    assert (fitted.apply(d).values > 0).all()
    assert fitted.apply(d).values == pytest.approx(d.values, abs=1e-5)


def test_rows_of_no_weight_change_nothing():
    z, y = calibrated(300)
    logits, kept = Logits(4 * z, range(4)), np.arange(300) % 3 > 0
    expected = QUICK.fit(logits[kept], y[kept]).apply(logits)
    assert QUICK.fit(logits, y, weights=kept).apply(logits).values == pytest.approx(expected.values)


def test_many_classes_do_without_matrices():
    z, y = calibrated(60, classes=5000)
    chosen = AutoCalibration().fit(Logits(5 * z, range(5000)), y).chosen
    assert chosen
    assert set(chosen) <= {TemperatureScaling(), VectorScaling()}


@pytest.mark.parametrize(
    "candidates", [[], [PlattScaling()], [TemperatureScaling], MatrixScaling()]
)
def test_candidates_must_be_calibrators_of_logits(candidates):
    with pytest.raises(WrongKindError, match="candidates must be a list"):
        AutoCalibration(candidates)


def test_stacking_finds_the_likeliest_mixture():
    logs = np.log(np.random.default_rng(0).beta([[2], [3]], [[2], [4]], size=(2, 50)))
    grid = np.linspace(0.001, 0.999, 999)
    fits = [logsumexp(logs, axis=0, b=[[w], [1 - w]]).sum() + np.log(w * (1 - w)) for w in grid]
    shares, outcome = stack(logs, np.ones(50), 1.0)
    assert outcome == "converged"
    assert shares[0] == pytest.approx(grid[np.argmax(fits)], abs=2e-3)


def test_classes_that_a_sorted_file_left_out_are_not_ruled_out():
    z, y = calibrated(6000, classes=10)
    z[np.arange(len(y)), y] += 2
    logits, first = Logits(2 * z, range(10)), y < 5
    fitted = AutoCalibration().fit(logits[first], y[first])
    assert fitted.unseen == (5, 6, 7, 8, 9)
    assert "No row has the class 5, 6, 7, 8, 9" in fitted.report.message
    repaired, given = fitted.apply(logits[~first]), softmax(logits[~first])
    assert repaired.values.sum(axis=1) == pytest.approx(1, abs=1e-14)
    assert accuracy(repaired, y[~first]) > accuracy(given, y[~first]) - 0.1
    assert log_loss(repaired, y[~first]) < log_loss(given, y[~first]) + 0.3
