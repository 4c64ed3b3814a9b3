"""What a reduction needs of a binary learner."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.distribution import Distribution


class BinaryPredictor(Protocol):
    """A fitted answer to one yes/no question."""

    def predict(self, X: Any, /) -> Distribution[bool]:
        """The probability of False and of True, in either order, for each row of X."""
        ...


class BinaryLearner(Protocol):
    """Anything that `OneVsRest`, `OneVsOne` and `MultiLabel` can fit many times.

    `BinaryLogistic` is one, and `sumtoone.sklearn.binary_learner` makes one of any scikit-learn
    classifier. To write your own, give a class this one method.
    """

    def fit(
        self, X: Any, y: NDArray[np.bool_], /, *, weights: NDArray[np.float64] | None = None
    ) -> BinaryPredictor:
        """Return a new model, and leave the learner as it was.

        Args:
            X: The user's data frame, or else a NumPy array or a SciPy CSR array.
            y: The answer for each row. Both answers occur.
            weights: A positive number for each row, passed only if the user gave weights.
        """
        ...
