"""How a linear model came to be: the passes of its fit, and the choice of its penalty."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from sumtoone.contracts.display import label_name
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.linear.model import SoftmaxModel
from sumtoone.plots import style
from sumtoone.reductions.model import ReducedModel
from sumtoone.reductions.one_vs_one import OneVsOneModel

Models: TypeAlias = style.OneOrMore[SoftmaxModel[Any] | ReducedModel[Any]]

_SHORT = 30  # most passes shown on a linear axis, each with its marker
_FEW = 4  # most series whose legend fits inside the axes


def fit_history(models: Models, *, ax: Axes | None = None) -> Axes:
    """Training log loss and the size of the coefficients after each pass of a fit.

    Under separation, the loss creeps down while the coefficients grow without end. Fits by
    `GradientAscent` also show accuracy. A cross-validated fit starts near its optimum, and so
    has little history.

    Args:
        models: A fitted linear model, a list of them, or a dict by the names to show.
            A reduction gives a curve for each of its binary fits, at most 35.
        ax: Where to draw. The panels share out its space, and it becomes the first.
    """
    series = _linear_models(models, "fit_history")
    measures = {"loss": "training log loss", "slope_norm": "coefficient norm"}
    if any(model.history.accuracy is not None for _, model in series):
        measures["accuracy"] = "training accuracy"
    panels = _panels(ax, list(measures.values()), "pass", [name for name, _ in series])
    longest = max(len(model.history) for _, model in series)
    entries: list[tuple[Artist, str]] = []
    for place, (name, model) in enumerate(series):
        passes = np.arange(1, len(model.history) + 1)
        marked = np.unique(np.geomspace(1, len(passes) or 1, 12).round().astype(np.intp)) - 1
        look = _look(place)
        if len(passes) > _SHORT:
            look["markevery"] = marked.tolist()
        lines = [
            panel.plot(passes, values, **look)[0]
            for panel, measure in zip(panels, measures, strict=True)
            if (values := getattr(model.history, measure)) is not None
        ]
        entries.append((lines[0], f"{name} ({model.report.status.replace('_', ' ')})"))
    if longest > _SHORT:
        panels[0].set_xscale("log")
        panels[0].xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    else:
        panels[0].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend(panels, entries)
    return panels[0]


def penalty_path(models: Models, *, ax: Axes | None = None) -> Axes:
    """Held-out log loss, give or take a standard error, at each strength that was tried.

    The chosen strength is ringed. Where it varies, the count of non-zero coefficients is shown too.

    Args:
        models: A linear model whose strength was cross-validated, or several, as in
            `fit_history`.
        ax: Where to draw. The panels share out its space, and it becomes the first.
    """
    series = _linear_models(models, "penalty_path")
    paths = []
    for name, model in series:
        if model.path is None:
            raise ContractError(
                f"{name} has no path, since no strength was cross-validated: fit with "
                "penalty=L2(), L1() or ElasticNet(), no strength, and enough rows to hold some out."
            )
        paths.append(model.path)
    sparse = any(np.ptp(path.nonzero) > 0 for path in paths)
    titles = ["held-out log loss", *["non-zero coefficients"] * sparse]
    panels = _panels(ax, titles, "penalty strength", [name for name, _ in series])
    entries: list[tuple[Artist, str]] = []
    for place, ((name, model), path) in enumerate(zip(series, paths, strict=True)):
        colour, strength = style.colour(place), model.report.strength
        chosen = np.abs(path.strengths - strength).argmin()
        for panel, values in zip(panels, (path.log_loss, path.nonzero), strict=False):
            panel.plot(path.strengths, values, **_look(place))
            panel.scatter(strength, values[chosen], 130, "none", edgecolors=colour, zorder=3)
        band = path.log_loss - path.standard_error, path.log_loss + path.standard_error
        shade = 0.2 if len(series) <= _FEW else 0.06
        panels[0].fill_between(path.strengths, *band, color=colour, alpha=shade, linewidth=0)
        entries.append((panels[0].lines[-1], f"{name} (chose {strength:.3g})"))
    panels[0].set_xscale("log")
    _legend(panels, entries)
    return panels[0]


def _linear_models(models: Models, caller: str) -> list[tuple[str, SoftmaxModel[Any]]]:
    given: list[tuple[str, object]] = style.named(models, caller)
    series = []
    for name, model in given:
        for part, fit in (
            _binary_models(model) if isinstance(model, ReducedModel) else [("", model)]
        ):
            if not isinstance(fit, SoftmaxModel):
                raise WrongKindError(
                    f"{caller} needs a fitted linear model, not {type(fit).__name__}: pass what "
                    "SoftmaxRegression().fit(X, y) returns, or a reduction of BinaryLogistic."
                )
            series.append(((f"{name}: {part}" if len(given) > 1 else part) if part else name, fit))
    if len(series) > style.MOST_SERIES:
        raise ContractError(
            f"{len(series):,} fits cannot be told apart in one picture: pass a dict of at most "
            f"{style.MOST_SERIES}. A reduction keeps its fits in .models."
        )
    return series


def _binary_models(model: ReducedModel[Any]) -> Sequence[tuple[str, object]]:
    names = list(map(label_name, model.classes))
    if isinstance(model, OneVsOneModel):
        names = [" vs ".join(map(label_name, pair)) for pair in model.pairs]
    return list(zip(names, model.models, strict=True))


def _panels(
    ax: Axes | None, titles: Sequence[str], across: str, names: Sequence[str]
) -> list[Axes]:
    """A panel for each title, on one horizontal axis: stacked, or abreast beside a tall legend."""
    count, stacked = len(titles), len(names) <= _FEW
    legend = style.legend_width([f"{name} (and its outcome)" for name in names])
    size = (6.4, 2.6 + 1.4 * count) if stacked else (4 * count + legend, 4.8)
    ax = style.axes_for(ax, *size)
    panels = style.split(ax, count if stacked else 1, 1 if stacked else count, count)
    for panel, title in zip(panels, titles, strict=True):
        panel.set_ylabel(title)
        panel.ticklabel_format(axis="y", useOffset=False)
        if panel is not ax:
            panel.sharex(ax)
        if stacked and panel is not panels[-1]:
            panel.tick_params(which="both", labelbottom=False)
        else:
            panel.set_xlabel(across)
    return panels


def _look(place: int) -> dict[str, Any]:
    return {"color": style.colour(place), "marker": style.marker(place), "markersize": 4}


def _legend(panels: Sequence[Axes], entries: Sequence[tuple[Artist, str]]) -> None:
    if len(entries) <= _FEW:
        style.add_legend(panels[0], [(line, style.fold(name, 44)) for line, name in entries])
    else:
        style.add_side_legend(panels[-1], entries)
