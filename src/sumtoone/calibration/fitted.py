"""What all fitted calibrators share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from sumtoone.calibration.report import CalibrationReport
from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted
from sumtoone.contracts.inputs import is_real
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, show_labels
from sumtoone.contracts.table import Table
from sumtoone.errors import ContractError
from sumtoone.linear.report import own_array
from sumtoone.numerics.arrays import Floats

_In = TypeVar("_In", bound=Table[Any])
_Out = TypeVar("_Out", bound=Table[Any])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedCalibrator(Record, Generic[L]):
    """The classes that a calibrator was fitted on, and its report."""

    classes: tuple[L, ...]
    report: CalibrationReport

    def __post_init__(self) -> None:
        if not isinstance(self.report, CalibrationReport):
            raise ContractError("A fitted calibrator needs a CalibrationReport.")
        self._settle(classes=self._classes.labels)

    @cached_property
    def _classes(self) -> Classes[L]:
        return Classes(self.classes)

    def _by_label(self, predictions: _In, calibrate: Callable[[_In], _Out]) -> _Out:
        """Calibrate in our column order, and answer in the caller's."""
        calibrated = calibrate(predictions._aligned(self._classes, "the predictions"))
        return calibrated._aligned(predictions._classes, "the predictions")

    def _detail(self) -> str:
        return ""

    def __repr__(self) -> str:
        size = f"{counted(len(self.classes), 'class')} ({show_labels(self.classes)})"
        return f"{type(self).__name__}: {self._detail()}{size}\n{self.report!r}"


def positive(value: Any, name: str) -> float:
    """An option or field that is a finite number above 0."""
    if not (is_real(value) and value > 0):
        raise ContractError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def fraction(value: Any, name: str) -> float:
    """An option or field that lies strictly between 0 and 1."""
    if not (is_real(value) and 0 < value < 1):
        raise ContractError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)


def parameters(values: object, name: str, shape: tuple[int, ...]) -> Floats:
    """A sealed copy of a field, small enough that applying it cannot overflow."""
    array = own_array(values, name, shape)
    if abs(array).max(initial=0.0) > 1e200:
        raise ContractError(f"A calibrator's {name} must lie between -1e200 and 1e200.")
    return array
