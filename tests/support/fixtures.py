"""Small inputs whose right answers are known in closed form."""

from enum import Enum

import numpy as np

P3 = [[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.2, 0.1, 0.7]]
LEVELS = ["low", "mid", "high"]


class Color(Enum):
    """Its own order is not alphabetical."""

    RED = "red"
    GREEN = "green"
    BLUE = "blue"


def two(lo, hi):
    """One feature: 2 of 10 rows are positive at `lo`, and 8 of 10 at `hi`."""
    return np.repeat([lo, hi], 10)[:, None].astype(float), np.repeat([1, 0, 1, 0], [2, 8, 8, 2])


def three(lo, hi):
    """One feature: class counts (6, 3, 1) at `lo` and (1, 3, 6) at `hi`."""
    y = np.repeat([0, 1, 2, 0, 1, 2], [6, 3, 1, 1, 3, 6])
    return np.repeat([lo, hi], 10)[:, None].astype(float), y


def cyc(size):
    """Logits of `size` on one of 3 classes, which is the true one in 6 rows of 10."""
    predicted = np.repeat(np.arange(3), 10)
    y = (predicted + np.tile(np.repeat([0, 1, 2], [6, 2, 2]), 3)) % 3
    return size * np.eye(3)[predicted], y


def blobs(rows=120, features=4, classes=3, seed=0, spread=1.0):
    """Overlapping Gaussian classes, each with at least one row."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    return spread * rng.normal(size=(classes, features))[y] + rng.normal(size=(rows, features)), y
