"""Vector scaling, matrix scaling and Dirichlet calibration: a temperature, then a correction."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, final

import numpy as np

from sumtoone.calibration.exclusive import (
    Exclusive,
    ExclusiveCalibrator,
    FittedExclusive,
    Readings,
    read_logits,
)
from sumtoone.calibration.fitted import fraction, parameters, positive
from sumtoone.calibration.sample import Sample
from sumtoone.calibration.structured import fit_structured, require_room_for_matrix, smoothing_for
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.labels import L, Labels
from sumtoone.numerics.arrays import Floats, Mask, seal
from sumtoone.numerics.correction import corrected
from sumtoone.numerics.links import softmax_rows
from sumtoone.numerics.temperature import smoothed_logs


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedScaling(FittedExclusive[L]):
    """What `VectorScaling`, `MatrixScaling` and `DirichletCalibration` return from `fit`.

    With q = (1 - smoothing) * softmax(logits / temperature) + smoothing / K, it gives
    softmax(slopes @ log q + biases), or softmax(slopes * log q + biases) for a vector.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        report: Whether the fit converged, and the log loss before and after.
        temperature: What the logits are first divided by.
        smoothing: The share of probability spread evenly, 1 / (n + 1). It bounds log q.
        slopes: K of them, or K x K, in the order of `classes`.
        biases: One for each of `classes`.
        log_floor: The log probability that an exact 0 in a Distribution is read as.
    """

    temperature: float
    smoothing: float
    slopes: Floats
    biases: Floats
    log_floor: float

    def __post_init__(self) -> None:
        super().__post_init__()
        count = len(self.classes)
        shape = (count, count) if np.ndim(self.slopes) == 2 else (count,)
        self._settle(
            temperature=positive(self.temperature, "The temperature"),
            smoothing=fraction(self.smoothing, "The smoothing"),
            slopes=parameters(self.slopes, "slopes", shape),
            biases=parameters(self.biases, "biases", (count,)),
            log_floor=float(parameters(self.log_floor, "log_floor", ())),
        )

    @cached_property
    def _theta(self) -> Floats:
        return seal(np.column_stack([self.slopes, self.biases]))

    def _calibrate(self, predictions: Exclusive[L]) -> Distribution[L]:
        def logits_of(rows: slice) -> Floats:
            given = read_logits(predictions, rows, self.log_floor)
            features = smoothed_logs(given, 1 / self.temperature, self.smoothing)
            return _mask(corrected(self._theta, features.T).T, _masked(given))

        values, logs = softmax_rows(logits_of, predictions._values.shape)
        return Distribution._trusted(values, self._classes, logs)

    def _detail(self) -> str:
        return f"a {'matrix' if self.slopes.ndim == 2 else 'vector'} of slopes for "


@dataclass(frozen=True, kw_only=True)
class _Scaling(ExclusiveCalibrator):
    strength: float = 1.0
    _full: ClassVar[bool] = True  # a matrix of slopes
    _cools: ClassVar[bool] = True  # a temperature comes before the smoothing

    def __post_init__(self) -> None:
        self._settle(strength=positive(self.strength, "strength"))

    def fit(
        self, predictions: Exclusive[L], labels: Labels[L], *, weights: Weights | None = None
    ) -> FittedScaling[L]:
        """Fit on rows that the model was not trained on."""
        return self._fit(self._read(predictions, labels, weights))

    def _fit(self, sample: Sample[Exclusive[L]]) -> FittedScaling[L]:
        name = type(self).__name__
        if self._full:
            require_room_for_matrix(len(sample.table.classes), name, "VectorScaling()")
        readings, smoothing = Readings(sample), smoothing_for(sample)
        first = sample.temperature(readings.logits)
        inverse, masked = first.unit if self._cools else 1.0, _masked(readings.logits)
        features = smoothed_logs(readings.logits, inverse, smoothing)
        # Smoothing flattens, so the correction is shrunk towards a temperature fitted after it.
        second = sample.temperature(_mask(features, masked))
        found = fit_structured(
            features, masked, sample, second, full=self._full, strength=self.strength, title=name
        )
        steps = first.iterations + found.iterations
        return FittedScaling(
            classes=sample.table.classes,
            report=readings.report(first.loss_before, found.loss, found.status, steps, found.note),
            temperature=1 / inverse,
            smoothing=smoothing,
            slopes=found.slopes,
            biases=found.biases,
            log_floor=readings.log_floor,
        )


@final
@dataclass(frozen=True, kw_only=True)
class VectorScaling(_Scaling):
    """A slope and a bias for each class, shrunk towards one temperature.

    Attributes:
        strength: Multiplies the ridge, which is already scaled to the rows and classes.
    """

    _full = False


@final
@dataclass(frozen=True, kw_only=True)
class MatrixScaling(_Scaling):
    """A K x K matrix and a bias for each class, shrunk towards one temperature.

    It can move probability between classes that the model confuses. At most 4,000 classes.

    Attributes:
        strength: Multiplies the ridge, which is already scaled to the rows and classes.
    """


@final
@dataclass(frozen=True, kw_only=True)
class DirichletCalibration(_Scaling):
    """Like `MatrixScaling`, but on the log probabilities as given, before any temperature.

    Probabilities far below 1 / n then all count alike, which suits models whose smallest ones
    mean nothing, such as naive Bayes. At most 4,000 classes.

    Attributes:
        strength: Multiplies the ridge, which is already scaled to the rows and classes.
    """

    _cools = False


def _masked(logits: Floats) -> Mask | None:
    return logits == -np.inf if logits.min() == -np.inf else None


def _mask(logits: Floats, masked: Mask | None) -> Floats:
    return logits if masked is None else np.where(masked, -np.inf, logits)
