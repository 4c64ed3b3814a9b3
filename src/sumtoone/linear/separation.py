"""Whether an unpenalised fit has a finite optimum."""

from dataclasses import dataclass, replace

import numpy as np

from sumtoone.linear.curvature import Curvature
from sumtoone.linear.objective import Fitted, Objective, Point, all_logits
from sumtoone.linear.steps import LARGEST_MATRIX
from sumtoone.numerics.arrays import Floats


@dataclass(frozen=True)
class Separation:
    """Pairs of classes that some direction pulls apart forever, at no cost to any row."""

    complete: bool
    pairs: list[tuple[int, int]]


def find_separation(objective: Objective, point: Point) -> Separation | None:
    """Examine a pinned, unpenalised fit that Newton's method has taken as far as it can go.

    A separating direction leaves alone every rival class that a row still gives weight to. So
    project the parameters onto such directions, and see whether any row is the worse for it.
    """
    classes = len(objective.design.shares)
    direction = point.theta
    complete = point.blocks.total(lambda block: float(block.losses.max()), max) < 0.5
    if not complete and direction.size <= LARGEST_MATRIX:

        def rivals(block: Fitted) -> Fitted:
            live = block.probabilities * block.rows.weights > 1e-12
            live[block.rows.source.truth, np.arange(live.shape[1])] = True
            return replace(block, probabilities=live.astype(np.float64))

        held = Curvature(objective, replace(point, blocks=point.blocks.map(rivals))).matrix()
        sizes, vectors = np.linalg.eigh(held)
        free = vectors[:, sizes <= 1e-14 * sizes.max()]
        direction = (free @ (free.T @ direction.ravel())).reshape(direction.shape)

    def margins(block: Fitted) -> tuple[Floats, int]:
        truth = block.rows.source.truth
        logits = all_logits(block.rows.matrix(), direction, True)
        gains = logits[truth, np.arange(len(truth))] - logits
        rival, row = np.nonzero(gains > 1)
        apart = np.zeros((classes, classes))
        apart[truth[row], rival] = 1
        return apart, int((gains < -1e-4).sum())

    apart, harmed = point.blocks.total(margins)
    if harmed or not apart.any():
        return None
    return Separation(complete, [(i, j) for i, j in np.argwhere(np.triu(apart + apart.T)).tolist()])
