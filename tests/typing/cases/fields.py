from enum import Enum
from typing import Annotated, assert_type

from pydantic import BaseModel, ConfigDict, TypeAdapter, validate_call

from sumtoone import Costs, Distribution, DistributionRow, IndependentScores, ScoresRow, Tolerance


class Color(Enum):
    RED = "red"
    BLUE = "blue"


class Reply(BaseModel):
    model_config = ConfigDict(strict=True)
    p: Annotated[Distribution[Color], Tolerance(0.01)]


class Decision(BaseModel):
    model_config = ConfigDict(strict=True)
    row: DistributionRow[Color]
    costs: Costs[str, Color]


@validate_call
def best(d: Distribution[Color]) -> list[Color]:
    return d.top()


def fields(
    d: Distribution[Color],
    scores: IndependentScores[Color],
    scores_row: ScoresRow[Color],
    by_name: Distribution[str],
    costs: Costs[str, Color],
) -> None:
    reply = Reply(p=d)
    assert_type(reply.p, Distribution[Color])
    assert_type(Reply.model_validate_json("").p.top(), list[Color])
    assert_type(TypeAdapter(Distribution[Color]).validate_json(""), Distribution[Color])
    assert_type(Decision(row=d[0], costs=costs).row.top(), Color)
    assert_type(best(d), list[Color])

    Reply(p=scores)  # rejected
    Reply(p=by_name)  # rejected
    reply.p = scores  # rejected
    Decision(row=scores_row, costs=costs)  # rejected
    best(scores)  # rejected
    Tolerance("0.01")  # rejected
