"""A fitted linear model over exclusive classes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, final

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, show_labels
from sumtoone.contracts.logits import Logits
from sumtoone.errors import ContractError
from sumtoone.linear.affine import Affine
from sumtoone.linear.boundary import Boundary
from sumtoone.linear.features import FeatureMatrix, Features, read_features
from sumtoone.linear.inference import Inference
from sumtoone.linear.report import FitHistory, FitReport, PenaltyPath, own_array
from sumtoone.linear.summary import Summary, summarise
from sumtoone.numerics.arrays import Floats, Indices, seal
from sumtoone.numerics.links import softmax_rows


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SoftmaxModel(Record, Generic[L]):
    """What `SoftmaxRegression.fit` and `BinaryLogistic.fit` return. It cannot be changed.

    Attributes:
        classes: The classes, sorted (an Enum in its own order).
        feature_names: The column names, if the model was fitted on a data frame.
        reference: The class that `coefficients` and `intercepts` are measured against, if any.
        report: Whether the fit converged, and at what strength.
        history: The loss and the size of the coefficients after each iteration.
        path: The strengths tried, if the strength was cross-validated.
        inference: What `summary` needs, if the fit was unpenalised and converged.
    """

    classes: tuple[L, ...]
    feature_names: tuple[str, ...] | None
    reference: L | None
    report: FitReport
    history: FitHistory
    path: PenaltyPath | None
    # Logits are (x - origin) @ slopes.T + biases, whatever the reference: see Affine.
    slopes: Floats
    biases: Floats
    origin: Floats
    inference: Inference | None = None

    def __post_init__(self) -> None:
        classes = Classes(self.classes)
        slopes = own_array(self.slopes, "slopes", (len(classes), None))
        width, names = slopes.shape[1], self.feature_names
        if names is not None and not (
            isinstance(names, tuple)
            and set(map(type, names)) <= {str}
            and len(set(names)) == width == len(names)
        ):
            raise ContractError(f"A model with {width} features needs {width} distinct names.")
        parts = (
            (self.report, FitReport),
            (self.history, FitHistory),
            (self.path, PenaltyPath | None),
        )
        if not all(isinstance(part, kind) for part, kind in parts):
            raise ContractError(
                "A model needs a FitReport, a FitHistory and a PenaltyPath or None."
            )
        if self.inference is not None:
            exact = self.report.converged and not self.report.strength
            if not (exact and isinstance(self.inference, Inference)):
                raise ContractError("Only a converged, unpenalised model can have an Inference.")
            self.inference.require_fit(len(classes), width)
        if self.reference is not None:
            self._settle(
                reference=classes.labels[classes.position(self.reference, "The reference")]
            )
        self._settle(
            classes=classes.labels,
            slopes=slopes,
            biases=own_array(self.biases, "biases", (len(classes),)),
            origin=own_array(self.origin, "origin", (width,)),
            _classes=classes,
        )

    @cached_property
    def _classes(self) -> Classes[L]:
        return Classes(self.classes)

    @cached_property
    def _affine(self) -> Affine:
        return Affine(self.slopes.T, self.biases, self.origin)

    def predict(self, X: Features) -> Distribution[L]:
        """Each class's probability for each row of X. Frame columns are matched by name."""
        features = self._read(X, "predict")
        shape = features.shape[0], len(self.classes)
        values = np.empty(shape)
        _, logs = softmax_rows(self._affine.filler(features, values), shape, values)
        return Distribution._trusted(values, self._classes, logs)

    def logits(self, X: Features) -> Logits[L]:
        """`X @ coefficients.T + intercepts`, whose softmax is `predict(X)`."""
        values = self._affine(self._read(X, "logits"))
        return Logits._trusted(self._against_reference(values.T).T, self._classes)

    @property
    def coefficients(self) -> Floats:
        """K x d, in the units of X, with rows as in `classes`."""
        return seal(self._against_reference(self.slopes))

    @property
    def intercepts(self) -> Floats:
        """Each class's logit where all features are 0."""
        return seal(self._against_reference(self.biases - self.slopes @ self.origin))

    def with_reference(self, reference: L | None) -> "SoftmaxModel[L]":
        """The same predictions, with parameters measured against `reference`.

        With None, the parameters sum to zero over the classes.
        """
        if reference is not None:
            return replace(self, reference=reference)
        slopes, biases = self.slopes - self.slopes.mean(axis=0), self.biases - self.biases.mean()
        return replace(self, reference=None, slopes=slopes, biases=biases)

    def boundary(self, first: L, second: L) -> Boundary[L]:
        """The linear rule that chooses between two classes: positive where `first` is likelier."""
        i, j = (self._classes.position(label, "The class") for label in (first, second))
        if i == j:
            raise ContractError(
                f"A boundary lies between two classes, but both are {show_labels([first])}."
            )
        slopes, intercept = self._contrast(i, j)
        return Boundary(
            classes=(self.classes[i], self.classes[j]),
            feature_names=self.feature_names,
            coefficients=slopes,
            intercept=float(intercept),
        )

    def summary(self, *, reference: L | None = None, level: float = 0.95) -> Summary[L]:
        """The log odds ratios against one class, with the tests that the fit allows.

        Args:
            reference: By default the model's own, or else the first class.
            level: The coverage of the intervals.
        """
        chosen = self.reference if reference is None else reference
        base = 0 if chosen is None else self._classes.position(chosen, "The reference")
        others = np.delete(np.arange(len(self.classes)), base)
        parameters = np.column_stack(self._contrast(others, base))
        return summarise(
            self.classes, base, self.feature_names, parameters, self.report, self.inference, level
        )

    def _contrast(self, classes: int | Indices, base: int) -> tuple[Floats, Floats]:
        """Coefficients and intercepts of the log odds of `classes` against `base`."""
        slopes = self.slopes[classes] - self.slopes[base]
        return slopes, self.biases[classes] - self.biases[base] - slopes @ self.origin

    def _against_reference(self, by_class: Floats) -> Floats:
        if self.reference is None:
            return by_class
        return np.asarray(by_class - by_class[self._classes.positions[self.reference]])

    def _read(self, X: Features, caller: str) -> FeatureMatrix:
        return read_features(X, caller, self.feature_names, len(self.origin))

    def __repr__(self) -> str:
        size = f"{counted(len(self.origin), 'feature')}, {counted(len(self.classes), 'class')}"
        return f"SoftmaxModel: {size} ({show_labels(self.classes)})\n{self.report!r}"
