"""What a fitted calibrator says about itself."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, final, get_args

from sumtoone.contracts.display import counted, show_number
from sumtoone.contracts.inputs import whole_number
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError
from sumtoone.linear.report import Status

Score: TypeAlias = Literal["log loss", "binary log loss"]


@final
@dataclass(frozen=True, repr=False, kw_only=True)
class CalibrationReport(Record):
    """Whether a calibrator reached its optimum, and what it gained.

    Attributes:
        status: "converged"; "separated" if no finite optimum exists; "iteration_limit"; or
            "stalled" if rounding stopped all progress.
        iterations: Newton steps. With a fit for each column, the most that any took.
        rows: The calibration rows of positive weight.
        score: The proper score that `before` and `after` are in.
        before: The score of the predictions as given. It may be infinite.
        after: The score of the calibrated predictions.
        in_sample: Whether `after` comes from the rows that were fitted, and so flatters.
        message: What else there is to say, such as how exact zeros were read.
    """

    status: Status
    iterations: int
    rows: int
    score: Score
    before: float
    after: float
    in_sample: bool = True
    message: str = ""

    def __post_init__(self) -> None:
        whole_number(self.iterations, "iterations", 0)
        whole_number(self.rows, "rows", 1)
        if not (
            self.status in get_args(Status)
            and self.score in get_args(Score)
            and all(isinstance(x, float) and x == x for x in (self.before, self.after))
            and isinstance(self.in_sample, bool)
            and isinstance(self.message, str)
        ):
            raise ContractError(
                f"A report needs a status from {get_args(Status)}, a score from {get_args(Score)} "
                "with its values before and after, a flag and a message."
            )

    @property
    def converged(self) -> bool:
        """Whether the parameters are at a finite optimum."""
        return self.status == "converged"

    def __repr__(self) -> str:
        change = f"{self.score} {show_number(self.before)} -> {show_number(self.after)}"
        basis = "in-sample" if self.in_sample else "cross-validated"
        outcome = "converged" if self.converged else f"not converged ({self.status})"
        head = f"CalibrationReport: {change} ({basis}, {counted(self.rows, 'row')}), {outcome}."
        return f"{head}\n{self.message}".rstrip()


def worst(*statuses: Status) -> Status:
    """The status of a fit made of several."""
    return max(statuses, key=get_args(Status).index)


def sentences(*parts: str) -> str:
    """The parts that say something, one after another."""
    return "\n".join(filter(None, parts))
