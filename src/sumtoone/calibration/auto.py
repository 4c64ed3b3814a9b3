"""A blend of calibrators, chosen by cross-validation, that leaves sound input alone."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress
from typing import Any, final

import numpy as np

from sumtoone.calibration.exclusive import (
    Exclusive,
    ExclusiveCalibrator,
    FittedExclusive,
    Readings,
    read_logits,
    verdict,
)
from sumtoone.calibration.report import sentences, worst
from sumtoone.calibration.sample import Sample
from sumtoone.calibration.scaling import DirichletCalibration, MatrixScaling, VectorScaling
from sumtoone.calibration.temperature import FittedTemperature, TemperatureScaling
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights, whole_number
from sumtoone.contracts.labels import L, Labels
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.linear.folds import deal
from sumtoone.linear.report import own_array
from sumtoone.metrics.proper import true_logs
from sumtoone.numerics.arrays import TINY, Floats, Indices
from sumtoone.numerics.links import log, softmax_rows
from sumtoone.numerics.newton import Outcome
from sumtoone.numerics.stacking import mixture_logs, stack
from sumtoone.numerics.tasks import progress

_LIGHT = (TemperatureScaling(), VectorScaling())
_FULL = (
    MatrixScaling(),
    MatrixScaling(strength=0.03),
    DirichletCalibration(),
    DirichletCalibration(strength=0.02),
)
_MOST_CLASSES = 256  # beyond this, matrices cost far more than they gain
_FOLDS = 5
_ENOUGH = 10_000  # held-out rows, after which the other folds are skipped
# If the input is calibrated, a rival forecast is seldom this much likelier by luck.
_CONVINCING = math.log(1000)
_RAMP = 3.0  # nats of further evidence, over which the input's share falls by a factor of e
_PRIOR = 0.1  # rows credited to each candidate, so that like ones share the blend
_LEAST_SHARE = 0.02  # of a candidate that is worth fitting and applying
_CAUTION = 0.95  # the fallback's share of a row that may well be of an unseen class
_MAY_WELL = 0.2  # the probability from which it may
_SPARE = 1e-5  # the most probability that unchanged input gives up to its exact zeros


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedBlend(FittedExclusive[L]):
    """What `AutoCalibration.fit` returns: a weighted mean of the input and of calibrated forms.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        report: What was chosen and why, with the cross-validated log loss before and after.
        chosen: The calibrators in the blend. It is empty if the input is left alone.
        parts: Each of those, fitted on all rows.
        shares: The share of the input, and then of each of `parts`. They total one.
        log_floor: The log probability that an exact 0 keeps in the input's share.
        unseen: The classes that had no calibration row, if any calibrator was chosen.
        fallback: A plain temperature, if there are such classes. It takes over the rows that may
            be theirs, since the other calibrators have learnt to rule those classes out.
    """

    chosen: tuple[ExclusiveCalibrator, ...]
    parts: tuple[FittedExclusive[L], ...]
    shares: Floats
    log_floor: float
    unseen: tuple[L, ...] = ()
    fallback: FittedTemperature[L] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        chosen, parts = tuple(self.chosen), tuple(self.parts)
        shares = own_array(self.shares, "shares", (len(parts) + 1,))
        if not (
            len(chosen) == len(parts)
            and all(isinstance(calibrator, ExclusiveCalibrator) for calibrator in chosen)
            and all(isinstance(x, FittedExclusive) and x.classes == self.classes for x in parts)
            and shares.min() >= 0
            and abs(shares.sum() - 1) < 1e-14
        ):
            raise ContractError(
                "A blend needs a fitted part, with the same classes, for each chosen calibrator, "
                "and shares that total one."
            )
        unseen, fallback = self._classes.encode(list(self.unseen)), self.fallback
        suits = isinstance(fallback, FittedTemperature) and fallback.classes == self.classes
        if len(set(unseen)) < len(unseen) or not (suits if len(unseen) else fallback is None):
            raise ContractError("A blend's unseen classes go with a temperature as its fallback.")
        self._settle(unseen=tuple(self._classes.decode(unseen)))
        floor = float(own_array(self.log_floor, "log_floor", ()))
        self._settle(chosen=chosen, parts=parts, shares=shares, log_floor=floor)

    def _calibrate(self, predictions: Exclusive[L]) -> Distribution[L]:
        def forms() -> Iterator[Distribution[L]]:
            yield _unchanged(predictions, self.log_floor)
            yield from (part._calibrate(predictions) for part in self.parts)

        if not self.parts:
            return next(forms())
        values, logs = np.zeros(predictions._values.shape), None
        for share, form in zip(self.shares, forms(), strict=True):
            values += share * form._values
        if values.min(initial=1.0) < TINY:
            logs = mixture_logs(np.array([form._log_scale() for form in forms()]), self.shares)
        if self.fallback is not None:
            plain = self.fallback._calibrate(predictions)
            doubt = _doubt(plain, self.unseen, self.shares)[:, None]
            logs = _mix(log(values) if logs is None else logs, plain._log_scale(), doubt)
            values = (1 - doubt) * values + doubt * plain._values
        return Distribution._trusted(np.minimum(values, 1.0, out=values), self._classes, logs)


@final
@dataclass(frozen=True)
class AutoCalibration(ExclusiveCalibrator):
    """Blends calibrators by cross-validated log loss, or leaves the input alone.

    It changes nothing unless the held-out rows are 1,000 times likelier under the blend than
    under the input, so it seldom harms a model that is already calibrated.

    Attributes:
        candidates: By default temperature and vector scaling and, for up to 256 classes, matrix
            scaling and Dirichlet calibration, each at two strengths.
        seed: Fixes the five stratified folds.
    """

    candidates: Sequence[ExclusiveCalibrator] | None = None
    _: KW_ONLY
    seed: int = 0

    def __post_init__(self) -> None:
        self._settle(seed=whole_number(self.seed, "seed", 0))
        if (given := self.candidates) is None:
            return
        if not (
            isinstance(given, Sequence)
            and given
            and all(isinstance(candidate, ExclusiveCalibrator) for candidate in given)
        ):
            raise WrongKindError(
                "candidates must be a list of calibrators that give a Distribution from Logits, "
                f"such as [TemperatureScaling(), VectorScaling()], not {given!r}."
            )
        self._settle(candidates=tuple(given))

    def fit(
        self, predictions: Exclusive[L], labels: Labels[L], *, weights: Weights | None = None
    ) -> FittedBlend[L]:
        """Fit on rows that the model was not trained on."""
        return self._fit(self._read(predictions, labels, weights))

    def _fit(self, sample: Sample[Exclusive[L]]) -> FittedBlend[L]:
        count, readings = len(sample.table.classes), Readings(sample)
        candidates = self.candidates or _LIGHT + _FULL * (count <= _MOST_CLASSES)
        log_floor = min(readings.log_floor, math.log(_SPARE / count))
        given = true_logs(_unchanged(sample.table, log_floor), sample.truth)
        with progress("AutoCalibration", "fit") as advance:
            rows, rivals = _held_out(candidates, sample, self.seed, advance)
            logs, counts = np.vstack([given[rows], rivals]), sample.weights[rows] * sample.size
            shares, outcome = _choose(logs, counts)
            chosen = tuple(compress(candidates, shares[1:]))
            parts = tuple(calibrator._fit(sample) for calibrator in chosen)
        plain = sample.temperature(readings.logits)
        status, note = verdict(plain)
        before = after = 0.0 - float(given @ sample.weights)
        unseen, fallback = tuple(sample.unseen) if parts else (), None
        if parts:
            blended = mixture_logs(logs, shares)
            if unseen:
                fallback = TemperatureScaling()._fit(sample)
                cooled = fallback._calibrate(sample.table._select(rows))
                doubt = _doubt(cooled, unseen, shares)
                blended = _mix(blended, true_logs(cooled, sample.truth[rows]), doubt)
                note = sentences(
                    note, sample.describe_unseen("rows that may be of it get only a temperature")
                )
            # The gain is measured on the rows held out, which on large data are not all.
            after -= float((blended - logs[0]) @ counts / counts.sum())
        shares = np.append(shares[0], shares[1:][shares[1:] > 0])
        return FittedBlend(
            classes=sample.table.classes,
            report=readings.report(
                before,
                after,
                worst(status, outcome, *(part.report.status for part in parts)),
                sum(part.report.iterations for part in parts),
                sentences(_describe(chosen, shares), note),
                in_sample=False,
            ),
            chosen=chosen,
            parts=parts,
            shares=shares,
            log_floor=log_floor,
            unseen=unseen,
            fallback=fallback,
        )


def _doubt(plain: Distribution[L], unseen: tuple[L, ...], shares: Floats) -> Floats:
    """The fallback's share of each row. It leaves the input its own share."""
    mass = plain._values[:, plain._classes.encode(list(unseen))].sum(axis=1)
    return np.asarray(_CAUTION * (1 - shares[0]) * np.minimum(mass / _MAY_WELL, 1.0))


