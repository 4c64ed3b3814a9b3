"""The picture of the contract: which rows sum to one."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.metrics.calibration import Probabilities
from sumtoone.numerics.arrays import row_sums
from sumtoone.plots.style import GUIDE, OneOrMore, add_legend, axes_for, colour, fold, marker, named

_MOST_POINTS = 2000


def row_totals(tables: OneOrMore[Probabilities[Any]], *, ax: Axes | None = None) -> Axes:
    """Each table's row totals, from lowest to highest. A Distribution lies flat at one.

    Args:
        tables: A Distribution or IndependentScores, a list of them, or a dict by the names to show.
        ax: Where to draw. By default, in a new figure.
    """
    series: list[tuple[str, Probabilities[Any]]] = named(tables, "row_totals")
    for name, table in series:
        require_kind(table, (Distribution, IndependentScores), "row_totals")
        if len(table) == 0:
            raise ContractError(f"There are no rows in {name} to draw: give some.")
    ax = axes_for(ax, 6.4, 4)
    ax.axhline(1, color=GUIDE, linewidth=0.8, linestyle=":")
    entries: list[tuple[Artist, str]] = []
    highest = 1.0
    for place, (name, table) in enumerate(series):
        totals = np.sort(row_sums(table.values))
        ranks = np.linspace(0, len(totals) - 1, min(len(totals), _MOST_POINTS)).round()
        (line,) = ax.plot(
            (ranks + 0.5) / len(totals),
            totals[ranks.astype(np.intp)],
            color=colour(place),
            marker=marker(place),
            markersize=5,
            markevery=np.linspace(0, len(ranks) - 1, 9).astype(np.intp).tolist(),
        )
        span = f"{totals[0]:.2f} to {totals[-1]:.2f}"
        entries.append(
            (line, f"{fold(name, 40)}: {'always 1' if isinstance(table, Distribution) else span}")
        )
        highest = max(highest, totals[-1])
    ax.set(xlabel="rows, sorted by total", ylabel="row total", ylim=(0, max(1.1 * highest, 1.4)))
    ax.set_xlim(-0.02, 1.02)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax, entries, loc="best")
    return ax
