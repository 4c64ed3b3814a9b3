"""What every picture shares: colours, named series, and text that shows as typed."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpec
from matplotlib.legend import Legend
from matplotlib.text import Text

from sumtoone.contracts.display import label_name
from sumtoone.contracts.kinds import Prediction
from sumtoone.errors import ContractError, WrongKindError

_T = TypeVar("_T")
OneOrMore: TypeAlias = _T | Mapping[Any, _T] | Sequence[_T]

# Okabe and Ito's palette, less its yellow, which is faint on white. Seven colours and five
# markers give 35 pairs, and no two neighbours share either.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv"
MOST_SERIES = len(_COLOURS) * len(_MARKERS)
_LEGEND_LETTERS = 36
GUIDE = "#777777"


def colour(series: int) -> str:
    return _COLOURS[series % len(_COLOURS)]


def marker(series: int) -> str:
    return _MARKERS[series % len(_MARKERS)]


def named(given: OneOrMore[_T], caller: str) -> list[tuple[str, _T]]:
    """Each thing with its name: its key in a dict, or else its type."""
    if isinstance(given, Mapping) and not isinstance(given, Prediction):
        pairs = [(label_name(name), thing) for name, thing in given.items()]
    else:
        things: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
        names = [type(thing).__name__ for thing in things]
        if len(set(names)) < len(names):
            names = [f"{name} {place}" for place, name in enumerate(names, 1)]
        pairs = list(zip(names, things, strict=True))
    if not pairs:
        raise ContractError(f"{caller} has nothing to draw: give at least one.")
    return pairs


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's axes, or those of a new figure of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise WrongKindError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    return ax


def split(ax: Axes, rows: int, columns: int, count: int) -> list[Axes]:
    """Panels that fill the space of `ax`, which becomes the first."""
    if count == 1:
        return [ax]
    space, figure = ax.get_subplotspec(), ax.figure
    if space is None:
        left, bottom, right, top = ax.get_position().extents
        space = GridSpec(1, 1, left=left, bottom=bottom, right=right, top=top)[0]
    grid = space.subgridspec(rows, columns)
    ax.set_subplotspec(grid[0])
    return [ax, *(figure.add_subplot(grid[place]) for place in range(1, count))]


def as_typed(text: Text) -> Text:
    """Keep matplotlib from reading dollar signs as a formula."""
    text.set_parse_math(False)
    text.set_usetex(False)
    return text


def fold(name: str, width: int) -> str:
    """A long name on up to three lines, with the middle of a still longer one left out."""
    if len(name) <= width:
        return name
    # textwrap breaks only at spaces and hyphens, so underscores stand in as hyphens.
    lines, rest = [], name
    for line in textwrap.wrap(name.replace("_", "-"), width, drop_whitespace=False):
        lines.append(rest[: len(line)].strip())
        rest = rest[len(line) :]
    return "\n".join(lines if len(lines) <= 3 else [*lines[:2], f"…{name[1 - width :]}"])


def legend_columns(entries: int) -> int:
    return math.ceil(entries / 18)


def legend_width(names: Sequence[str]) -> float:
    """About how many inches a legend beside the axes needs."""
    return legend_columns(len(names)) * (0.6 + 0.06 * min(max(map(len, names)), _LEGEND_LETTERS))


def add_side_legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> Legend:
    """A legend to the right of the axes, where any number of entries hide nothing."""
    columns = legend_columns(len(entries))
    folded = [(artist, fold(name, _LEGEND_LETTERS)) for artist, name in entries]
    return add_legend(
        ax, folded, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns, frameon=False
    )


def add_legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **options: Any) -> Legend:
    """A legend whose names show as typed. Given directly, some with a leading _ would vanish."""
    options.setdefault("fontsize", "small")
    legend = ax.legend([artist for artist, _ in entries], ["-"] * len(entries), **options)
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        as_typed(text).set_text(name)
    return legend
