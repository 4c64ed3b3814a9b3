"""What a fit says about itself."""

from dataclasses import dataclass, fields
from typing import Literal, TypeAlias, get_args

import numpy as np

from sumtoone.contracts.display import counted, text_table
from sumtoone.contracts.inputs import as_numbers, is_real, whole_number
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats, seal

Status: TypeAlias = Literal["converged", "separated", "iteration_limit", "stalled"]


def own_array(values: object, name: str, shape: tuple[int | None, ...]) -> Floats:
    """A sealed float64 copy for a record's field, finite and of this shape (None: any size)."""
    array = as_numbers(values, name, "A model").astype(np.float64, order="C")
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not (fits and np.isfinite(array).all()):
        raise ContractError(
            f"The {name} must be finite, with shape {shape}; they have shape {array.shape}."
        )
    return seal(array)


@dataclass(frozen=True, repr=False)
class FitReport(Record):
    """Whether a fit reached its optimum.

    Attributes:
        status: "converged"; "separated" if no finite optimum exists; "iteration_limit"; or
            "stalled" if rounding stopped all progress.
        iterations: Newton steps, or passes of `GradientAscent`, in the final fit.
        strength: The penalty's strength, given or chosen. It is 0 without a penalty.
        objective: The weighted mean log loss plus the penalty, at the fitted parameters.
        message: What else there is to say: how the strength was chosen, or what to do next.
    """

    status: Status
    iterations: int
    strength: float
    objective: float
    message: str = ""

    def __post_init__(self) -> None:
        whole_number(self.iterations, "iterations", 0)
        if self.status not in get_args(Status) or not isinstance(self.message, str):
            raise ContractError(f"A report's status is one of {get_args(Status)}, with a message.")
        if not (is_real(self.strength) and is_real(self.objective)):
            raise ContractError("A report's strength and objective are finite numbers.")

    @property
    def converged(self) -> bool:
        """Whether the parameters are at a finite optimum."""
        return self.status == "converged"

    def __repr__(self) -> str:
        outcome = "converged" if self.converged else f"not converged ({self.status})"
        penalty = f"strength {self.strength:.3g}" if self.strength else "no penalty"
        steps = counted(self.iterations, "iteration")
        return f"FitReport: {outcome} after {steps}, {penalty}. {self.message}".rstrip()


class _Columns(Record):
    """A record whose fields are arrays of one length, or None."""

    def __post_init__(self) -> None:
        length = None
        for name in (field.name for field in fields(self)):  # type: ignore[arg-type]
            if (values := getattr(self, name)) is not None or length is None:
                array = own_array(values, name, (length,))
                length = len(array)
                self._settle(**{name: array})


@dataclass(frozen=True, eq=False, repr=False)
class FitHistory(_Columns):
    """The fit after each pass: entry `i` is after pass `i + 1`.

    Attributes:
        loss: The weighted mean log loss on the training rows, without the penalty.
        slope_norm: The Euclidean norm of the coefficients, in the units that the penalty sees.
        accuracy: Weighted training accuracy. Only `GradientAscent` records it.
    """

    loss: Floats
    slope_norm: Floats
    accuracy: Floats | None = None

    def __len__(self) -> int:
        return len(self.loss)

    def __repr__(self) -> str:
        marks = sorted({len(self), *(10**power for power in range(9))} - {0})
        lines = [["pass", "loss", "slope norm", "accuracy"]]
        for i in (mark - 1 for mark in marks if mark <= len(self)):
            accuracy = "-" if self.accuracy is None else f"{self.accuracy[i]:.3f}"
            lines.append([str(i + 1), f"{self.loss[i]:.3f}", f"{self.slope_norm[i]:.1f}", accuracy])
        return f"FitHistory: {counted(len(self), 'pass')}\n{text_table(lines, left=0)}"


@dataclass(frozen=True, eq=False, repr=False)
class PenaltyPath(_Columns):
    """The strengths that cross-validation tried, strongest first.

    Attributes:
        strengths: Each strength.
        log_loss: The weighted mean log loss of the held-out rows.
        standard_error: Its standard error over those rows.
        nonzero: Coefficients that are not zero, averaged over the folds.
    """

    strengths: Floats
    log_loss: Floats
    standard_error: Floats
    nonzero: Floats

    def __len__(self) -> int:
        return len(self.strengths)

    def __repr__(self) -> str:
        lines = [["strength", "held-out log loss", "+-", "non-zero", ""]]
        rows = zip(self.strengths, self.log_loss, self.standard_error, self.nonzero, strict=True)
        for place, (strength, loss, error, count) in enumerate(rows):
            mark = "<- chosen" if place == self.log_loss.argmin() else ""
            lines.append([f"{strength:.3g}", f"{loss:.4f}", f"{error:.4f}", f"{count:.0f}", mark])
        return f"PenaltyPath\n{text_table(lines, left=0)}"
