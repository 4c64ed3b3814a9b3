"""A training set, read and checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sumtoone.contracts.classes import Classes, find_classes
from sumtoone.contracts.inputs import Weights, as_weights, require_same_index
from sumtoone.contracts.labels import show_label
from sumtoone.errors import ContractError
from sumtoone.linear.design import Source, cut
from sumtoone.linear.features import FeatureMatrix, read_features
from sumtoone.numerics.arrays import Floats, Indices
from sumtoone.numerics.blocks import Blocks, LocalBlocks


@dataclass(frozen=True, eq=False)
class Targets:
    """The class and weight of each row. A row of weight 0 has class -1, as if it were absent."""

    classes: Classes[Any]
    truth: Indices
    weights: Floats  # they total one
    total: float  # of the weights as given: the number of rows that they stand for


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Everything that a fit reads. Only if `in_memory` may a block keep a copy of its rows."""

    targets: Targets
    sources: Blocks[Source]
    names: tuple[str, ...] | None
    in_memory: bool


def read_targets(y: object, weights: Weights | None, rows: int) -> Targets:
    """Labels and weights for `rows` rows, with at least two classes among them."""
    classes, truth = find_classes(y)
    if len(truth) != rows:
        raise ContractError(
            f"X has {rows} rows but y has {len(truth)}: give one label for each row."
        )
    given = as_weights(weights, rows)
    if given is None:
        shares, total = np.full(rows, 1 / rows), float(rows)
    else:
        shares = given / given.max()
        total = float(shares.sum()) * float(given.max())
        shares /= shares.sum()
        present = np.bincount(truth, shares, len(classes)) > 0
        if not present.all():
            classes = Classes(classes.decode(np.flatnonzero(present)))
        truth = np.where(shares > 0, (present.cumsum() - 1)[truth], -1)
    if len(classes) < 2:
        which = "row" if given is None else "row of positive weight"
        raise ContractError(
            f"There is only one class: every {which} is {show_label(classes.labels[0])}. "
            "A classifier needs rows of at least two classes."
        )
    return Targets(classes, truth, shares, total)


def read_training_set(
    X: object, y: object, weights: Weights | None, groups: object = None
) -> TrainingSet:
    """From data in this process, which may be memory-mapped."""
    features = read_features(X, "fit")
    targets = read_targets(y, weights, features.shape[0])
    require_same_index(X=X, y=y, weights=weights, groups=groups)
    blocks = cut(features.cells, 0, targets.truth, targets.weights, len(targets.classes))
    return TrainingSet(targets, LocalBlocks(blocks), features.names, not _is_mapped(features))


def _is_mapped(features: FeatureMatrix) -> bool:
    owner: object = features.cells
    while owner is not None and not isinstance(owner, np.memmap):
        owner = getattr(owner, "base", None)
    return owner is not None
