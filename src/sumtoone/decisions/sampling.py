"""Drawing classes at random."""

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L
from sumtoone.numerics.shares import draw_columns


def sample(d: Distribution[L], *, rng: "np.random.Generator | int | None" = None) -> list[L]:
    """Draw one class for each row. A class with probability 0 is never drawn.

    `rng` is a NumPy generator or a seed. A seed gives the same labels in any column order.
    """
    require_kind(d, Distribution, "sample")
    return d._classes.decode(draw_columns(d._values, d._classes.order, np.random.default_rng(rng)))
