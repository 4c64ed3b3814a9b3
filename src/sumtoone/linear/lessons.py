"""What one run of conjugate gradients learns of the Hessian, put to use in the next.

This is a limited-memory preconditioner: exact along the directions that the run took, and the old
one across them.
"""

import numpy as np

from sumtoone.linear.preconditioners import Preconditioner
from sumtoone.numerics.arrays import Floats

_MOST_DIRECTIONS = 40
_MOST_CELLS = 200_000  # in all its directions: more would cost as much as they save


class Lesson:
    """The conjugate directions of one solve, and the Hessian's products with them."""

    def __init__(self) -> None:
        self._directions: list[Floats] = []
        self._products: list[Floats] = []

    def __len__(self) -> int:
        return len(self._directions)

    def note(self, direction: Floats, product: Floats, curvature: float) -> None:
        """Keep a direction, scaled to a curvature of one."""
        if len(self) < min(_MOST_DIRECTIONS, _MOST_CELLS // direction.size):
            scale = curvature**-0.5
            self._directions.append(direction.ravel() * scale)
            self._products.append(product.ravel() * scale)

    def teach(self, solve: Preconditioner) -> Preconditioner:
        """A better preconditioner than `solve`."""
        directions, products = np.array(self._directions), np.array(self._products)

        def taught(residual: Floats) -> Floats:
            known = directions.dot(residual.ravel())
            step = solve(residual - known.dot(products).reshape(residual.shape))
            known -= products.dot(step.ravel())
            step += known.dot(directions).reshape(step.shape)
            return step

        return taught
