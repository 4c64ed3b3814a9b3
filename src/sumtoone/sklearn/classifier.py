"""Our softmax regression, with scikit-learn's interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights, is_frame, is_tensor, require_same_index
from sumtoone.contracts.kinds import refuse_prediction
from sumtoone.contracts.labels import Labels, as_column
from sumtoone.errors import ContractError
from sumtoone.linear.features import Features
from sumtoone.linear.folds import Folds
from sumtoone.linear.learners import SoftmaxRegression
from sumtoone.linear.model import SoftmaxModel
from sumtoone.linear.penalties import L2, Penalty
from sumtoone.linear.scaling import Standardize
from sumtoone.numerics.arrays import Floats

if TYPE_CHECKING:
    from sklearn.utils import Tags


class SoftmaxClassifier(ClassifierMixin, BaseEstimator):
    """`SoftmaxRegression` as a scikit-learn estimator, for pipelines and searches.

    It returns plain arrays, as scikit-learn expects. For a `Distribution`, use `model_`, or
    `distribution_model` on the whole pipeline.

    Args:
        penalty: `L2`, `L1`, `ElasticNet` or None. "auto" is `L2()`, whose strength is
            cross-validated.
        standardize: As in `SoftmaxRegression`.
        cv: The folds that choose a missing strength, as `folds` in `SoftmaxRegression.fit`.
        require_convergence: Whether a fit that is not at its optimum raises.

    Attributes:
        model_: The fitted `SoftmaxModel`.
        classes_: The label of each column of `predict_proba`. As in scikit-learn, the members of
            an `IntEnum` or a `StrEnum` become their values.
        coef_: A row for each class, even when there are only two.
        intercept_: One for each class.
    """

    model_: SoftmaxModel[Any]
    classes_: NDArray[Any]
    coef_: Floats
    intercept_: Floats
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def __init__(
        self,
        penalty: Penalty | Literal["auto"] | None = "auto",  # scikit-learn allows no L2() here
        *,
        standardize: Standardize = "auto",
        cv: Folds | None = None,
        require_convergence: bool = True,
    ) -> None:
        self.penalty = penalty
        self.standardize = standardize
        self.cv = cv
        self.require_convergence = require_convergence

    def fit(self, X: Features, y: Labels[Any], sample_weight: Weights | None = None) -> Self:
        """Fit, replacing any earlier model."""
        learner = SoftmaxRegression(
            L2() if self.penalty == "auto" else self.penalty,
            standardize=self.standardize,
            require_convergence=self.require_convergence,
        )
        require_same_index(X=X, y=y, sample_weight=sample_weight)
        with _our_errors():
            validate_data(self, X, y, skip_check_array=True)
            if len(getattr(y, "shape", ())) == 2:
                y = column_or_1d(y, warn=True)
        # One grid may hold penalties with and without a strength.
        chooses = learner.penalty is not None and learner.penalty.strength is None
        folds = self.cv if chooses else None
        model = learner.fit(self._checked(X), _by_value(y), weights=sample_weight, folds=folds)
        self.model_, self.coef_, self.intercept_ = model, model.coefficients, model.intercepts
        self.classes_ = np.array(
            model.classes, object if isinstance(model.classes[0], Enum) else None
        )
        return self

    def predict(self, X: Features) -> NDArray[Any]:
        """Each row's most probable class."""
        columns = self._distribution(X)._top_columns()
        return np.asarray(self.classes_.take(columns))

    def predict_proba(self, X: Features) -> Floats:
        """Probabilities, with a column for each of `classes_`."""
        return self._distribution(X).values.copy()

    def predict_log_proba(self, X: Features) -> Floats:
        """Their logarithms, exact even where they underflow."""
        return self._distribution(X).log_values.copy()

    def decision_function(self, X: Features) -> Floats:
        """Logits; for two classes, the log odds of the second."""
        logits = self._fitted().logits(self._checked(X, fitted=True)).values
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits.copy()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> "Tags":
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _distribution(self, X: Features) -> Distribution[Any]:
        return self._fitted().predict(self._checked(X, fitted=True))

    def _fitted(self) -> SoftmaxModel[Any]:
        if not hasattr(self, "model_"):
            check_is_fitted(self)
        return self.model_

    def _checked(self, X: Any, fitted: bool = False) -> Any:
        """X for our model. Odd input goes through scikit-learn, whose tools expect its errors."""
        refuse_prediction(X, "SoftmaxClassifier")
        if is_frame(X) or is_tensor(X):
            return X
        plain = isinstance(X, np.ndarray) and X.dtype.kind in "fiub" and X.ndim == 2
        if plain and (X.shape[1] == self.n_features_in_ if fitted else X.size):
            return X
        with _our_errors():
            return validate_data(
                self, X, reset=not fitted, accept_sparse=True, ensure_all_finite=False
            )


def _by_value(y: object) -> Any:
    """Scorers take the columns to be sorted by value, which an Enum's own order need not be."""
    labels = as_column(y)
    if len(labels) and isinstance(labels[0], Enum) and isinstance(labels[0], int | str):
        return [label.value if isinstance(label, Enum) else label for label in labels]
    return labels


@contextmanager
def _our_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ContractError(str(error)) from error
