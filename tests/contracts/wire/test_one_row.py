"""A single row, which pydantic reaches by ways of its own, is treated like any other."""

from decimal import Decimal
from fractions import Fraction
from typing import Annotated

import numpy as np
import pytest
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from sumtoone import Distribution, DistributionRow, IndependentScores, Logits, ScoresRow

CELLS = [1, 1.0, 0.99995, True, "1", None, np.nan, -np.inf, 10**400, 2**63 + 1, [1.0]]
CELLS += [Decimal(1), Fraction(1), np.True_, np.float32(1), np.int8(1), np.array(1.0)]
CELLS += [np.complex128(1 + 2j)]


@pytest.mark.filterwarnings("ignore:Casting complex values")
@pytest.mark.parametrize("kind", [Distribution, IndependentScores, Logits])
@pytest.mark.parametrize("cell", CELLS, ids=lambda cell: repr(cell)[:20])
def test_one_row_reads_as_it_does_among_others(kind, cell):
    def first_of(count):
        payload = {"kind": kind.kind, "classes": ["a", "b"], "values": [[cell, -0.0]] * count}
        try:
            return TypeAdapter(kind[str]).validate_python(payload).values[0].tobytes()
        except ValidationError as failure:
            return failure.errors()

    assert first_of(1) == first_of(2)


def test_a_union_finds_a_rows_kind_from_inside_a_wrap_validator():
    class Reply(BaseModel):
        p: Annotated[DistributionRow | ScoresRow, Field(discriminator="kind")]

        @model_validator(mode="wrap")
        @classmethod
        def logged(cls, given, handler):
            return handler(given)

    for row in (DistributionRow({"kind": 0.9, "rude": 0.1}), ScoresRow({"a": 1})):
        assert Reply(p=row).p is row
        assert row.get("kind", "absent") == dict(row).get("kind", "absent")
