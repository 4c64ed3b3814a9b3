from enum import Enum
from typing import Literal, assert_type

import numpy as np
from numpy.typing import NDArray

from sumtoone import (
    Costs,
    Distribution,
    DistributionRow,
    ExpectedCosts,
    IndependentScores,
    Logits,
    ScoresRow,
    accuracy,
    assume_distribution,
    binary_log_loss,
    brier_score,
    decide,
    entropy,
    expected_cost,
    log_loss,
    realized_cost,
    sample,
    softmax,
    top_k_accuracy,
)


class Color(Enum):
    RED = 1
    BLUE = 2


class Size(Enum):
    SMALL = 1


Pet = Literal["cat", "dog"]


def label_types_are_inferred(
    array: NDArray[np.float32], names: list[str], flags: list[bool], pets: list[Pet]
) -> None:
    assert_type(Distribution(array, names), Distribution[str])
    assert_type(Distribution([[1, 0]], range(2)), Distribution[int])
    assert_type(IndependentScores(array, flags), IndependentScores[bool])
    assert_type(Logits(array, Color), Logits[Color])
    assert_type(Distribution[Pet](array, pets).top(), list[Pet])
    assert_type(Distribution.from_log_values(array, names, remainder="other"), Distribution[str])
    assert_type(IndependentScores.from_log_odds(array, Color), IndependentScores[Color])


def right_uses(
    d: Distribution[Color],
    scores: IndependentScores[Color],
    logits: Logits[Color],
    labels: list[Color],
    costs: Costs[str, Color],
    mask: NDArray[np.bool_],
) -> None:
    assert_type(softmax(logits), Distribution[Color])
    assert_type(assume_distribution(scores), Distribution[Color])
    assert_type(d.values, NDArray[np.float64])
    assert_type(d.classes, tuple[Color, ...])
    assert_type(d.top(), list[Color])
    assert_type(logits.top_k(2), list[tuple[Color, ...]])
    assert_type(d.reorder(labels), Distribution[Color])
    assert_type(d[1:], Distribution[Color])
    assert_type(scores[mask], IndependentScores[Color])
    assert_type(logits[[0, 1]], Logits[Color])
    assert_type(d[0], DistributionRow[Color])
    assert_type(d[0][Color.RED], float)
    assert_type(d[0].to_table(), Distribution[Color])
    assert_type(scores[0], ScoresRow[Color])
    assert_type(scores[0].top(), Color)
    assert_type(Distribution.from_rows([d[0]]), Distribution[Color])
    assert_type(scores.above({Color.RED: 0.5, Color.BLUE: 0.1}), list[frozenset[Color]])
    assert_type(log_loss(d, labels, weights=[1, 2.5]), float)
    assert_type(brier_score(d, labels), float)
    assert_type(entropy(d), NDArray[np.float64])
    assert_type(sample(d, rng=0), list[Color])
    assert_type(expected_cost(d, costs), ExpectedCosts[str])
    assert_type(decide(d, costs), list[str])
    assert_type(realized_cost(decide(d, costs), labels, costs), float)
    assert_type(accuracy(scores, labels) + top_k_accuracy(logits, labels, 2), float)
    assert_type(binary_log_loss(scores, labels), float)


def arrays_are_labels(d: Distribution[int], y: NDArray[np.int64]) -> None:
    assert_type(log_loss(d, y), float)


def only_a_distribution_gets_in(
    scores: IndependentScores[str],
    logits: Logits[str],
    array: NDArray[np.float64],
    labels: list[str],
    costs: Costs[str, str],
) -> None:
    log_loss(scores, labels)  # rejected
    log_loss(logits, labels)  # rejected
    log_loss(array, labels)  # rejected
    brier_score(scores, labels)  # rejected
    brier_score(logits, labels)  # rejected
    brier_score(array, labels)  # rejected
    entropy(scores)  # rejected
    entropy(logits)  # rejected
    entropy(array)  # rejected
    sample(scores)  # rejected
    sample(logits)  # rejected
    sample(array)  # rejected
    expected_cost(scores, costs)  # rejected
    expected_cost(logits, costs)  # rejected
    expected_cost(array, costs)  # rejected
    decide(scores, costs)  # rejected
    decide(logits, costs)  # rejected
    decide(array, costs)  # rejected


def no_laundering(
    d: Distribution[str], scores: IndependentScores[str], logits: Logits[str], names: list[str]
) -> None:
    Distribution(scores, names)  # rejected
    Distribution([scores[0]], names)  # rejected
    Distribution.from_rows([scores[0]])  # rejected
    Distribution.from_rows(scores)  # rejected
    Distribution.from_log_values(logits, names)  # rejected
    Distribution.from_frame(scores)  # rejected
    DistributionRow(scores[0])  # rejected
    Logits(scores, names)  # rejected
    IndependentScores(d, names)  # rejected
    softmax(scores)  # rejected
    softmax(d)  # rejected
    assume_distribution(logits)  # rejected
    binary_log_loss(d, names)  # rejected


def labels_must_match(d: Distribution[Color], sizes: list[Size], costs: Costs[str, Size]) -> None:
    log_loss(d, sizes)  # rejected
    accuracy(d, sizes)  # rejected
    decide(d, costs)  # rejected
    d.column(Size.SMALL)  # rejected
    d[0]["red"]  # rejected


def nothing_changes(d: Distribution[Color], array: NDArray[np.float64]) -> None:
    d.values = array  # rejected
    d[0][Color.RED] = 1.0  # rejected
    Distribution(array)  # rejected
