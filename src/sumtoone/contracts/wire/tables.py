"""The JSON form of a table: its classes, and a list of rows."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.labels import show_label
from sumtoone.contracts.table import Table
from sumtoone.contracts.totals import DEFAULT_TOLERANCE, rounding, unit_rows
from sumtoone.contracts.wire.faults import check_size, located
from sumtoone.contracts.wire.form import Form, Payload
from sumtoone.contracts.wire.labels import LabelType, Name, Schema
from sumtoone.contracts.wire.numbers import read_rows, write_rows
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats, seal

REMEMBERED = 64  # sets of classes
QUICK_CELLS = 4096  # up to here, the fixed cost of a call is worth avoiding
_FLOAT64 = np.dtype(np.float64)
_set_values, _set_classes, _set_exact = (
    vars(Table)[slot].__set__ for slot in ("_values", "_classes", "_exact")
)


class Cells(NamedTuple):
    """What a kind of table holds.

    Attributes:
        bounded: Whether its values lie in [0, 1]. If not, they may be minus infinity.
        unit_rows: Whether each row sums to one.
        log_field: The field that carries its log scale where `values` would lose an answer.
    """

    bounded: bool
    unit_rows: bool = False
    log_field: str | None = None

    def schema(self) -> Schema:
        """The JSON Schema of one value."""
        if self.bounded:
            return {"type": "number", "minimum": 0, "maximum": 1}
        return {"anyOf": [{"type": "number"}, {"type": "string", "enum": ["-Infinity"]}]}

    def log_schema(self) -> Schema:
        """The JSON Schema of one value on the log scale."""
        infinities = ["-Infinity"] if self.unit_rows else ["-Infinity", "Infinity"]
        return {"anyOf": [{"type": "number"}, {"type": "string", "enum": infinities}]}


class TableForm(Form):
    """`{"kind": ..., "classes": [...], "values": [[...]]}`."""

    required: ClassVar[tuple[str, ...]] = ("classes", "values")

    def __init__(self, cls: Any, *label_types: object) -> None:
        self.cells: Cells = self.table_class(cls)._cells
        self.labels = LabelType(label_types[0] if label_types else Any)
        self.options: dict[str, float] = {}  # for the constructor
        super().__init__(cls, *label_types)

    @staticmethod
    def table_class(cls: Any) -> Any:
        """The class that holds and checks the numbers."""
        return cls

    def width(self, classes: int) -> int:
        """The numbers in a row."""
        return classes

    def column_name(self, classes: Classes[Any], column: int) -> str:
        """A column, for messages."""
        return f"class {show_label(classes.labels[column])}"

    def properties(self) -> dict[str, Schema]:
        fields = {"classes": self.labels.names_schema(), "values": self._rows(self.cells.schema())}
        if self.cells.log_field:
            fields[self.cells.log_field] = optional(self._rows(self.cells.log_schema()))
        return fields

    def _rows(self, cell: Schema) -> Schema:
        row: Schema = {"type": "array", "items": cell}
        if not self.labels.open:
            row["minItems"] = row["maxItems"] = self.width(len(self.labels.listed))
        return {"type": "array", "items": row}

    def check(self, value: Any) -> None:
        self.labels.check(value._classes)

    def read(self, payload: Payload) -> object:
        classes = self.labels.read_names(payload["classes"], "classes")
        width = self.width(len(classes))

        def numbers(field: str) -> Floats:
            return read_rows(payload[field], width, field, lambda k: self.column_name(classes, k))

        return self.build(payload, classes, numbers, by_row=True)

    def build(
        self,
        payload: Payload,
        classes: Classes[Any],
        numbers: Callable[[str], Floats],
        *,
        by_row: bool,
    ) -> Any:
        """A table from the constructor that guards every other way in."""
        values, field = numbers("values"), self.cells.log_field
        logs = numbers(field) if field and payload.get(field) is not None else None
        try:
            table = self.table_class(self.cls)(values, classes.labels, **self.options)
        except ContractError as error:
            raise located(error, "values", by_row=by_row) from None
        try:
            return table if logs is None else table._with_exact(logs)
        except ContractError as error:
            raise located(error, str(field), by_row=by_row) from None

    def write(self, value: Any, *, streamed: bool = False) -> Payload:
        self.require_instance(value)
        check_size(*value._values.shape)
        payload = {
            "kind": value.kind,
            "classes": self.labels.write_names(value._classes),
            "values": write_rows(value._values, streamed=streamed),
        }
        if value._exact is not None:
            payload[str(self.cells.log_field)] = write_rows(value._log_scale(), streamed=streamed)
        return payload

    def json_writer(self) -> Callable[[Any], Payload]:
        cls, tag, bounded = self.cls, self.cls.kind, self.cells.bounded
        labels = self.labels

        def write_quickly(value: Any) -> Payload:
            if type(value) is cls and value._exact is None and value._values.size <= QUICK_CELLS:
                rows = value._values.tolist()
                if bounded or sum(map(sum, rows)) > -math.inf:
                    return {"kind": tag, "classes": _names(labels, value._classes), "values": rows}
            return self.write(value, streamed=True)

        return write_quickly

    def validator(self) -> Callable[[Any, Any], object]:
        tag, validate = self.cls.kind, self.validate
        one_row = self.one_row_reader()

        def validate_quickly(given: Any, _: object) -> object:
            if type(given) is dict and len(given) == 3:
                try:
                    names, rows = given["classes"], given["values"]
                    if type(names) is type(rows) is list and given["kind"] == tag:
                        [row] = rows
                        return one_row(names, row)
                except (LookupError, TypeError, ValueError, struct.error):
                    pass
            return validate(given)

        return validate_quickly

    def read_labels(self, names: Sequence[object]) -> Classes[Any]:
        """The classes of a payload that has no optional field."""
        return self.labels.read_names(names, "classes")

    def one_row_reader(self) -> Callable[[Any, Any], Table[Any]]:
        """Reads a plainly valid row without NumPy's arithmetic, which would be most of the cost.

        It raises on anything else, and then the constructor decides and explains.
        """
        from pydantic_core import SchemaValidator
        from pydantic_core import core_schema as core

        least, most = (0, 1) if self.cells.bounded else (None, None)
        cell = core.float_schema(ge=least, le=most, allow_inf_nan=False, strict=True)
        floats = SchemaValidator(
            core.list_schema(cell, max_length=QUICK_CELLS, strict=True, fail_fast=True)
        ).validate_python
        cls, new, array = self.table_class(self.cls), object.__new__, np.ndarray
        layout = partial(_layout, self)

        def one_row(names: Any, row: Any) -> Any:
            floats(row)
            # Pydantic takes anything with __float__. The total's type shows up the impostors.
            if type(total := sum(row, 0.0)) is not float:
                raise TypeError
            classes, shape, pack, low, high = layout(*names)
            values = array(shape, _FLOAT64, pack(*row))  # over bytes, so read-only for good
            if not low <= total <= high:
                values = seal(unit_rows(values, classes, DEFAULT_TOLERANCE))
            table = new(cls)
            _set_values(table, values)
            _set_classes(table, classes)
            _set_exact(table, None)
            return table

        return one_row


# The caches are at module level so that cloudpickle can copy a model that uses them.
@lru_cache(REMEMBERED, typed=True)
def _layout(form: TableForm, *names: object) -> tuple[Any, ...]:
    width = form.width(len(names))
    if width > QUICK_CELLS:
        raise ValueError
    # Half the constructor's allowance, so it too would keep the row bit for bit.
    slack = rounding(width) / 2 if form.cells.unit_rows else math.inf
    pack = struct.Struct(f"{width}d").pack
    return form.read_labels(names), (1, width), pack, 1 - slack, 1 + slack


@lru_cache(REMEMBERED)
def _names(labels: LabelType, classes: Classes[Any]) -> list[Name]:
    return labels.write_names(classes)


def optional(schema: Schema) -> Schema:
    """A field that may be left out or null, as Go writes an empty slice."""
    return {"anyOf": [schema, {"type": "null"}]}
