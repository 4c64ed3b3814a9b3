"""Binary learners as a user would write them."""

from dataclasses import dataclass, field

import numpy as np

from sumtoone import BinaryLogistic, Distribution, Logits, softmax


@dataclass(frozen=True)
class Boundary:
    weights: np.ndarray
    bias: float

    def predict(self, X):
        margins = X @ self.weights + self.bias
        return softmax(Logits(np.column_stack([margins, 0 * margins]), [True, False]))


@dataclass(frozen=True)
class NearestMean:
    """It also notes what each fit was given."""

    seen: list = field(default_factory=list)

    def fit(self, X, y, *, weights=None):
        self.seen.append((X, y, weights))
        weights = np.ones(len(y)) if weights is None else weights
        yes, no = (np.asarray(w @ X) / w.sum() for w in (weights * y, weights * ~y))
        return Boundary(yes - no, (no @ no - yes @ yes) / 2)


@dataclass(frozen=True)
class Opaque:
    """BinaryLogistic, or its model, where a reduction cannot recognise it."""

    inner: object = field(default_factory=BinaryLogistic)

    def fit(self, X, y, *, weights=None):
        return Opaque(self.inner.fit(X, y, weights=weights))

    def predict(self, X) -> Distribution:
        return self.inner.predict(X)
