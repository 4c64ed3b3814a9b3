"""Refusals that point into a payload and are always safe to send back."""

import re
import reprlib
from typing import TypeAlias

from sumtoone.contracts.kinds import Prediction
from sumtoone.errors import ContractError, SumToOneError, WrongKindError

Place: TypeAlias = tuple[str | int, ...]

MAX_CELLS = 25_000_000
MAX_LABELS = 1_000_000
_LONGEST_MESSAGE = 1000


class Fault(ContractError):
    """A ContractError that knows its place in the payload."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place


class KindFault(Fault, WrongKindError):
    """The payload is another kind of thing."""


def located(error: SumToOneError, field: str, *, by_row: bool = False) -> Fault:
    """A constructor's error as a fault in `field`, with a remedy that suits a payload."""
    message = re.sub(
        r"pass tolerance=(\S+)$",
        r"send every digit, or annotate the field with Tolerance(\1)",
        str(error),
    )
    row = re.match(r"[Rr]ow (\d+)", message) if by_row else None
    return Fault(message, field, int(row[1])) if row else Fault(message, field)


def describe(value: object) -> str:
    """A short name for a value that is out of place, however large or deeply nested it is."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str | float):
        return reprlib.repr(value)
    if isinstance(value, int):
        return str(value) if abs(value) < 10**20 else "a huge integer"
    if isinstance(value, Prediction):
        return type(value).__name__
    return "an object" if isinstance(value, dict) else f"a {type(value).__name__}"


def check_size(rows: int, columns: int) -> None:
    """Refuse an oversized payload by its shape alone."""
    if max(rows, 1) * columns > MAX_CELLS:
        raise Fault(
            f"A table of {rows:,} x {columns:,} is past the limit of {MAX_CELLS:,} cells for "
            "one payload: split the rows into batches, or use save and load."
        )


def validation_error(error: SumToOneError) -> ValueError:
    """The error as pydantic reports it.

    Pydantic would attach the input and the exception. A web framework that echoes those fails on
    NaN or half a surrogate pair, and answers 500, so only plain text goes in.
    """
    from pydantic_core import PydanticCustomError, ValidationError

    name = "wrong_kind" if isinstance(error, WrongKindError) else "broken_contract"
    problem = PydanticCustomError(name, _sendable(str(error)))
    place = error.place if isinstance(error, Fault) else ()
    steps = tuple(_sendable(step) if isinstance(step, str) else step for step in place)
    return ValidationError.from_exception_data(
        "sumtoone", [{"type": problem, "loc": steps, "input": "<omitted>"}]
    )


def _sendable(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        text = f"{text[: _LONGEST_MESSAGE // 2]} ... {text[-_LONGEST_MESSAGE // 2 :]}"
    return text.encode(errors="backslashreplace").decode()
