"""The ways from a design to parameters: with a penalty, without one, or by plain ascent."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sumtoone.contracts.labels import show_label, show_labels
from sumtoone.linear.ascent import GradientAscent, ascend
from sumtoone.linear.design import Design
from sumtoone.linear.features import column_name
from sumtoone.linear.objective import Objective, Point
from sumtoone.linear.redundancy import independent_columns
from sumtoone.linear.report import FitHistory, FitReport
from sumtoone.linear.scaling import Scaling, Standardize
from sumtoone.linear.separation import Separation, find_separation
from sumtoone.linear.solve import solve
from sumtoone.linear.training import TrainingSet
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.newton import Minimum

_ADVICE = {
    "converged": "",
    "iteration_limit": "The solver ran out of iterations: use a stronger penalty.",
    "stalled": "Rounding stopped the solver short of the optimum: use a stronger penalty, or "
    "drop columns that are almost copies of others.",
}


@dataclass(frozen=True, eq=False)
class Solution:
    """Parameters in the units of `scaling`, with no row for a pinned class."""

    theta: Floats
    scaling: Scaling
    report: FitReport
    history: FitHistory


def fit_penalised(
    design: Design,
    strength: float,
    mix: float,
    pinned: bool,
    start: Floats | None,
    advance: Callable[[], None],
) -> Solution:
    """A penalty always leaves a finite optimum."""
    return _newton(design, strength, mix, pinned, start, advance)[0]


def fit_unpenalised(design: Design, data: TrainingSet, advance: Callable[[], None]) -> Solution:
    """Maximum likelihood against the first class, without redundant columns, if it exists."""
    columns = independent_columns(design)
    if len(columns) < design.width - 1:
        design = design.only(columns)
    solution, point = _newton(design, 0.0, 0.0, True, None, advance)
    report = solution.report
    separation = find_separation(Objective(design, design.scaling.ridge(0.0), True), point)
    if separation is not None:
        report = replace(report, status="separated", message=_describe(separation, data))
    left_out = np.setdiff1d(np.arange(design.scaling.width), design.scaling.kept).tolist()
    if left_out and report.converged:
        names = show_labels(column_name(data.names, column) for column in left_out)
        report = replace(report, message=f"Constant or redundant, so set to 0: {names}.")
    return replace(solution, report=report)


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
    if (
        not strength
        and (verdict := fit_unpenalised(design, data, lambda: None).report).status == "separated"
    ):
        report = replace(report, status="separated", message=verdict.message)
    return Solution(minimum.point.theta, design.scaling, report, history)


def _newton(
    design: Design,
    strength: float,
    mix: float,
    pinned: bool,
    start: Floats | None,
    advance: Callable[[], None],
) -> tuple[Solution, Point]:
    losses: list[float] = []
    norms: list[float] = []

    def watch(point: Point) -> None:
        losses.append(point.loss)
        norms.append(design.scaling.slope_norm(point.theta))
        advance()

    minimum = solve(design, strength, mix, pinned, start, watch=watch)
    history = FitHistory(np.array(losses), np.array(norms))
    solution = Solution(minimum.point.theta, design.scaling, _report(minimum, strength), history)
    return solution, minimum.point


def _report(minimum: Minimum[Point], strength: float) -> FitReport:
    outcome = minimum.outcome
    return FitReport(outcome, minimum.iterations, strength, minimum.point.value, _ADVICE[outcome])


def _describe(separation: Separation, data: TrainingSet) -> str:
    labels = data.targets.classes.labels
    pairs = [f"{show_label(labels[i])} from {show_label(labels[j])}" for i, j in separation.pairs]
    more = f" and {len(pairs) - 6} more pairs" if len(pairs) > 6 else ""
    return (
        f"The classes are separated ({'complete' if separation.complete else 'quasi-complete'} "
        f"separation): the features split {', '.join(pairs[:6])}{more}, so the coefficients grow "
        "without end. Use a penalty, such as the default L2()."
    )
