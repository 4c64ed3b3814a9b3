import os
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from sumtoone import (
    ContractError,
    Costs,
    Distribution,
    DistributionRow,
    IndependentScores,
    Logits,
    PairwiseScores,
    ScoresRow,
    Tolerance,
    WrongKindError,
    decide,
    log_loss,
)
from sumtoone.strategies import (
    costs_for,
    distributions,
    independent_scores,
    labels_for,
    logits,
    pairwise_scores,
)
from tests.support.data import ROOT
from tests.support.fixtures import LEVELS, P3, Color

TABLES = {
    distributions: Distribution,
    independent_scores: IndependentScores,
    logits: Logits,
    pairwise_scores: PairwiseScores,
}


def top_is_tied(table):
    return ((table.values == table.values.max(axis=1, keepdims=True)).sum(axis=1) > 1).any()


CORNERS = {
    distributions: {
        "one-hot": lambda d: (np.count_nonzero(d.values, axis=1) == 1).any(),
        "zero among others": lambda d: any(0 in row and row.max() < 1 for row in d.values),
        "tie": top_is_tied,
        "1e-300": lambda d: (d.values == 1e-300).any(),
        "underflow": lambda d: ((d.values == 0) & (d.log_values > -np.inf)).any(),
        "many classes": lambda d: len(d.classes) > 30,
    },
    independent_scores: {
        "above one": lambda s: (s.values.sum(axis=1) > 1.1).any(),
        "below one": lambda s: (s.values.sum(axis=1) < 0.9).any(),
        "exactly one": lambda s: (s.values.sum(axis=1) == 1).all() and s.values.max() < 1,
        "saturated": lambda s: ((s.values == 1) & (s.log_odds < np.inf)).any(),
    },
    logits: {
        "masked": lambda z: np.isinf(z.values).any(),
        "overflows exp": lambda z: z.values.max() > 710,
        "tie": top_is_tied,
    },
    pairwise_scores: {
        "certain": lambda r: (r.log_odds == np.inf).any(),
        "draw": lambda r: (r.values == 0.5).any(),
        "cycle": lambda r: len(r.classes) > 2 and (r.votes.max(axis=1) < len(r.classes) - 1).any(),
    },
}


@pytest.mark.parametrize("strategy", CORNERS)
def test_a_default_run_reaches_every_corner(strategy):
    reached = set()

    @settings(max_examples=100, phases=[Phase.generate])
    @given(strategy())
    def run(table):
        reached.update(name for name, is_at in CORNERS[strategy].items() if is_at(table))

    run()
    assert reached == set(CORNERS[strategy])


def test_examples_shrink_to_what_is_easy_to_read():
    def smallest(strategy, condition):
        table = find(strategy, condition, settings=settings(max_examples=200))
        assert table.classes == ("a", "b")
        return table.values.tolist()

    assert smallest(distributions(), lambda d: True) == [[1, 0]]
    assert smallest(distributions(), top_is_tied) == [[0.5, 0.5]]
    assert smallest(logits(), lambda z: True) == [[0, 0]]
    [row] = smallest(independent_scores(), lambda s: s.values.sum(axis=1).max() > 1)
    assert row == np.round(row, 1).tolist()


@pytest.mark.parametrize("strategy", TABLES)
@settings(max_examples=20)
@given(st.data())
def test_tables_keep_to_their_arguments(strategy, data):
    table = data.draw(strategy(Color, min_rows=0, max_rows=2))
    assert (type(table), table.classes) == (TABLES[strategy], (*Color,))
    assert len(table) <= 2
    shuffled = data.draw(strategy(st.permutations(LEVELS), min_rows=7))
    assert sorted(shuffled.classes) == sorted(LEVELS)
    assert len(shuffled) >= 7


@given(distributions(), st.data())
def test_labels_and_costs_fit_their_table(d, data):
    assert log_loss(d, data.draw(labels_for(d))) >= -1e-15
    assert set(decide(d, data.draw(costs_for(d)))) <= {*d.classes, "escalate"}
    assert data.draw(costs_for(d, actions=["go", "stop"])).actions == ("go", "stop")


def test_costs_come_in_other_class_orders_and_with_extra_actions():
    costs = costs_for(Distribution(P3, LEVELS))
    assert find(costs, lambda c: c.classes[0] == "high").actions == tuple(LEVELS)
    assert find(costs, lambda c: len(c.actions) > 3).actions[-1] == "escalate"


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: distributions(min_rows=3, max_rows=2), ContractError, "max_rows"),
        (lambda: logits(min_rows=-1), ContractError, "min_rows"),
        (lambda: distributions(["a", "a"]), ContractError, "more than once"),
        (lambda: pairwise_scores(["a"]), ContractError, "at least two"),
        (lambda: labels_for(np.array(P3)), WrongKindError, "labels_for"),
        (lambda: costs_for(P3), WrongKindError, "costs_for"),
    ],
)
def test_bad_arguments_are_refused_at_once(call, error, words):
    with pytest.raises(error, match=words):
        call()


class Everything(BaseModel):
    d: Annotated[Distribution[Color], Tolerance(0.01)]
    scores: IndependentScores[Literal["x", "y"]]
    z: Logits[int] | None
    pairs: PairwiseScores[Color]
    row: DistributionRow[str]
    flags: ScoresRow[bool]
    costs: Costs[Color | Literal["escalate"], Color]


@settings(max_examples=20)
@given(st.builds(Everything))
def test_builds_fills_a_pydantic_model(model):
    assert set(model.d.classes) == set(Color)
    assert Everything.model_validate_json(model.model_dump_json()) == model


@given(st.from_type(Mapping[str, float]))
def test_rows_stay_out_of_other_mappings(mapping):
    assert not isinstance(mapping, DistributionRow | ScoresRow)


@pytest.mark.parametrize("first", ["hypothesis", "sumtoone", "sumtoone.strategies"])
def test_from_type_works_whatever_is_imported_first(first, tmp_path):
    # The project's entry points, as an installer would record them.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    [(name, target)] = project["entry-points"]["hypothesis"].items()
    record = tmp_path / "sumtoone-0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: sumtoone\nVersion: 0\n")
    (record / "entry_points.txt").write_text(f"[hypothesis]\n{name} = {target}\n")
    script = f"""
import sys, {first}
assert {first == "sumtoone"} == ("hypothesis" not in sys.modules)
assert "pydantic_core" not in sys.modules
from hypothesis import find, strategies as st
from sumtoone import Distribution
print(sorted(find(st.from_type(Distribution[bool]), lambda d: True).classes))
"""
    result = subprocess.run(
        [sys.executable, "-W", "error", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
    )
    assert result.stdout.strip() == "[False, True]", result.stderr


def test_without_hypothesis_the_import_names_the_extra():
    script = "import sys; sys.modules['hypothesis'] = None; import sumtoone.strategies"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'sumtoone[hypothesis]'" in result.stderr.splitlines()[-1]
