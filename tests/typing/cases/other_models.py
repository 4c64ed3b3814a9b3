from enum import Enum
from typing import Any, Self, assert_type

import numpy as np
from numpy.typing import NDArray

from sumtoone import (
    L2,
    Distribution,
    IndependentScores,
    OneVsRest,
    SoftmaxModel,
    SoftmaxRegression,
    log_loss,
)
from sumtoone.sklearn import (
    DistributionModel,
    ScoresModel,
    SoftmaxClassifier,
    binary_learner,
    distribution_model,
    scores_model,
)


class Color(Enum):
    RED = "red"
    BLUE = "blue"


class Estimator:
    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {}

    def fit(self, X: object, y: object) -> Self:
        return self


def adapters(estimator: Estimator, X: NDArray[np.float64], names: list[str]) -> None:
    assert_type(distribution_model(estimator), DistributionModel[Any])
    assert_type(distribution_model(estimator, classes=names).predict(X), Distribution[str])
    by_code: dict[int, Color] = {0: Color.RED, 1: Color.BLUE}
    assert_type(distribution_model(estimator, classes=by_code), DistributionModel[Color])
    colors = distribution_model(estimator, classes=Color, assume_joint=True).predict(X)
    assert_type(colors, Distribution[Color])
    assert_type(scores_model(estimator, classes=by_code), ScoresModel[Color])
    scores = scores_model(estimator, classes=names).predict(["a text"])
    assert_type(scores, IndependentScores[str])

    log_loss(colors, [Color.RED])
    log_loss(colors, names)  # rejected
    log_loss(scores, names)  # rejected
    log_loss(scores_model(estimator).predict(X), names)  # rejected
    distribution_model(estimator, True)  # rejected
    distribution_model(SoftmaxRegression().fit(X, names))  # rejected
    scores_model(estimator, assume_joint=True)  # rejected
    distribution_model(estimator).estimator = estimator  # rejected


def learners(estimator: Estimator, X: NDArray[np.float64], names: list[str]) -> None:
    model = OneVsRest(binary_learner(estimator)).fit(X, names)
    assert_type(model.predict(X), IndependentScores[str])
    binary_learner(SoftmaxRegression())  # rejected

    classifier = SoftmaxClassifier(L2(0.1)).fit(X, names)
    assert_type(classifier, SoftmaxClassifier)
    assert_type(classifier.predict_proba(X), NDArray[np.float64])
    assert_type(classifier.model_, SoftmaxModel[Any])
    assert_type(distribution_model(classifier, classes=names).predict(X), Distribution[str])
    SoftmaxClassifier("l2")  # rejected
    log_loss(classifier.predict_proba(X), names)  # rejected
