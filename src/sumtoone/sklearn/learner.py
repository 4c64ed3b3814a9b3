"""Any scikit-learn classifier as the binary learner of a reduction."""

from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV

from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError, SumToOneError, WrongKindError
from sumtoone.numerics.arrays import Floats
from sumtoone.sklearn.models import DistributionModel, Estimator


@final
@dataclass(frozen=True, eq=False, repr=False)
class EstimatorLearner(Record):
    """What `binary_learner` returns. It cannot be changed.

    Attributes:
        estimator: The learner's own unfitted copy of the estimator.
    """

    estimator: Estimator

    def __post_init__(self) -> None:
        given = self.estimator
        if isinstance(given, type):
            raise WrongKindError(f"binary_learner needs an instance: write {given.__name__}().")
        if not (hasattr(given, "get_params") and hasattr(given, "fit")):
            raise WrongKindError(
                f"binary_learner needs a scikit-learn classifier, not {type(given).__name__}. "
                "sumtoone's own learners need no adapter."
            )
        final_step = _final_step(given)[1]
        if clone(final_step) is final_step:
            raise WrongKindError(
                f"{type(final_step).__name__} ignores fit, so every class would get the same "
                "model: pass the estimator itself."
            )
        if not hasattr(given, "predict_proba"):
            if not hasattr(given, "decision_function"):
                raise WrongKindError(
                    f"{type(given).__name__} has neither predict_proba nor decision_function, so "
                    "it gives no scores: use a classifier that does."
                )
            given = CalibratedClassifierCV(given, ensemble=False)
        self._settle(estimator=clone(given))

    def fit(
        self, X: object, y: NDArray[np.bool_], /, *, weights: Floats | None = None
    ) -> DistributionModel[bool]:
        """Fit a fresh copy of the estimator, which sees True as 1 and False as 0."""
        answers = np.asarray(y)
        if answers.dtype != bool or answers.all() or not answers.any():
            raise ContractError(
                "A binary learner needs y to be booleans, both True and False. "
                "For other labels, put it under OneVsRest."
            )
        estimator: Any = clone(self.estimator)
        options = {} if weights is None else {_weight_keyword(estimator): weights}
        try:
            estimator.fit(X, answers.astype(np.int64), **options)
        except SumToOneError:
            raise
        except ValueError as error:
            raise ContractError(f"{type(estimator).__name__} could not fit: {error}") from error
        return DistributionModel(estimator, (False, True))

    def __repr__(self) -> str:
        return f"binary_learner({self.estimator!r})"


def binary_learner(estimator: Estimator) -> EstimatorLearner:
    """Make any scikit-learn classifier a learner for `OneVsRest`, `OneVsOne` or `MultiLabel`.

    The estimator is cloned for each fit, and is itself left as it was. One that has margins but no
    probabilities, such as `LinearSVC`, gets them from cross-validated Platt scaling.
    """
    return EstimatorLearner(estimator)


def _final_step(estimator: Any) -> tuple[str, Any]:
    """The classifier within pipelines and searches, and the prefix that sends it a keyword."""
    if hasattr(estimator, "steps") and clone(estimator) is not estimator:
        name, last = estimator.steps[-1]
        prefix, inner = _final_step(last)
        return f"{name}__{prefix}", inner
    if "refit" in vars(estimator) and "estimator" in vars(estimator):
        return _final_step(estimator.estimator)
    return "", estimator


def _weight_keyword(estimator: Any) -> str:
    prefix, classifier = _final_step(estimator)
    if not any(
        name == "sample_weight" or parameter.kind is Parameter.VAR_KEYWORD
        for name, parameter in signature(classifier.fit).parameters.items()
    ):
        raise ContractError(
            f"{type(classifier).__name__} takes no sample_weight: leave out weights=, or use a "
            "classifier that does."
        )
    return "sample_weight" if get_config()["enable_metadata_routing"] else f"{prefix}sample_weight"
