"""Reliability diagrams: what was predicted against what happened."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import label_name
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L, Labels, as_column
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.metrics.calibration import Binning, Probabilities, per_class_reliability, reliability
from sumtoone.metrics.label_sets import LabelSets
from sumtoone.metrics.reliability_bins import Reliability
from sumtoone.plots import style

_MOST_CLASSES = 48
_VAGUE = 0.5  # a bin whose interval is wider than this says too little to be joined to others
_STRIP = (-0.30, -0.07)  # the counts stand between these heights, under the diagram


def reliability_diagram(
    predictions: style.OneOrMore[Probabilities[L]],
    labels: Labels[L] | LabelSets[L],
    *,
    per_class: bool | Iterable[L] = False,
    bins: int = 15,
    binning: Binning = "equal_width",
    weights: Weights | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Observed frequency against predicted probability, with 95% intervals and each bin's count.

    A bin with so few rows that its interval is wider than 0.5 is drawn faint, and not joined.

    Args:
        predictions: A table, or several for the same rows: `{"before": d, "after": calibrated}`.
        labels: The true class of each row or, for IndependentScores, a set of them.
        per_class: Adds a panel for every class, or for those listed: at most 48.
            IndependentScores have no top-label panel, and are always drawn per class.
        bins: As in `calibration_error`.
        binning: As in `calibration_error`.
        weights: As in `reliability`.
        ax: Where to draw. Several panels share out its space, and it becomes the first.
    """
    series: list[tuple[str, Probabilities[L]]] = style.named(predictions, "reliability_diagram")
    tables = [table for _, table in series]
    for name, table in series:
        require_kind(table, (Distribution, IndependentScores), "reliability_diagram")
        tables[0]._classes.columns_in(table._classes, name)
    joint = all(isinstance(table, Distribution) for table in tables)
    chosen = _chosen_classes(tables[0]._classes, per_class, joint)
    options: dict[str, Any] = {"bins": bins, "binning": binning, "weights": weights}
    panels: list[tuple[str, list[Reliability]]] = []
    if joint:
        single = cast("Labels[L]", labels)  # reliability refuses sets
        curves = [reliability(d, single, **options) for d in tables if isinstance(d, Distribution)]
        panels.append(("top label", curves))
    if chosen:
        by_class = [per_class_reliability(table, labels, **options) for table in tables]
        panels += [(label_name(label), [found[label] for found in by_class]) for label in chosen]
    return _draw(panels, [name for name, _ in series], joint, weights is not None, ax)


def _chosen_classes(classes: Classes[L], per_class: bool | Iterable[L], joint: bool) -> list[L]:
    if not isinstance(per_class, bool | np.bool_):
        listed = as_column(per_class, "per_class labels")
        chosen = [classes.labels[classes.position(x, "A per_class label")] for x in listed]
    else:
        chosen = list(classes.canonical.labels) if per_class or not joint else []
    if not (chosen or joint):
        raise ContractError("Scores are drawn per class, and per_class= lists none: list some.")
    if len(chosen) > _MOST_CLASSES:
        raise ContractError(
            f"{len(chosen):,} panels would not be readable: list at most {_MOST_CLASSES} classes "
            "in per_class=, such as the worst by per_class_calibration_error."
        )
    return chosen


