"""The labels that a field's type allows, and how JSON spells them."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from enum import Enum
from types import UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.labels import plain_label, show_label, show_labels
from sumtoone.contracts.wire.faults import MAX_LABELS, Fault, describe
from sumtoone.errors import ContractError, WrongKindError

Name: TypeAlias = str | int | bool  # a label as a JSON value
Schema: TypeAlias = dict[str, Any]

_JSON_TYPES: dict[type, str] = {str: "string", int: "integer", bool: "boolean"}
_INTEGER_KEY = "0|-?[1-9][0-9]{0,999}"
_SURROGATE = re.compile("[\ud800-\udfff]")


class LabelType:
    """A label annotation, such as `str`, an Enum, a Literal, or a union of those.

    Attributes:
        listed: The labels that it names one by one.
        open: The types of which it allows every value. With none, all of `listed` are required.
    """

    def __init__(self, annotation: object, noun: str = "class") -> None:
        parts = list(_parts(annotation))
        self.noun = noun
        self.open = [kind for kind in _JSON_TYPES if Any in parts or kind in parts]
        self.listed = [part for part in parts if part is not Any and not isinstance(part, type)]
        self._untyped = Any in parts
        self._by_key = {key_of(label): label for label in self.listed}
        if len(self._by_key) < len(self.listed):
            raise WrongKindError(f"Two labels of {annotation} look alike in JSON: rename one.")

    def check(self, classes: Classes[Any], *place: str) -> None:
        """Refuse labels that the annotation does not allow, or that leave one of its own out."""
        if self._untyped or (type(classes.labels[0]) in self.open and self.noun == "class"):
            return  # classes are all of one type
        found = [self._listed_as(name_of(label)) for label in classes.labels]
        for label, own in zip(classes.labels, found, strict=True):
            is_listed = type(own) is type(label) and own == label
            if not is_listed and not any(_is_a(label, kind) for kind in self.open):
                raise self._unknown(show_label(label), *place)
        if not self.open and len(found) < len(self.listed):
            missing = [label for label in self.listed if label not in classes.positions]
            raise Fault(
                f"The {self.noun} {show_labels(missing)} is missing: "
                f"give every one of {self._allowed()}.",
                *place,
            )

    def read_names(self, names: object, field: str) -> Classes[Any]:
        """The labels in a JSON list."""
        if not isinstance(names, list | tuple):
            raise Fault(f"{field!r} must be a list of labels, not {describe(names)}.", field)
        self._check_count(names, field)
        if self._are_plain(names):
            return self._classes([*names], field)
        labels = [self._read_name(name, field, place) for place, name in enumerate(names)]
        return self._classes(labels, field)

    def read_keys(self, keys: Collection[object], *place: str) -> Classes[Any]:
        """The labels that are the keys of a JSON object, where even an integer is text."""
        self._check_count(keys, *place)
        if self._are_plain(keys):  # text is plain only where the type keeps it as text
            return self._classes([*keys], *place)
        return self._classes([self._read_name(self._unquote(key), *place) for key in keys], *place)

    def read_keyed(
        self, payload: Mapping[str, Any], side: str, cells: object, *place: str
    ) -> Classes[Any]:
        """The labels of an object: its keys, unless the list under `side` spells them out."""
        if payload.get(side) is not None:
            return self.read_names(payload[side], side)
        return self.read_keys(as_object(cells, *place), *place)

    def write_names(self, classes: Classes[Any]) -> list[Name]:
        """Labels as JSON values, after checking them."""
        self._check_count(classes.labels)
        self.check(classes)
        return list(map(name_of, classes.labels))

    def write_keys(self, classes: Classes[Any]) -> tuple[list[str], list[Name] | None]:
        """Labels as JSON keys, and also as values if the keys alone would lose their type."""
        names = self.write_names(classes)
        keys = list(map(key_of, names))
        if len(set(keys)) < len(keys):
            raise Fault(f"Two of {show_labels(classes.labels)} look alike as keys: rename one.")
        return keys, None if list(map(self._unquote, keys)) == names else names

    def names_schema(self) -> Schema:
        """The JSON Schema of a list of labels."""
        choices: list[Schema] = [{"type": _JSON_TYPES[kind]} for kind in self.open]
        if names := list(map(name_of, self.listed)):
            kinds = {_JSON_TYPES[type(name)] for name in names}
            choices.append({"enum": names} | ({"type": kinds.pop()} if len(kinds) == 1 else {}))
        return {
            "type": "array",
            "items": choices[0] if len(choices) == 1 else {"anyOf": choices},
            "minItems": 1 if self.open else len(names),
            "maxItems": MAX_LABELS if self.open else len(names),
            "uniqueItems": True,
        }

    def keyed_schema(self, value: Schema) -> Schema:
        """The JSON Schema of an object with `value` under each label."""
        keys = list(self._by_key)
        if not self.open:
            cells = dict.fromkeys(keys, value)
            return {
                "type": "object",
                "properties": cells,
                "required": keys,
                "additionalProperties": False,
            }
        schema: Schema = {"type": "object", "additionalProperties": value, "minProperties": 1}
        if str not in self.open:
            spellings = {int: _INTEGER_KEY, bool: "true|false"}
            pattern = {"pattern": f"^({'|'.join(spellings[kind] for kind in self.open)})$"}
            schema["propertyNames"] = {"anyOf": [pattern, {"enum": keys}]} if keys else pattern
        return schema

    def _are_plain(self, names: Collection[Any]) -> bool:
        """Whether names are labels as they stand, settled in bulk since a vocabulary is long."""
        kinds = set(map(type, names))
        if self.listed or len(kinds) != 1 or not kinds <= set(self.open):
            return False
        return str not in kinds or not _SURROGATE.search("".join(names))

    def _unquote(self, key: object) -> object:
        if type(key) is not str:
            return key
        if key in self._by_key:
            return name_of(self._by_key[key])
        if str in self.open:
            return key
        if bool in self.open and key in ("true", "false"):
            return key == "true"
        return int(key) if int in self.open and re.fullmatch(_INTEGER_KEY, key) else key

    def _read_name(self, name: object, *place: str | int) -> object:
        if isinstance(name, Enum):  # from Python; `check` has its say
            return name
        if isinstance(name, str) and _SURROGATE.search(name):
            raise Fault(f"The {self.noun} {describe(name)} is not valid Unicode: mend it.", *place)
        if isinstance(name, dict | list | tuple):
            raise self._unknown(describe(name), *place)
        try:
            plain = plain_label(name, f"A {self.noun}")
        except ContractError:
            raise self._unknown(describe(name), *place) from None
        if (label := self._listed_as(plain)) is not None:
            return label
        if type(plain) not in self.open:
            raise self._unknown(describe(plain), *place)
        return plain

    def _listed_as(self, name: Name) -> object:
        label = self._by_key.get(key_of(name)) if self.listed else None
        return label if label is not None and type(name_of(label)) is type(name) else None

    def _classes(self, labels: list[object], *place: str) -> Classes[Any]:
        try:
            classes = Classes(labels, noun=self.noun, mixed=self.noun == "action")
        except ContractError as error:
            raise Fault(str(error), *place) from None
        self.check(classes, *place)
        return classes

    def _check_count(self, labels: Collection[object], *place: str) -> None:
        if len(labels) > MAX_LABELS:
            raise Fault(
                f"{len(labels):,} labels are past the limit of {MAX_LABELS:,} for one payload.",
                *place,
            )

    def _unknown(self, shown: str, *place: str | int) -> Fault:
        return Fault(f"Unknown {self.noun} {shown}: expected {self._allowed()}.", *place)

    def _allowed(self) -> str:
        kinds = [f"any {_JSON_TYPES[kind]}" for kind in self.open]
        listed = [show_labels(map(name_of, self.listed))] if self.listed else []
        enums = {type(label).__name__: None for label in self.listed if isinstance(label, Enum)}
        return " or ".join(listed + kinds) + "".join(f" (the Enum {name})" for name in enums)


def name_of(label: Any) -> Name:
    """A label as a JSON value: an Enum by its value, or by its name if the value is no label."""
    if isinstance(label, Enum):
        label = label.value if type(label.value) in _JSON_TYPES else label.name
    return label  # type: ignore[no-any-return]


def key_of(label: object) -> str:
    """A label as a JSON key."""
    name = name_of(label)
    return str(name).lower() if isinstance(name, bool) else str(name)


def by_label(cells: object, keys: list[str], *place: str) -> list[object]:
    """The values of a JSON object that has exactly `keys`, in their order."""
    cells = as_object(cells, *place)
    found = {key_of(key): cell for key, cell in cells.items()}
    if len(cells) != len(keys) or found.keys() != set(keys):
        raise Fault(
            f"{place[-1]!r} has the keys {show_labels(cells) or 'none'}: "
            f"give exactly {show_labels(keys)}, in any order.",
            *place,
        )
    return [found[key] for key in keys]


def as_object(cells: object, *place: str) -> Mapping[object, object]:
    """A JSON object. Not any Mapping: a row of ours must not pass for plain numbers."""
    if not isinstance(cells, dict):
        raise Fault(
            f"{place[-1]!r} must be an object with a key for each label, not {describe(cells)}.",
            *place,
        )
    return cells


def union_members(annotation: Any) -> Iterator[Any]:
    """The alternatives in an annotation, with aliases and NewTypes seen through."""
    if get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from union_members(member)
    elif hasattr(annotation, "__supertype__"):
        yield from union_members(annotation.__supertype__)
    elif type(annotation).__name__ == "TypeAliasType":
        yield from union_members(annotation.__value__)
    else:
        yield annotation


def _parts(annotation: object) -> Iterable[object]:
    """Each label that an annotation lists, and each type that it leaves open."""
    for member in union_members(annotation):
        if member in (Any, object, Hashable) or isinstance(member, TypeVar):
            yield Any
        elif get_origin(member) is Literal:
            where = f"A label in {member}"
            yield from (plain_label(label, where) for label in get_args(member))
        elif isinstance(member, type) and issubclass(member, Enum) and len(member):
            yield from member
        elif member in _JSON_TYPES:
            yield member
        else:
            raise WrongKindError(
                f"{member} cannot be a label type: use str, int, bool, an Enum or a Literal."
            )


def _is_a(label: object, kind: type) -> bool:
    return isinstance(label, kind) and isinstance(label, bool) == (kind is bool)
