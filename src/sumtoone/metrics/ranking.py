"""Measures that need only the order of the classes in each row."""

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

Ranked: TypeAlias = Distribution[L] | IndependentScores[L] | Logits[L] | PairwiseScores[L]
_RANKED = (Distribution, IndependentScores, Logits, PairwiseScores)


def accuracy(table: Ranked[L], labels: Labels[L], *, weights: Weights | None = None) -> float:
    """The share of rows whose `top()` class is the true one."""
    require_kind(table, _RANKED, "accuracy")
    hits = table._top_columns() == table._classes.encode(labels, len(table))
    shares = row_weights(weights, len(table), labels, "accuracy")
    return mean_over_rows(hits.__getitem__, len(table), 1, shares)


def top_k_accuracy(
    table: Ranked[L], labels: Labels[L], k: int, *, weights: Weights | None = None
) -> float:
    """The share of rows whose true class is among `top_k(k)`."""
    require_kind(table, _RANKED, "top_k_accuracy")
    truth = table._classes.encode(labels, len(table))
    hits = np.asarray((table._top_k_columns(k) == truth).any(axis=0))
    shares = row_weights(weights, len(table), labels, "top_k_accuracy")
    return mean_over_rows(hits.__getitem__, len(table), 1, shares)
