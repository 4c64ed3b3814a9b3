from collections.abc import Mapping
from enum import Enum
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import sumtoone as st


class Color(Enum):
    RED = "red"
    BLUE = "blue"


class Size(Enum):
    SMALL = "small"


class Coin:
    def predict(self, X: NDArray[np.float64]) -> st.Distribution[bool]:
        return st.Distribution([[0.5, 0.5]] * len(X), [False, True])


class Mint:
    def fit(
        self,
        X: NDArray[np.float64],
        y: NDArray[np.bool_],
        weights: NDArray[np.float64] | None = None,
    ) -> Coin:
        return Coin()


class Bare:
    def fit(self, X: object, y: object, weights: object = None) -> "Bare":
        return self

    def predict(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        return X


def learners() -> None:
    st.OneVsRest(st.BinaryLogistic(st.L2(0.1)))
    st.OneVsOne(Mint())
    st.OneVsRest(Bare())  # rejected
    st.MultiLabel(st.BinaryLogistic)  # rejected
    st.OneVsRest().predict([[1.0]])  # rejected


def one_vs_rest(
    X: NDArray[np.float64], colors: list[Color], numbers: NDArray[np.int64], sizes: list[Size]
) -> None:
    model = st.OneVsRest().fit(X, colors)
    scores = model.predict(X)
    assert_type(scores, st.IndependentScores[Color])
    assert_type(st.OneVsRest().fit(X, numbers), st.OneVsRestModel[int])
    assert_type(model.report, Mapping[Color, st.FitReport])
    assert_type(model.add_class(Color.BLUE, X, colors), st.OneVsRestModel[Color])
    model.add_class(Size.SMALL, X, colors)  # rejected
    model.logits(X)  # rejected
    model.classes = (Color.RED,)  # rejected
    st.log_loss(scores, colors)  # rejected
    st.binary_log_loss(scores, sizes)  # rejected
    st.couple(scores)  # rejected


def one_vs_one(X: NDArray[np.float64], colors: list[Color]) -> None:
    model = st.OneVsOne().fit(X, colors)
    pairwise = model.predict(X)
    assert_type(pairwise, st.PairwiseScores[Color])
    assert_type(pairwise[:2].top(), list[Color])
    assert_type(st.couple(pairwise), st.Distribution[Color])
    assert_type(st.accuracy(pairwise, colors), float)
    assert_type(model.report[Color.RED, Color.BLUE], st.FitReport)
    assert_type(st.PairwiseScores.from_log_odds(X, colors), st.PairwiseScores[Color])
    pairwise.pair(Color.RED, Size.SMALL)  # rejected
    st.log_loss(pairwise, colors)  # rejected
    st.assume_distribution(pairwise)  # rejected
    st.Distribution(pairwise, colors)  # rejected
    st.PairwiseScores(st.couple(pairwise), colors)  # rejected


def multilabel(
    X: NDArray[np.float64],
    sets: list[set[Color]],
    lists: list[list[str]],
    table: NDArray[np.bool_],
    sizes: list[set[Size]],
    colors: list[Color],
    d: st.Distribution[Color],
) -> None:
    model = st.MultiLabel().fit(X, sets)
    scores = model.predict(X)
    assert_type(scores, st.IndependentScores[Color])
    assert_type(model.predict_sets(X), list[frozenset[Color]])
    assert_type(st.MultiLabel().fit(X, lists), st.MultiLabelModel[str])
    assert_type(st.MultiLabel().fit(X, table), st.MultiLabelModel[Any])
    assert_type(st.MultiLabel().fit(X, table, classes=colors), st.MultiLabelModel[Color])
    assert_type(st.f1_thresholds(scores, sets), dict[Color, float])
    assert_type(st.macro_f1(scores, sets, threshold=model.thresholds), float)
    assert_type(st.binary_log_loss(scores, sets), float)
    st.MultiLabel().fit(X, colors)  # rejected
    st.hamming_loss(scores, sizes)  # rejected
    st.micro_f1(d, sets)  # rejected
    model.with_thresholds({Size.SMALL: 0.5})  # rejected
