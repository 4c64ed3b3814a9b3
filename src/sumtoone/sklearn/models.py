"""A fitted estimator of another library, behind a typed and labelled `predict`."""

import copy
import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, final, overload

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.conversions import softmax
from sumtoone.contracts.display import counted
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import is_tensor, to_array
from sumtoone.contracts.kinds import Record, refuse_prediction
from sumtoone.contracts.labels import L, show_labels
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError, SumToOneError, WrongKindError
from sumtoone.linear.features import read_features, require_finite
from sumtoone.sklearn.known import read
from sumtoone.sklearn.naming import in_fitted_order, name_columns
from sumtoone.sklearn.outputs import Output, Scale
from sumtoone.sklearn.reading import Origin, Reading

_K = TypeVar("_K")


class Estimator(Protocol):
    """Anything with scikit-learn's interface."""

    def get_params(self) -> object: ...


class _Probabilistic(Protocol):
    def predict_proba(self, X: Any, /) -> object: ...


# Checkers cannot follow the decorator with which pipelines and searches offer predict_proba.
Classifier: TypeAlias = Estimator | _Probabilistic


@dataclass(frozen=True, eq=False, repr=False)
class _Adapter(Record, Generic[L]):
    estimator: Classifier
    classes: tuple[L, ...]

    def __post_init__(self) -> None:
        own = _own_classes(self.estimator)
        classes = Classes(self.classes)
        if len(classes) != len(own):
            raise ContractError(
                f"The estimator has {counted(len(own), 'class')}, not {len(classes)}: name each."
            )
        try:
            estimator = copy.deepcopy(self.estimator)  # refitting the original must not reach us
        except TypeError as error:
            raise WrongKindError(
                f"{type(self.estimator).__name__} cannot be copied ({error}), so it could change "
                "after being checked. Wrap its output in Distribution or IndependentScores."
            ) from error
        self._settle(estimator=estimator, classes=classes.labels)

    @cached_property
    def _reading(self) -> Reading:
        return read(self.estimator)

    def _run(self, X: object) -> Output:
        refuse_prediction(X, "predict")
        X = to_array(X, "features") if is_tensor(X) else in_fitted_order(X, self._reading.names)
        if getattr(X, "shape", ())[:1] == (0,) or (isinstance(X, list) and not X):
            return Output(Scale.PROBABILITIES, np.empty((0, len(self.classes))))
        try:
            return self._reading.run(X)
        except SumToOneError:
            raise
        except Exception as error:
            if not (isinstance(error, ValueError) or type(error).__name__ == "LightGBMError"):
                raise
            # Find the cell, unless a pipeline may have wanted the text or the gap.
            if re.search("NaN|infinity|convert", str(error)) and len(self._reading.path) == 1:
                features = read_features(X, "predict")
                require_finite(features.cells, range(features.shape[0]), features.names)
            raise ContractError(f"{self._reading.path[0]} refused X: {error}") from error

    def __repr__(self) -> str:
        size = f"{counted(len(self.classes), 'class')} ({show_labels(self.classes)})"
        return f"{type(self).__name__}: {' > '.join(self._reading.path)}, {size}"


@final
@dataclass(frozen=True, eq=False, repr=False)
class DistributionModel(_Adapter[L]):
    """What `distribution_model` returns. It cannot be changed.

    Attributes:
        estimator: The model's own copy of the estimator.
        classes: The label of each of the estimator's columns.
        assume_joint: Whether the caller vouched for the estimator.
    """

    _: KW_ONLY
    assume_joint: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.assume_joint, bool):
            raise ContractError(f"assume_joint must be True or False, not {self.assume_joint!r}.")
        super().__post_init__()
        origin, finding = self._reading.origin, _finding(self._reading)
        if origin is Origin.UNKNOWN and not self.assume_joint:
            raise WrongKindError(
                f"{finding}. Rows that sum to one prove nothing, since one-vs-rest scores are "
                "often divided by their total. If it is one model of exclusive classes, such as a "
                "softmax, pass assume_joint=True; if not, use scores_model(estimator)."
            )
        if origin is Origin.ONE_VS_REST:
            raise WrongKindError(
                f"{finding}: its rows are not a Distribution, and assume_joint cannot make them "
                "one. Use scores_model(estimator), then fit JointCalibration() on held-out rows."
            )
        if origin is Origin.MULTILABEL:
            raise WrongKindError(f"{finding}. Use scores_model(estimator).")

    def predict(self, X: object) -> Distribution[L]:
        """Each class's probability, for any X that the estimator takes.

        Frame columns are matched by name, and every row is validated.
        """
        output = self._run(X)
        if output.scale is Scale.LOGITS:
            return softmax(Logits(output.values, self.classes))
        return Distribution(output.values, self.classes)


