from enum import Enum
from typing import assert_type

from hypothesis import strategies as st

from sumtoone import Costs, Distribution, IndependentScores, Logits, PairwiseScores, log_loss
from sumtoone.strategies import (
    costs_for,
    distributions,
    independent_scores,
    labels_for,
    logits,
    pairwise_scores,
)


class Color(Enum):
    RED = "red"
    BLUE = "blue"


def drawn(draw: st.DrawFn, names: list[str]) -> None:
    d = draw(distributions(Color))
    assert_type(d, Distribution[Color])
    assert_type(draw(distributions()), Distribution[str])
    assert_type(draw(distributions(st.permutations(names))), Distribution[str])
    assert_type(draw(independent_scores(names)), IndependentScores[str])
    assert_type(draw(logits(range(3), max_rows=2)), Logits[int])
    assert_type(draw(pairwise_scores(Color)), PairwiseScores[Color])
    assert_type(draw(labels_for(d)), list[Color])
    assert_type(draw(costs_for(d, actions=names)), Costs[str, Color])
    log_loss(d, draw(labels_for(d)))

    scores = draw(independent_scores(Color))
    log_loss(scores, draw(labels_for(scores)))  # rejected
    labels_for([[0.5, 0.5]])  # rejected
    distributions(Color, 3)  # rejected
