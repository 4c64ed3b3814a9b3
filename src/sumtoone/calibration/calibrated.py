"""A learner and a calibrator as one learner, which keeps their rows apart."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Generic, Never, TypeAlias, TypedDict, Unpack, final, overload

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from sumtoone.calibration.columns import FittedColumns
from sumtoone.calibration.exclusive import ExclusiveCalibrator, FittedExclusive
from sumtoone.calibration.fitted import fraction
from sumtoone.calibration.isotonic import FittedIsotonic, IsotonicCalibration
from sumtoone.calibration.joint import FittedJoint, JointCalibration
from sumtoone.calibration.platt import FittedPlatt, PlattScaling
from sumtoone.calibration.report import CalibrationReport
from sumtoone.calibration.splitting import Split, split_classes, split_label_sets
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights, as_weights, require_same_index, whole_number
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, TypedLabels
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.linear.learners import LinearLearner
from sumtoone.linear.model import SoftmaxModel
from sumtoone.metrics.label_sets import Indicators, TypedSets
from sumtoone.reductions.inputs import AnyFeatures, Inputs, read_inputs
from sumtoone.reductions.multilabel import MultiLabel, MultiLabelModel
from sumtoone.reductions.one_vs_one import OneVsOne, OneVsOneModel
from sumtoone.reductions.one_vs_rest import OneVsRest, OneVsRestModel

_K = TypeVar("_K")
# The kind of table that is predicted, with its label type left open.
Kind = TypeVar("Kind", default=Any)
_Curves: TypeAlias = PlattScaling | IsotonicCalibration
_Learner: TypeAlias = LinearLearner | OneVsRest | OneVsOne | MultiLabel
_Calibrator: TypeAlias = ExclusiveCalibrator | JointCalibration | _Curves

_CURVES = "PlattScaling() or IsotonicCalibration()"
# For each learner: the calibrators that take its predictions, and how to say so.
_ROUTES: dict[type, tuple[tuple[type, ...], str]] = {
    LinearLearner: (
        (ExclusiveCalibrator,),
        "a Distribution: use AutoCalibration(), or one such as TemperatureScaling()",
    ),
    OneVsRest: (
        (JointCalibration, PlattScaling, IsotonicCalibration),
        f"IndependentScores: use JointCalibration() for a Distribution, or {_CURVES} for scores",
    ),
    OneVsOne: (
        (PlattScaling, IsotonicCalibration),
        f"PairwiseScores: use {_CURVES}, and couple() the result",
    ),
    MultiLabel: (
        (PlattScaling, IsotonicCalibration),
        f"labels that do not exclude each other: use {_CURVES}",
    ),
}


class _Options(TypedDict, total=False):
    weights: Weights | None
    executor: Executor | None


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CalibratedModel(Record, Generic[L, Kind]):
    """What `Calibrated.fit` returns. It cannot be changed.

    Attributes:
        model: The learner's model, fitted on the training rows alone.
        calibrator: The calibrator, fitted on that model's predictions for the other rows.
    """

    model: SoftmaxModel[L] | OneVsRestModel[L] | OneVsOneModel[L] | MultiLabelModel[L]
    calibrator: FittedExclusive[L] | FittedJoint[L] | FittedPlatt[L] | FittedIsotonic[L]

    def __post_init__(self) -> None:
        model, calibrator = self.model, self.calibrator
        if isinstance(calibrator, FittedColumns):
            kinds = OneVsOneModel if calibrator.pairwise else OneVsRestModel | MultiLabelModel
            suits = isinstance(model, kinds)
        elif isinstance(calibrator, FittedJoint):
            suits = isinstance(model, OneVsRestModel)
        else:
            suits = isinstance(calibrator, FittedExclusive) and isinstance(model, SoftmaxModel)
        if not suits:
            raise ContractError(
                f"This {type(calibrator).__name__} does not take the predictions of a "
                f"{type(model).__name__}: fit the two together with Calibrated."
            )
        model._classes.columns_in(calibrator._classes, "the calibrator")

    @property
    def classes(self) -> tuple[L, ...]:
        """The classes, sorted (an Enum in its own order)."""
        return self.model.classes

    @property
    def report(self) -> CalibrationReport:
        """The calibrator's report. The learner's is `model.report`."""
        return self.calibrator.report

    @overload
    def predict(
        self: "CalibratedModel[_K, Distribution[Any]]", X: AnyFeatures
    ) -> Distribution[_K]: ...
    @overload
    def predict(
        self: "CalibratedModel[_K, IndependentScores[Any]]", X: AnyFeatures
    ) -> IndependentScores[_K]: ...
    @overload
    def predict(
        self: "CalibratedModel[_K, PairwiseScores[Any]]", X: AnyFeatures
    ) -> PairwiseScores[_K]: ...
    def predict(self, X: Any) -> Any:
        """The model's predictions, calibrated: of the kind that the calibrator gives."""
        predictions: Any = self.model.predict(X)
        return self.calibrator.apply(predictions)

    def __repr__(self) -> str:
        return f"CalibratedModel\n{self.model!r}\n{self.calibrator!r}"


