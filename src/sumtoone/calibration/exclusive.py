"""What the calibrators of exclusive classes share: Logits or a Distribution in, a Distribution out.

A logit of -inf masks a class, which stays at 0. A probability of exactly 0 is what rounding or a
count of votes leaves of a small one, so it is read as small.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from sumtoone.calibration.fitted import FittedCalibrator
from sumtoone.calibration.report import CalibrationReport, sentences
from sumtoone.calibration.sample import Sample, read_sample
from sumtoone.contracts.display import counted
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import Record, require_kind
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.logits import Logits
from sumtoone.errors import ContractError
from sumtoone.linear.report import Status
from sumtoone.numerics.arrays import Floats, pick
from sumtoone.numerics.temperature import Temperature

Exclusive: TypeAlias = Logits[L] | Distribution[L]

_HALF = math.log(0.5)
_HIGHEST_FLOOR = math.log(0.005)  # what rounding to two decimals can hide
_NO_OPTIMUM = {
    "all_correct": (
        "Every row is classed correctly, so no finite optimum exists: the temperature is chosen "
        "as if the next row could be of any class, and is at most 1. Calibrate on more rows, "
        "and on none that trained the model."
    ),
    "worse_than_chance": (
        "The predictions are no better than chance, so no finite optimum exists: the temperature "
        "flattens them. Check that the classes name the right columns."
    ),
}


class ExclusiveCalibrator(Record, ABC):
    """A calibrator that takes Logits or a Distribution."""

    def _read(
        self, predictions: Exclusive[L], labels: object, weights: Weights | None
    ) -> Sample[Exclusive[L]]:
        name = type(self).__name__
        require_kind(predictions, (Logits, Distribution), name)
        sample = read_sample(predictions, labels, weights, name)
        if isinstance(predictions, Logits):
            masked = pick(sample.table._values, sample.truth) == -np.inf
            if masked.any():
                label = sample.table.classes[sample.truth[masked.argmax()]]
                raise ContractError(
                    f"row {sample.rows[masked.argmax()]} masks its true class {show_label(label)} "
                    f"with -inf, and {name} keeps a masked class at 0. Correct the mask or the "
                    "label, or give the row a weight of 0."
                )
        return sample

    @abstractmethod
    def _fit(self, sample: Sample[Exclusive[L]]) -> "FittedExclusive[L]": ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedExclusive(FittedCalibrator[L], ABC):
    """A fitted calibrator that takes Logits or a Distribution."""

    def apply(self, predictions: Exclusive[L]) -> Distribution[L]:
        """Calibrated probabilities. Columns are matched by label, and keep their order."""
        require_kind(predictions, (Logits, Distribution), f"{type(self).__name__}.apply")
        return self._by_label(predictions, self._calibrate)

    @abstractmethod
    def _calibrate(self, predictions: Exclusive[L]) -> Distribution[L]: ...


class Readings:
    """A sample as logits that are infinite only where masked, and the report of a fit to them."""

    def __init__(self, sample: Sample[Exclusive[Any]]) -> None:
        self._sample, self._note, self._impossible = sample, "", 0
        self.logits = logits = sample.table._log_scale()
        self.log_floor = _HIGHEST_FLOOR
        if isinstance(sample.table, Logits):
            return
        lowest = float(logits.min())
        if lowest == -np.inf:
            zeros = logits == -np.inf
            lowest = float(logits.min(where=~zeros, initial=0.0))
            self._impossible = int((pick(logits, sample.truth) == -np.inf).sum())
            logits[zeros] = min(lowest + _HALF, _HIGHEST_FLOOR)
            self._note = (
                f"Probabilities of exactly 0 ({counted(int(zeros.sum()), 'cell')}, "
                f"{self._impossible:,} at the true class) are read as rounded, with a log "
                f"probability of {logits.min():.4g}."
            )
        self.log_floor = min(lowest + _HALF, _HIGHEST_FLOOR)

    def report(
        self,
        before: float,
        after: float,
        status: Status,
        iterations: int,
        note: str,
        in_sample: bool = True,
    ) -> CalibrationReport:
        """`before` is the loss of these logits."""
        return CalibrationReport(
            status=status,
            iterations=iterations,
            rows=len(self.logits),
            score="log loss",
            before=math.inf if self._impossible else before,
            after=after,
            in_sample=in_sample,
            message=sentences(note, self._note),
        )


def read_logits(table: Exclusive[Any], rows: slice, log_floor: float) -> Floats:
    """Some rows as `Readings` has them. A zero stays below the rest of its row."""
    logits = table._log_scale(rows)
    if isinstance(table, Distribution) and logits.min() == -np.inf:
        zeros = logits == -np.inf
        lowest = logits.min(axis=1, where=~zeros, initial=0.0, keepdims=True)
        np.copyto(logits, np.minimum(lowest + _HALF, log_floor), where=zeros)
    return logits


def verdict(fit: Temperature) -> tuple[Status, str]:
    """The status of a temperature, and what to say about it."""
    if fit.outcome == "all_correct" or fit.outcome == "worse_than_chance":
        return "separated", _NO_OPTIMUM[fit.outcome]
    return fit.outcome, ""
