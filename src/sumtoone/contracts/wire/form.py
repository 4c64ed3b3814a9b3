"""What every wire form shares: the `kind` tag, the pydantic schema, and checks both ways."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, get_args

from sumtoone.contracts.kinds import Prediction
from sumtoone.contracts.wire.faults import Fault, KindFault, describe, validation_error
from sumtoone.contracts.wire.labels import Schema
from sumtoone.errors import SumToOneError

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler
    from pydantic_core import CoreSchema

Payload: TypeAlias = dict[str, Any]

_BY_TAG: dict[str, type["Wired"]] = {}


class Wired:
    """Makes a class a pydantic type.

    Attributes:
        kind: The tag of its JSON form, on which a union can be discriminated.
    """

    __slots__ = ()
    kind: ClassVar[str]
    _form: ClassVar[type["Form"]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "kind" in vars(cls):
            _BY_TAG[cls.kind] = cls

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: object, handler: "GetCoreSchemaHandler"
    ) -> "CoreSchema":
        return cls._form(cls, *get_args(source)).core_schema()


class Form(ABC):
    """The JSON form of one class, for the label types that a field gives it."""

    required: ClassVar[tuple[str, ...]]  # the fields besides `kind`

    def __init__(self, cls: Any, *label_types: object) -> None:
        self.cls = cls
        self.label_types = label_types
        self.fields = {"kind": {"type": "string", "const": cls.kind}} | self.properties()

    @abstractmethod
    def properties(self) -> dict[str, Schema]:
        """The JSON Schema of each field besides `kind`."""

    @abstractmethod
    def check(self, value: Any) -> None:
        """Refuse an instance whose labels do not fit the field."""

    @abstractmethod
    def read(self, payload: Payload) -> object:
        """The value of a payload whose `kind` and field names are right."""

    @abstractmethod
    def write(self, value: Any) -> Payload:
        """The payload of a value, which may be anything: pydantic does not check assignments."""

    def validate(self, given: object) -> object:
        """An instance from an instance or a payload, or else pydantic's ValidationError."""
        try:
            if not isinstance(given, dict):
                self.require_instance(given)
                self.check(given)
                return given
            self._check_fields(given)
            return self.read(given)
        except SumToOneError as error:
            raise validation_error(error) from None

    def validator(self) -> Callable[[Any, Any], object]:
        """A new function with the results of `validate`, which may have a quicker way to them."""
        return lambda given, _: self.validate(given)

    def json_writer(self) -> Callable[[Any], Payload]:
        """`write`, or a quicker function whose result gives the same JSON."""
        return self.write

    def require_instance(self, value: object) -> None:
        """Refuse anything but our own class."""
        if type(value) is not self.cls:
            reason = self._why_not(type(value)) or (
                f'. Its JSON form is an object with "kind": "{self.cls.kind}".'
            )
            raise KindFault(f"Expected {self.cls.__name__}, not {describe(value)}{reason}")

    def core_schema(self) -> "CoreSchema":
        """The schema by which pydantic validates, serialises and documents a field."""
        from pydantic_core import core_schema as core

        # It never validates: discriminated unions find the tag by looking inside a wrap validator.
        tagged = {"kind": core.typed_dict_field(core.literal_schema([self.cls.kind]))}
        # Pydantic names a definition after its ref, less the ids that keep namesakes apart.
        labels = ",".join(
            f"{getattr(label, '__name__', 'Union')}:{id(label)}" for label in self.label_types
        )
        validator = self.validator()
        validator.__name__ = self.cls.__name__  # a union's errors name each choice by this
        serializer = core.plain_serializer_function_ser_schema
        return core.no_info_wrap_validator_function(
            validator,
            core.typed_dict_schema(tagged, serialization=serializer(self.write)),
            ref=f"sumtoone.{self.cls.__name__}:{id(self.cls)}" + f"[{labels}]" * bool(labels),
            serialization=serializer(self.json_writer(), when_used="json"),
            metadata={"pydantic_js_functions": [self._json_schema]},
        )

    def _json_schema(self, *_: object) -> Schema:
        return {
            "type": "object",
            "title": self.cls.__name__,
            "description": (self.cls.__doc__ or "").partition("\n")[0],
            "properties": deepcopy(self.fields),
            "required": ["kind", *self.required],
            "additionalProperties": False,
        }

    def _check_fields(self, payload: Payload) -> None:
        tag, expected = payload.get("kind"), self.cls.kind
        if tag is None:
            raise KindFault(
                f'"kind" is missing: numbers alone do not say what they promise. If they are '
                f'{self.cls.__name__}, add "kind": "{expected}".',
                "kind",
            )
        if not isinstance(tag, str) or tag != expected:
            reason = self._why_not(_BY_TAG.get(tag) if isinstance(tag, str) else None) or "."
            raise KindFault(f"Expected kind {expected!r}, not {describe(tag)}{reason}", "kind")
        for field in self.required:
            if field not in payload:
                raise Fault(f"{field!r} is missing: a {expected!r} needs it.", field)
        for field in payload:
            if field not in self.fields:
                raise Fault(
                    f"Unknown field {describe(field)}: a {expected!r} has only "
                    f"{', '.join(map(repr, self.fields))}.",
                    str(field),
                )

    def _why_not(self, other: type | None) -> str:
        if other is None or not issubclass(other, Prediction):
            return ""
        remedy = f" {other._remedy}" if self.cls.kind == "distribution" else ""
        return f": {other._meaning}{remedy}"
