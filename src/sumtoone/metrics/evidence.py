"""Labels and weights, read once, with how much evidence the weights stand for."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.inputs import Weights, as_weights
from sumtoone.contracts.scores import IndependentScores
from sumtoone.contracts.table import Table
from sumtoone.metrics.averages import row_weights
from sumtoone.metrics.label_sets import holds_sets, read_label_sets
from sumtoone.numerics.arrays import Floats, ones


class Evidence:
    """The weight of each row, and its true column or, for label sets, a yes/no for each column.

    Whole-number weights count repeated rows. Others cannot, so their scale says nothing, and
    intervals rest on Kish's effective number of rows, (sum w)^2 / sum w^2.
    """

    def __init__(
        self, table: Table[Any], labels: object, weights: Weights | None, caller: str
    ) -> None:
        self.codes: NDArray[Any]  # `truth` in as few bytes as will do
        labels = list(labels) if isinstance(labels, Iterator) else labels  # it is read twice
        if isinstance(table, IndependentScores) and holds_sets(labels, len(table._classes)):
            self.codes = read_label_sets(labels, table._classes, len(table))
        else:
            self.codes = table._classes.encode_small(labels, len(table))
        checked = row_weights(weights, len(table), labels, caller)
        self.shares: Floats | None = (
            None if checked is None else np.asarray(checked / checked.max())
        )
        self._given = as_weights(weights, len(table))

    @cached_property
    def truth(self) -> NDArray[Any]:
        """Each row's column, or its yes/no for each column."""
        return self.codes if self.codes.ndim == 2 else self.codes.astype(np.intp)

    @property
    def weights(self) -> Floats:
        """`shares`, or ones."""
        return np.broadcast_to(ones(1), len(self.codes)) if self.shares is None else self.shares

    @cached_property
    def variances(self) -> Floats | None:
        """The sampling variance of each share. None when rows are unweighted, and it is 1."""
        if self.shares is None:
            return None
        return self.shares / self.unit if self._repeats else self.shares**2

    def counts(self, totals: Floats) -> Floats:
        """Totals of shares, in the units of the weights given."""
        with np.errstate(over="ignore"):
            counts = totals * self.unit
        return np.rint(counts) if self._repeats else counts

    @cached_property
    def unit(self) -> float:
        """The weight that a share of 1 stands for."""
        return 1.0 if self._given is None else float(self._given.max())

    @cached_property
    def _repeats(self) -> bool:
        given = self._given
        return given is None or bool(given.max() < 2**53 and (given == np.rint(given)).all())


def effective_rows(totals: Floats, variances: Floats) -> Floats:
    """How many unweighted rows would say as much as shares with these totals. At least 1."""
    sizes = np.divide(totals**2, variances, out=np.ones_like(totals), where=variances > 0)
    return np.asarray(np.maximum(sizes, 1.0))
