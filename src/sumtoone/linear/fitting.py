"""The ways from a design to parameters: with a penalty, without one, or by plain ascent."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sumtoone.contracts.labels import show_labels
from sumtoone.linear.ascent import GradientAscent, ascend
from sumtoone.linear.design import Design
from sumtoone.linear.diagnosis import describe_columns, describe_separation, left_out
from sumtoone.linear.features import column_name
from sumtoone.linear.inference import Inference
from sumtoone.linear.information import Optimum, confirm, standard_errors
from sumtoone.linear.objective import Objective, Point
from sumtoone.linear.outliers import has_wild_values, robust
from sumtoone.linear.redundancy import independent
from sumtoone.linear.report import FitHistory, FitReport, Status
from sumtoone.linear.scaling import Scaling, Standardize
from sumtoone.linear.separation import (
    Separation,
    classes_all_rows,
    find_separation,
    split_by_one_column,
)
from sumtoone.linear.solve import solve
from sumtoone.linear.steps import LARGEST_MATRIX, NewtonSteps
from sumtoone.linear.training import TrainingSet
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.newton import Minimum, minimise

_ADVICE = {
    "converged": "",
    "iteration_limit": "The solver ran out of iterations: use a stronger penalty.",
    "stalled": "Rounding stopped the solver short of the optimum: use a stronger penalty, or "
    "drop columns that are almost copies of others.",
}
_FEW_STEPS = 30
_BEYOND_REACH = (
    "The classes overlap, so an optimum exists, but rounding hides it: the overlap is slight, or "
    "the weights or the values span too many powers of ten. Use a penalty, such as L2()."
)
_UNDECIDED = (
    "The classes come so near to being separated that the solver cannot tell whether they are, "
    "and the coefficients cannot be trusted either way. Use a penalty, such as L2()."
)


@dataclass(frozen=True, eq=False)
class Solution:
    """Parameters in the units of `scaling`, with no row for a pinned class."""

    theta: Floats
    scaling: Scaling
    report: FitReport
    history: FitHistory
    inference: Inference | None = None


def fit_penalised(
    design: Design,
    strength: float,
    mix: float,
    pinned: bool,
    start: Floats | None,
    advance: Callable[[], None],
) -> Solution:
    """A penalty always leaves a finite optimum."""
    fit = _Fit(design, advance)
    return fit.solution(_report(fit.run(strength, mix, pinned, start), strength))


def fit_unpenalised(design: Design, data: TrainingSet, advance: Callable[[], None]) -> Solution:
    """Maximum likelihood against the first class, without redundant columns, if it exists.

    Most fits prove their own optimum. The others are examined for separation, and if there is
    none, taken further: as they stand, and then in units that outliers have not set.
    """
    classes = len(design.shares)
    chosen = independent(design)
    wide = (classes - 1) * chosen.width > LARGEST_MATRIX
    # One wild row makes columns look alike, and in a wide fit nothing else would catch it.
    if (wide or chosen is not design) and has_wild_values(design):
        chosen = robust(design)
        wide = (classes - 1) * chosen.width > LARGEST_MATRIX
    fit = _Fit(chosen, advance)
    if wide and (pairs := split_by_one_column(design)).any():
        found = Separation.complete(classes) if fit.try_to_split() else Separation(pairs, None)
        return fit.ending("separated", describe_separation(found, data))
    outcome = fit.run(0.0, 0.0, True, None).outcome
    if classes_all_rows(fit.point):
        return fit.ending("separated", describe_separation(Separation.complete(classes), data))
    if not wide and (optimum := fit.confirm(finite=False)):
        return _converged(fit, optimum, data)
    design = robust(design)
    verdict = find_separation(design, advance)
    if isinstance(verdict, Separation):
        return fit.ending("separated", describe_separation(verdict, data))
    if not wide:
        if optimum := fit.confirm(finite=True):
            return _converged(fit, optimum, data)
        again = _Fit(design, advance)
        again.run(0.0, 0.0, True, None)
        if optimum := again.confirm(finite=True):
            return _converged(again, optimum, data)
    elif verdict == "none":
        if outcome == "converged":
            return _converged(fit, None, data)
        return fit.ending(outcome, "An optimum exists, but the solver fell short: use a penalty.")
    return fit.ending("stalled", _BEYOND_REACH if verdict == "none" else _UNDECIDED)


def _converged(fit: "_Fit", optimum: Optimum | None, data: TrainingSet) -> Solution:
    scaling, rows = fit.design.scaling, data.targets.total
    solution = fit.ending("converged", describe_columns(scaling, data.names))
    if not math.isfinite(rows):
        return solution
    shares = fit.design.shares
    inference = Inference(
        rows=rows,
        null_loss=-float(shares @ np.log(shares)),
        redundant=tuple(left_out(scaling)),
        standard_errors=None if optimum is None else standard_errors(optimum, scaling, rows),
    )
    return replace(solution, inference=inference)


def fit_by_ascent(
    solver: GradientAscent,
    design: Design,
    data: TrainingSet,
    strength: float,
    pinned: bool,
    standardize: Standardize,
    reference: int | None,
) -> Solution:
    """An ascent cannot tell slow progress from separation, so Newton's method is asked."""
    objective = Objective(design, design.scaling.ridge(strength), pinned)
    # Under a penalty, holding a class at zero would change the optimum.
    minimum, history = ascend(
        solver, objective, standardize, None if strength or pinned else reference
    )
    report = _report(minimum, strength)
    if not report.converged:
        report = replace(report, message="Allow more passes, or leave solver= out.")
    solution = Solution(minimum.point.theta, design.scaling, report, history)
    if strength:
        return solution
    best = fit_unpenalised(design, data, lambda: None)
    if not best.report.converged:
        report = replace(report, status=best.report.status, message=best.report.message)
    elif report.converged and report.objective > best.report.objective + 1e-6:
        message = "The gradient is small, but the optimum is far: leave solver= out."
        report = replace(report, status="stalled", message=message)
    elif report.converged and len(best.scaling.kept) == len(design.scaling.kept):
        report = replace(report, message=best.report.message)
        solution = replace(solution, inference=best.inference)
    elif report.converged:
        names = show_labels(column_name(data.names, column) for column in left_out(best.scaling))
        message = f"Constant or redundant: {names}. For standard errors, leave solver= out."
        report = replace(report, message=message)
    return replace(solution, report=report)


