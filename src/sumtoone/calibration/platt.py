"""A sigmoid for each class or pair."""

from dataclasses import dataclass
from typing import Any, final, overload

import numpy as np

from sumtoone.calibration.columns import Columns, FittedColumns, S, Scores
from sumtoone.calibration.fitted import parameters
from sumtoone.calibration.report import worst
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores
from sumtoone.linear.report import own_array
from sumtoone.metrics.label_sets import LabelSets
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.curves import finite_limits, fit_platt
from sumtoone.numerics.tasks import progress


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedPlatt(FittedColumns[L, S]):
    """What `PlattScaling.fit` returns: log odds x become slopes * (x - origins) + levels.

    Each array has an entry for each of `classes`, or for each of their pairs.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        report: Whether every fit converged, and the binary log loss before and after.
        pairwise: Whether it takes `PairwiseScores` rather than `IndependentScores`.
        slopes: Under 1 where the scores were overconfident.
        origins: The median log odds of the calibration rows.
        levels: The calibrated log odds at the origins.
        lowest: The log odds that a score of exactly 0 is read as. None is read as lower.
        highest: The same for a score of exactly 1.
    """

    slopes: Floats
    origins: Floats
    levels: Floats
    lowest: Floats
    highest: Floats

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle(slopes=own_array(self.slopes, "slopes", (self._width,)))
        for name in ("origins", "levels", "lowest", "highest"):
            self._settle(**{name: parameters(getattr(self, name), name, (self._width,))})

    def _curves(self, log_odds: Floats) -> Floats:
        np.clip(log_odds, self.lowest, self.highest, out=log_odds)
        log_odds -= self.origins
        with np.errstate(over="ignore"):  # infinite log odds are a score of 0 or 1
            log_odds *= self.slopes
        log_odds += self.levels
        return log_odds


@final
@dataclass(frozen=True)
class PlattScaling(Record):
    """Logistic regression on each column's log odds. Scores stay scores, and pairs stay pairs.

    It uses Platt's targets, (m + 1) / (m + 2) for m positive rows, so an optimum always exists.
    """

    @overload
    def fit(
        self,
        predictions: IndependentScores[L],
        labels: Labels[L] | LabelSets[L],
        *,
        weights: Weights | None = None,
    ) -> FittedPlatt[L, IndependentScores[L]]: ...
    @overload
    def fit(
        self, predictions: PairwiseScores[L], labels: Labels[L], *, weights: Weights | None = None
    ) -> FittedPlatt[L, PairwiseScores[L]]: ...
    def fit(
        self, predictions: Scores, labels: object, *, weights: Weights | None = None
    ) -> FittedPlatt[Any, Any]:
        """Fit on rows that the model was not trained on. A pair learns from its two classes' rows.

        For `IndependentScores`, `labels` may also hold a set of labels for each row.
        """
        columns, lines, limits = Columns(predictions, labels, weights, "PlattScaling"), [], []
        with progress("PlattScaling", "curve") as advance:
            for column in columns:
                limits.append(finite_limits(column.log_odds))
                x = column.log_odds.clip(*limits[-1])
                lines.append(line := fit_platt(x, column.yes, column.weights))
                columns.score(column, line.slope * (x - line.origin) + line.level)
                advance()
        slopes, origins, levels, outcomes, iterations = zip(*lines, strict=True)
        lowest, highest = np.transpose(limits)
        return FittedPlatt(
            classes=columns.classes,
            report=columns.report(worst(*outcomes), max(iterations)),
            pairwise=columns.pairwise,
            slopes=np.array(slopes),
            origins=np.array(origins),
            levels=np.array(levels),
            lowest=lowest,
            highest=highest,
        )
