"""One binary model for each pair of classes, fitted on the rows of those two."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Never, TypeVar, Unpack, final, overload

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.labels import L, TypedLabels, show_label
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.errors import ContractError
from sumtoone.linear.folds import Folds
from sumtoone.linear.learners import FitOptions, LinearLearner
from sumtoone.linear.report import FitReport
from sumtoone.linear.training import read_targets
from sumtoone.numerics.links import sigmoid
from sumtoone.numerics.pairs import pair_count
from sumtoone.reductions.fitting import Question, Reduction, fit_all, read_training
from sumtoone.reductions.inputs import AnyFeatures, Inputs
from sumtoone.reductions.model import ReducedModel

_K = TypeVar("_K")
_MEMORY_LIMIT = 8 * 2**30  # bytes, for a model or for one table of predictions
_MODEL_BYTES = 4000  # a binary model with its report and history, coefficients aside


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OneVsOneModel(ReducedModel[L]):
    """What `OneVsOne.fit` returns. It cannot be changed.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        models: The binary model of each of `pairs`, whose True is the pair's first class.
        feature_names: The column names, if the model was fitted on a data frame.
        feature_count: The number of columns, if X had any.
    """

    def _expected_models(self) -> int:
        if len(self.classes) < 2:
            raise ContractError("A OneVsOneModel compares classes in pairs: name at least two.")
        return pair_count(len(self.classes))

    def predict(self, X: AnyFeatures) -> PairwiseScores[L]:
        """Each pair's probability for each row. `couple` turns them into a `Distribution`."""
        inputs, pairs = self._read(X), len(self.models)
        if (size := 16 * pairs * inputs.count) > _MEMORY_LIMIT:
            raise ContractError(
                f"{inputs.count:,} rows x {pairs:,} pairs need {_gib(size)}, past the limit of "
                f"{_gib(_MEMORY_LIMIT)}: predict at most {_MEMORY_LIMIT // (16 * pairs):,} rows "
                "at a time, and keep only each batch's top() or couple()."
            )
        log_odds = self._log_odds(inputs)
        return PairwiseScores._trusted(sigmoid(log_odds), self._classes, log_odds)

    @property
    def pairs(self) -> tuple[tuple[L, L], ...]:
        """The two classes of each of `models`."""
        return tuple(combinations(self.classes, 2))

    @property
    def report(self) -> Mapping[tuple[L, L], FitReport]:
        """The report of the fit of each of `pairs`, read-only."""
        return self._reports(self.pairs)


@final
@dataclass(frozen=True)
class OneVsOne(Reduction):
    """Fits each pair of classes on its own rows. Its predictions are `PairwiseScores`.

    K classes need K (K - 1) / 2 models. A model that would pass 8 GiB is refused.

    Attributes:
        learner: `BinaryLogistic()` by default, or any `BinaryLearner`.
    """

    # The first overload catches untyped arrays, which pyright would otherwise take for integers.
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[Never], **options: Unpack[FitOptions]
    ) -> OneVsOneModel[Any]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.integer[Any]], **options: Unpack[FitOptions]
    ) -> OneVsOneModel[int]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.str_], **options: Unpack[FitOptions]
    ) -> OneVsOneModel[str]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.bool_], **options: Unpack[FitOptions]
    ) -> OneVsOneModel[bool]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: NDArray[np.generic], **options: Unpack[FitOptions]
    ) -> OneVsOneModel[Any]: ...
    @overload
    def fit(
        self, X: AnyFeatures, y: TypedLabels[_K], **options: Unpack[FitOptions]
    ) -> OneVsOneModel[_K]: ...
    def fit(
        self,
        X: AnyFeatures,
        y: object,
        *,
        weights: Weights | None = None,
        folds: Folds | None = None,
        groups: object = None,
        executor: Executor | None = None,
    ) -> OneVsOneModel[Any]:
        """Fit a new model. The arguments are those of `OneVsRest.fit`."""
        inputs = self._read(X)
        targets = read_targets(y, weights, inputs.count)
        labels, truth = targets.classes.labels, targets.truth
        _require_room(len(labels), inputs, isinstance(self.learner, LinearLearner))
        training = read_training(self.learner, inputs, (X, y), truth, weights, folds, groups)
        members = [np.flatnonzero(truth == k) for k in range(len(labels))]
        names = list(map(show_label, labels))

        def question(i: int, j: int) -> Question:
            rows = np.sort(np.concatenate([members[i], members[j]]), kind="stable")
            return Question(f"{names[i]} (True) against {names[j]} (False)", truth, i, rows)

        questions = [question(i, j) for i, j in combinations(range(len(labels)), 2)]
        return OneVsOneModel(
            classes=labels,
            models=fit_all(self.learner, training, questions, executor, "OneVsOne"),
            feature_names=inputs.names,
            feature_count=inputs.width,
        )


def _require_room(classes: int, inputs: Inputs, linear: bool) -> None:
    pairs = pair_count(classes)
    # For each feature a linear model holds three numbers, and its stacked form two more.
    each = _MODEL_BYTES + 40 * (inputs.width or 0) * linear
    if (size := pairs * each + 8 * inputs.count * (classes - 1)) > _MEMORY_LIMIT:
        raise ContractError(
            f"One-vs-one on {classes:,} classes needs {pairs:,} binary models, about {_gib(size)}, "
            f"past the limit of {_gib(_MEMORY_LIMIT)}. Use SoftmaxRegression or OneVsRest, which "
            "grow with the number of classes and not with its square."
        )


def _gib(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB"
