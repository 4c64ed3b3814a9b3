"""Which rows train and which are held out."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Never, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.inputs import whole_number
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.numerics.arrays import Indices, Mask


class Splitter(Protocol):
    """A scikit-learn splitter, such as `GroupKFold` or `TimeSeriesSplit`."""

    def split(self, X: Never, y: Never, groups: Never, /) -> Iterable[object]: ...


_RowNumbers: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
Folds: TypeAlias = int | Splitter | Iterable[tuple[_RowNumbers, _RowNumbers]]


class Fold(NamedTuple):
    """Masks over all rows."""

    train: Mask
    test: Mask


def deal(truth: Indices, parts: int, seed: int) -> Indices:
    """A part for each row, at random, with each class spread evenly over the parts."""
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    by_class = shuffled[np.argsort(truth[shuffled], kind="stable")]
    dealt = np.empty(len(truth), np.intp)
    dealt[by_class] = np.arange(len(truth)) % parts
    return dealt


def make_folds(folds: Folds | None, groups: object, truth: Indices, seed: int) -> list[Fold]:
    """The user's folds, or stratified ones. A class of -1 marks a row of weight 0.

    A row is held out only if its class is among the fold's training rows, so the list is empty
    when every class has a single row.
    """
    live = truth >= 0
    if groups is not None and not hasattr(folds, "split"):
        raise ContractError("groups= needs a splitter that uses them: pass folds=GroupKFold(5).")
    if folds is None or isinstance(folds, int | np.integer):
        made = _stratified(folds, truth, seed)
    else:
        made = [
            _read_pair(pair, live, place) for place, pair in enumerate(_pairs(folds, groups, truth))
        ]
    usable = []
    for train, test in made:
        known = np.bincount(truth[train], minlength=truth.max() + 1) > 0
        if (scored := test & known[truth]).any():
            usable.append(Fold(train, scored))
    if not usable and not (folds is None or isinstance(folds, int | np.integer)):
        raise ContractError(
            "No fold holds out a row whose class is among its training rows: give other folds "
            "(a generator can be used only once), or give the penalty a strength."
        )
    return usable


def _stratified(count: int | None, truth: Indices, seed: int) -> list[Fold]:
    live = truth >= 0
    sizes = np.bincount(truth[live])
    if count is None:
        # The choice needs enough held-out rows, of the smaller classes too, and not all of them.
        telling = min(sizes.sum(), 4 * (sizes.sum() - sizes.max()))
        parts, used = 5, 5 - bisect_right((1000, 1500, 4000, 8000), telling)
    else:
        parts = used = whole_number(count, "folds", 2, max(int(sizes.sum()), 2))
    part = np.full(len(truth), -1)
    part[live] = deal(truth[live], parts, seed)
    part[sizes[truth] == 1] = -1  # the only row of a class always trains
    return [Fold(live & (part != fold), live & (part == fold)) for fold in range(used)]


def _pairs(folds: Any, groups: object, truth: Indices) -> list[object]:
    if isinstance(folds, str) or not (hasattr(folds, "split") or isinstance(folds, Iterable)):
        raise WrongKindError(
            f"folds must be a number, (train, test) pairs of row numbers or a splitter, "
            f"not {folds!r}."
        )
    if not hasattr(folds, "split"):
        return list(folds)
    try:
        return list(folds.split(np.empty((len(truth), 1)), truth, groups))
    except ValueError as error:
        raise ContractError(f"{folds!r} could not split the rows: {error}") from error


def _read_pair(pair: Any, live: Mask, place: int) -> Fold:
    sides = [np.asarray(side) for side in pair] if isinstance(pair, Iterable) else []
    if len(sides) != 2 or not all(
        side.ndim == 1 and side.size and side.dtype.kind in "iu" for side in sides
    ):
        raise ContractError(
            f"Fold {place} must be a (train, test) pair of row numbers, neither of them empty."
        )
    masks = np.zeros((2, len(live)), bool)
    for mask, side in zip(masks, sides, strict=True):
        if (outside := side[(side < 0) | (side >= len(live))]).size:
            raise ContractError(
                f"Fold {place} names row {outside[0]}, but X has {len(live)} rows: count from 0."
            )
        mask[side] = True
    if (both := masks.all(axis=0)).any():
        raise ContractError(
            f"Fold {place} both trains and tests on row {both.argmax()}: keep the two apart."
        )
    return Fold(masks[0] & live, masks[1] & live)
