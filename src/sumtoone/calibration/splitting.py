"""Which rows train a model, and which calibrate it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from sumtoone.contracts.display import counted
from sumtoone.errors import ContractError
from sumtoone.linear.folds import deal
from sumtoone.linear.training import read_targets
from sumtoone.metrics.label_sets import find_labels
from sumtoone.numerics.arrays import Floats, Indices, Mask
from sumtoone.reductions.multilabel import _learnable


class Split(NamedTuple):
    """Rows of weight 0 are on neither side."""

    train: Indices
    held: Indices
    labels: Callable[[Indices], object]  # of some rows, as a learner takes them


def split_classes(y: object, weights: Floats | None, count: int, share: float, seed: int) -> Split:
    """Hold out a share of each class."""
    targets = read_targets(y, weights, count)
    held = _hold_out(targets.truth, share, seed)
    return _sides(
        targets.truth >= 0, held, lambda rows: targets.classes.decode(targets.truth[rows])
    )


def split_label_sets(
    y: object,
    names: Iterable[object] | None,
    weights: Floats | None,
    count: int,
    share: float,
    seed: int,
) -> Split:
    """Hold out a share of the rows that have each rarest label."""
    classes, table = find_labels(y, names)
    if len(table) != count:
        raise ContractError(
            f"X has {count} rows but there are {len(table)} label sets: give one for each row."
        )
    live = np.ones(count, bool) if weights is None else weights > 0
    table = table & live[:, None]
    if names is not None or len(getattr(y, "shape", ())) == 2:
        _learnable(classes, table[live], named=True)
    by_rarity = table[:, np.argsort(table.sum(axis=0), kind="stable")]
    strata = np.where(table.any(axis=1), by_rarity.argmax(axis=1), len(classes))
    held = _hold_out(np.where(live, strata, -1), share, seed)
    for answers in (table, ~table & live[:, None]):
        # Every label must train on a row that has it, and on one that does not.
        lacking = answers.any(axis=0) & ~answers[~held].any(axis=0)
        held[answers[:, lacking].argmax(axis=0)] = False
    return _sides(live, held, lambda rows: [classes.decode(np.flatnonzero(x)) for x in table[rows]])


def _hold_out(strata: Indices, share: float, seed: int) -> Mask:
    """An even share of each stratum, but never all of it, nor a row of stratum -1."""
    live = np.flatnonzero(strata >= 0)
    place = deal(strata[live], len(live), seed)  # in a shuffle that is sorted by stratum
    sizes = np.bincount(strata[live])
    first = (sizes.cumsum() - sizes)[strata[live]]
    held = np.zeros(len(strata), bool)
    held[live] = np.floor((place + 1) * share) > np.floor(place * share)
    # A class whose rows would all go keeps one.
    emptied = np.bincount(strata[live], held[live]) == sizes
    held[live[(place == first) & emptied[strata[live]]]] = False
    return held


def _sides(live: Mask, held: Mask, labels: Callable[[Indices], object]) -> Split:
    if not held.any():
        raise ContractError(
            f"With {counted(int(live.sum()), 'row')}, none can be held out to calibrate on while "
            "every class keeps one to train on. Give more rows, or use the learner alone."
        )
    return Split(np.flatnonzero(live & ~held), np.flatnonzero(held), labels)
