"""What Platt and isotonic calibration share: a curve for each class, or for each pair.

Each column is calibrated alone, so nothing makes a row sum to one, and the kind never changes.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeAlias

import numpy as np
from typing_extensions import TypeVar

from sumtoone.calibration.fitted import FittedCalibrator
from sumtoone.calibration.report import CalibrationReport
from sumtoone.calibration.sample import read_sample
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.linear.report import Status
from sumtoone.numerics import pairs
from sumtoone.numerics.arrays import Floats, Mask
from sumtoone.numerics.links import log_sigmoid, sigmoid

Scores: TypeAlias = IndependentScores[Any] | PairwiseScores[Any]
S = TypeVar("S", bound=Scores, default=Any)


class Column(NamedTuple):
    """One yes/no question. Its weights total the number of rows that it stands for."""

    log_odds: Floats
    yes: Mask
    weights: Floats

    def loss(self, log_odds: Floats) -> float:
        """The total log loss of these answers to it."""
        return -float(log_sigmoid(np.where(self.yes, log_odds, -log_odds)) @ self.weights)


class Columns:
    """The questions in a table of scores, and the report of the curves fitted to them."""

    def __init__(
        self, predictions: Scores, labels: object, weights: Weights | None, caller: str
    ) -> None:
        if isinstance(predictions, Distribution | Logits):
            raise WrongKindError(
                f"{caller} needs IndependentScores or PairwiseScores, not "
                f"{type(predictions).__name__}: it calibrates each column alone, so rows would no "
                "longer sum to one. Use AutoCalibration() or TemperatureScaling()."
            )
        require_kind(predictions, (IndependentScores, PairwiseScores), caller)
        self._sample = read_sample(predictions, labels, weights, caller)
        self.classes = self._sample.table.classes
        self.pairwise = isinstance(predictions, PairwiseScores)
        self._before = self._after = self._total = 0.0

    def __iter__(self) -> Iterator[Column]:
        sample, truth = self._sample, self._sample.truth
        log_odds, weights = sample.table._log_scale(), sample.weights * sample.size
        if not self.pairwise:
            for k in range(len(self.classes)):
                yes = truth[:, k] if truth.ndim == 2 else truth == k
                yield Column(log_odds[:, k].copy(), yes, weights)
            return
        members = [np.flatnonzero(truth == k) for k in range(len(self.classes))]
        layout = pairs.layout(len(self.classes))
        for place, (first, second) in enumerate(zip(layout.first, layout.second, strict=True)):
            rows = np.concatenate([members[first], members[second]])
            yield Column(log_odds[rows, place], truth[rows] == first, weights[rows])

    def score(self, column: Column, calibrated: Floats) -> None:
        """Count a column, and its calibrated log odds, towards the report."""
        self._before += column.loss(column.log_odds)
        self._after += column.loss(calibrated)
        self._total += float(column.weights.sum())

    def report(self, status: Status, iterations: int) -> CalibrationReport:
        """For the columns scored."""
        return CalibrationReport(
            status=status,
            iterations=iterations,
            rows=len(self._sample.truth),
            score="binary log loss",
            before=self._before / self._total,
            after=self._after / self._total,
            message=self._sample.describe_unseen("it gets a small constant probability"),
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedColumns(FittedCalibrator[L], ABC, Generic[L, S]):
    """A curve for each column of the kind of scores `S`."""

    pairwise: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.pairwise, bool):
            raise ContractError(f"pairwise must be True or False, not {self.pairwise!r}.")

    @property
    def _width(self) -> int:
        return pairs.pair_count(len(self.classes)) if self.pairwise else len(self.classes)

    def apply(self, predictions: S) -> S:
        """Calibrated scores, of the kind that was fitted. Columns are matched by label."""
        kind = PairwiseScores if self.pairwise else IndependentScores
        require_kind(predictions, kind, f"This {type(self).__name__}")

        def calibrate(scores: Any) -> Any:
            log_odds = self._curves(scores._log_scale())
            return kind._trusted(sigmoid(log_odds), self._classes, log_odds)

        calibrated: S = self._by_label(predictions, calibrate)
        return calibrated

    @abstractmethod
    def _curves(self, log_odds: Floats) -> Floats:
        """Calibrated log odds. It may overwrite those given."""

    def _detail(self) -> str:
        return f"a curve for each {'pair ' * self.pairwise}of "
