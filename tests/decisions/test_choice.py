import copy
import enum
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sumtoone import (
    ContractError,
    Costs,
    Distribution,
    WrongKindError,
    decide,
    expected_cost,
    realized_cost,
)
from sumtoone.strategies import costs_for, distributions
from tests.support.fixtures import LEVELS, P3, Color

D = Distribution(P3, LEVELS)
BY_ACTION = {
    "wait": {"low": 0, "mid": 2, "high": 10},
    "escalate": {"high": 1, "low": 3, "mid": 2},
    "watch": {"mid": -1, "high": 8, "low": 2},
    "call": {"low": 9, "mid": 9, "high": 9},
}
COSTS = Costs(by_action=BY_ACTION)


def test_expected_costs_and_decisions_by_hand():
    expected = expected_cost(D, COSTS)
    assert expected.actions == tuple(BY_ACTION)
    by_hand = [[1.4, 2.6, 2.0, 9], [3.4, 1.9, 1.1, 9], [7.2, 1.5, 5.9, 9]]
    np.testing.assert_allclose(expected.values, by_hand)
    assert expected.column("watch") == pytest.approx([2.0, 1.1, 5.9])
    assert expected.to_frame("polars")["escalate"].to_list() == pytest.approx([2.6, 1.9, 1.5])
    assert decide(D, COSTS) == ["wait", "watch", "escalate"]
    assert decide(D[:0], COSTS) == []


def test_realized_cost_by_hand():
    actions = ["wait", "watch", "escalate"]
    assert realized_cost(actions, ["high", "mid", "low"], COSTS) == 4
    assert realized_cost(actions, ["high", "mid", "low"], COSTS, weights=[0, 3, 1]) == 0
    with pytest.raises(ContractError, match="action of row 1 is 'run', but each action is one of"):
        realized_cost(["wait", "run"], ["low", "low"], COSTS)
    with pytest.raises(ContractError, match="3 rows but 1 label"):
        realized_cost(actions, ["low"], COSTS)
    with pytest.raises(ContractError, match="different pandas indexes"):
        realized_cost(pd.Series(actions), pd.Series(LEVELS, index=[2, 1, 0]), COSTS)


@given(distributions(), st.data())
def test_no_order_of_classes_or_actions_changes_a_decision(d, data):
    costs = data.draw(costs_for(d))
    classes = data.draw(st.permutations(d.classes))
    table = costs.by_action
    shuffled = Costs(by_action={a: {k: table[a][k] for k in classes} for a in reversed(table)})
    other = d.reorder(classes[::-1])
    assert shuffled == costs
    assert hash(shuffled) == hash(costs)
    assert decide(other, shuffled) == decide(d, costs)
    assert (expected_cost(other, shuffled).values[:, ::-1] == expected_cost(d, costs).values).all()


def test_zero_one_costs_decide_as_top_does_even_in_ties():
    counts = np.random.default_rng(0).integers(1, 4, (5000, 7))
    d = Distribution(counts / counts.sum(axis=1, keepdims=True), list("gbdafce"))
    for shift in (0, -1):
        costs = Costs(by_action={a: {k: (a != k) + shift for k in d.classes} for a in d.classes})
        assert decide(d, costs) == d.top()


def test_actions_may_mix_classes_with_other_labels():
    by_action = {"escalate": dict.fromkeys(Color, 0.5)}
    by_action |= {a: {k: float(a is not k) for k in Color} for a in Color}
    d = Distribution([[0.8, 0.1, 0.1], [0.4, 0.3, 0.3], [0, 0.5, 0.5]], Color)
    actions = decide(d, Costs(by_action=by_action))
    assert actions == [Color.RED, "escalate", Color.GREEN]
    assert realized_cost(actions, list(Color), Costs(by_action=by_action)) == 0.5


@pytest.mark.parametrize("use", [decide, expected_cost])
def test_costs_must_have_the_classes_of_the_table(use):
    costs = Costs(by_action={"wait": {"low": 0, "mid": 1, "top": 2}})
    for d in (D, D[:0]):
        with pytest.raises(ContractError, match="costs do not match: missing 'high'; extra 'top'"):
            use(d, costs)
    with pytest.raises(WrongKindError, match="needs Costs, not dict"):
        use(D, BY_ACTION)


