import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import log_expit, log_softmax, logsumexp

from sumtoone.sklearn.outputs import Output, Scale, average

MARGINS = arrays(
    float, (3, 4, 3), elements=st.sampled_from([-2000, -730, -40, 0, 1, 40, 730, 2000])
)
WEIGHTS = arrays(float, 3, elements=st.floats(0.1, 10))


@given(MARGINS, WEIGHTS)
def test_the_mean_of_softmaxes_is_exact(margins, weights):
    mean = average(zip((Output(Scale.LOGITS, m) for m in margins), weights, strict=True), True)
    shares = (weights / weights.sum())[:, None, None]
    expected = logsumexp(log_softmax(margins, axis=2), axis=0, b=shares)
    assert mean.logs() == pytest.approx(expected, abs=1e-9)


@given(MARGINS, WEIGHTS)
def test_the_mean_of_scores_is_exact(margins, weights):
    mean = average(zip((Output(Scale.LOG_ODDS, m) for m in margins), weights, strict=True), False)
    yes, no = (
        logsumexp(log_expit(m), axis=0, b=weights[:, None, None]) for m in (margins, -margins)
    )
    assert mean.log_odds() == pytest.approx(yes - no, abs=1e-9)
