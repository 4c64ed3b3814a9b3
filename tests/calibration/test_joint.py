import math

import numpy as np
import pytest

from sumtoone import (
    ContractError,
    IndependentScores,
    JointCalibration,
    Logits,
    assume_distribution,
    log_loss,
    softmax,
)
from tests.support.fixtures import P3, cyc


def test_it_recovers_the_softmax_behind_scores_that_are_not_comparable():
    rng = np.random.default_rng(0)
    z = 1.5 * rng.normal(size=(12_000, 3))
    y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
    scores = IndependentScores.from_log_odds(z * [1, 2, 0.7] + [2, -1, 0], range(3))
    fitted = JointCalibration().fit(scores[:6000], y[:6000])
    ideal = log_loss(softmax(Logits(z[6000:], range(3))), y[6000:])
    assert log_loss(fitted.apply(scores[6000:]), y[6000:]) < ideal + 0.01
    divided = log_loss(assume_distribution(scores[:6000]), y[:6000])
    assert fitted.report.before == pytest.approx(divided)


@pytest.mark.parametrize(("size", "offset"), [(4, 0), (4, -800), (1e6, 0), (2, 1e9)])
def test_margins_of_any_size_give_the_observed_frequencies(size, offset):
    values, y = cyc(size)
    scores = IndependentScores.from_log_odds(values + offset, range(3))
    found = JointCalibration().fit(scores, y).apply(scores)
    assert found.values.max(axis=1) == pytest.approx(0.6, abs=1e-5)


def test_one_wild_score_does_not_flatten_the_rest():
    rng = np.random.default_rng(0)
    z = 2 * rng.normal(size=(500, 3))
    y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
    z[0, y[0]] = -1e9
    scores = IndependentScores.from_log_odds(z, range(3))
    ideal = log_loss(softmax(Logits(z[1:], range(3))), y[1:])
    assert log_loss(JointCalibration().fit(scores, y).apply(scores[1:]), y[1:]) < ideal + 0.01


def test_too_many_classes_are_refused_with_an_alternative():
    with pytest.raises(ContractError, match=r"20\.0 GB.*VectorScaling"):
        JointCalibration().fit(IndependentScores(np.zeros((1, 50_000)), range(50_000)), [0])


def test_a_row_that_scores_zero_everywhere_still_gets_a_distribution():
    values, y = cyc(1)
    scores = IndependentScores(np.vstack([values, np.zeros((3, 3))]), range(3))
    fitted = JointCalibration().fit(scores, [*y, 0, 1, 2])
    assert fitted.apply(scores).values[-1] == pytest.approx(1 / 3)
    assert fitted.report.before == math.inf


def test_label_sets_are_refused():
    with pytest.raises(ContractError, match="exactly one label for each row"):
        JointCalibration().fit(IndependentScores(P3, range(3)), [{0}, {1, 2}, set()])
