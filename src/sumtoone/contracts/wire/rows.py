"""The JSON form of one row: an object from class to number."""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.wire.faults import Place
from sumtoone.contracts.wire.form import Payload
from sumtoone.contracts.wire.labels import LabelType, Name, Schema, by_label, key_of
from sumtoone.contracts.wire.numbers import read_cells, write_rows
from sumtoone.contracts.wire.tables import REMEMBERED, TableForm, optional
from sumtoone.numerics.arrays import Floats


class RowForm(TableForm):
    """`{"kind": ..., "values": {class: number}}`."""

    required = ("values",)

    @staticmethod
    def table_class(cls: Any) -> Any:
        return cls._table_class

    def properties(self) -> dict[str, Schema]:
        return {
            "values": self.labels.keyed_schema(self.cells.schema()),
            "classes": optional(self.labels.names_schema()),
            str(self.cells.log_field): optional(self.labels.keyed_schema(self.cells.log_schema())),
        }

    def check(self, value: Any) -> None:
        super().check(value._table)

    def read(self, payload: Payload) -> object:
        classes = self.labels.read_keyed(payload, "classes", payload["values"], "values")
        keys = list(map(key_of, classes.labels))

        def numbers(field: str) -> Floats:
            def place_of(column: int) -> tuple[str, Place]:
                return self.column_name(classes, column), (field, keys[column])

            return read_cells(by_label(payload[field], keys, field), place_of)[None]

        return self.cls._over(self.build(payload, classes, numbers, by_row=False))

    def write(self, value: Any, *, streamed: bool = False) -> Payload:
        self.require_instance(value)
        table = value._table
        keys, names = self.labels.write_keys(table._classes)

        def keyed(numbers: Floats) -> dict[str, float | str]:
            return dict(zip(keys, *write_rows(numbers), strict=True))

        payload = {"kind": value.kind, "values": keyed(table._values)}
        if names is not None:
            payload["classes"] = names
        if table._exact is not None:
            payload[str(self.cells.log_field)] = keyed(table._log_scale())
        return payload

    def json_writer(self) -> Callable[[Any], Payload]:
        cls, tag = self.cls, self.cls.kind
        labels = self.labels

        def write_quickly(value: Any) -> Payload:
            if type(value) is cls and (table := value._table)._exact is None:
                keys, names = _keys(labels, table._classes)
                if names is None:
                    cells = zip(keys, table._values.tolist()[0])  # noqa: B905
                    return {"kind": tag, "values": dict(cells)}
            return self.write(value)

        return write_quickly

    def read_labels(self, names: Sequence[object]) -> Classes[Any]:
        return self.labels.read_keys(names, "values")

    def validator(self) -> Callable[[Any, Any], object]:
        tag, validate, over = self.cls.kind, self.validate, self.cls._over
        one_row = self.one_row_reader()

        def validate_quickly(given: Any, _: object) -> object:
            if type(given) is dict and len(given) == 2:
                try:
                    cells = given["values"]
                    if type(cells) is dict and given["kind"] == tag:
                        return over(one_row(cells, [*cells.values()]))
                except (LookupError, TypeError, ValueError, struct.error):
                    pass
            return validate(given)

        return validate_quickly


@lru_cache(REMEMBERED)
def _keys(labels: LabelType, classes: Classes[Any]) -> tuple[list[str], list[Name] | None]:
    return labels.write_keys(classes)
