from enum import Enum
from pathlib import Path
from typing import Any, assert_type

import numpy as np

from sumtoone import Costs, Distribution, IndependentScores, SoftmaxModel, load, log_loss, save


class Color(Enum):
    RED = "red"
    BLUE = "blue"


model = load("model", SoftmaxModel[Color])
assert_type(model, SoftmaxModel[Color])
assert_type(model.predict([[1.0]]), Distribution[Color])
assert_type(load(Path("model"), SoftmaxModel), SoftmaxModel[Any])
assert_type(load("costs", Costs[str, Color]), Costs[str, Color])
save(model, "model")
save(model.predict([[1.0]])[0], Path("row"))

log_loss(load("scores", IndependentScores[str]), ["a"])  # rejected
save(np.eye(2), "array")  # rejected
load("model", dict)  # rejected
load("model")  # rejected
