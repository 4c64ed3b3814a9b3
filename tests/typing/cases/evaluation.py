"""Only a Distribution is evaluated; per-class measures and plots take scores too."""

from enum import Enum
from typing import assert_type

from matplotlib.axes import Axes

from sumtoone import (
    ClassResult,
    Comparison,
    Costs,
    Distribution,
    Estimate,
    Evaluation,
    IndependentScores,
    Logits,
    OneVsRestModel,
    Reliability,
    SoftmaxModel,
    SoftmaxRegression,
    calibration_error,
    evaluate,
    per_class_calibration_error,
    per_class_reliability,
    plots,
    reliability,
)


class Color(Enum):
    RED = 1


class Size(Enum):
    BIG = 1


def measures(
    d: Distribution[Color],
    scores: IndependentScores[Color],
    logits: Logits[Color],
    colors: list[Color],
    sets: list[set[Color]],
    sizes: list[Size],
) -> None:
    assert_type(calibration_error(d, colors, bins=10, binning="equal_mass"), float)
    assert_type(reliability(d, colors), Reliability)
    assert_type(per_class_calibration_error(d, colors), dict[Color, float])
    assert_type(per_class_reliability(scores, sets), dict[Color, Reliability])
    calibration_error(scores, colors)  # rejected
    calibration_error(d, sizes)  # rejected
    calibration_error(d, colors, binning="quantile")  # rejected
    reliability(scores, colors)  # rejected
    per_class_calibration_error(logits, colors)  # rejected
    per_class_reliability(scores, sizes)  # rejected


def audit(
    d: Distribution[Color],
    scores: IndependentScores[Color],
    colors: list[Color],
    costs: Costs[str, Color],
    other_costs: Costs[str, Size],
    other: Evaluation[Size],
) -> None:
    found = evaluate(d, colors, costs=costs)
    assert_type(found, Evaluation[Color])
    assert_type(found.log_loss, Estimate)
    assert_type(found.realized_cost, Estimate | None)
    assert_type(found.per_class[Color.RED], ClassResult)
    assert_type(found.suspect_classes, tuple[Color, ...])
    assert_type(found.compare(found), Comparison)
    evaluate(scores, colors)  # rejected
    evaluate(d, colors, costs=other_costs)  # rejected
    found.compare(other)  # rejected
    found.per_class[Size.BIG]  # rejected


def pictures(
    d: Distribution[Color],
    scores: IndependentScores[Color],
    logits: Logits[Color],
    colors: list[Color],
    sizes: list[Size],
) -> None:
    assert_type(plots.reliability_diagram(d, colors, per_class=[Color.RED]), Axes)
    assert_type(plots.reliability_diagram({"before": scores, "after": d}, colors), Axes)
    assert_type(plots.row_totals([d, scores]), Axes)
    plots.reliability_diagram(logits, colors)  # rejected
    plots.reliability_diagram(d, sizes)  # rejected
    plots.row_totals(logits)  # rejected


def fits(
    model: SoftmaxModel[Color],
    rest: OneVsRestModel[Color],
    X: list[list[float]],
    colors: list[Color],
) -> None:
    assert_type(plots.decision_map(model, X, colors), Axes)
    assert_type(plots.decision_map({"a": model, "b": rest}, X), Axes)
    assert_type(plots.fit_history([model, rest]), Axes)
    assert_type(plots.penalty_path(model), Axes)
    plots.decision_map(SoftmaxRegression(), X)  # rejected
    plots.fit_history(SoftmaxRegression())  # rejected