def _draw(
    panels: Sequence[tuple[str, list[Reliability]]],
    names: Sequence[str],
    joint: bool,
    weighted: bool,
    ax: Axes | None,
) -> Axes:
    alone = len(panels) == 1
    columns = len(panels) if len(panels) <= 4 else math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    size = (5.4, 5.6) if alone else (2.4 * columns + 1, 2.7 * rows + 0.6)
    ax = style.axes_for(ax, *size)
    counts = np.concatenate([curve.count for _, curves in panels for curve in curves])
    fewest, most = np.ceil(np.log10([counts.min(), counts.max()])).astype(int).tolist()
    decades = min(fewest - 1, most - 2), most
    for place, panel in enumerate(style.split(ax, rows, columns, len(panels))):
        title, curves = panels[place]
        lines = _draw_curves(panel, curves, decades, alone)
        errors = [f"{curve.calibration_error:.3f}" for curve in curves]
        if place == 0 and len(names) > 1:
            errors = [
                f"{style.fold(n, 30 if alone else 16)}: {e}"
                for n, e in zip(names, errors, strict=True)
            ]
        style.add_legend(
            panel,
            list(zip(lines, errors, strict=True)),
            loc="upper left",
            title="calibration error" if place == 0 else None,
            fontsize="small" if alone else "x-small",
            title_fontsize="small" if alone else "x-small",
            handlelength=1.2,
            framealpha=0.6,
        )
        top_label = joint and place == 0
        style.as_typed(
            panel.set_title(
                style.fold(title, 50 if alone else 24),
                fontsize="medium",
                fontweight="bold" if top_label and not alone else "normal",
            )
        )
        if place % columns == 0:
            panel.set_ylabel("observed frequency", y=0.62)
        if place + columns >= len(panels):
            panel.set_xlabel("predicted probability")
        if place % columns == columns - 1:
            _count_axis(panel, decades, "weight" if weighted else "rows")
    return ax


def _draw_curves(
    ax: Axes, curves: Sequence[Reliability], decades: tuple[int, int], alone: bool
) -> list[Artist]:
    ax.plot([0, 1], [0, 1], color=style.GUIDE, linewidth=0.8, linestyle="--")
    ax.axhline(_STRIP[1] + 0.03, color=style.GUIDE, linewidth=0.6)
    lines: list[Artist] = []
    for place, curve in enumerate(curves):
        colour = style.colour(place)
        firm = curve.upper - curve.lower <= _VAGUE
        shades = [(colour, 0.6 if solid else 0.2) for solid in firm]
        ax.vlines(curve.confidence, curve.lower, curve.upper, colors=shades, linewidth=1)
        look: dict[str, Any] = {
            "color": colour,
            "marker": style.marker(place),
            "markersize": 5 if alone else 3,
        }
        # A line across vague or empty bins would show calibration where nothing was measured.
        gaps = np.flatnonzero(curve.bin_lower[1:] > curve.bin_upper[:-1]) + 1
        joined = np.where(firm, [curve.confidence, curve.frequency], np.nan)
        across, up = np.insert(joined, gaps, np.nan, axis=1)
        lines += ax.plot(across, up, linewidth=1.2, **look)
        ax.plot(curve.confidence[~firm], curve.frequency[~firm], linewidth=0, alpha=0.35, **look)
        width = 0.9 * (curve.bin_upper - curve.bin_lower) / len(curves)
        left = curve.bin_lower + place * width
        heights = np.interp(np.log10(curve.count), decades, _STRIP)
        # One artist for all bars: a patch each would take seconds over many panels.
        xs = np.column_stack([left, left, left + width, left + width]).ravel()
        ys = np.where(np.tile([False, True, True, False], len(left)), heights.repeat(4), _STRIP[0])
        ax.fill(xs, ys, facecolor=colour, edgecolor=colour, linewidth=0.4, alpha=0.7)
    ticks = np.linspace(0, 1, 6 if alone else 3)
    ax.set(xlim=(-0.03, 1.03), ylim=(_STRIP[0], 1.03), xticks=ticks, yticks=ticks)
    return lines


def _count_axis(ax: Axes, decades: tuple[int, int], unit: str) -> None:
    step = math.ceil((decades[1] - decades[0]) / 3)
    powers = range(decades[1], decades[0], -step)
    side = ax.secondary_yaxis("right")
    names = [f"{10**power:,}" if 0 <= power < 7 else f"1e{power}" for power in powers]
    side.set_yticks(np.interp(powers, decades, _STRIP), names, fontsize="x-small")
    side.set_ylabel(unit, y=0.09, fontsize="small")
