"""JSON validation and serialisation, beside a plain pydantic model with a hand-written check."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, TypeAdapter, model_validator

from sumtoone import Distribution, DistributionRow
from tests.benchmarks.timing import duration, heading, race, row


class PlainTable(BaseModel):
    kind: Literal["distribution"]
    classes: list[str]
    values: list[list[float]]

    @model_validator(mode="after")
    def rows_sum_to_one(self):
        width = len(self.classes)
        for values in self.values:
            if len(values) != width or min(values) < 0 or not abs(sum(values) - 1) <= 1e-4:
                raise ValueError("not a distribution")
        return self


class PlainRow(BaseModel):
    kind: Literal["distribution_row"]
    values: dict[str, float]

    @model_validator(mode="after")
    def sums_to_one(self):
        values = self.values.values()
        if min(values) < 0 or not abs(sum(values) - 1) <= 1e-4:
            raise ValueError("not a distribution")
        return self


def compare(case, ours, plain, payload):
    ours, plain = TypeAdapter(ours), TypeAdapter(plain)
    text = plain.dump_json(plain.validate_python(payload))
    # Validation is timed first: rows held by the plain model would slow the garbage collector.
    payload.clear()
    report(case, "validate", lambda: ours.validate_json(text), lambda: plain.validate_json(text))
    our_value, plain_value = ours.validate_json(text), plain.validate_json(text)
    assert ours.validate_json(ours.dump_json(our_value)) == our_value
    report(
        case, "serialise", lambda: ours.dump_json(our_value), lambda: plain.dump_json(plain_value)
    )


def report(case, step, ours, plain):
    our_time, plain_time = race(ours, plain)
    row(case, step, duration(our_time), duration(plain_time), f"{our_time / plain_time:.2f}x")


def main():
    heading("JSON through pydantic", "payload", "step", "sumtoone", "plain model", "cost")
    rng = np.random.default_rng(0)
    for rows, width, dtype in [
        (1, 3, "float64"),
        (1, 10, "float64"),
        (1, 100, "float64"),
        (1, 10, "float32"),
        (100, 10, "float64"),
        (100_000, 3, "float64"),
        (100_000, 10, "float64"),
        (100_000, 10, "float32"),
    ]:
        classes = [f"class {k}" for k in range(width)]
        values = rng.dirichlet(np.ones(width), rows).astype(dtype)
        if dtype == "float32":  # as a float32 prints, which never quite sums to one
            values = values.astype(str).astype(float)
        case = f"{rows:,} x {width}" + ", float32 (rescaled)" * (dtype == "float32")
        table = {"kind": "distribution", "classes": classes, "values": values.tolist()}
        compare(case, Distribution[str], PlainTable, table)
        if rows == 1 and width <= 10:
            cells = dict(zip(classes, values[0].tolist(), strict=True))
            single = {"kind": "distribution_row", "values": cells}
            compare(f"{case}, as a row", DistributionRow[str], PlainRow, single)


if __name__ == "__main__":
    main()
