"""A plain FastAPI app, with no exception handler, answers 422 to anything bad inside our types."""

import asyncio
import json
from typing import Annotated

import httpx
import pytest
from fastapi import FastAPI
from fastapi.openapi.models import Schema
from pydantic import BaseModel, Field

from sumtoone import (
    Costs,
    Distribution,
    DistributionRow,
    IndependentScores,
    Logits,
    PairwiseScores,
    ScoresRow,
    Tolerance,
)
from tests.support.fixtures import P3, Color

app = FastAPI()
MARGINS = IndependentScores.from_log_odds([[50, 0]], [1, 2])


class Everything(BaseModel):
    d: Distribution[Color]
    loose: Annotated[DistributionRow[str] | None, Tolerance(0.01)]
    either: Distribution[int] | IndependentScores[int]
    tagged: Annotated[Logits[str] | PairwiseScores[str], Field(discriminator="kind")]
    rows: list[ScoresRow]
    costs: Costs[str, int]


GOOD = Everything(
    d=Distribution(P3[:1], Color),
    loose=DistributionRow({"a": 1}),
    either=MARGINS,
    tagged=Logits([[0, -float("inf")]], ["a", "b"]),
    rows=[MARGINS[0]],
    costs=Costs(by_action={"go": {1: 0}}),
)


@app.post("/echo")
async def echo(body: Everything) -> Everything:
    return body


@app.post("/scores")
async def scores_passed_off() -> Distribution[Color]:
    return IndependentScores(P3, Color)


@app.post("/undeclared")
async def undeclared():
    return Distribution([[0.5, 0.5]], ["a", "b"])


def post(path, text=""):
    async def send():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            headers = {"content-type": "application/json"}
            return await client.post(f"http://app{path}", content=text, headers=headers)

    return asyncio.run(send())


def replacements(node, marker):
    """Copies of a JSON value with one part replaced, or with one key added."""
    yield marker
    if isinstance(node, dict):
        yield node | {"extra": marker}
        for key, child in node.items():
            yield from (node | {key: other} for other in replacements(child, marker))
    elif isinstance(node, list):
        for k, child in enumerate(node):
            yield from ([*node[:k], other, *node[k + 1 :]] for other in replacements(child, marker))


def test_every_type_comes_back_as_it_was_sent():
    assert Everything.model_validate_json(post("/echo", GOOD.model_dump_json()).text) == GOOD


@pytest.mark.parametrize(
    "poison",
    [
        "NaN",
        "Infinity",
        "-Infinity",
        "1e999",
        r'"\ud800"',
        r'{"\ud800": NaN}',
        "[" * 400 + "]" * 400,
    ],
    ids=lambda poison: poison[:15],
)
def test_nothing_inside_our_types_makes_a_server_error(poison):
    good = GOOD.model_dump()
    # Pydantic itself reads a union's tag and the list round our rows, and echoes what it finds.
    bodies = [good | {"rows": [row]} for row in replacements(good["rows"][0], "?")]
    for field in good.keys() - {"rows"}:
        for value in replacements(good[field], "?"):
            if field != "tagged" or (value != "?" and value["kind"] != "?"):
                bodies.append(good | {field: value})
    answers = [post("/echo", json.dumps(body).replace('"?"', poison)) for body in bodies]
    accepted = [answer for answer in answers if answer.status_code != 422]
    # An infinity is a fine log odds for a score of 1 (twice), and -inf a fine second logit.
    fine = {"Infinity": 2, "1e999": 2, "-Infinity": 1}.get(poison, 0)
    assert [answer.status_code for answer in accepted] == [200] * fine


def test_no_response_carries_scores_as_a_distribution():
    with pytest.raises(Exception, match="Expected Distribution, not IndependentScores"):
        post("/scores")


def test_a_table_with_no_declared_return_type_is_not_garbled():
    with pytest.raises(ValueError, match="endpoint's return type"):
        post("/undeclared")


def test_openapi_lists_the_labels():
    schemas = app.openapi()["components"]["schemas"]
    for schema in schemas.values():
        Schema.model_validate(schema)
    classes = schemas["Distribution_Color_"]["properties"]["classes"]
    assert (classes["items"]["enum"], classes["minItems"]) == (["red", "green", "blue"], 3)
