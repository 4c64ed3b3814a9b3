"""From one-vs-rest scores to a Distribution, by a softmax fitted to exclusive labels.

A row's log odds are its log probabilities under their softmax, plus one level for the row. The
softmax is fitted on those two parts, each bounded so that a wild score cannot carry the row.
"""

import math
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from sumtoone.calibration.fitted import FittedCalibrator, fraction, parameters, positive
from sumtoone.calibration.report import CalibrationReport, sentences
from sumtoone.calibration.sample import Sample, read_sample
from sumtoone.calibration.structured import fit_structured, require_room_for_matrix, smoothing_for
from sumtoone.contracts.conversions import assume_distribution
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import Record, require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.metrics.proper import true_logs
from sumtoone.numerics.arrays import Floats, pick
from sumtoone.numerics.curves import finite_limits
from sumtoone.numerics.links import softmax_rows
from sumtoone.numerics.temperature import smoothed_logs

_FURTHEST_LEVEL = 5.0


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedJoint(FittedCalibrator[L]):
    """What `JointCalibration.fit` returns: `FittedScaling` on the log odds, and on their level.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        report: Whether the fit converged. Its `before` is the log loss of `assume_distribution`.
        temperature: What the log odds are first divided by.
        smoothing: The share of probability spread evenly, 1 / (n + 1).
        origin: The mean of each calibration row's highest log odds. Levels are measured from it.
        slopes: K x (K + 1): on each class's log probability, then on the level.
        biases: One for each of `classes`.
        lowest: The log odds that a score of exactly 0 is read as. None is read as lower.
        highest: The same for a score of exactly 1.
    """

    temperature: float
    smoothing: float
    origin: float
    slopes: Floats
    biases: Floats
    lowest: float
    highest: float

    def __post_init__(self) -> None:
        super().__post_init__()
        count = len(self.classes)
        for name in ("origin", "lowest", "highest"):
            self._settle(**{name: float(parameters(getattr(self, name), name, ()))})
        self._settle(
            temperature=positive(self.temperature, "The temperature"),
            smoothing=fraction(self.smoothing, "The smoothing"),
            slopes=parameters(self.slopes, "slopes", (count, count + 1)),
            biases=parameters(self.biases, "biases", (count,)),
        )

    def apply(self, predictions: IndependentScores[L]) -> Distribution[L]:
        """Probabilities of exclusive classes. Columns are matched by label."""
        _require_scores(predictions, "FittedJoint.apply")
        return self._by_label(predictions, self._calibrate)

    def _calibrate(self, scores: IndependentScores[L]) -> Distribution[L]:
        def logits_of(rows: slice) -> Floats:
            log_odds = scores._log_scale(rows).clip(self.lowest, self.highest)
            features = _features(log_odds, self.origin, 1 / self.temperature, self.smoothing)
            return np.asarray(features @ self.slopes.T + self.biases)

        values, logs = softmax_rows(logits_of, scores._values.shape)
        return Distribution._trusted(values, self._classes, logs)


@final
@dataclass(frozen=True, kw_only=True)
class JointCalibration(Record):
    """A softmax on the log odds of one-vs-rest scores, fitted to rows with one true class each.

    It is penalised like `MatrixScaling`. At most 4,000 classes.

    Attributes:
        strength: Multiplies the ridge, which is already scaled to the rows and classes.
    """

    strength: float = 1.0

    def __post_init__(self) -> None:
        self._settle(strength=positive(self.strength, "strength"))

    def fit(
        self,
        predictions: IndependentScores[L],
        labels: Labels[L],
        *,
        weights: Weights | None = None,
    ) -> FittedJoint[L]:
        """Fit on rows that the model was not trained on."""
        name = "JointCalibration"
        _require_scores(predictions, name)
        smaller = "VectorScaling() on Logits(scores.log_odds, scores.classes)"
        require_room_for_matrix(len(predictions.classes), name, smaller)
        sample = read_sample(predictions, labels, weights, name)
        if sample.truth.ndim == 2:
            raise ContractError(
                f"{name} needs exactly one label for each row, not a set or a table of them. "
                "Multilabel scores stay scores: use PlattScaling() or IsotonicCalibration()."
            )
        log_odds, smoothing = sample.table._log_scale(), smoothing_for(sample)
        before, (lowest, highest) = _loss_if_divided(sample, log_odds), finite_limits(log_odds)
        log_odds.clip(lowest, highest, out=log_odds)
        # A few wild scores can drive the temperature so high that it flattens all the others.
        second, inverse = min(
            (
                (sample.temperature(smoothed_logs(log_odds, inverse, smoothing)), inverse)
                for inverse in (sample.temperature(log_odds).unit, 1.0)
            ),
            key=lambda pair: round(pair[0].loss_after, 9),
        )
        origin = float(log_odds.max(axis=1) @ sample.weights)
        features = _features(log_odds, origin, inverse, smoothing)
        found = fit_structured(
            features, None, sample, second, full=True, strength=self.strength, title=name
        )
        report = CalibrationReport(
            status=found.status,
            iterations=found.iterations,
            rows=len(features),
            score="log loss",
            before=before,
            after=found.loss,
            message=sentences("The loss before is that of assume_distribution.", found.note),
        )
        return FittedJoint(
            classes=sample.table.classes,
            report=report,
            temperature=1 / inverse,
            smoothing=smoothing,
            origin=origin,
            slopes=found.slopes,
            biases=found.biases,
            lowest=lowest,
            highest=highest,
        )


def _features(log_odds: Floats, origin: float, inverse: float, smoothing: float) -> Floats:
    logs = smoothed_logs(log_odds, inverse, smoothing)
    best = log_odds.argmax(axis=1)
    with np.errstate(over="ignore"):
        level = (pick(log_odds, best) - origin) * inverse - pick(logs, best)
    return np.column_stack([logs, level.clip(-_FURTHEST_LEVEL, _FURTHEST_LEVEL)])


def _require_scores(predictions: object, caller: str) -> None:
    if isinstance(predictions, Distribution | Logits | PairwiseScores):
        route = "couple(pairwise)" if isinstance(predictions, PairwiseScores) else "it"
        raise WrongKindError(
            f"{caller} needs IndependentScores, not {type(predictions).__name__}: "
            f"calibrate {route} with AutoCalibration() or TemperatureScaling()."
        )
    require_kind(predictions, IndependentScores, caller)


def _loss_if_divided(sample: Sample[IndependentScores[Any]], log_odds: Floats) -> float:
    if pick(log_odds, sample.truth).min() == -math.inf:
        return math.inf
    return 0.0 - float(true_logs(assume_distribution(sample.table), sample.truth) @ sample.weights)
