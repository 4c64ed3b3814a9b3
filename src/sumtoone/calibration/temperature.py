"""One temperature for all classes, with or without a bias for each."""

from dataclasses import dataclass
from typing import final

import numpy as np

from sumtoone.calibration.exclusive import (
    Exclusive,
    ExclusiveCalibrator,
    FittedExclusive,
    Readings,
    read_logits,
    verdict,
)
from sumtoone.calibration.fitted import parameters, positive
from sumtoone.calibration.report import sentences, worst
from sumtoone.calibration.sample import DISCOUNTED, Sample
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.labels import L, Labels
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.correction import Correction, Point
from sumtoone.numerics.links import softmax_rows
from sumtoone.numerics.newton import Minimum
from sumtoone.numerics.ranking import top_columns
from sumtoone.numerics.temperature import Temperature, scaled_gaps

_BIAS_RIDGE = 2.0  # over n: a normal prior of variance 1/2
_SLOPE_RIDGE = 0.01  # over n: only enough to keep a search for a negative slope finite
_FLAT = 1e-9


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedTemperature(FittedExclusive[L]):
    """softmax(logits / temperature + biases): what `TemperatureScaling.fit` returns.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        report: Whether a finite optimum exists, and the log loss before and after.
        temperature: Finite and positive. Above 1, the model was overconfident.
        biases: One for each of `classes`, or None without `bias=True`.
        log_floor: The log probability that an exact 0 in a Distribution is read as.
    """

    temperature: float
    biases: Floats | None
    log_floor: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle(
            temperature=positive(self.temperature, "The temperature"),
            log_floor=float(parameters(self.log_floor, "log_floor", ())),
        )
        if self.biases is not None:
            self._settle(biases=parameters(self.biases, "biases", (len(self.classes),)))

    def _calibrate(self, predictions: Exclusive[L]) -> Distribution[L]:
        def logits_of(rows: slice) -> Floats:
            logits = read_logits(predictions, rows, self.log_floor)
            scaled = scaled_gaps(logits, 1 / self.temperature)
            return scaled if self.biases is None else scaled + self.biases

        values, logs = softmax_rows(logits_of, predictions._values.shape)
        if self.biases is None:
            # Rounding can turn a narrow lead into a tie, which the wrong class might then win.
            best = predictions._top_columns()
            tied = np.flatnonzero(top_columns(values, self._classes.order) != best)
            values[tied, best[tied]] = np.nextafter(values[tied].max(axis=1), 1.0)
        return Distribution._trusted(values, self._classes, logs)

    def _detail(self) -> str:
        biases = "" if self.biases is None else " and a bias for each class"
        return f"temperature {self.temperature:.4g}{biases}, "


@final
@dataclass(frozen=True, kw_only=True)
class TemperatureScaling(ExclusiveCalibrator):
    """Divides all logits by the one temperature that has the least log loss.

    Attributes:
        bias: Also fit a bias for each class, as a shift in class frequencies needs. A weak ridge
            keeps the bias of an absent class finite. Without biases, the top class never changes.
    """

    bias: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.bias, bool):
            raise ContractError(f"bias must be True or False, not {self.bias!r}.")

    def fit(
        self, predictions: Exclusive[L], labels: Labels[L], *, weights: Weights | None = None
    ) -> FittedTemperature[L]:
        """Fit on rows that the model was not trained on."""
        return self._fit(self._read(predictions, labels, weights))

    def _fit(self, sample: Sample[Exclusive[L]]) -> FittedTemperature[L]:
        readings = Readings(sample)
        plain = sample.temperature(readings.logits, rough=False)
        (status, note), inverse, biases = verdict(plain), plain.inverse, None
        loss, iterations = plain.loss_after, plain.iterations
        if self.bias and plain.outcome == "all_correct":
            biases = np.zeros(len(sample.table.classes))
        elif self.bias:
            found = _with_biases(readings.logits, sample, plain, plain.unit)
            inverse, status, note = found.point.theta[0, 0] * plain.unit, found.outcome, ""
            if not inverse > 0:
                found, inverse = (
                    _with_biases(readings.logits, sample, plain, 0.0),
                    _FLAT * plain.unit,
                )
                status, note = verdict(plain._replace(outcome="worse_than_chance"))
            status, loss = worst(status, found.outcome), found.point.loss
            biases, iterations = found.point.theta[:, 1], iterations + found.iterations
            note = sentences(note, sample.describe_unseen(DISCOUNTED))
        return FittedTemperature(
            classes=sample.table.classes,
            report=readings.report(plain.loss_before, loss, status, iterations, note),
            temperature=1 / inverse,
            biases=biases,
            log_floor=readings.log_floor,
        )


def _with_biases(
    logits: Floats, sample: Sample[Exclusive[L]], plain: Temperature, unit: float
) -> Minimum[Point]:
    """A shared slope on the logits times `unit`, and biases. A unit of 0 fits the biases alone."""
    masked = logits == -np.inf
    # Squares of the features must fit in float32, and a gap of 1e12 is as good as any larger.
    features = np.maximum(scaled_gaps(logits, plain.unit), -1e12) * (unit / plain.unit)
    features[masked] = 0.0
    rows = (logits.shape[1], 1)
    centre = np.tile([plain.inverse / plain.unit, 0.0], rows)
    ridge = np.tile([_SLOPE_RIDGE / rows[0], _BIAS_RIDGE], rows) / sample.size
    return Correction(
        features,
        masked if masked.any() else None,
        sample.truth,
        sample.weights,
        centre,
        ridge,
        True,
    ).solve(fine=True)
