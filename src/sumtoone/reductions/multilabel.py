"""One binary model for each label, for rows that can have any number of them."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, TypeVar, Unpack, final, overload

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import Weights, as_weights
from sumtoone.contracts.labels import L, show_label, show_labels
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError
from sumtoone.linear.folds import Folds
from sumtoone.linear.learners import FitOptions
from sumtoone.linear.report import FitReport
from sumtoone.metrics.label_sets import Indicators, TypedSets, find_labels
from sumtoone.numerics.arrays import Mask
from sumtoone.numerics.links import sigmoid
from sumtoone.reductions.fitting import Question, Reduction, fit_all, read_training
from sumtoone.reductions.inputs import AnyFeatures
from sumtoone.reductions.model import ReducedModel

_K = TypeVar("_K")


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MultiLabelModel(ReducedModel[L]):
    """What `MultiLabel.fit` returns. It cannot be changed.

    Attributes:
        classes: The labels, sorted (an Enum in its own order).
        models: The binary model of each label, whose True means that a row has it.
        feature_names: The column names, if the model was fitted on a data frame.
        feature_count: The number of columns, if X had any.
        cutoffs: The values of `thresholds`, in the order of `classes`.
    """

    cutoffs: tuple[float, ...]
    _noun = "label"

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.cutoffs) != len(self.classes):
            raise ContractError(f"{len(self.classes)} labels need as many thresholds.")
        IndependentScores([], self.classes)._reaches(self.thresholds)  # checks each by name
        self._settle(cutoffs=tuple(map(float, self.cutoffs)))

    def predict(self, X: AnyFeatures) -> IndependentScores[L]:
        """The probability that each row has each label."""
        log_odds = self._log_odds(self._read(X))
        return IndependentScores._trusted(sigmoid(log_odds), self._classes, log_odds)

    def predict_sets(self, X: AnyFeatures) -> list[frozenset[L]]:
        """Each row's labels that score at or above their `thresholds`."""
        return self.predict(X).above(self.thresholds)

    @property
    def thresholds(self) -> Mapping[L, float]:
        """The score at which `predict_sets` gives each label, read-only. After `fit`, 0.5."""
        return MappingProxyType(dict(zip(self.classes, self.cutoffs, strict=True)))

    def with_thresholds(self, thresholds: float | Mapping[L, float]) -> "MultiLabelModel[L]":
        """The same scores with other thresholds: one number, or one for each label.

        `f1_thresholds` and `cost_thresholds` tune them on held-out rows.
        """
        if isinstance(thresholds, Mapping):
            return replace(self, cutoffs=tuple(self._classes.align(thresholds, "the thresholds")))
        return replace(self, cutoffs=(thresholds,) * len(self.classes))

    @property
    def report(self) -> Mapping[L, FitReport]:
        """The report of each label's fit, read-only."""
        return self._reports(self.classes)


@final
@dataclass(frozen=True)
class MultiLabel(Reduction):
    """Fits each label as its own yes/no question. Its predictions are `IndependentScores`.

    Attributes:
        learner: `BinaryLogistic()` by default, or any `BinaryLearner`.
    """

    @overload
    def fit(
        self,
        X: AnyFeatures,
        label_sets: Indicators,
        *,
        classes: Iterable[_K],
        **options: Unpack[FitOptions],
    ) -> MultiLabelModel[_K]: ...
    @overload
    def fit(
        self,
        X: AnyFeatures,
        label_sets: TypedSets[_K] | Sequence[Sequence[int]],
        *,
        classes: Iterable[_K],
        **options: Unpack[FitOptions],
    ) -> MultiLabelModel[_K]: ...
    @overload
    def fit(
        self, X: AnyFeatures, label_sets: Indicators, **options: Unpack[FitOptions]
    ) -> MultiLabelModel[Any]: ...
    @overload
    def fit(
        self, X: AnyFeatures, label_sets: TypedSets[_K], **options: Unpack[FitOptions]
    ) -> MultiLabelModel[_K]: ...
    def fit(
        self,
        X: AnyFeatures,
        label_sets: object,
        *,
        classes: Iterable[object] | None = None,
        weights: Weights | None = None,
        folds: Folds | None = None,
        groups: object = None,
        executor: Executor | None = None,
    ) -> MultiLabelModel[Any]:
        """Fit a new model.

        Args:
            X: An array, a SciPy sparse matrix or a data frame; or texts, if the learner takes them.
            label_sets: A set or list of labels for each row, which may be empty. Or a table of
                0 and 1 with a column for each label: a frame, an array or a sparse matrix.
            classes: The label of each column of an array, which is otherwise 0, 1, 2 and so on.
            weights: As in `OneVsRest.fit`, like `folds`, `groups` and `executor`.
        """
        inputs = self._read(X)
        if inputs.count == 0:
            raise ContractError("There are no rows to learn from: give some for each label.")
        found, table = find_labels(label_sets, classes)
        if len(table) != inputs.count:
            raise ContractError(
                f"X has {inputs.count} rows but there are {len(table)} label sets: "
                "give one for each row."
            )
        given = as_weights(weights, inputs.count)
        live = np.ones(inputs.count, bool) if given is None else given > 0
        named = classes is not None or len(getattr(label_sets, "shape", ())) == 2
        columns = _learnable(found, table[live], named)
        training = read_training(
            self.learner, inputs, (X, label_sets), np.where(live, 0, -1), weights, folds, groups
        )
        labels = found.decode(columns)
        questions = [
            Question(f"the label {show_label(label)}", table[:, column], True)
            for label, column in zip(labels, columns, strict=True)
        ]
        return MultiLabelModel(
            classes=tuple(labels),
            models=fit_all(self.learner, training, questions, executor, "MultiLabel"),
            feature_names=inputs.names,
            feature_count=inputs.width,
            cutoffs=(0.5,) * len(labels),
        )


def _learnable(labels: Classes[Any], table: Mask, named: bool) -> NDArray[np.intp]:
    """The columns to fit. A label met only in rows of weight 0 goes, unless it was `named`."""
    some, every = table.any(axis=0), table.all(axis=0)
    for constant, rows in ((every, "Every row"), (~some & (named or not some.any()), "No row")):
        if constant.any():
            raise ContractError(
                f"{rows} has the label {show_labels(labels.decode(np.flatnonzero(constant)))}, so "
                "there is nothing to learn: leave it out, or add rows with and without it."
            )
    return np.flatnonzero(some)
