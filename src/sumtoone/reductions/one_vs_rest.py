"""One binary model for each class, against all the others."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Never, TypeVar, Unpack, final, overload

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.labels import L, Labels, TypedLabels, plain_label, show_label
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.linear.features import FeatureMatrix
from sumtoone.linear.folds import Folds
from sumtoone.linear.learners import FitOptions, LinearLearner
from sumtoone.linear.report import FitReport
from sumtoone.linear.training import read_targets
from sumtoone.numerics.arrays import Indices
from sumtoone.numerics.links import sigmoid
from sumtoone.reductions.fitting import Question, Reduction, fit_all, read_training, require_learner
from sumtoone.reductions.inputs import AnyFeatures, Inputs, read_inputs
from sumtoone.reductions.model import ReducedModel
from sumtoone.reductions.protocols import BinaryLearner

_K = TypeVar("_K")


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OneVsRestModel(ReducedModel[L]):
    """What `OneVsRest.fit` returns. It cannot be changed.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        models: The binary model of each class, whose True is that class.
        feature_names: The column names, if the model was fitted on a data frame.
        feature_count: The number of columns, if X had any.
        learner: What fitted the models, and will fit those of added classes.
    """

    learner: BinaryLearner

    def __post_init__(self) -> None:
        super().__post_init__()
        require_learner(self.learner, "OneVsRestModel")

    def predict(self, X: AnyFeatures) -> IndependentScores[L]:
        """Each class's own yes/no probability for each row. A row can have any total."""
        log_odds = self._log_odds(self._read(X))
        return IndependentScores._trusted(sigmoid(log_odds), self._classes, log_odds)

    @property
    def report(self) -> Mapping[L, FitReport]:
        """The report of each class's fit, read-only."""
        return self._reports(self.classes)

    def add_class(
        self,
        label: L,
        X: AnyFeatures,
        y: Labels[L],
        *,
        weights: Weights | None = None,
        folds: Folds | None = None,
        groups: Labels[object] | None = None,
    ) -> "OneVsRestModel[L]":
        """A new model with one more class. Only that class's binary model is fitted.

        The old models never saw the new class among their negatives, so they may score its rows
        highly too. Thresholds, calibrators and costs made for the old classes need making again.

        Args:
            label: The new class.
            X: Rows of the new class and of the old ones, in about the mix that you expect.
            y: Their labels.
            weights: As in `OneVsRest.fit`, like `folds` and `groups`.
        """
        label = plain_label(label, "The new class")
        if label in self._classes.positions:
            raise ContractError(
                f"{show_label(label)} is a class already: to learn it afresh, fit a new model."
            )
        classes = Classes([*self.classes, label]).canonical
        linear = isinstance(self.learner, LinearLearner)
        read = read_inputs(X, "add_class", linear, self.feature_names, self.feature_count)
        # The new model must find its columns as the old ones do, by name or by position.
        features = FeatureMatrix(read.X.cells, self.feature_names) if linear else read.X
        inputs = Inputs(features, self.feature_names)
        targets = read_targets(y, weights, inputs.count)
        for found in targets.classes.labels:
            classes.position(found, "A label in y")
        if label not in targets.classes.positions:
            raise ContractError(
                f"No row of y has the new class {show_label(label)} and a positive weight: "
                "give rows of it beside rows of the old classes."
            )
        training = read_training(
            self.learner, inputs, (X, y), targets.truth, weights, folds, groups
        )
        question = _against_the_rest(label, targets.truth, targets.classes.positions[label])
        by_label = dict(zip(self.classes, self.models, strict=True))
        [by_label[label]] = fit_all(self.learner, training, [question], None, "add_class")
        return replace(
            self, classes=classes.labels, models=tuple(by_label[x] for x in classes.labels)
        )


@final
@dataclass(frozen=True)
class OneVsRest(Reduction):
    """Fits each class against all the others. Its predictions are `IndependentScores`.

    Attributes:
        learner: `BinaryLogistic()` by default, or any `BinaryLearner`.
    """

    # The first overload catches untyped arrays, which pyright would otherwise take for integers.
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[Never], **options: Unpack[FitOptions]
    ) -> OneVsRestModel[Any]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.integer[Any]], **options: Unpack[FitOptions]
    ) -> OneVsRestModel[int]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.str_], **options: Unpack[FitOptions]
    ) -> OneVsRestModel[str]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.bool_], **options: Unpack[FitOptions]
    ) -> OneVsRestModel[bool]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.generic], **options: Unpack[FitOptions]
    ) -> OneVsRestModel[Any]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: TypedLabels[_K], **options: Unpack[FitOptions]
    ) -> OneVsRestModel[_K]: ...
    def fit(
        self,
        X: AnyFeatures,
        y: object,
        *,
        weights: Weights | None = None,
        folds: Folds | None = None,
        groups: object = None,
        executor: Executor | None = None,
    ) -> OneVsRestModel[Any]:
        """Fit a new model.

        Args:
            X: An array, a SciPy sparse matrix or a data frame; or texts, if the learner takes them.
            y: One label for each row.
            weights: One for each row. 0 drops a row, and 2 counts it twice.
            folds: How `BinaryLogistic` chooses each strength, as in `SoftmaxRegression.fit`.
            groups: Passed to the splitter.
            executor: Runs the binary fits. The result is the same as without it.
        """
        inputs = self._read(X)
        targets = read_targets(y, weights, inputs.count)
        labels, truth = targets.classes.labels, targets.truth
        training = read_training(self.learner, inputs, (X, y), truth, weights, folds, groups)
        questions = [_against_the_rest(label, truth, k) for k, label in enumerate(labels)]
        return OneVsRestModel(
            classes=labels,
            models=fit_all(self.learner, training, questions, executor, "OneVsRest"),
            feature_names=inputs.names,
            feature_count=inputs.width,
            learner=self.learner,
        )


def _against_the_rest(label: object, truth: Indices, own: int) -> Question:
    return Question(f"{show_label(label)} (True) against the rest (False)", truth, own)