class _Fit:
    """Newton's method on one design, and a record of where it went."""

    def __init__(self, design: Design, advance: Callable[[], None]) -> None:
        self.design, self._advance = design, advance
        self._losses: list[float] = []
        self._norms: list[float] = []

    def watch(self, point: Point) -> None:
        self.point = point
        self._losses.append(point.loss)
        self._norms.append(self.design.scaling.slope_norm(point.theta))
        self._advance()

    def run(
        self, strength: float, mix: float, pinned: bool, start: Floats | None
    ) -> Minimum[Point]:
        minimum = solve(self.design, strength, mix, pinned, start, watch=self.watch)
        self.point = minimum.point
        return minimum

    def confirm(self, finite: bool) -> Optimum | None:
        return confirm(self._likelihood(), self.point, self.watch, finite)

    def try_to_split(self) -> bool:
        """Whether a few steps class every row right. With no optimum to reach, more are waste."""
        objective = self._likelihood()

        def enough(point: Point) -> bool:
            return len(self._losses) >= _FEW_STEPS or classes_all_rows(point)

        steps = NewtonSteps(objective)
        self.point = minimise(objective, steps, objective.zeros(), enough, self.watch).point
        return classes_all_rows(self.point)

    def _likelihood(self) -> Objective:
        return Objective(self.design, np.zeros(self.design.width), True)

    def solution(self, report: FitReport) -> Solution:
        history = FitHistory(np.array(self._losses), np.array(self._norms))
        return Solution(self.point.theta, self.design.scaling, report, history)

    def ending(self, status: Status, message: str) -> Solution:
        """The solution of an unpenalised fit."""
        return self.solution(FitReport(status, len(self._losses), 0.0, self.point.value, message))


def _report(minimum: Minimum[Point], strength: float) -> FitReport:
    outcome = minimum.outcome
    return FitReport(outcome, minimum.iterations, strength, minimum.point.value, _ADVICE[outcome])