@final
@dataclass(frozen=True, init=False)
class Calibrated(Record, Generic[Kind]):
    """Fits a learner on some rows, and a calibrator on its predictions for the others.

    Attributes:
        learner: `SoftmaxRegression`, `BinaryLogistic`, `OneVsRest`, `OneVsOne` or `MultiLabel`.
        calibrator: One that takes what the learner predicts.
        holdout: The share of each class's rows that calibrate. Every class keeps a row to train on.
        seed: Fixes which rows those are.
    """

    learner: _Learner
    calibrator: _Calibrator
    holdout: float = field(default=0.25, kw_only=True)
    seed: int = field(default=0, kw_only=True)

    @overload
    def __init__(
        self: "Calibrated[Distribution[Any]]",
        learner: LinearLearner,
        calibrator: ExclusiveCalibrator,
        *,
        holdout: float = ...,
        seed: int = ...,
    ) -> None: ...
    @overload
    def __init__(
        self: "Calibrated[Distribution[Any]]",
        learner: OneVsRest,
        calibrator: JointCalibration,
        *,
        holdout: float = ...,
        seed: int = ...,
    ) -> None: ...
    @overload
    def __init__(
        self: "Calibrated[IndependentScores[Any]]",
        learner: OneVsRest | MultiLabel,
        calibrator: _Curves,
        *,
        holdout: float = ...,
        seed: int = ...,
    ) -> None: ...
    @overload
    def __init__(
        self: "Calibrated[PairwiseScores[Any]]",
        learner: OneVsOne,
        calibrator: _Curves,
        *,
        holdout: float = ...,
        seed: int = ...,
    ) -> None: ...
    def __init__(
        self, learner: _Learner, calibrator: _Calibrator, *, holdout: float = 0.25, seed: int = 0
    ) -> None:
        _require_route(learner, calibrator)
        holdout, seed = fraction(holdout, "holdout"), whole_number(seed, "seed", 0)
        self._settle(learner=learner, calibrator=calibrator, holdout=holdout, seed=seed)

    @overload
    def fit(
        self,
        X: AnyFeatures,
        y: TypedSets[_K] | Indicators,
        *,
        classes: Iterable[_K],
        **options: Unpack[_Options],
    ) -> CalibratedModel[_K, Kind]: ...
    # This one catches untyped arrays, which pyright would otherwise take for integers.
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[Never], **options: Unpack[_Options]
    ) -> CalibratedModel[Any, Kind]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.integer[Any]], **options: Unpack[_Options]
    ) -> CalibratedModel[int, Kind]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.str_], **options: Unpack[_Options]
    ) -> CalibratedModel[str, Kind]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.generic], **options: Unpack[_Options]
    ) -> CalibratedModel[Any, Kind]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: TypedSets[_K], **options: Unpack[_Options]
    ) -> CalibratedModel[_K, Kind]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: TypedLabels[_K], **options: Unpack[_Options]
    ) -> CalibratedModel[_K, Kind]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: Indicators, **options: Unpack[_Options]
    ) -> CalibratedModel[Any, Kind]: ...
    def fit(
        self,
        X: AnyFeatures,
        y: object,
        *,
        classes: Iterable[object] | None = None,
        weights: Weights | None = None,
        executor: Executor | None = None,
    ) -> CalibratedModel[Any, Kind]:
        """Split the rows at random, and fit a new model.

        Rows that come in groups or in time order would leak across a random split: split those
        yourself, and fit the learner and the calibrator apart.

        Args:
            X: Whatever the learner takes.
            y: One label for each row or, for `MultiLabel`, a set of them.
            classes: As in `MultiLabel.fit`.
            weights: One for each row, for both fits. 0 drops a row.
            executor: Passed to the learner.
        """
        inputs = self._read(X)
        require_same_index(X=X, y=y, weights=weights)
        given = as_weights(weights, inputs.count)
        split = self._split(y, classes, given, inputs.count)
        inputs.require_finite(np.ones(inputs.count, bool) if given is None else given > 0)
        train, held = split.train, split.held
        learner: Any = self.learner
        calibrator: Any = self.calibrator
        model = learner.fit(
            inputs.take(train).X,
            split.labels(train),
            weights=None if given is None else given[train],
            executor=executor,
        )
        fitted = calibrator.fit(
            model.predict(inputs.take(held).X),
            split.labels(held),
            weights=None if given is None else given[held],
        )
        return CalibratedModel(model=model, calibrator=fitted)

    def _read(self, X: object) -> Inputs:
        if isinstance(self.learner, LinearLearner):
            return read_inputs(X, "fit", linear=True)
        return self.learner._read(X)

    def _split(
        self, y: object, classes: Iterable[object] | None, weights: Any, count: int
    ) -> Split:
        if isinstance(self.learner, MultiLabel):
            return split_label_sets(y, classes, weights, count, self.holdout, self.seed)
        if classes is not None:
            raise ContractError("classes= names the columns of multilabel targets: leave it out.")
        return split_classes(y, weights, count, self.holdout, self.seed)


def _require_route(learner: object, calibrator: object) -> None:
    for part in (learner, calibrator):
        if isinstance(part, type):
            raise WrongKindError(f"Calibrated needs an instance: write {part.__name__}().")
    for kind, (calibrators, advice) in _ROUTES.items():
        if isinstance(learner, kind):
            if isinstance(calibrator, calibrators):
                return
            raise WrongKindError(
                f"{type(calibrator).__name__} cannot calibrate {type(learner).__name__}, which "
                f"predicts {advice}."
            )
    raise WrongKindError(
        "Calibrated needs SoftmaxRegression, BinaryLogistic, OneVsRest, OneVsOne or MultiLabel, "
        f"not {type(learner).__name__}. For any other model, fit a calibrator on its predictions "
        "for held-out rows."
    )
