import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from sumtoone.linear.curvature import Curvature
from sumtoone.linear.design import build_design
from sumtoone.linear.objective import Objective
from sumtoone.linear.training import read_training_set
from tests.support.fixtures import blobs


@st.composite
def problems(draw):
    """An objective, a point and a direction."""
    classes, seed = draw(st.sampled_from([2, 3, 5, 18])), draw(st.integers(0, 999))
    X, y = blobs(40, draw(st.integers(1, 8)), classes, seed)
    rng = np.random.default_rng(seed)
    X[rng.random(X.shape) < 0.3] = 0
    data = read_training_set(sparse.csr_array(X) if draw(st.booleans()) else X, y, rng.random(40))
    design = build_design(data.sources, classes, "auto", None, draw(st.booleans()))
    objective = Objective(design, design.scaling.ridge(0.1), draw(st.booleans()))
    return objective, *rng.normal(size=(2, *objective.zeros().shape))


@settings(max_examples=40)
@given(problems())
def test_derivatives_match_finite_differences(problem):
    objective, theta, direction = problem
    here, ahead, behind = (objective(theta + step * direction) for step in (0, 1e-5, -1e-5))
    slope = (ahead.value - behind.value) / 2e-5
    assert np.vdot(here.gradient, direction) == pytest.approx(slope, abs=1e-7)
    bend, curvature = (ahead.gradient - behind.gradient) / 2e-5, Curvature(objective, here)
    np.testing.assert_allclose(curvature.times(direction), bend, atol=1e-7)
    np.testing.assert_allclose(curvature.matrix() @ direction.ravel(), bend.ravel(), atol=1e-7)
    diagonal = curvature.moments()[1] + objective.ridge
    np.testing.assert_allclose(diagonal.ravel(), curvature.matrix().diagonal(), atol=1e-12)
