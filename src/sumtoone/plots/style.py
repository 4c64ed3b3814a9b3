"""What every picture shares: colours, named series, and text that shows as typed."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text

from sumtoone.contracts.display import label_name
from sumtoone.contracts.kinds import Prediction
from sumtoone.errors import ContractError, WrongKindError

_T = TypeVar("_T")
OneOrMore: TypeAlias = _T | Mapping[str, _T] | Sequence[_T]

# Okabe and Ito's palette, less its yellow, which is faint on white. Seven colours and five
# markers give 35 pairs, and no two neighbours share either.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv"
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


def as_typed(text: Text) -> Text:
    """Keep matplotlib from reading dollar signs as a formula."""
    text.set_parse_math(False)
    text.set_usetex(False)
    return text


def fold(name: str, width: int) -> str:
    """A long name on up to three lines, with the middle of a still longer one left out."""
    if len(name) <= width:
        return name
    lines = textwrap.wrap(name, width)
    return "\n".join(lines if len(lines) <= 3 else [*lines[:2], f"…{name[1 - width :]}"])


def add_legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **options: Any) -> Legend:
    """A legend whose names show as typed. Given directly, some with a leading _ would vanish."""
    options.setdefault("fontsize", "small")
    legend = ax.legend([artist for artist, _ in entries], ["-"] * len(entries), **options)
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        as_typed(text).set_text(name)
    return legend
