"""Which class a model picks, over the plane of two features."""

from typing import Any, Protocol

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.ndimage import distance_transform_cdt

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, label_name
from sumtoone.contracts.inputs import is_frame, require_same_index, whole_number
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.table import Table
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.linear.features import Features, column_name, read_features, require_finite
from sumtoone.numerics.arrays import Floats, Indices, Mask, row_blocks
from sumtoone.plots import style

_MOST_POINTS = 5000
_INK = "#222222"


class Predictor(Protocol[L]):
    """Any fitted model that predicts one of our tables."""

    def predict(self, X: Any, /) -> Table[L]: ...


def decision_map(
    models: style.OneOrMore[Predictor[L]],
    X: Features,
    y: Labels[L] | None = None,
    *,
    resolution: int = 400,
    ax: Axes | None = None,
) -> Axes:
    """The top class at each point of the plane, under the rows of X.

    With two models the colours are the first one's. Where they disagree, the plane is hatched
    and the rows are ringed, and the title counts both.

    Args:
        models: A model fitted on two features, or two such, in a list or a dict by name.
            They have the same classes, at most 35.
        X: Rows with those two features. All are counted, and at most 5,000 are drawn.
        y: The true classes, to colour the rows by.
        resolution: How many points to try along each axis, from 10 to 2,000.
        ax: Where to draw. By default, in a new figure.
    """
    series: list[tuple[str, Predictor[L]]] = style.named(models, "decision_map")
    if len(series) > 2:
        raise ContractError(f"decision_map draws one model or two, not {len(series)}: pick two.")
    resolution = whole_number(resolution, "resolution", 10, 2000)
    require_same_index(X=X, y=y)
    points, names = _read_points(X)
    tables = [_predict(model, X) for _, model in series]
    classes = tables[0]._classes.canonical
    if len(classes) > style.MOST_SERIES:
        raise ContractError(
            f"{len(classes):,} classes cannot be told apart on a map: "
            f"fit a model on at most {style.MOST_SERIES} of them."
        )
    classes.columns_in(tables[-1]._classes, series[-1][0])
    truth = None if y is None else classes.encode(y, len(points))
    xs, ys = (_span(column, resolution) for column in points.T)
    maps = [_map(model, X, xs, ys, classes) for _, model in series]

    borrowed = ax is not None
    ax = style.axes_for(ax, 6.6 + style.legend_width(list(map(label_name, classes.labels))), 5.4)
    keys = _draw_regions(ax, xs, ys, maps[0], classes)
    shown = _sample(len(points))
    entries = _draw_rows(ax, points[shown], None if truth is None else truth[shown], keys)
    title = style.fold(series[0][0], 60)
    if len(series) == 2:
        differ = _tops(tables[0], classes) != _tops(tables[1], classes)
        entries += _draw_disagreement(ax, xs, ys, maps[0] != maps[1], points[shown][differ[shown]])
        title = style.fold(f"{series[0][0]} (colours) and {series[1][0]}", 60) + (
            f"\ndisagree on {differ.sum():,} of {counted(len(points), 'row')} "
            f"and {(maps[0] != maps[1]).mean():.1%} of the map"
        )
    style.as_typed(ax.set_title(title, fontsize="medium"))
    style.as_typed(ax.set_xlabel(style.fold(names[0], 60)))
    style.as_typed(ax.set_ylabel(style.fold(names[1], 50)))
    ax.set(xlim=(xs[0], xs[-1]), ylim=(ys[0], ys[-1]))
    if borrowed and len(entries) <= 7:  # the room beside the caller's axes may be taken
        style.add_legend(ax, [(mark, style.fold(key, 28)) for mark, key in entries], loc="best")
    else:
        style.add_side_legend(ax, entries)
    return ax


def _read_points(X: Features) -> tuple[Floats, list[str]]:
    features = read_features(X, "decision_map")
    if features.shape[0] == 0:
        raise ContractError("decision_map spans the rows of X, and there are no rows: give some.")
    if features.shape[1] != 2:
        raise ContractError(
            f"decision_map needs exactly two features, and X has {features.shape[1]}: fit a model "
            "on two columns, or on two principal components."
        )
    cells = features.cells
    points = np.asarray(cells if isinstance(cells, np.ndarray) else cells.toarray(), np.float64)
    require_finite(points, range(len(points)), features.names)
    return points, [column_name(features.names, column) for column in range(2)]


