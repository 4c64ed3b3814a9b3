"""What the caller of `load` says that the file holds: a kind, and perhaps its label types."""

from collections.abc import Hashable, Iterator
from enum import Enum, Flag
from typing import Any, Literal, TypeVar, get_args, get_origin

from sumtoone.calibration import Calibrated, CalibratedModel, IsotonicCalibration, PlattScaling
from sumtoone.calibration.columns import FittedColumns
from sumtoone.contracts import Distribution, IndependentScores, PairwiseScores
from sumtoone.contracts.labels import show_label
from sumtoone.contracts.rows import Row
from sumtoone.contracts.table import Table
from sumtoone.contracts.wire.labels import union_members
from sumtoone.decisions import Costs
from sumtoone.errors import WrongKindError
from sumtoone.reductions import OneVsOne
from sumtoone.storage.kinds import NAMES


class Expected:
    """An annotation such as `SoftmaxModel[Color]`. It is the only source of Enum classes."""

    def __init__(self, annotation: object) -> None:
        kind = get_origin(annotation) or annotation
        if not (isinstance(kind, type) and kind in NAMES):
            raise WrongKindError(
                f"load cannot give {annotation!r}: name the class of what was saved, as in "
                "load(path, SoftmaxModel)."
            )
        self.kind = kind
        self._arguments = get_args(annotation)
        self._enums = list(dict.fromkeys(_enums_in(annotation)))

    def check_kind(self, found: type) -> None:
        """Refuse a file of another kind."""
        if found is not self.kind:
            typed = "[label type, table type]" * (found is CalibratedModel)
            raise WrongKindError(
                f"it holds {found.__name__}, not {self.kind.__name__}. "
                f"Read it with load(path, {found.__name__}{typed})."
            )

    def member(self, enum: str, name: str | None, value: object) -> Enum:
        """A stored Enum label. Its name identifies it, since values shift as members are added.

        An Enum of another name is taken for a renamed one only if the value agrees too.
        """
        namesakes = [kind for kind in self._enums if kind.__name__ == enum]
        for kind in namesakes or self._enums:
            member = _member(kind, name, value)
            if member is not None and (namesakes or stored_value(member) == value):
                return member
        if namesakes:
            raise WrongKindError(
                f"it has the label {enum}.{name}, which {enum} now lacks. Put it back, or keep "
                "the old name as an alias of the member that replaced it."
            )
        shown = f"Actions, Classes], with {enum} among them" if self.kind is Costs else f"{enum}]"
        raise WrongKindError(
            f"it has labels of the Enum {enum}, such as {enum}.{name}. A file cannot import a "
            f"class, so name it: pass {self.kind.__name__}[{shown}."
        )

    def check_labels(self, thing: Any) -> None:
        """Refuse labels outside the types that were named."""
        classes = tuple(thing) if isinstance(thing, Row) else getattr(thing, "classes", ())
        sides = (thing.actions, classes) if self.kind is Costs else (classes,)
        for labels, annotation in zip(sides, self._arguments, strict=False):
            allowed = list(union_members(annotation))
            for label in labels:
                if not any(_allows(choice, label) for choice in allowed):
                    wanted = annotation.__name__ if isinstance(annotation, type) else annotation
                    raise WrongKindError(
                        f"its label {show_label(label)} is of type {type(label).__name__}, not "
                        f"{wanted}. Name the label type that it was saved with."
                    )

    def check_table(self, thing: object) -> None:
        """Refuse a thing that does not give the table named, as in `Calibrated[Distribution]`."""
        for named in (get_origin(argument) or argument for argument in self._arguments):
            is_table = isinstance(named, type) and issubclass(named, Table)
            if is_table and named is not (found := _table_from(thing)):
                raise WrongKindError(
                    f"its {self.kind.__name__} gives {found.__name__}, not {named.__name__}. "
                    "Name the table that it was saved with."
                )


def _table_from(thing: object) -> type:
    calibrator = getattr(thing, "calibrator", thing)
    if isinstance(calibrator, FittedColumns):
        return PairwiseScores if calibrator.pairwise else IndependentScores
    if isinstance(thing, Calibrated) and isinstance(calibrator, PlattScaling | IsotonicCalibration):
        return PairwiseScores if isinstance(thing.learner, OneVsOne) else IndependentScores
    return Distribution


def stored_value(member: Enum) -> object:
    """A member's value, if JSON holds it exactly."""
    return member.value if type(member.value) in (str, int, bool) else None


def _member(kind: type[Enum], name: str | None, value: object) -> Enum | None:
    if name is not None and name in kind.__members__:
        return kind.__members__[name]
    if not issubclass(kind, Flag):
        return None
    try:
        combination = kind(value)  # such as READ|WRITE, or no flag at all
    except (ValueError, TypeError):
        return None
    return combination if combination.name == name else None


def _enums_in(annotation: object) -> Iterator[type[Enum]]:
    for choice in union_members(annotation):
        kind = type(choice) if isinstance(choice, Enum) else choice
        if isinstance(kind, type) and issubclass(kind, Enum):
            yield kind
        for argument in get_args(choice):
            yield from _enums_in(argument)


def _allows(choice: object, label: object) -> bool:
    if choice is type(label) or choice in (Any, object, Hashable) or isinstance(choice, TypeVar):
        return True
    listed = get_args(choice) if get_origin(choice) is Literal else ()
    return any(type(option) is type(label) and option == label for option in listed)
