"""Calibration rows, read and checked."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.labels import show_labels
from sumtoone.contracts.table import Table
from sumtoone.errors import ContractError
from sumtoone.metrics.evidence import Evidence, effective_rows
from sumtoone.numerics.arrays import Floats, Indices
from sumtoone.numerics.temperature import Temperature, fit_temperature

DISCOUNTED = "its probability is lowered"
_T = TypeVar("_T", bound=Table[Any], covariant=True)
_Given = TypeVar("_Given", bound=Table[Any])


@dataclass(frozen=True, eq=False)
class Sample(Generic[_T]):
    """Rows of positive weight. Columns are in canonical order, so theirs cannot change a fit."""

    table: _T
    truth: NDArray[Any]  # each row's column or, for label sets, a yes/no for each column
    weights: Floats  # they total one
    size: float  # how many unweighted rows would say as much
    rows: Indices  # as the caller numbers them

    @property
    def small(self) -> bool:
        """Whether a few more steps towards an optimum cost next to nothing."""
        return self.size * len(self.table.classes) <= 20_000

    @property
    def unseen(self) -> list[Any]:
        """The classes that no row has."""
        truth, classes = self.truth, self.table._classes
        rows = truth.sum(axis=0) if truth.ndim == 2 else np.bincount(truth, minlength=len(classes))
        return classes.decode(np.flatnonzero(rows == 0))

    def describe_unseen(self, consequence: str) -> str:
        """A note for the report, if any class has no row."""
        if not (unseen := self.unseen):
            return ""
        return (
            f"No row has the class {show_labels(unseen)}, so {consequence}. Calibrate on rows "
            "of every class: if yours are sorted by class, shuffle them before you split."
        )

    def temperature(self, logits: Floats, *, rough: bool = True) -> Temperature:
        """The best temperature for these logits. A `rough` one is a start for a correction."""
        precision = 0.05 if rough and not self.small else 1e-5
        return fit_temperature(logits, self.truth, self.weights, self.size, precision)

    def take(self, chosen: Indices) -> "Sample[_T]":
        """Some of the rows."""
        weights = self.weights[chosen]
        share = float(weights.sum())
        return Sample(
            self.table._select(chosen),
            self.truth[chosen],
            weights / share,
            self.size * share,
            self.rows[chosen],
        )


def read_sample(
    table: _Given, labels: object, weights: Weights | None, caller: str
) -> Sample[_Given]:
    """Predictions of a kind that the caller has checked, with their labels and weights."""
    if not len(table):
        raise ContractError(
            f"{caller} has no rows to learn from: give predictions and labels for rows that the "
            "model was not trained on."
        )
    evidence = Evidence(table, labels, weights, caller)
    ordered, truth = table._aligned(table._classes.canonical, "the predictions"), evidence.truth
    if (order := table._classes.order) is not None:
        truth = truth[:, order] if truth.ndim == 2 else np.argsort(order)[truth]
    total, size = evidence.weights.sum(keepdims=True), float(len(table))
    if evidence.variances is not None:
        size = float(effective_rows(total, evidence.variances.sum(keepdims=True))[0])
    rows, shares = np.arange(len(table)), evidence.weights / total
    if not shares.all():
        rows = np.flatnonzero(shares)
        ordered, truth, shares = ordered._select(rows), truth[rows], shares[rows]
    return Sample(ordered, truth, shares, size, rows)
