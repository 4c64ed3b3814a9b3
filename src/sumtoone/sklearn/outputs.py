"""An estimator's numbers on the most exact scale that it offers, and the ways to combine them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from sumtoone.numerics import links
from sumtoone.numerics.arrays import Floats, Indices


class Scale(Enum):
    PROBABILITIES = auto()
    LOGITS = auto()  # one softmax across the row gives probabilities
    LOG_ODDS = auto()  # a sigmoid of each cell does


@dataclass(frozen=True, eq=False)
class Output:
    """A row for each case and a column for each class, not validated yet."""

    scale: Scale
    values: Floats

    def log_odds(self) -> Floats:
        """Each class against the rest."""
        if self.scale is Scale.LOG_ODDS:
            return self.values
        if self.scale is Scale.LOGITS and self.values.shape[1] == 2:
            return self.values - self.values[:, ::-1]
        yes, no = self.logs()
        return yes - no

    def logs(self) -> tuple[Floats, Floats]:
        """log(p) and log(1 - p) for each cell."""
        if self.scale is Scale.LOG_ODDS:
            yes = links.log_sigmoid(self.values)
            return yes, links.log_sigmoid(-self.values)
        if self.scale is Scale.LOGITS:
            yes = self.values - self.values.max(axis=1, keepdims=True)
            yes -= np.log(np.exp(yes).sum(axis=1, keepdims=True))
            shares = np.exp(yes)
        else:
            shares = self.values.astype(np.float64, copy=False)
            yes = links.log(shares)
        two_sided = self.scale is Scale.LOGITS and shares.shape[1] == 2
        return yes, yes[:, ::-1] if two_sided else links.log(1.0 - shares)


def from_margins(margins: ArrayLike, scale: Scale, factor: float = 1.0) -> Output:
    """Margins on `scale`. A single column is the log odds of the second of two classes."""
    values = np.asarray(margins, np.float64)
    if factor != 1.0:
        values = factor * values
    if values.ndim == 2:
        return Output(scale, values)
    logits = np.zeros((len(values), 2))
    logits[:, 1] = values
    return Output(Scale.LOGITS, logits)


def side_by_side(answers: list[tuple[Output, int | None]]) -> Output:
    """One column from each yes/no model: its column for yes, or None if it never saw a yes."""
    exact = any(output.scale is not Scale.PROBABILITIES for output, _ in answers)
    values = np.full((len(answers), len(answers[0][0].values)), -np.inf if exact else 0.0)
    for place, (output, yes) in enumerate(answers):
        if yes is not None:
            values[place] = (output.log_odds() if exact else output.values)[:, yes]
    return Output(Scale.LOG_ODDS if exact else Scale.PROBABILITIES, values.T)


def average(members: Iterable[tuple[Output, Indices, float]], width: int, joint: bool) -> Output:
    """The weighted mean of members' probabilities, taken on the log scale so that none is lost.

    Each member comes with the columns of the classes that it saw, and its positive weight. It
    gives the others probability 0.
    """
    total_yes: Floats | float = -np.inf
    total_no: Floats | float = -np.inf
    for output, columns, weight in members:
        yes, no = output.logs()
        total_yes = np.logaddexp(total_yes, _widen(yes, columns, width, -np.inf) + np.log(weight))
        if not joint:
            total_no = np.logaddexp(total_no, _widen(no, columns, width, 0.0) + np.log(weight))
    # The total weight is the same in every cell, so it cancels on either scale.
    if joint:
        return Output(Scale.LOGITS, np.asarray(total_yes))
    return Output(Scale.LOG_ODDS, np.asarray(total_yes - total_no))


def _widen(logs: Floats, columns: Indices, width: int, absent: float) -> Floats:
    if len(columns) == width:
        return logs
    wide = np.full((len(logs), width), absent)
    wide[:, columns] = logs
    return wide
