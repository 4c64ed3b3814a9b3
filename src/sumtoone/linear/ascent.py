"""Plain gradient ascent, for watching a fit happen."""

from dataclasses import dataclass

import numpy as np

from sumtoone.contracts.inputs import is_real, whole_number
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError, ConvergenceError
from sumtoone.linear.objective import Fitted, Objective, Point
from sumtoone.linear.report import FitHistory
from sumtoone.linear.scaling import Standardize
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.newton import Minimum, Outcome


@dataclass(frozen=True)
class GradientAscent(Record):
    """Fixed steps from zero up the mean log-likelihood, each recorded in `model.history`.

    It is for teaching: the default solver is far faster. It stops early once the largest entry
    of the gradient is under 1e-6. A `reference` class is held at zero during an unpenalised ascent.

    Attributes:
        step: What the gradient is multiplied by.
        passes: The most passes over the data.
    """

    step: float = 1.0
    passes: int = 500

    def __post_init__(self) -> None:
        if not (is_real(self.step) and self.step > 0):
            raise ContractError(f"step must be a positive number, not {self.step!r}.")
        self._settle(step=float(self.step), passes=whole_number(self.passes, "passes", 1))


def ascend(
    solver: GradientAscent, objective: Objective, standardize: Standardize, held: int | None
) -> tuple[Minimum[Point], FitHistory]:
    """Run the ascent in the units that `standardize` asks for. Row `held` stays at zero."""
    scaling = objective.design.scaling
    # A change of (slopes, intercept) in those units is this change of the design's parameters.
    stretch = np.append(scaling.spread / scaling.unit, 1.0)
    lift = np.append((scaling.centre - (scaling.mean if standardize else 0.0)) / scaling.unit, 0.0)
    point = objective(objective.zeros())
    records: list[tuple[float, float, float]] = []
    outcome: Outcome = "iteration_limit"
    with np.errstate(over="ignore", invalid="ignore"):
        while len(records) < solver.passes and outcome != "converged":
            slope: Floats = -(point.gradient * stretch + point.gradient[:, -1:] * lift)
            if held is not None:
                slope[held] = 0.0
            change = slope * stretch
            change[:, -1] += slope @ lift
            point = objective(point.theta + solver.step * change)
            norm = scaling.slope_norm(point.theta)
            if not np.isfinite(point.value + norm):
                raise ConvergenceError(
                    f"Gradient ascent diverged at pass {len(records) + 1}: use a smaller step."
                )
            records.append((point.loss, norm, point.blocks.total(_weight_classed_right)))
            if np.abs(slope).max() < 1e-6:
                outcome = "converged"
    return Minimum(point, outcome, len(records)), FitHistory(*np.array(records).T)


def _weight_classed_right(block: Fitted) -> float:
    right = block.probabilities.argmax(axis=0) == block.rows.source.truth
    return float(block.rows.weights @ right)