@pytest.mark.parametrize(
    ("by_action", "error", "said"),
    [
        ({}, ContractError, "No action"),
        ({"a": {}}, ContractError, "No class"),
        ({"a": {0: 1, 1: 1}, "b": {0: 1}}, ContractError, "action 'b' do not match: missing 1"),
        ({"a": {0: 1, 1: np.inf}}, ContractError, "action 'a' for class 1 is inf"),
        ({"a": {0: np.nan}}, ContractError, "is nan"),
        ({"a": {0: "1"}}, ContractError, "is '1'"),
        ({"a": [0, 1]}, WrongKindError, "by label"),
        (np.eye(2), WrongKindError, "by label"),
    ],
)
def test_bad_costs_are_named(by_action, error, said):
    with pytest.raises(error, match=said):
        Costs(by_action=by_action)


def test_costs_are_values():
    source = copy.deepcopy(BY_ACTION)
    costs = Costs(by_action=source)
    source["wait"]["low"] = costs.by_action["wait"]["low"] = 99
    for same in (costs, copy.deepcopy(costs), pickle.loads(pickle.dumps(costs))):
        assert same.by_action == BY_ACTION
        assert (same.classes, same.values[1].tolist()) == (tuple(LEVELS), [3, 2, 1])
        assert not same.values.flags.writeable
    assert costs != Costs(by_action=source)
    assert costs != BY_ACTION
    assert not copy.deepcopy(expected_cost(D, costs)).values.flags.writeable


def test_reprs_are_small_tables():
    costs = Costs(by_action={"wait": BY_ACTION["wait"]})
    assert repr(costs) == (
        "Costs: 1 action x 3 true classes\n"
        "         low     mid     high\n"
        "wait  0.0000  2.0000  10.0000"
    )
    assert (
        repr(expected_cost(D[:1], costs)) == "ExpectedCosts: 1 row x 1 action\n     wait\n0  1.4000"
    )


def test_integer_costs_find_enum_classes_that_sort_another_way():
    rank = enum.IntEnum("Rank", {"LOW": 5, "MID": 1, "HIGH": 2})
    d = Distribution(P3, rank)
    costs = Costs(by_action={"wait": {5: 0, 1: 2, 2: 10}, "act": {5: 3, 1: 2, 2: 1}})
    assert expected_cost(d, costs).column("wait") == pytest.approx([1.4, 3.4, 7.2])
    assert decide(d, costs) == ["wait", "act", "act"]


def test_a_column_of_expected_costs_is_found_among_mixed_actions():
    costs = Costs(by_action={Color.RED: BY_ACTION["wait"], "call": BY_ACTION["call"]})
    expected = expected_cost(D, costs)
    assert expected.column(Color.RED) == pytest.approx([1.4, 3.4, 7.2])
    with pytest.raises(ContractError, match="is 'run', but each action is one of"):
        expected.column("run")


def test_realized_cost_refuses_a_plain_dict():
    with pytest.raises(WrongKindError, match="realized_cost needs Costs, not dict"):
        realized_cost(["wait"], ["low"], BY_ACTION)


def test_a_tie_among_mixed_actions_goes_to_members_then_integers_then_strings():
    order = [Color.BLUE, 9, 10, "1"]
    for start in range(3):
        costs = Costs(by_action={a: dict.fromkeys(LEVELS, 1) for a in order[start:][::-1]})
        assert decide(D[:1], costs) == [order[start]]


@pytest.mark.parametrize("cost", [-np.inf, True, 10**400, -(10**400)], ids=lambda x: str(x)[:5])
def test_a_cost_is_a_number_that_float64_can_hold(cost):
    with pytest.raises(ContractError, match="give a finite number"):
        Costs(by_action={"wait": {"low": cost}})


def test_expected_costs_cannot_be_reassigned():
    with pytest.raises(AttributeError, match="actions"):
        expected_cost(D, COSTS).actions = ()


def test_equality_goes_by_label_and_its_type():
    def costs(labels):
        return Costs(by_action={"go": dict(zip(labels, [1, 2], strict=True))})

    assert costs([0, 1]) == costs([0, 1]) != costs([False, True])
    d = Distribution([[0.25, 0.75]], [0, 1])
    found = expected_cost(d, costs([0, 1]))
    assert found == expected_cost(d.reorder([1, 0]), costs([0, 1]))
    assert found != expected_cost(d, costs([1, 0]))
