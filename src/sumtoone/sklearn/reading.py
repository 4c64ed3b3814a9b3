"""What is known about a fitted estimator: where its rows come from, and how to get them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self, TypeAlias

import numpy as np

from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats
from sumtoone.sklearn.outputs import Output, Scale, from_margins


class Origin(IntEnum):
    """From best to worst, so that an average is as good as its worst member."""

    JOINT = 0
    UNKNOWN = 1
    ONE_VS_REST = 2
    MULTILABEL = 3
    HIDDEN_SCORES = 4  # one of the last two, behind code that we have not read
    NO_PROBABILITIES = 5


_DRIFT = 1e-3  # far above the rounding of float32 models
DIVIDES = "fits each class against the rest, and divides the scores by their total"


@dataclass(frozen=True, eq=False)
class Reading:
    """One estimator, read.

    Attributes:
        origin: What kind of model makes its rows.
        why: The evidence, to follow the last name of `path` in a sentence.
        path: The names of the estimators from the outermost to the one that set `origin`.
        labels: The label of each column.
        names: The frame columns that it takes, if it remembers them and needs them in order.
        run: From X to its numbers. One-vs-rest scores come undivided.
        exact: Whether `run` keeps what `predict_proba` would round away.
    """

    origin: Origin
    why: str
    path: tuple[str, ...]
    labels: Any
    names: tuple[str, ...] | None
    run: Callable[[Any], Output]
    exact: bool = False

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """What can be said without knowing the estimator's class."""
        return cls(
            Origin.UNKNOWN,
            "is not known to be a joint model",
            (type(estimator).__name__,),
            getattr(estimator, "classes_", None),
            feature_names(estimator),
            lambda X: Output(Scale.PROBABILITIES, estimator.predict_proba(X)),
        )

    def joint(self) -> Self:
        return replace(self, origin=Origin.JOINT)

    def one_vs_rest(self, why: str) -> Self:
        """With two classes, these kinds fit a single model, whose answers are p and 1 - p."""
        if len(self.labels) == 2:
            return self.joint()
        return replace(self, origin=Origin.ONE_VS_REST, why=why)

    def multilabel(self, width: int) -> Self:
        why = "was fitted on several targets at once, so its classes do not exclude each other"
        return replace(self, origin=Origin.MULTILABEL, why=why, labels=range(width))

    def no_probabilities(self, why: str) -> Self:
        return replace(self, origin=Origin.NO_PROBABILITIES, why=why)

    def by_margins(self, margins: Callable[[Any], Any], factor: float = 1.0) -> Self:
        """Run on margins: a softmax's, or each class's own if the classes were fitted apart."""
        apart = self.origin in (Origin.ONE_VS_REST, Origin.MULTILABEL)
        scale = Scale.LOG_ODDS if apart else Scale.LOGITS
        checked = self.origin not in (Origin.JOINT, Origin.ONE_VS_REST)

        def run(X: object) -> Output:
            nonlocal checked
            output = from_margins(margins(X), scale, factor)
            if not checked:
                self._require_agreement(output.probabilities(), self.run(X).probabilities())
                checked = True
            return output

        return replace(self, run=run, exact=True)

    def _require_agreement(self, ours: Floats, theirs: Floats) -> None:
        """How margins become probabilities is the estimator's own affair, and a new version may
        change it. So the first batch is compared with `predict_proba`."""
        # Crosswise, since one-vs-rest scores may or may not have been divided by their total.
        if (abs(ours.T * theirs.sum(axis=1) - theirs.T * ours.sum(axis=1)) > _DRIFT).any():
            raise ContractError(
                f"This version of {self.path[0]} gives other probabilities than sumtoone derives "
                "from its margins. Upgrade sumtoone, or wrap the output of predict_proba yourself."
            )

    def like(self, inner: "Reading") -> Self:
        """With the origin of an estimator that it holds."""
        return replace(self, origin=inner.origin, why=inner.why, path=(*self.path, *inner.path))


Reader: TypeAlias = Callable[[Any], Reading]
# From an estimator, what is known of it so far, and a way to read the estimators that it holds.
Rule: TypeAlias = Callable[[Any, Reading, Reader], Reading]


def feature_names(estimator: object) -> tuple[str, ...] | None:
    """The names of the columns that it was fitted on."""
    names = getattr(estimator, "feature_names_in_", None)
    if names is None:
        return None
    found = tuple(map(str, np.asarray(names).tolist()))
    # LightGBM before 4.7 makes these up for an array.
    return None if all(name == f"Column_{i}" for i, name in enumerate(found)) else found
