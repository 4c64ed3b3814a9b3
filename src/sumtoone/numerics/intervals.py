"""95% intervals: Wilson's for a share, and a bootstrap for sums over rows."""

import numpy as np

from sumtoone.numerics.arrays import Floats, Indices

TAILS = (0.025, 0.975)
_Z = 1.959963984540054
_GROUPS = 2048  # the width of an interval then varies by about 1.6% with the grouping


def wilson(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """The interval of a share seen in `size` trials. It has width even at 0 and 1."""
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0.0, share), np.clip(centre + reach, share, 1.0)


class Bootstrap:
    """Rubin's Bayesian bootstrap of weighted sums.

    A resample multiplies each row by an exponential draw, so none ever loses a rare class. Rows
    are dealt at random into at most `_GROUPS` groups that share a draw. Groups of independent
    rows are independent, so a sum keeps its spread, and the cost is rows + groups x resamples.

    Args:
        weights: The weight of each row, all positive.
        variances: The variance of each weight across resamples, at most its square.
    """

    def __init__(self, weights: Floats, variances: Floats, resamples: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._weights, self._spreads = weights, np.sqrt(variances)
        self._groups = rng.permutation(len(weights)) % _GROUPS
        self._shifts = rng.standard_exponential((resamples + 1, min(len(weights), _GROUPS))) - 1
        self._shifts[0] = 0.0

    def sums(self, terms: Floats | float, slots: Indices | None = None, size: int = 1) -> Floats:
        """Sums of `terms` in each of `size` slots: first as observed, then in each resample."""
        if slots is None:
            slots = np.zeros(len(self._weights), np.intp)
        groups = self._shifts.shape[1]
        observed = np.bincount(slots, self._weights * terms, size)
        grouped = np.bincount(self._groups * size + slots, self._spreads * terms, groups * size)
        # An infinite sum is infinite in every resample.
        moves = np.where(np.isfinite(observed), grouped.reshape(groups, size), 0.0)
        return np.asarray(observed + self._shifts @ moves)


def percentiles(draws: Floats) -> Floats:
    """The observed value, lower end and upper end, from draws laid out as `Bootstrap.sums` does."""
    lower, upper = np.quantile(draws[1:], TAILS, axis=0, method="nearest")
    return np.array([draws[0], np.minimum(lower, draws[0]), np.maximum(upper, draws[0])])


def absolute_sum_errors(draws: Floats) -> Floats:
    """The least and the most by which each resample overstates the sum of |columns|.

    Noise inflates that sum, so its percentiles would never reach 0. A column whose sign is in
    doubt may be all noise, and so all overstatement.
    """
    observed, errors = draws[0], draws[1:] - draws[0]
    signed = errors * np.where(observed < 0, -1.0, 1.0)
    doubtful = np.abs(observed) < 3 * errors.std(axis=0)
    return np.array([signed.sum(axis=1), np.where(doubtful, np.abs(errors), signed).sum(axis=1)])


def bounded_interval(value: float, least: Floats, most: Floats) -> tuple[float, float]:
    """The interval of a value whose error in each resample lies between `least` and `most`."""
    lower, upper = value - np.quantile(most, TAILS[1]), value - np.quantile(least, TAILS[0])
    return min(float(lower), value), max(float(upper), value)
