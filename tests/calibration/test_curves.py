from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.calibration import _SigmoidCalibration
from sklearn.isotonic import IsotonicRegression

from sumtoone import (
    Distribution,
    IndependentScores,
    IsotonicCalibration,
    PairwiseScores,
    PlattScaling,
    WrongKindError,
    binary_log_loss,
    couple,
    entropy,
    log_loss,
    strategies,
)
from tests.support.fixtures import P3, two

each = pytest.mark.parametrize("calibrator", [PlattScaling(), IsotonicCalibration()], ids=repr)


def overconfident(rows=400, classes=3, seed=0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(rows, classes))
    return 4 * z, (z + rng.gumbel(size=z.shape)).argmax(axis=1)


def as_pairs(z):
    margins = [z[:, i] - z[:, j] for i, j in combinations(range(z.shape[1]), 2)]
    return PairwiseScores.from_log_odds(np.transpose(margins), range(z.shape[1]))


@pytest.mark.parametrize("ends", [(-1, 1), (1e9, 1e9 + 2), (-1e-8, 1e-8), (-900, -800)])
@pytest.mark.parametrize("kind", [IndependentScores, PairwiseScores])
def test_platt_reaches_its_smoothed_targets_on_margins_of_any_size(kind, ends):
    x, y = two(*ends)
    scores = kind.from_log_odds(x if kind is PairwiseScores else np.hstack([x, -x]), [1, 0])
    fitted = PlattScaling().fit(scores, y)
    assert fitted.apply(scores).values[[0, -1], 0] == pytest.approx([0.25, 0.75], abs=1e-9)
    assert fitted.report.converged


def test_isotonic_pools_ties_but_not_near_ties():
    x, y = two(1e-40, 1e-20)
    scores = IndependentScores(np.hstack([1 - x, x]), [0, 1])
    calibrated = IsotonicCalibration().fit(scores, y).apply(scores)
    assert calibrated.values[[0, -1]] == pytest.approx(np.array([[0.5, 0.2], [0.5, 0.8]]))


def test_pure_steps_follow_the_rule_of_succession():
    scores = IndependentScores([[0.0, 1.0]] * 3 + [[1.0, 0.0]] * 8, ["a", "b"])
    calibrated = IsotonicCalibration().fit(scores, ["b"] * 3 + ["a"] * 8).apply(scores)
    assert calibrated.column("a")[[0, -1]] == pytest.approx([1 / 5, 9 / 10])


def test_platt_agrees_with_scikit_learn():
    z, y = overconfident()
    scores = IndependentScores.from_log_odds(z, range(3))
    ours = PlattScaling().fit(scores, y).apply(scores)
    for k in range(3):
        theirs = _SigmoidCalibration().fit(z[:, k], y == k).predict(z[:, k])
        assert ours.column(k) == pytest.approx(theirs, abs=1e-5)


def test_isotonic_agrees_with_scikit_learn_wherever_that_is_not_0_or_1():
    z, y = overconfident()
    scores, weights = IndependentScores(expit(z.round()), range(3)), np.linspace(1, 2, len(y))
    ours = IsotonicCalibration().fit(scores, y, weights=weights).apply(scores)
    for k in range(3):
        theirs = IsotonicRegression().fit_transform(z[:, k].round(), y == k, sample_weight=weights)
        inner = (theirs > 0) & (theirs < 1)
        assert inner.mean() > 0.8
        assert ours.column(k)[inner] == pytest.approx(theirs[inner])


@given(st.data())
def test_isotonic_keeps_order_and_is_never_certain(data):
    scores = data.draw(strategies.independent_scores().filter(len))
    fitted = IsotonicCalibration().fit(scores, data.draw(strategies.labels_for(scores)))
    ramp = np.tile(np.linspace(0, 1, 21)[:, None], len(scores.classes))
    values = fitted.apply(IndependentScores(ramp, scores.classes)).values
    assert ((values > 0) & (values < 1)).all()
    assert (np.diff(values, axis=0) >= 0).all()


@each
def test_scores_stay_scores_even_if_they_sum_to_one(calibrator):
    scores = IndependentScores(P3, range(3))
    with pytest.raises(WrongKindError, match="JointCalibration"):
        entropy(calibrator.fit(scores, [0, 1, 2]).apply(scores))


@each
def test_a_distribution_is_sent_to_the_joint_calibrators(calibrator):
    with pytest.raises(WrongKindError, match=r"no longer sum to one\. Use AutoCalibration"):
        calibrator.fit(Distribution(P3, range(3)), [0, 1, 2])


@each
def test_a_fit_to_classes_refuses_pairs_of_the_same_width(calibrator):
    scores, pairs = IndependentScores(P3, range(3)), PairwiseScores(P3, range(3))
    for fitted_on, other in ((scores, pairs), (pairs, scores)):
        with pytest.raises(WrongKindError, match=f"needs {type(fitted_on).__name__}"):
            calibrator.fit(fitted_on, [0, 1, 2]).apply(other)


@each
def test_a_pair_learns_only_from_its_two_classes(calibrator):
    z, y = overconfident()
    alone = calibrator.fit(as_pairs(z[y != 1][:, ::2]), y[y != 1] // 2).apply(as_pairs(z[:, ::2]))
    together = calibrator.fit(as_pairs(z), y).apply(as_pairs(z))
    assert together.pair(0, 2) == pytest.approx(alone.pair(0, 1))


@each
def test_calibrated_pairs_couple_into_a_better_distribution(calibrator):
    z, y = overconfident(4000, 4)
    pairs = as_pairs(z)
    calibrated = calibrator.fit(pairs[:2000], y[:2000]).apply(pairs[2000:])
    ideal = log_loss(couple(as_pairs(z[2000:] / 4)), y[2000:])
    assert log_loss(couple(calibrated), y[2000:]) < ideal + 0.03


@each
def test_label_sets_are_read_by_label(calibrator):
    rng = np.random.default_rng(0)
    z, names = rng.normal(size=(300, 3)), np.array(["c", "a", "b"])
    yes = rng.random(z.shape) < expit(z)
    scores = IndependentScores.from_log_odds(5 * z, names)
    sets = [set(names[row]) for row in yes]
    fitted = calibrator.fit(scores, sets)
    assert fitted.apply(scores) == calibrator.fit(scores, pd.DataFrame(yes, columns=names)).apply(
        scores
    )
    assert fitted.report.before == pytest.approx(binary_log_loss(scores, sets))
    assert fitted.report.after == pytest.approx(binary_log_loss(fitted.apply(scores), sets))
    assert fitted.report.after < 0.65


@each
def test_an_absent_class_is_named(calibrator):
    assert "class 1" in calibrator.fit(IndependentScores(P3, range(3)), [0, 2, 2]).report.message