@final
@dataclass(frozen=True, eq=False, repr=False)
class ScoresModel(_Adapter[L]):
    """What `scores_model` returns. It cannot be changed.

    Attributes:
        estimator: The model's own copy of the estimator.
        classes: The label of each of the estimator's columns.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self._reading.origin is Origin.JOINT and len(self.classes) != 2:
            raise WrongKindError(
                f"{self._reading.path[0]} is a joint model, so it has no separate scores to "
                "recover. Use distribution_model(estimator)."
            )

    def predict(self, X: object) -> IndependentScores[L]:
        """Each class's undivided score, for any X that the estimator takes.

        Frame columns are matched by name.
        """
        output = self._run(X)
        if output.scale is Scale.PROBABILITIES:
            return IndependentScores(output.values, self.classes)
        return IndependentScores.from_log_odds(output.log_odds(), self.classes)


@overload
def distribution_model(
    estimator: Classifier, *, classes: None = None, assume_joint: bool = False
) -> DistributionModel[Any]: ...
@overload
def distribution_model(
    estimator: Classifier, *, classes: Mapping[Any, _K], assume_joint: bool = False
) -> DistributionModel[_K]: ...
@overload
def distribution_model(
    estimator: Classifier, *, classes: Iterable[_K], assume_joint: bool = False
) -> DistributionModel[_K]: ...
def distribution_model(
    estimator: Classifier, *, classes: Iterable[Any] | None = None, assume_joint: bool = False
) -> DistributionModel[Any]:
    """Give a fitted joint model a `predict` that returns a `Distribution`.

    Args:
        estimator: A fitted classifier from scikit-learn, XGBoost or LightGBM, or one with their
            `predict_proba` and `classes_`. It is copied.
        classes: The labels to predict, if not the estimator's own: a list whose entry i is the
            class of code i, an Enum whose values it was fitted on, or a dict from its labels.
        assume_joint: Vouch for an estimator that is not known to be a joint model.

    Raises:
        WrongKindError: If it is one-vs-rest or multilabel, whatever `assume_joint` says; if it
            gives no probabilities; or if it is unknown and not vouched for.
    """
    labels = name_columns(_own_classes(estimator), classes)
    return DistributionModel(estimator, labels, assume_joint=assume_joint)


@overload
def scores_model(estimator: Classifier, *, classes: None = None) -> ScoresModel[Any]: ...
@overload
def scores_model(estimator: Classifier, *, classes: Mapping[Any, _K]) -> ScoresModel[_K]: ...
@overload
def scores_model(estimator: Classifier, *, classes: Iterable[_K]) -> ScoresModel[_K]: ...
def scores_model(
    estimator: Classifier, *, classes: Iterable[Any] | None = None
) -> ScoresModel[Any]:
    """Give a fitted one-vs-rest or multilabel model a `predict` that returns `IndependentScores`.

    The scores are those from before the division by their total. An unknown estimator's
    `predict_proba` is taken as it is.

    Args:
        estimator: As in `distribution_model`. It is copied.
        classes: As in `distribution_model`. A multilabel fit's codes are its column numbers.

    Raises:
        WrongKindError: If it is a joint model of more than two classes, or gives no probabilities.
    """
    return ScoresModel(estimator, name_columns(_own_classes(estimator), classes))


def _own_classes(estimator: object) -> Classes[Any]:
    name = type(estimator).__name__
    if isinstance(estimator, type) or not any(
        hasattr(estimator, method) for method in ("get_params", "predict_proba")
    ):
        raise WrongKindError(
            f"Expected a fitted estimator with predict_proba and classes_, not {name}. "
            "sumtoone's own models need no adapter; for a bare booster or network, wrap its "
            "output in Logits, Distribution or IndependentScores."
        )
    reading = read(estimator)
    if reading.origin >= Origin.HIDDEN_SCORES:
        raise WrongKindError(
            f"{_finding(reading)}. Wrap its raw output yourself: one-vs-rest margins in "
            "IndependentScores.from_log_odds(values, classes), followed by PlattScaling, or a "
            "softmax's input in Logits(values, classes)."
        )
    if reading.labels is None:
        raise ContractError(f"This {name} has no classes_: fit it on labelled rows first.")
    return Classes(reading.labels)


def _finding(reading: Reading) -> str:
    *outer, inner = reading.path
    inside = f" (inside {' > '.join(outer)})" if outer else ""
    return f"{inner}{inside} {reading.why}"
