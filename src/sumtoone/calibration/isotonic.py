"""A rising curve of any shape for each class or pair."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, final, overload

import numpy as np

from sumtoone.calibration.columns import Columns, FittedColumns, S, Scores
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.linear.report import own_array
from sumtoone.metrics.label_sets import LabelSets
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.curves import finite_limits, fit_isotonic
from sumtoone.numerics.tasks import progress


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedIsotonic(FittedColumns[L, S]):
    """What `IsotonicCalibration.fit` returns. Curves are straight between knots, and flat beyond.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        report: The binary log loss before and after.
        pairwise: Whether it takes `PairwiseScores` rather than `IndependentScores`.
        knots: The log odds at which each curve bends, one curve after another.
        levels: The calibrated log odds at those knots.
        ends: Where each curve ends in `knots`: one for each of `classes`, or of their pairs.
    """

    knots: Floats
    levels: Floats
    ends: tuple[int, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        knots = own_array(self.knots, "knots", (None,))
        levels, ends = own_array(self.levels, "levels", (len(knots),)), tuple(self.ends)
        if not (
            len(ends) == self._width
            and set(map(type, ends)) == {int}
            and ends[-1] == len(knots)
            and all(a < b and (np.diff(knots[a:b]) > 0).all() for a, b in pairwise((0, *ends)))
        ):
            raise ContractError(f"The ends must cut the knots into {self._width} rising runs.")
        self._settle(knots=knots, levels=levels, ends=ends)

    def _curves(self, log_odds: Floats) -> Floats:
        for column, (a, b) in zip(log_odds.T, pairwise((0, *self.ends)), strict=True):
            column[:] = np.interp(column, self.knots[a:b], self.levels[a:b])
        return log_odds


@final
@dataclass(frozen=True)
class IsotonicCalibration(Record):
    """The best rising curve for each column. Scores stay scores, and pairs stay pairs.

    It needs more rows than `PlattScaling`, but can take any shape. It never gives exactly 0 or 1.
    """

    @overload
    def fit(
        self,
        predictions: IndependentScores[L],
        labels: Labels[L] | LabelSets[L],
        *,
        weights: Weights | None = None,
    ) -> FittedIsotonic[L, IndependentScores[L]]: ...
    @overload
    def fit(
        self, predictions: PairwiseScores[L], labels: Labels[L], *, weights: Weights | None = None
    ) -> FittedIsotonic[L, PairwiseScores[L]]: ...
    def fit(
        self, predictions: Scores, labels: object, *, weights: Weights | None = None
    ) -> FittedIsotonic[Any, Any]:
        """Fit as `PlattScaling.fit` does."""
        columns, curves = Columns(predictions, labels, weights, "IsotonicCalibration"), []
        with progress("IsotonicCalibration", "curve") as advance:
            for column in columns:
                x = column.log_odds.clip(*finite_limits(column.log_odds))
                curves.append(fit_isotonic(x, column.yes, column.weights))
                columns.score(column, np.interp(x, *curves[-1]))
                advance()
        knots, levels = zip(*curves, strict=True)
        return FittedIsotonic(
            classes=columns.classes,
            report=columns.report("converged", 0),
            pairwise=columns.pairwise,
            knots=np.concatenate(knots),
            levels=np.concatenate(levels),
            ends=tuple(np.cumsum(list(map(len, knots))).tolist()),
        )
