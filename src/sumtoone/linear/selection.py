"""Choosing a penalty's strength by held-out log loss, along a warm-started path."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from sumtoone.linear.design import Design
from sumtoone.linear.folds import Fold
from sumtoone.linear.lasso import emptying_strength
from sumtoone.linear.objective import Fitted
from sumtoone.linear.report import PenaltyPath
from sumtoone.linear.solve import solve
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.tasks import run_tasks

_RATIO = 10**0.5  # between strengths on the way down; the best is then refined
_L1_RATIO = 10**0.25  # finer, to show the coefficients coming in
_MOST_STRENGTHS = 80
# Nats, over all held-out rows, that a ten times weaker ridge must gain for the walk to go on.
# Without it, a small and easy set with no held-out error would drive the penalty to nothing.
_WORTHWHILE = 4.0


class _Trial(NamedTuple):
    """All folds at one strength."""

    strength: float
    loss: float
    error: float
    nonzero: float


def choose_strength(
    design: Design,
    folds: list[Fold],
    row_weights: Floats,
    mix: float,
    pinned: bool,
    executor: Executor | None,
    advance: Callable[[], None],
) -> tuple[PenaltyPath, Floats]:
    """The path, whose least held-out loss marks the choice, and parameters to start from there."""
    designs = [design.reweighted(fold.train.astype(np.float64)) for fold in folds]
    weights = [fold.test * row_weights for fold in folds]
    total = sum(float(held.sum()) for held in weights)
    count = total**2 / sum(float(held @ held) for held in weights)  # as if weights were equal
    trials: list[_Trial] = []
    best: list[Floats] = []

    def attempt(strength: float, starts: Sequence[Floats | None]) -> list[Floats]:
        tasks = [
            partial(_fit_fold, designs[i], weights[i], strength, mix, pinned, starts[i])
            for i in range(len(folds))
        ]
        thetas, sums = zip(*run_tasks(tasks, executor, advance), strict=True)
        loss, square = np.sum(sums, axis=0) / total
        nonzero = float(np.mean([np.count_nonzero(theta[:, :-1]) for theta in thetas]))
        if not trials or loss < min(trial.loss for trial in trials):
            best[:] = thetas
        error = np.sqrt(max(square - loss**2, 0.0) / max(count - 1, 1))
        trials.append(_Trial(strength, loss, error, nonzero))
        return list(thetas)

    strongest, felt = _l1_range(design, designs, mix, pinned) if mix else _range(design)
    ratio = _L1_RATIO if mix else _RATIO
    least_gain = max(0.0 if mix else _WORTHWHILE * np.log10(ratio) / count, 1e-4)
    thetas = before = attempt(strongest, [None] * len(folds))
    while len(trials) < _MOST_STRENGTHS and not _past_the_best(trials, felt, least_gain):
        # Coefficients grow about evenly in log strength, so carry on as they were going.
        starts = [now + 0.8 * (now - then) for now, then in zip(thetas, before, strict=True)]
        if mix:  # but not through zero
            starts = [new * (new * now > 0) for new, now in zip(starts, thetas, strict=True)]
        before, thetas = thetas, attempt(trials[-1].strength / ratio, starts)
    # With no signal to speak of, the best strength lies above where the path began.
    while not mix and len(trials) < _MOST_STRENGTHS and _still_gaining_upwards(trials):
        attempt(trials[0].strength * _RATIO, best.copy())
        trials.insert(0, trials.pop())
    if (between := _vertex(trials, ratio)) is not None:
        attempt(between, best.copy())
    path = PenaltyPath(*np.array(sorted(trials, reverse=True)).T)
    return path, np.mean(best, axis=0)


def _range(design: Design) -> tuple[float, float]:
    """A strength that holds every column back, and one below which all columns are felt."""
    variances = (design.scaling.spread / design.scaling.unit) ** 2
    doubt = float(design.shares @ (1 - design.shares))
    return 0.1 * doubt * float(variances.max()), 1e-2 * doubt * float(variances.min())


def _l1_range(design: Design, folds: list[Design], mix: float, pinned: bool) -> tuple[float, float]:
    """Like `_range`, from where every coefficient is zero, on all rows and in each fold."""
    # L1 meets a column's standard deviation where a ridge meets its variance.
    ridge_felt = _range(design)[1]
    felt = 0.1 * ridge_felt**0.5 / mix
    empty = max(emptying_strength(part, pinned) for part in (design, *folds)) / mix
    return max(empty, felt), min(felt, ridge_felt / max(1 - mix, 1e-100))


def _past_the_best(trials: list[_Trial], felt: float, least_gain: float) -> bool:
    losses = [trial.loss for trial in trials]
    if len(losses) < 3:
        return False
    least, rising = min(losses), losses[-1] > losses[-2]
    if trials[-1].strength > felt:
        # A column in small units may yet come into play: only a steady rise ends the search.
        return rising and losses[-2] > 1.05 * least
    return losses[-1] > min(losses[:-1]) - max(2e-3 * least, least_gain)


def _still_gaining_upwards(trials: list[_Trial]) -> bool:
    first, *rest = (trial.loss for trial in trials)
    return first < min(rest) * (1 - 1e-3)


def _vertex(trials: list[_Trial], ratio: float) -> float | None:
    """The bottom of the parabola through the best trial and its neighbours, if worth a try."""
    place = int(np.argmin([trial.loss for trial in trials]))
    if not 0 < place < len(trials) - 1:
        return None
    stronger, middle, weaker = (trial.loss for trial in trials[place - 1 : place + 2])
    bend = stronger - 2 * middle + weaker
    if (weaker - stronger) ** 2 <= 8 * bend * 1e-3 * middle:  # it would gain under 0.1%
        return None
    return float(trials[place].strength * ratio ** ((weaker - stronger) / (2 * bend)))


def _fit_fold(
    design: Design, held: Floats, strength: float, mix: float, pinned: bool, start: Floats | None
) -> tuple[Floats, Floats]:
    """One fold's parameters, and the weighted sums of its held-out losses and their squares."""
    point = solve(design, strength, mix, pinned, start, rough=True).point

    def sums(block: Fitted) -> Floats:
        weighted = held[block.rows.source.rows] * block.losses
        return np.array([weighted.sum(), weighted @ block.losses])

    return point.theta, point.blocks.total(sums)
