"""A correction to a temperature, under the ridge of structured matrix scaling.

Berta, Holzmüller, Jordan and Bach weigh squares against the mean loss by K / n for biases and for
a class's own slope, and by K (K - 1) / n for its other slopes. Few rows or many classes thus leave
little but the temperature.
"""

from typing import Any, NamedTuple

import numpy as np

from sumtoone.calibration.exclusive import verdict
from sumtoone.calibration.report import sentences, worst
from sumtoone.calibration.sample import DISCOUNTED, Sample
from sumtoone.errors import ContractError
from sumtoone.linear.report import Status
from sumtoone.numerics.arrays import Floats, Mask
from sumtoone.numerics.correction import Correction
from sumtoone.numerics.tasks import progress
from sumtoone.numerics.temperature import Temperature

_MOST_CLASSES = 4000  # for a full matrix: the fit holds about 16 of them, 2 GB in all


class Solution(NamedTuple):
    """Slopes on the features as they were given, and how the fit went."""

    slopes: Floats
    biases: Floats
    loss: float
    status: Status
    iterations: int
    note: str


def smoothing_for(sample: Sample[Any]) -> float:
    """The share of probability that n rows cannot rule out."""
    return 1 / (max(sample.size, 1.0) + 1)


def require_room_for_matrix(classes: int, caller: str, alternative: str) -> None:
    """Refuse a full matrix that is too large to fit."""
    if classes > _MOST_CLASSES:
        raise ContractError(
            f"{caller} on {classes:,} classes needs a {classes:,} x {classes:,} matrix of "
            f"{8e-9 * classes**2:,.1f} GB, and about 16 times that to fit; the limit is "
            f"{_MOST_CLASSES:,} classes. Use {alternative} instead."
        )


def fit_structured(
    features: Floats,
    masked: Mask | None,
    sample: Sample[Any],
    temperature: Temperature,
    *,
    full: bool,
    strength: float,
    title: str,
) -> Solution:
    """Correct the `temperature` of the first K features. Only a `full` matrix can have more.

    The features are overwritten.
    """
    count = len(sample.table.classes)
    own = np.eye(count, features.shape[1] + 1) if full else np.tile([1.0, 0.0], (count, 1))
    ridge = np.where(own, count, count * max(count - 1, 1))
    ridge[:, -1] = count
    features *= temperature.unit
    problem = Correction(
        features,
        masked,
        sample.truth,
        sample.weights,
        centre=own * (temperature.inverse / temperature.unit),
        ridge=ridge * (2 * strength / sample.size),
    )
    with progress(title, "step") as advance:
        found = problem.solve(sample.small, lambda _: advance())
    theta, (status, note) = found.point.theta, verdict(temperature)
    return Solution(
        (theta[:, :-1] if full else theta[:, 0]) * temperature.unit,
        theta[:, -1],
        found.point.loss,
        worst(status, found.outcome),
        temperature.iterations + found.iterations,
        sentences(note, sample.describe_unseen(DISCOUNTED)),
    )
