import math
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_iris

from sumtoone import BinaryLogistic, ConvergenceError, GradientAscent, SoftmaxRegression
from sumtoone.linear import fitting, redundancy, steps, training
from sumtoone.numerics import newton
from tests.support.fixtures import blobs, two
from tests.support.separation import grid_design, kind_by_oracle, kind_reported, separated_margins

KEEP = SoftmaxRegression(None, require_convergence=False)


def column(*values):
    return np.array(values, float)[:, None]


def slope(model):
    assert model.report.converged
    return model.boundary(1, 0).coefficients[0]


# None of these can make or undo a separation.
DISGUISES = {
    "as is": lambda X, rng: (X, None),
    "sparse": lambda X, rng: (sparse.csr_array(X), None),
    "other units": lambda X, rng: (0.7 * X * 10.0 ** rng.integers(-2, 5, X.shape[1]) + 100, None),
    "mixed columns": lambda X, rng: (X @ rng.normal(size=(X.shape[1], X.shape[1] + 1)), None),
    "wild weights": lambda X, rng: (X, 10 ** rng.uniform(-10, 0, len(X))),
}


def test_the_verdict_is_that_of_a_linear_program():
    seen = []
    for seed in range(150):
        X, y = grid_design(seed, *((8, 5) if seed % 5 == 0 else ()))
        seen.append(kind_by_oracle(X, y))
        for name, disguise in DISGUISES.items():
            features, weights = disguise(X, np.random.default_rng(seed))
            assert kind_reported(KEEP.fit(features, y, weights=weights)) == seen[-1], (seed, name)
    assert min(map(seen.count, ("none", "complete", "quasi-complete"))) >= 10


def test_the_verdict_is_that_of_a_linear_program_beside_an_outlier():
    for seed in range(80):
        X, y = grid_design(seed)
        X[np.random.default_rng(seed).integers(len(X))] *= 1e5
        assert kind_reported(KEEP.fit(X, y)) == kind_by_oracle(X, y), seed


def test_the_verdict_is_the_same_without_a_hessian(monkeypatch):
    for module in (fitting, redundancy, steps):
        monkeypatch.setattr(module, "LARGEST_MATRIX", 0)
    for seed in range(60):
        X, y = grid_design(seed)
        expected = kind_by_oracle(X, y)
        # With both signs in every column, no single one gives the separation away.
        assert kind_reported(KEEP.fit(X - 0.5, y)) == expected, seed
        found = kind_reported(KEEP.fit(sparse.csr_array(X), y))
        assert expected in found.split(" or "), seed


def test_the_classes_named_are_those_of_a_linear_program():
    named_any = 0
    for seed in range(100):
        X, y = grid_design(seed, most_classes=3)
        message = KEEP.fit(X, y).report.message
        rows, rivals = np.nonzero(separated_margins(X, y))
        expected = set(map(frozenset, zip(y[rows].tolist(), rivals.tolist(), strict=True)))
        named = {
            frozenset((int(first), int(other)))
            for first, others in re.findall(r"(\d) from (\d(?:, \d)*)", message)
            for other in others.split(", ")
        }
        if "each of 0, 1, 2 from all the others" in message:
            named = set(map(frozenset, [(0, 1), (0, 2), (1, 2)]))
        assert named == expected, seed
        named_any += bool(named)
    assert named_any > 20


def test_the_verdict_is_the_same_over_many_blocks(monkeypatch):
    cut = training.cut

    def in_threes(cells, _, truth, weights, classes):
        parts = [slice(start, start + 3) for start in range(0, len(truth), 3)]
        return [cut(cells[p], p.start, truth[p], weights[p], classes)[0] for p in parts]

    designs = [grid_design(seed) for seed in range(15)]
    messages = [KEEP.fit(*design).report.message for design in designs]
    monkeypatch.setattr(training, "cut", in_threes)
    assert [KEEP.fit(*design).report.message for design in designs] == messages


def test_iris_names_setosa_and_the_repair():
    iris = load_iris()
    with pytest.raises(ConvergenceError) as raised:
        SoftmaxRegression(None).fit(iris.data, iris.target_names[iris.target])
    assert "split 'setosa' from 'versicolor', 'virginica'. The" in str(raised.value)
    assert "L2()" in str(raised.value)


