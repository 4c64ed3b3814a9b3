"""The JSON form of Costs."""

from typing import Any

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.labels import show_label
from sumtoone.contracts.wire.faults import Place, check_size, located
from sumtoone.contracts.wire.form import Form, Payload
from sumtoone.contracts.wire.labels import LabelType, Schema, by_label, key_of
from sumtoone.contracts.wire.numbers import read_cells
from sumtoone.contracts.wire.tables import optional
from sumtoone.errors import ContractError


class CostsForm(Form):
    """`{"kind": "costs", "by_action": {action: {true_class: cost}}}`."""

    required = ("by_action",)

    def __init__(self, cls: Any, *label_types: object) -> None:
        actions, classes, *_ = *label_types, Any, Any
        self.actions, self.classes = LabelType(actions, "action"), LabelType(classes)
        super().__init__(cls, *label_types)

    def properties(self) -> dict[str, Schema]:
        return {
            "by_action": self.actions.keyed_schema(self.classes.keyed_schema({"type": "number"})),
            "actions": optional(self.actions.names_schema()),
            "classes": optional(self.classes.names_schema()),
        }

    def check(self, value: Any) -> None:
        self.actions.check(value._actions)
        self.classes.check(value._classes)

    def read(self, payload: Payload) -> object:
        actions = self.actions.read_keyed(payload, "actions", payload["by_action"], "by_action")
        keys = list(map(key_of, actions.labels))
        rows = by_label(payload["by_action"], keys, "by_action")
        classes = self.classes.read_keyed(payload, "classes", rows[0], "by_action", keys[0])
        check_size(len(actions), len(classes))
        by_action = {
            action: _read_row(action, row, classes)
            for action, row in zip(actions.labels, rows, strict=True)
        }
        try:
            return self.cls(by_action=by_action)
        except ContractError as error:
            raise located(error, "by_action") from None

    def write(self, value: Any) -> Payload:
        self.require_instance(value)
        check_size(*value._values.shape)
        actions, spelled_actions = self.actions.write_keys(value._actions)
        classes, spelled_classes = self.classes.write_keys(value._classes)
        rows = [dict(zip(classes, row, strict=True)) for row in value._values.tolist()]
        payload = {
            "kind": value.kind,
            "by_action": dict(zip(actions, rows, strict=True)),
            "actions": spelled_actions,
            "classes": spelled_classes,
        }
        return {field: content for field, content in payload.items() if content is not None}


def _read_row(action: object, row: object, classes: Classes[Any]) -> dict[object, float]:
    keys, place = list(map(key_of, classes.labels)), ("by_action", key_of(action))

    def place_of(column: int) -> tuple[str, Place]:
        label = show_label(classes.labels[column])
        return f"The cost of action {show_label(action)} for class {label}", (*place, keys[column])

    costs = read_cells(by_label(row, keys, *place), place_of)
    return dict(zip(classes.labels, costs.tolist(), strict=True))
