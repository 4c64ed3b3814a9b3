"""Any value survives JSON, and any damage to its JSON gives a valid value or our own error."""

import json
import pickle
from functools import cache
from typing import Any, Literal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

import sumtoone.strategies  # noqa: F401
from sumtoone import (
    Costs,
    Distribution,
    DistributionRow,
    IndependentScores,
    Logits,
    PairwiseScores,
    ScoresRow,
)
from tests.support.fixtures import Color

KINDS = [Distribution, IndependentScores, Logits, PairwiseScores, DistributionRow, ScoresRow, Costs]
JUNK = [
    *(None, True, 0, 1, -1, 0.5, 1.33, 5e-324, 1e308, -1e308, 10**400, [], [[]], {}, {"a": 1}),
    *(float("nan"), float("inf"), float("-inf"), "Infinity", "-Infinity", "NaN", "0.5"),
    *("", "red", "1", "\ud800", "{x}", "x" * 5000, "kind", "classes", "log_values", "log_odds"),
    *(kind.kind for kind in KINDS),
]
adapter_for = cache(TypeAdapter)


def annotations(kind, label_types):
    actions = (Color | Literal["escalate"],) if kind is Costs else ()
    return st.sampled_from([kind[*actions, labels] for labels in label_types])


def places(node):
    """Every container in a JSON value, with each of its keys."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def mutate(payload, random):
    holder, key = random.choice(list(places(payload)) or [({"": 0}, "")])
    junk = json.loads(json.dumps(random.choice(JUNK)))
    match random.randrange(5):
        case 0:
            del holder[key]
        case 1 if isinstance(holder, dict):
            holder[str(junk)] = holder.pop(key) if random.random() < 0.5 else holder[key]
        case 1:
            holder.append(holder[key])
        case 2 if isinstance(holder[key], float):
            holder[key] += random.choice([1e-16, -1e-9, 1e-5, 0.01])
        case _:
            holder[key] = junk


def assert_valid_or_our_error(adapter, validate, given):
    try:
        value = validate(given)
    except ValidationError as failure:
        errors = failure.errors()
    else:
        assert pickle.loads(pickle.dumps(value)) == value  # through the constructor's checks
        assert adapter.validate_json(adapter.dump_json(value)) == value
        return
    [error] = errors
    assert error["type"] in ("broken_contract", "wrong_kind", "json_invalid")
    if error["type"] != "json_invalid":
        assert len(json.dumps(error, allow_nan=False, ensure_ascii=False).encode()) < 10_000


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=30)
@given(st.data())
def test_every_value_round_trips_bit_for_bit(kind, data):
    annotation = data.draw(annotations(kind, [Color, int, str, bool, Any]))
    value, adapter = data.draw(st.from_type(annotation)), adapter_for(annotation)
    text = adapter.dump_json(value)
    for back in adapter.validate_json(text), adapter.validate_python(adapter.dump_python(value)):
        assert back == value
        assert adapter.dump_json(back) == text
        if hasattr(kind, "top_k"):
            assert np.array_equal(back.values.view(np.uint64), value.values.view(np.uint64))
            assert back.top() == value.top()


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=20)
@given(st.data(), st.randoms(use_true_random=True))
def test_damaged_json_gives_a_valid_value_or_our_own_error(kind, data, random):
    annotation = data.draw(annotations(kind, [Color, Literal[1, 2], bool]))
    text = adapter_for(annotation).dump_json(data.draw(st.from_type(annotation)))
    for adapter in [adapter_for(annotation), adapter_for(kind)] * 15:
        payload = json.loads(text)
        for _ in range(random.randint(1, 3)):
            mutate(payload, random)
        assert_valid_or_our_error(adapter, adapter.validate_python, payload)
        assert_valid_or_our_error(adapter, adapter.validate_json, json.dumps(payload))
        damaged = bytearray(text)
        damaged[random.randrange(len(text))] = random.choice(b'019-e."[]{},\xff')
        assert_valid_or_our_error(adapter, adapter.validate_json, bytes(damaged))