@pytest.mark.parametrize("solver", [None, GradientAscent()])
@pytest.mark.parametrize("learner", [SoftmaxRegression, BinaryLogistic])
def test_a_separated_fit_has_no_standard_errors(learner, solver):
    model = learner(None, solver=solver, require_convergence=False).fit(
        column(0, 0, 0, 0, 1, 1), [0, 1, 0, 1, 1, 1]
    )
    summary = model.summary()
    assert kind_reported(model) == "quasi-complete"
    assert np.isnan([summary.standard_errors, summary.p_values, summary.upper]).all()
    assert summary.log_likelihood is None
    assert "0 from 1" in " ".join(summary.notes)


def test_one_row_for_each_class_is_complete_separation():
    assert kind_reported(KEEP.fit(column(1, 2, 3), ["a", "b", "c"])) == "complete"


@pytest.mark.parametrize("hair", [1e-3, 1e-6, 1e-9, 1e-12])
def test_a_hair_of_overlap_is_told_from_a_hair_of_gap(hair):
    y = [0, 0, 0, 1, 1, 1]
    # The rows at -1 and 1 pull by 2 exp(-slope), and the two in the middle back by hair / 2.
    overlapping = KEEP.fit(column(-2, -1, hair, 0, 1, 2), y)
    assert slope(overlapping) == pytest.approx(math.log(4 / hair), rel=1e-3)
    assert kind_reported(KEEP.fit(column(-2, -1, 0, hair, 1, 2), y)) == "complete"
    beside = KEEP.fit(column(-2, -1, hair, 0, 1, 2, 5, 6), [*y, 2, 2])
    assert "features split 2 from 0, 1. The likelihood" in beside.report.message


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("far", [1e3, 1e9, 1e15, 1e30])
def test_an_outlier_neither_makes_nor_hides_a_separation(far, container):
    X, y = two(0, 1)
    model = KEEP.fit(container(np.vstack([X, [far]])), [*y, 1])
    assert slope(model) == pytest.approx(math.log(16))
    assert model.summary().standard_errors[0, 0] == pytest.approx(math.sqrt(1.25))
    assert slope(KEEP.fit(container(np.vstack([X, [far]])), [*y, 0])) < 0
    for third, kind in ((2, "complete"), (1, "quasi-complete")):
        X = container(column(0, 1, third, 3, far))
        assert kind_reported(KEEP.fit(X, [0, 0, 1, 1, 1])) == kind


@pytest.mark.parametrize("weight", [1e-6, 1e-15, 1e-30])
def test_a_tiny_weight_keeps_the_optimum_finite(weight):
    model = KEEP.fit(column(0, 0, 1, 1), [0, 1, 1, 0], weights=[1, 1, 1, weight])
    assert slope(model) == pytest.approx(-math.log(weight))
    assert_allclose(model.summary().standard_errors[0, 0], math.sqrt(3 + 1 / weight), rtol=1e-5)


def test_a_weight_of_zero_leaves_the_separation():
    model = KEEP.fit(column(0, 0, 1, 1), [0, 1, 1, 0], weights=[1, 1, 1, 0])
    assert kind_reported(model) == "quasi-complete"


def test_an_optimum_beyond_float64_is_not_called_separation():
    report = KEEP.fit(column(0, 0, 1, 1), [0, 1, 1, 0], weights=[1, 1, 1, 1e-200]).report
    assert report.status == "stalled"
    assert "an optimum exists" in report.message


def test_slow_progress_is_not_called_separation(monkeypatch):
    X, y = blobs(spread=0.7)
    best = KEEP.fit(X, y).report
    monkeypatch.setattr(newton, "MAX_ITERATIONS", 2)
    report = KEEP.fit(X, y).report
    assert report.converged
    assert report.objective == pytest.approx(best.objective)


def test_one_class_among_many_is_singled_out():
    X, y = blobs(600, 2, 30, spread=0.3)
    X[y == 17, 0] += 20
    message = KEEP.fit(X, y).report.message
    assert "split 17 from 0, 1, 2, 3, 4, 5, 6, 7 and 21 more. The likelihood" in message


@pytest.mark.parametrize("hair", np.geomspace(1e-12, 1e-8, 25))
def test_a_hair_of_overlap_hides_no_other_separation(hair):
    model = KEEP.fit(column(-2, -1, hair, 0, 1, 2, 5, 6), [0, 0, 0, 1, 1, 1, 2, 2])
    assert "features split 2 from 0, 1. The likelihood" in model.report.message
