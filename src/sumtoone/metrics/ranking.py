"""Measures that need only the order of the classes in each row."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.contracts.logits import Logits
from sumtoone.contracts.pairwise import PairwiseScores
from sumtoone.contracts.scores import IndependentScores
from sumtoone.metrics.averages import mean_over_rows, row_weights
from sumtoone.numerics.arrays import Indices

Ranked: TypeAlias = Distribution[L] | IndependentScores[L] | Logits[L] | PairwiseScores[L]
_RANKED = (Distribution, IndependentScores, Logits, PairwiseScores)


def accuracy(table: Ranked[L], labels: Labels[L], *, weights: Weights | None = None) -> float:
    """The share of rows whose `top()` class is the true one."""
    require_kind(table, _RANKED, "accuracy")
    return _hit_rate(table, labels, weights, "accuracy", lambda part: part._top_columns()[None])


def top_k_accuracy(
    table: Ranked[L], labels: Labels[L], k: int, *, weights: Weights | None = None
) -> float:
    """The share of rows whose true class is among `top_k(k)`."""
    require_kind(table, _RANKED, "top_k_accuracy")
    return _hit_rate(table, labels, weights, "top_k_accuracy", lambda part: part._top_k_columns(k))


def _hit_rate(
    table: Ranked[L],
    labels: Labels[L],
    weights: Weights | None,
    caller: str,
    guess: Callable[[Ranked[L]], Indices],
) -> float:
    """`guess` gives some columns for each row, as a k x n array."""
    truth = table._classes.encode_small(labels, len(table))
    shares = row_weights(weights, len(table), labels, caller)
    hits = np.empty(len(table), bool)
    for rows, part in table._parts():
        hits[rows] = (guess(part) == truth[rows]).any(axis=0)
    return mean_over_rows(hits.__getitem__, len(table), 1, shares)
