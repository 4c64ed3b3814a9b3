"""The paired difference between two evaluations of the same rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sumtoone.contracts.display import counted
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError
from sumtoone.evaluation.estimates import MEASURES, Estimate, estimate_columns, show_estimate
from sumtoone.evaluation.layout import Part, Printable
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.intervals import bounded_interval, percentiles

# With fewer rows, even a model that wins on every one could do so by a 5% chance.
_FEWEST_ROWS = 6


@dataclass(frozen=True, repr=False)
class Comparison(Record, Printable, Exportable):
    """Each measure of one evaluation minus that of another, with a paired 95% interval.

    A difference is None when either side lacks the measure, or both are infinite.
    """

    rows: int
    accuracy: Estimate
    log_loss: Estimate | None
    relative_log_loss: Estimate | None
    brier_score: Estimate
    relative_brier_score: Estimate | None
    calibration_error: Estimate
    realized_cost: Estimate | None

    def _differences(self) -> dict[str, Estimate]:
        return {name: found for name in MEASURES if (found := getattr(self, name)) is not None}

    def _frame_columns(self) -> Mapping[str, object]:
        found = self._differences()
        value, lower, upper = estimate_columns(found.values())
        verdicts = [_verdict(name, difference) for name, difference in found.items()]
        return {
            "measure": list(found),
            "difference": value,
            "lower": lower,
            "upper": upper,
            "verdict": verdicts,
        }

    def _parts(self) -> tuple[str, list[Part]]:
        lines = [["measure", "difference", "95% interval", "verdict"]] + [
            [MEASURES[name], *show_estimate(difference), _verdict(name, difference)]
            for name, difference in self._differences().items()
        ]
        remarks = ["Both log losses are infinite, so they have no difference."]
        title = f"Comparison: this evaluation minus the other, on {counted(self.rows, 'row')}"
        return title, [lines, *remarks * (self.log_loss is None)]


@dataclass(frozen=True, eq=False)
class Resamples:
    """Every measure in every resample, and what must match for two sets of them to pair up."""

    draws: Mapping[str, Floats]
    overstated: Floats  # the calibration error's `absolute_sum_errors`
    size: float  # the effective number of rows
    fingerprint: bytes  # of the labels and weights
    options: Mapping[str, object]

    def minus(self, other: "Resamples", rows: int) -> Comparison:
        if self.fingerprint != other.fingerprint:
            raise ContractError(
                "The two evaluations have different labels or weights, so they cannot be paired: "
                "evaluate both models on the same rows, in the same order."
            )
        for name, ours in self.options.items():
            if other.options.get(name, ours) != ours:
                raise ContractError(
                    f"The two evaluations differ in {name}=: give both calls the same value."
                )
        found = {name: self._difference(other, name) for name in MEASURES}
        return Comparison(rows, **found)  # type: ignore[arg-type]

    def _difference(self, other: "Resamples", name: str) -> Estimate | None:
        if name not in self.draws or name not in other.draws:
            return None
        ours, theirs = self.draws[name], other.draws[name]
        if np.isinf(ours[0]) and np.isinf(theirs[0]):
            return None
        # Sums taken in another column order differ in their last bits, which is no verdict.
        differences = np.where(np.isclose(ours, theirs, rtol=1e-12, atol=0), 0.0, ours - theirs)
        if self.size < _FEWEST_ROWS:
            return Estimate(differences[0], -math.inf, math.inf)
        if name == "calibration_error" and differences.any():
            # Noise may inflate either side, and more so the better calibrated one.
            least, most = self.overstated - other.overstated[::-1]
            return Estimate(differences[0], *bounded_interval(differences[0], least, most))
        return Estimate(*percentiles(differences))


def _verdict(name: str, difference: Estimate) -> str:
    if difference.lower <= 0 <= difference.upper:
        return "unclear" if difference.lower < difference.upper else "same"
    return "better" if (difference.value > 0) == (name == "accuracy") else "worse"
