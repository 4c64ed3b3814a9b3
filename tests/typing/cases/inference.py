"""Summaries and boundaries keep the model's label type."""

from enum import Enum
from typing import assert_type

import pandas

from sumtoone import SoftmaxModel, log_loss


class Color(Enum):
    RED = 1
    BLUE = 2


class Size(Enum):
    BIG = 1


def read(model: SoftmaxModel[Color]) -> None:
    summary = model.summary(reference=Color.BLUE, level=0.9)
    assert_type(summary.reference, Color)
    assert_type(summary.classes, tuple[Color, ...])
    assert_type(summary.log_likelihood, float | None)
    assert_type(summary.to_frame("pandas"), pandas.DataFrame)
    assert_type(model.with_reference(None), SoftmaxModel[Color])
    assert_type(model.boundary(Color.RED, Color.BLUE).classes, tuple[Color, Color])
    assert_type(model.boundary(Color.RED, Color.BLUE).intercept, float)

    model.summary(reference=Size.BIG)  # rejected
    model.summary(Color.RED)  # rejected
    model.with_reference("RED")  # rejected
    model.boundary(Color.RED, Size.BIG)  # rejected
    summary.aic = 0.0  # rejected
    log_loss(summary, [Color.RED])  # rejected
