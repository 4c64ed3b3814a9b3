"""A measured number with its interval, and the measures that an evaluation holds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sumtoone.contracts.display import show_number
from sumtoone.contracts.kinds import Record
from sumtoone.numerics.arrays import Floats

MEASURES = {
    "accuracy": "accuracy",
    "log_loss": "log loss",
    "relative_log_loss": "relative log loss",
    "brier_score": "Brier score",
    "relative_brier_score": "relative Brier score",
    "calibration_error": "calibration error",
    "realized_cost": "realized cost",
}
UNDEFINED = "n/a"


@dataclass(frozen=True, repr=False)
class Estimate(Record):
    """A value measured on the rows at hand, and a 95% interval for more rows like them.

    `float(estimate)` and number formats, as in `f"{estimate:.3f}"`, use the value.
    """

    value: float
    lower: float
    upper: float

    def __post_init__(self) -> None:
        self._settle(value=float(self.value), lower=float(self.lower), upper=float(self.upper))

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        return "{} ({})".format(*show_estimate(self))


def show_estimate(estimate: Estimate | None) -> tuple[str, str]:
    """The value and the interval, as two cells of a table."""
    if estimate is None:
        return UNDEFINED, ""
    value, lower, upper = map(show_number, (estimate.value, estimate.lower, estimate.upper))
    return value, f"{lower} to {upper}"


def estimate_columns(estimates: Iterable[Estimate | None]) -> Floats:
    """The values, the lower ends and the upper ends, for a frame. Undefined ones are NaN."""
    rows = [(math.nan,) * 3 if e is None else (e.value, e.lower, e.upper) for e in estimates]
    return np.array(rows).T.copy()
