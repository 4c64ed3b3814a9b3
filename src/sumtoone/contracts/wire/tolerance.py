"""A field's own tolerance for rows that miss one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, get_args, get_origin

from sumtoone.contracts.totals import choose_tolerance
from sumtoone.contracts.wire.form import Wired
from sumtoone.contracts.wire.labels import union_members
from sumtoone.contracts.wire.tables import TableForm
from sumtoone.errors import WrongKindError

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler
    from pydantic_core import CoreSchema


@dataclass(frozen=True)
class Tolerance:
    """How far the rows of one pydantic field may miss one, and be rescaled.

    Write `Annotated[Distribution[L], Tolerance(0.015)]`, or the same with `DistributionRow[L]`.

    Args:
        miss: At most 0.05. Without this annotation it is 1e-4.
    """

    miss: float

    def __post_init__(self) -> None:
        choose_tolerance(self.miss)

    def __get_pydantic_core_schema__(
        self, source: object, handler: "GetCoreSchemaHandler"
    ) -> "CoreSchema":
        from pydantic_core import core_schema

        forms = {form.cls.kind: form for form in _distribution_forms(source)}
        if not forms:
            raise WrongKindError(
                f"Tolerance applies to a Distribution or a DistributionRow, not to {source}. In a "
                "list or dict, annotate the item: list[Annotated[Distribution, Tolerance(...)]]."
            )
        for form in forms.values():
            form.options = {"tolerance": self.miss}

        def read_first(given: object) -> object:
            tag = given.get("kind") if isinstance(given, dict) else None
            return forms[tag].validate(given) if isinstance(tag, str) and tag in forms else given

        # The field's own validators still run, on the instance.
        return core_schema.no_info_before_validator_function(read_first, handler(source))


def _distribution_forms(source: object) -> list[TableForm]:
    forms = []
    for member in union_members(source):
        cls = get_origin(member) or member
        if cls is Annotated:
            forms += _distribution_forms(get_args(member)[0])
        elif isinstance(cls, type) and issubclass(cls, Wired):
            form = cls._form(cls, *get_args(member))
            if isinstance(form, TableForm) and form.cells.unit_rows:
                forms.append(form)
    return forms