def _predict(model: Predictor[L], X: object) -> Table[L]:
    table = model.predict(X) if hasattr(model, "predict") else None
    if not isinstance(table, Table):
        raise WrongKindError(
            f"decision_map needs a fitted sumtoone model, not {type(model).__name__}: call "
            ".fit(X, y) on a learner, or wrap an estimator with sumtoone.sklearn."
        )
    return table


def _tops(table: Table[L], classes: Classes[L]) -> Indices:
    return classes.encode(table.classes).take(table._top_columns())


def _span(column: Floats, resolution: int) -> Floats:
    lowest, highest = column.min(), column.max()
    margin = 0.06 * (highest - lowest) or max(1.0, 0.06 * abs(lowest))
    return np.linspace(lowest - margin, highest + margin, resolution)


def _map(model: Predictor[L], X: Any, xs: Floats, ys: Floats, classes: Classes[L]) -> Indices:
    """The top class at each grid point. A model gets the grid in the container that X came in."""
    import narwhals as nw

    grid = np.column_stack([np.tile(xs, len(ys)), ys.repeat(len(xs))])
    found = []
    for rows in row_blocks(len(grid), 1, 8192):
        part: object = grid[rows]
        if is_frame(X):
            frame = nw.from_native(X, eager_only=True)
            columns = dict(zip(frame.columns, grid[rows].T, strict=True))
            part = nw.from_dict(columns, backend=frame.implementation).to_native()
        found.append(_tops(_predict(model, part), classes))
    return np.concatenate(found).reshape(len(ys), len(xs))


def _sample(rows: int) -> Indices:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, _MOST_POINTS), replace=False))


def _draw_regions(
    ax: Axes, xs: Floats, ys: Floats, tops: Indices, classes: Classes[L]
) -> list[str]:
    """Tint, outline and name each region, so that colour is never the only clue.

    Returns each class's line in the legend. Names too long for the map are keyed by number.
    """
    tints = 0.78 + 0.22 * to_rgba_array([style.colour(k) for k in range(len(classes))])[:, :3]
    extent = xs[0], xs[-1], ys[0], ys[-1]
    ax.imshow(tints[tops], extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    names = [label_name(label) for label in classes.labels]
    direct = max(map(len, names)) <= (12 if len(names) <= 7 else 3)
    for k in np.unique(tops).tolist():
        inside = tops == k
        if not inside.all():
            ax.contour(xs, ys, inside, [0.5], colors=style.GUIDE, linewidths=0.7)
        depth = np.asarray(distance_transform_cdt(np.pad(inside, 1)))[1:-1, 1:-1]
        deepest = np.argwhere(depth == depth.max())
        row, column = deepest[len(deepest) // 2]
        tag = ax.text(
            xs[column],
            ys[row],
            names[k] if direct else str(k + 1),
            ha="center",
            va="center",
            fontsize="small",
            bbox={
                "boxstyle": "round,pad=0.15",
                "facecolor": "white",
                "alpha": 0.85,
                "linewidth": 0,
            },
            zorder=5,
        )
        style.as_typed(tag)
    return names if direct else [f"{k}: {name}" for k, name in enumerate(names, 1)]


def _draw_rows(
    ax: Axes, points: Floats, truth: Indices | None, keys: list[str]
) -> list[tuple[Artist, str]]:
    size = 18 if len(points) <= 600 else 7
    if truth is None:
        ax.scatter(points[:, 0], points[:, 1], size, style.GUIDE, linewidths=0)
        return [(Patch(color=style.colour(k), alpha=0.3), key) for k, key in enumerate(keys)]
    entries: list[tuple[Artist, str]] = []
    for k, key in enumerate(keys):
        own, colour, marker = points[truth == k], style.colour(k), style.marker(k)
        ax.scatter(own[:, 0], own[:, 1], size, colour, marker=marker, linewidths=0, zorder=3)
        entries.append((Line2D([], [], color=colour, marker=marker, linestyle=""), key))
    return entries


def _draw_disagreement(
    ax: Axes, xs: Floats, ys: Floats, differ: Mask, points: Floats
) -> list[tuple[Artist, str]]:
    if differ.any():
        hatched = ax.contourf(xs, ys, differ, [0.5, 1.5], colors="none", hatches=["////"])
        hatched.set(edgecolor=style.GUIDE, linewidth=0.5)
    rings = ax.scatter(
        points[:, 0], points[:, 1], 60, "none", edgecolors=_INK, linewidths=0.8, zorder=4
    )
    return [
        (Patch(fill=False, hatch="////", edgecolor=style.GUIDE), "models disagree"),
        (rings, "row in dispute"),
    ]
