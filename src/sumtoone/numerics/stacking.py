"""The mixture of several forecasts under which what happened was likeliest."""

import numpy as np

from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.newton import Outcome

_MOST_PASSES = 20_000


def stack(logs: Floats, counts: Floats, prior: float) -> tuple[Floats, Outcome]:
    """A share for each forecast, by expectation-maximisation.

    `logs` has a row for each forecast: its finite log probability of each case's true class.
    `counts` weigh the cases, and `prior` credits each forecast with so many cases beforehand.
    """
    likelihoods = np.exp(np.maximum(logs - logs.max(axis=0), -200.0))
    shares = np.full(len(logs), 1 / len(logs))
    for _ in range(_MOST_PASSES):
        credit = shares * (likelihoods @ (counts / (shares @ likelihoods))) + prior
        shares, previous = credit / credit.sum(), shares
        if np.abs(shares - previous).max() < 1e-5:
            return shares, "converged"
    return shares, "iteration_limit"


def mixture_logs(logs: Floats, shares: Floats) -> Floats:
    """The log of sum(shares[i] * exp(logs[i])), exact where that underflows."""
    used = shares > 0
    return np.asarray(np.logaddexp.reduce((logs[used].T + np.log(shares[used])).T))
