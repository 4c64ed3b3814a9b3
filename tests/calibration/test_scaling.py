import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from sumtoone import (
    ContractError,
    DirichletCalibration,
    Logits,
    MatrixScaling,
    TemperatureScaling,
    VectorScaling,
    log_loss,
    softmax,
)
from sumtoone.numerics.correction import Correction
from tests.benchmarks.timing import peak_bytes
from tests.support.data import logit_set, needs_data

SCALINGS = [VectorScaling, MatrixScaling, DirichletCalibration]


def distorted(rows, matrix, seed=0):
    """Logits, and labels drawn from the softmax of `matrix` times their log probabilities."""
    rng = np.random.default_rng(seed)
    z = log_softmax(1.5 * rng.normal(size=(rows, len(matrix))), axis=1)
    truth = Logits(z @ np.transpose(matrix), range(len(matrix)))
    return Logits(z, truth.classes), (truth.values + rng.gumbel(size=z.shape)).argmax(axis=1), truth


@pytest.mark.parametrize("form", ["tied", "vector", "matrix"])
def test_the_correction_agrees_with_a_general_minimiser(form):
    logits, y, _ = distorted(200, [[2, 0, 1], [0, 1, 0], [0, -1, 1]])
    rng, x = np.random.default_rng(1), logits.values
    weights = rng.dirichlet(np.ones(200))
    masked = (rng.random(x.shape) < 0.1) & (y[:, None] != np.arange(3))
    centre = np.eye(3, 4) if form == "matrix" else np.tile([1.0, 0.0], (3, 1))
    ridge = rng.uniform(0.001, 0.1, centre.shape)

    def objective(flat):
        theta = flat.reshape(centre.shape).copy()
        if form == "tied":
            theta[:, 0] = theta[0, 0]
        z = (x @ theta[:, :3].T if form == "matrix" else x * theta[:, 0]) + theta[:, -1]
        losses = -log_softmax(np.where(masked, -np.inf, z), axis=1)[np.arange(200), y]
        return losses @ weights + (ridge * (theta - centre) ** 2).sum() / 2

    found = Correction(x, masked, y, weights, centre, ridge, form == "tied").solve(fine=True)
    assert found.outcome == "converged"
    assert found.point.value == pytest.approx(objective(found.point.theta), rel=1e-12)
    assert found.point.value == pytest.approx(minimize(objective, centre.ravel()).fun, rel=1e-7)


@pytest.mark.parametrize(
    ("kind", "matrix"),
    [
        (VectorScaling, np.diag([0.3, 1, 2])),
        (MatrixScaling, [[1, 1, 0], [0, 1, 0], [0, -0.5, 0.5]]),
        (DirichletCalibration, [[1, 1, 0], [0, 1, 0], [0, -0.5, 0.5]]),
        (MatrixScaling, np.roll(np.eye(3), 1, axis=0)),  # worse than chance until corrected
    ],
)
def test_it_recovers_a_distortion_that_a_temperature_cannot(kind, matrix):
    logits, y, truth = distorted(20_000, matrix)
    fit, test = slice(10_000), slice(10_000, None)
    best = log_loss(softmax(truth[test]), y[test])
    ours, plain = (
        log_loss(calibrator.fit(logits[fit], y[fit]).apply(logits[test]), y[test])
        for calibrator in (kind(), TemperatureScaling())
    )
    assert ours < best + 0.005
    assert plain > best + 0.04


@pytest.mark.parametrize("kind", SCALINGS)
def test_more_classes_than_rows_do_little_harm(kind):
    logits, y, _ = distorted(3000, np.eye(60))
    fitted = kind().fit(logits[:50], y[:50])
    assert log_loss(fitted.apply(logits), y) < 1.03 * log_loss(softmax(logits), y)


@pytest.mark.parametrize("kind", SCALINGS)
def test_a_weaker_penalty_fits_its_own_rows_better(kind):
    logits, y, _ = distorted(100, np.diag([0.3, 1, 2]))
    weak, strong = (kind(strength=s).fit(logits, y).report.after for s in (0.01, 100))
    assert weak < kind().fit(logits, y).report.after < strong


@pytest.mark.parametrize("strength", [0, -1, np.nan, np.inf, True, "1", None])
def test_a_bad_strength_is_refused(strength):
    with pytest.raises(ContractError, match="strength must be a positive number"):
        MatrixScaling(strength=strength)


@pytest.mark.parametrize("kind", [MatrixScaling, DirichletCalibration])
def test_a_matrix_too_large_is_refused_with_its_size_and_an_alternative(kind):
    with pytest.raises(ContractError, match=r"50,000 x 50,000 matrix of 20\.0 GB.*VectorScaling"):
        kind().fit(Logits(np.zeros((2, 50_000)), range(50_000)), [0, 1])


@pytest.mark.parametrize("calibrator", [VectorScaling(), TemperatureScaling(bias=True)], ids=repr)
def test_a_vocabulary_of_classes_needs_no_square_matrix(calibrator):
    z = np.random.default_rng(0).normal(size=(20, 50_000))
    logits, y = Logits(z, range(50_000)), np.argsort(z, axis=1)[:, -3]
    assert peak_bytes(lambda: calibrator.fit(logits, y).apply(logits)) < 12 * z.nbytes


@needs_data
@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("cifar10_resnet20", 0.2177),
        ("cifar10_vgg19", 0.2264),
        ("agnews_gpt2", 0.6910),
        ("cifar100_resnet20", 1.1250),
        ("cifar100_vgg19", 1.1270),
    ],
)
def test_matrix_scaling_matches_the_held_out_loss_of_probmetrics(name, published):
    values, y = logit_set(name)
    logits, half = Logits(values, range(values.shape[1])), len(y) // 2
    fitted = MatrixScaling().fit(logits[:half], y[:half])
    assert fitted.report.converged
    assert log_loss(fitted.apply(logits[half:]), y[half:]) <= 1.005 * published
