from enum import Enum
from typing import Any, assert_type

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix

from sumtoone import L2, BinaryLogistic, Distribution, Logits, SoftmaxModel, SoftmaxRegression


class Color(Enum):
    RED = 1
    BLUE = 2


def the_label_type_follows_y(
    X: NDArray[np.float64],
    colors: list[Color],
    integers: NDArray[np.int64],
    strings: NDArray[np.str_],
    flags: NDArray[np.bool_],
    series: "pd.Series[str]",
    untyped: NDArray[Any],
) -> None:
    learner = SoftmaxRegression(L2(0.1))
    assert_type(learner.fit(X, colors), SoftmaxModel[Color])
    assert_type(learner.fit(X, integers, weights=X), SoftmaxModel[int])
    assert_type(learner.fit(X, strings), SoftmaxModel[str])
    assert_type(learner.fit(X, series), SoftmaxModel[str])
    assert_type(BinaryLogistic().fit(X, flags).predict(X), Distribution[bool])
    anything: SoftmaxModel[Color] = learner.fit(X, untyped)
    assert_type(anything.report.converged, bool)


def every_container_of_features(
    model: SoftmaxModel[str],
    matrix: "csr_matrix[np.float64]",
    array: "csr_array[np.float32]",
    pandas: pd.DataFrame,
    polars: pl.DataFrame,
) -> None:
    assert_type(model.predict([[1, 2.5]]), Distribution[str])
    assert_type(model.predict(matrix), Distribution[str])
    assert_type(model.predict(array), Distribution[str])
    assert_type(model.predict(pandas), Distribution[str])
    assert_type(model.logits(polars), Logits[str])
    assert_type(model.predict(polars).to_frame("pandas"), pd.DataFrame)
    assert_type(Distribution.from_frame(polars, Color), Distribution[Color])


def misuse(X: NDArray[np.float64], model: SoftmaxModel[str]) -> None:
    SoftmaxRegression().predict(X)  # rejected
    SoftmaxRegression(penalty="l2")  # rejected
    SoftmaxRegression(standardize="yes")  # rejected
    model.classes = ("a",)  # rejected
