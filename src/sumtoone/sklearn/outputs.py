"""An estimator's numbers on the most exact scale that it offers, and the ways to combine them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from sumtoone.numerics import links
from sumtoone.numerics.arrays import Floats, Indices, row_sums


class Scale(Enum):
    PROBABILITIES = auto()
    LOGITS = auto()  # one softmax across the row gives probabilities
    LOG_ODDS = auto()  # a sigmoid of each cell does


@dataclass(frozen=True, eq=False)
class Output:
    """A row for each case and a column for each class, not validated yet."""

    scale: Scale
    values: Floats

    def probabilities(self) -> Floats:
        if self.scale is Scale.LOGITS:
            return links.softmax_rows(self.values.__getitem__, self.values.shape[:2])[0]
        if self.scale is Scale.LOG_ODDS:
            return links.sigmoid(self.values)
        return self.values.astype(np.float64, copy=False)

    def logs(self) -> Floats:
        """Log probabilities, exact where the probabilities underflow."""
        if self.scale is Scale.LOGITS:
            totals: Floats = np.asarray(np.logaddexp.reduce(self.values, axis=1))
            return self.values - totals[:, None]
        if self.scale is Scale.LOG_ODDS:
            return links.log_sigmoid(self.values)
        return links.log(self.probabilities())

    def log_odds(self) -> Floats:
        """Each class against the rest."""
        if self.scale is Scale.LOG_ODDS:
            return self.values
        if self._is_two_sided():
            return self.values - self.values[:, ::-1]
        return self.logs() - self.complement().logs()

    def complement(self) -> "Output":
        """1 - p for each cell."""
        if self.scale is Scale.LOG_ODDS:
            return Output(self.scale, -self.values)
        if self._is_two_sided():
            return Output(self.scale, self.values[:, ::-1])
        return Output(Scale.PROBABILITIES, 1.0 - self.probabilities())

    def widen(self, columns: Indices, width: int) -> "Output":
        """As `columns` of a wider table, whose other classes have probability 0."""
        if len(columns) == width:
            return self
        absent = 0.0 if self.scale is Scale.PROBABILITIES else -np.inf
        wide = np.full((len(self.values), width), absent)
        wide[:, columns] = self.values
        return Output(self.scale, wide)

    def _is_two_sided(self) -> bool:
        return self.scale is Scale.LOGITS and self.values.shape[1] == 2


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


def average(members: Iterable[tuple[Output, float]], joint: bool) -> Output:
    """The mean of members' probabilities under positive weights, with none lost to rounding."""
    yes, no = _Total(), _Total()
    for output, weight in members:
        yes.add(output, weight)
        if not joint:
            no.add(output.complement(), weight)
    # The total weight is the same in every cell, so it cancels on either scale.
    if joint:
        return Output(Scale.LOGITS, yes.logs())
    return Output(Scale.LOG_ODDS, yes.logs() - no.logs())


class _Total:
    """A running sum of probabilities. The log scale is slow, so only rows that need it use it."""

    def __init__(self) -> None:
        self._sum = self._logs = np.empty((0, 0))
        self._rows: Indices | None = None  # those with a cell that has underflowed so far

    def add(self, output: Output, weight: float) -> None:
        part = weight * output.probabilities()
        if self._rows is None:
            self._sum = part
            self._rows = np.flatnonzero(row_sums(links.underflowed(part).astype(np.float64)))
            self._logs = np.full((len(self._rows), part.shape[1]), -np.inf)
        else:
            self._sum += part
        if len(self._rows):
            still = links.underflowed(self._sum[self._rows]).any(axis=1)
            self._rows = self._rows[still]
            logs = Output(output.scale, output.values[self._rows]).logs() + np.log(weight)
            self._logs = np.logaddexp(self._logs[still], logs)

    def logs(self) -> Floats:
        logs = links.log(self._sum)
        logs[self._rows] = self._logs
        return logs
