from enum import Enum
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

from sumtoone import (
    AutoCalibration,
    Calibrated,
    DirichletCalibration,
    Distribution,
    FittedTemperature,
    IndependentScores,
    IsotonicCalibration,
    JointCalibration,
    Logits,
    MatrixScaling,
    MultiLabel,
    OneVsOne,
    OneVsRest,
    PairwiseScores,
    PlattScaling,
    SoftmaxRegression,
    TemperatureScaling,
    VectorScaling,
    couple,
    entropy,
)


class Color(Enum):
    RED = 1
    BLUE = 2


class Size(Enum):
    SMALL = 1
    LARGE = 2


def exclusive(
    d: Distribution[Color],
    logits: Logits[Color],
    scores: IndependentScores[Color],
    sized: Logits[Size],
    y: list[Color],
    sizes: list[Size],
) -> None:
    fitted = TemperatureScaling().fit(logits, y)
    assert_type(fitted, FittedTemperature[Color])
    assert_type(fitted.temperature, float)
    assert_type(fitted.apply(d), Distribution[Color])
    assert_type(VectorScaling().fit(d, y).apply(logits), Distribution[Color])
    assert_type(MatrixScaling().fit(d, y).apply(d), Distribution[Color])
    assert_type(DirichletCalibration().fit(d, y).apply(d), Distribution[Color])
    assert_type(AutoCalibration([VectorScaling()]).fit(d, y).apply(d), Distribution[Color])
    TemperatureScaling().fit(scores, y)  # rejected
    MatrixScaling().fit(scores, y)  # rejected
    AutoCalibration().fit(scores, y)  # rejected
    AutoCalibration([PlattScaling()])  # rejected
    TemperatureScaling().fit(d.values, y)  # rejected
    TemperatureScaling().fit(d, sizes)  # rejected
    TemperatureScaling().apply(d)  # rejected
    fitted.apply(scores)  # rejected
    fitted.apply(sized)  # rejected
    fitted.temperature = 1.0  # rejected


def by_column(
    d: Distribution[Color],
    scores: IndependentScores[Color],
    pairs: PairwiseScores[Color],
    y: list[Color],
    sets: list[set[Color]],
) -> None:
    platt = PlattScaling().fit(scores, y)
    assert_type(platt.apply(scores), IndependentScores[Color])
    assert_type(IsotonicCalibration().fit(scores, sets).apply(scores), IndependentScores[Color])
    assert_type(couple(PlattScaling().fit(pairs, y).apply(pairs)), Distribution[Color])
    assert_type(JointCalibration().fit(scores, y).apply(scores), Distribution[Color])
    entropy(platt.apply(scores))  # rejected
    entropy(IsotonicCalibration().fit(scores, y).apply(scores))  # rejected
    entropy(IsotonicCalibration().fit(pairs, y).apply(pairs))  # rejected
    platt.apply(pairs)  # rejected
    PlattScaling().fit(d, y)  # rejected
    JointCalibration().fit(pairs, y)  # rejected
    JointCalibration().fit(scores, sets)  # rejected


def learners(
    X: NDArray[np.float64],
    y: list[Color],
    codes: NDArray[np.int64],
    words: list[str],
    sets: list[set[str]],
    untyped: Any,
) -> None:
    joint = Calibrated(SoftmaxRegression(), TemperatureScaling())
    assert_type(joint.fit(X, y).predict(X), Distribution[Color])
    assert_type(joint.fit(X, codes).predict(X), Distribution[int])
    assert_type(joint.fit(X, words).predict(X), Distribution[str])
    entropy(joint.fit(X, untyped).predict(X))
    rest = Calibrated(OneVsRest(), JointCalibration(), holdout=0.3)
    assert_type(rest.fit(X, y).predict(X), Distribution[Color])
    platt = Calibrated(OneVsRest(), PlattScaling()).fit(X, y)
    assert_type(platt.predict(X), IndependentScores[Color])
    pairs = Calibrated(OneVsOne(), IsotonicCalibration()).fit(X, y)
    assert_type(pairs.predict(X), PairwiseScores[Color])
    tags = Calibrated(MultiLabel(), PlattScaling()).fit(X, sets)
    assert_type(tags.predict(X), IndependentScores[str])
    entropy(platt.predict(X))  # rejected
    Calibrated(OneVsRest(), TemperatureScaling())  # rejected
    Calibrated(MultiLabel(), JointCalibration())  # rejected
    Calibrated(SoftmaxRegression(), PlattScaling())  # rejected
    joint.predict(X)  # rejected