def _mix(first: Floats, second: Floats, share: Floats) -> Floats:
    """The log of a mixture of two forecasts given as logs, with a `share` of the second."""
    return np.asarray(np.logaddexp(first + np.log1p(-share), second + log(share)))


def _unchanged(table: Exclusive[L], log_floor: float) -> Distribution[L]:
    """The input as probabilities. Only exact zeros move, since one would cost an infinite loss."""
    if isinstance(table, Distribution) and table._values.all():
        return table
    values, logs = softmax_rows(
        lambda rows: read_logits(table, rows, log_floor), table._values.shape
    )
    return Distribution._trusted(values, table._classes, logs)


def _held_out(
    candidates: Sequence[ExclusiveCalibrator],
    sample: Sample[Exclusive[Any]],
    seed: int,
    advance: Callable[[], None],
) -> tuple[Indices, Floats]:
    """Some rows, and each candidate's log probability of their classes when fitted on others."""
    total = len(sample.truth)
    folds = min(_FOLDS, total, math.ceil(_ENOUGH * _FOLDS / total)) if total > 1 else 0
    part, logs = deal(sample.truth, _FOLDS, seed), np.empty((len(candidates), total))
    for fold in range(folds):
        train, test = sample.take(np.flatnonzero(part != fold)), np.flatnonzero(part == fold)
        table, truth = sample.table._select(test), sample.truth[test]
        for place, candidate in enumerate(candidates):
            logs[place, test] = true_logs(candidate._fit(train)._calibrate(table), truth)
            advance()
    rows = np.flatnonzero(part < folds)
    return rows, logs[:, rows]


def _choose(logs: Floats, counts: Floats) -> tuple[Floats, Outcome]:
    """The share of the input, whose logs come first, and of each candidate."""
    shares, outcome = stack(logs[1:], counts, _PRIOR)
    shares[shares < min(_LEAST_SHARE, shares.max())] = 0.0
    shares /= shares.sum()
    evidence = float((mixture_logs(logs[1:], shares) - logs[0]) @ counts)
    doubt = math.exp(-max(evidence - _CONVINCING, 0.0) / _RAMP)
    return np.append(doubt, (1 - doubt) * shares), outcome


def _describe(chosen: Sequence[ExclusiveCalibrator], shares: Floats) -> str:
    if not chosen:
        return "It leaves the input alone: no calibrator was clearly better on held-out rows."
    ranked = sorted(zip(shares, ["the input", *map(repr, chosen)], strict=True), reverse=True)
    lines = [f"{share:6.0%} {name}" for share, name in ranked if share >= 0.005]
    return "\n".join(["It chose:", *lines])
