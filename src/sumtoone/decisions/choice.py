"""Acting on a Distribution: expected costs, the cheapest action, and what it really cost."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, preview
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.inputs import Weights, require_same_index
from sumtoone.contracts.kinds import Record, require_kind
from sumtoone.contracts.labels import L, Labels
from sumtoone.decisions.costs import A, Costs
from sumtoone.errors import WrongKindError
from sumtoone.metrics.averages import mean_over_rows, row_weights
from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, Indices, ordered_blocks, seal
from sumtoone.numerics.ranking import first_largest


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedCosts(Record, Exportable, Generic[A]):
    """The expected cost of each action for each row.

    Attributes:
        values: A read-only array with a column for each of `actions`.
        actions: The actions, in the order of the `Costs`.
    """

    values: Floats
    actions: tuple[A, ...]

    def __post_init__(self) -> None:
        self._settle(values=seal(self.values))

    def column(self, action: A) -> Floats:
        """One action's expected cost in every row."""
        actions = Classes(self.actions, noun="action", mixed=True)
        return self.values[:, actions.position(action, "The action")]

    def _frame_columns(self) -> Mapping[Any, object]:
        return dict(zip(self.actions, self.values.T.copy(), strict=True))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ExpectedCosts):
            return NotImplemented
        return set(self.actions) == set(other.actions) and all(
            np.array_equal(self.column(action), other.column(action)) for action in self.actions
        )

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'row')} x {counted(len(self.actions), 'action')}"
        return preview(f"ExpectedCosts: {size}", self.values, self.actions)


def expected_cost(d: Distribution[L], costs: Costs[A, L]) -> ExpectedCosts[A]:
    """Each action's cost, averaged over each row's probabilities. Classes match by label."""
    classes = _class_rows(d, costs, "expected_cost")
    matrix = costs._sorted[classes]
    values = np.empty((len(d), len(costs.actions)))
    order = costs._actions.order
    for rows, block in _blocks(d, costs):
        values[rows, slice(None) if order is None else order] = block.dot(matrix)
    return ExpectedCosts(values, costs.actions)


def decide(d: Distribution[L], costs: Costs[A, L]) -> list[A]:
    """Each row's action of least expected cost. A tie goes to the first in sorted order."""
    classes = _class_rows(d, costs, "decide")
    gains = costs._gains[classes]
    chosen: list[A] = []
    for _, block in _blocks(d, costs):
        chosen += costs._actions.canonical.decode(first_largest(block.dot(gains)))
    return chosen


def realized_cost(
    actions: Labels[A], labels: Labels[L], costs: Costs[A, L], *, weights: Weights | None = None
) -> float:
    """The mean cost of the actions taken, given the true classes."""
    _require_costs(costs, "realized_cost")
    require_same_index(actions=actions, labels=labels)
    taken = costs._actions.encode_small(actions, None, "action")
    truth = costs._classes.encode_small(labels, len(taken))
    shares = row_weights(weights, len(taken), labels, "realized_cost")
    width = np.intp(len(costs._classes))
    return mean_over_rows(
        lambda rows: costs._values.take(taken[rows] * width + truth[rows]), len(taken), 1, shares
    )


def _class_rows(d: Distribution[L], costs: Costs[A, L], caller: str) -> Indices | slice:
    """Where the table's classes, in canonical order, stand among those of the costs."""
    require_kind(d, Distribution, caller)
    _require_costs(costs, caller)
    rows = d._classes.canonical.columns_in(costs._classes.canonical, "the costs")
    return slice(None) if rows is None else rows


def _require_costs(costs: object, caller: str) -> None:
    if not isinstance(costs, Costs):
        raise WrongKindError(
            f"{caller} needs Costs, not {type(costs).__name__}, so that classes are matched by "
            "label: write Costs(by_action={action: {true_class: cost}})."
        )


def _blocks(d: Distribution[L], costs: Costs[A, L]) -> Iterator[tuple[slice, Floats]]:
    """In canonical order, so that no bit of a sum depends on the order of the columns."""
    actions, classes = costs._values.shape
    rows = max(BLOCK_CELLS // max(actions, classes), min(64, 4 * BLOCK_CELLS // classes), 1)
    return ordered_blocks(d._values, d._classes.order, rows * classes)
