"""What each action costs for each true class."""

from collections.abc import Mapping
from typing import Any, Generic, final

import numpy as np
from typing_extensions import TypeVar

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, label_name, preview
from sumtoone.contracts.inputs import is_real
from sumtoone.contracts.kinds import Immutable
from sumtoone.contracts.labels import L, show_label
from sumtoone.contracts.wire.form import Wired
from sumtoone.decisions.costs_wire import CostsForm
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.numerics.arrays import EPSILON, Floats, seal

A = TypeVar("A", default=Any)


@final
class Costs(Immutable, Wired, Generic[A, L]):
    """A finite cost for every pair of an action (type `A`) and a true class (type `L`).

    Actions need not be classes: "escalate" is one more key. A gain is a negative cost.

    Args:
        by_action: `{action: {true_class: cost}}`, with the same classes under every action.
    """

    __slots__ = ("_actions", "_classes", "_gains", "_sorted", "_values")
    kind = "costs"
    _form = CostsForm
    _actions: Classes[A]
    _classes: Classes[L]
    _values: Floats
    _sorted: Floats  # classes x actions, both in canonical order
    _gains: Floats  # minus those, and a little less for each later action

    def __init__(self, *, by_action: Mapping[A, Mapping[L, float]]) -> None:
        if not isinstance(by_action, Mapping) or not all(
            isinstance(row, Mapping) for row in by_action.values()
        ):
            raise WrongKindError(
                "Costs are found by label, never by position: "
                "write Costs(by_action={action: {true_class: cost}})."
            )
        actions = Classes(list(by_action), noun="action", mixed=True)
        classes = Classes(list(next(iter(by_action.values()))))
        rows = [_read_row(action, row, classes) for action, row in by_action.items()]
        values = np.array(rows, np.float64)
        ordered = values if actions.order is None else values[actions.order]
        ordered = ordered if classes.order is None else ordered[:, classes.order]
        ordered = ordered.T.copy()
        # Equal costs summed in another order differ in their last bits. A handicap of that size,
        # growing along the actions, settles such ties as exact ones are settled.
        gains = -ordered - 4 * EPSILON * np.arange(len(actions)) * np.abs(ordered)
        self._set_once(_actions=actions, _classes=classes, _values=seal(values))
        self._set_once(_sorted=seal(ordered), _gains=seal(gains))

    @property
    def actions(self) -> tuple[A, ...]:
        """The actions, in the order given."""
        return self._actions.labels

    @property
    def classes(self) -> tuple[L, ...]:
        """The true classes, in the order given under the first action."""
        return self._classes.labels

    @property
    def values(self) -> Floats:
        """A read-only array with a row for each action and a column for each class."""
        return self._values.view()

    @property
    def by_action(self) -> dict[A, dict[L, float]]:
        """A fresh copy of the costs, as the constructor takes them."""
        rows = zip(self.actions, self._values.tolist(), strict=True)
        return {action: dict(zip(self.classes, row, strict=True)) for action, row in rows}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Costs):
            return NotImplemented
        # True equals 1, and members of two IntEnums can be equal, but they are other labels.
        return self._typed_labels() == other._typed_labels() and self.by_action == other.by_action

    def _typed_labels(self) -> list[set[tuple[type, object]]]:
        return [{(type(label), label) for label in side} for side in (self.actions, self.classes)]

    def __hash__(self) -> int:
        return hash((frozenset(self.actions), frozenset(self.classes)))

    def __reduce__(self) -> tuple[object, ...]:
        return Costs._restore, (self.by_action,)

    @staticmethod
    def _restore(by_action: Mapping[A, Mapping[L, float]]) -> "Costs[A, L]":
        return Costs(by_action=by_action)

    def __repr__(self) -> str:
        size = (
            f"{counted(len(self.actions), 'action')} x {counted(len(self.classes), 'true class')}"
        )
        names = [label_name(action) for action in self.actions]
        return preview(f"Costs: {size}", self._values, self.classes, row_name=names.__getitem__)


def _read_row(action: object, row: Mapping[L, float], classes: Classes[L]) -> list[float]:
    costs = classes.align(row, f"action {show_label(action)}")
    for label, cost in zip(classes.labels, costs, strict=True):
        if not is_real(cost):
            raise ContractError(
                f"The cost of action {show_label(action)} for class {show_label(label)} is "
                f"{cost!r}: give a finite number. To forbid an action, give it a large cost."
            )
    return costs
