"""What makes a result a kind of its own: it cannot change, be subclassed or pass for another."""

from dataclasses import fields
from typing import TYPE_CHECKING, ClassVar, NoReturn

from sumtoone.errors import WrongKindError


class Immutable:
    """Refuses assignment, and a second `__init__`."""

    __slots__ = ()

    def _set_once(self, **slots: object) -> None:
        for name, value in slots.items():
            if hasattr(self, name):
                self._refuse_change()
            object.__setattr__(self, name, value)

    def _refuse_change(self, *_: object) -> NoReturn:
        raise AttributeError(f"A {type(self).__name__} cannot be changed: build a new one.")

    if not TYPE_CHECKING:  # a visible __setattr__ would make checkers allow any assignment
        __setattr__ = __delattr__ = _refuse_change

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not cls.__module__.startswith("sumtoone."):
            raise WrongKindError(
                f"{cls.__name__} cannot subclass a sumtoone type, since a subclass could skip "
                "validation. Hold the value in an attribute instead."
            )


class Prediction(Immutable):
    """A table or row of ours. Its type records where it came from."""

    __slots__ = ()
    __array_ufunc__ = None  # arithmetic would give numbers that no longer keep the promise

    # Shown when one is handed to something that needs another kind.
    _meaning: ClassVar[str]
    _remedy: ClassVar[str]


class Record:
    """Base for frozen dataclasses that validate and seal their fields in `__post_init__`."""

    def __reduce__(self) -> tuple[object, ...]:
        # Copies and pickles go through the constructor, or their arrays would come back writable.
        given = {f.name: getattr(self, f.name) for f in fields(self) if f.init}  # type: ignore[arg-type]
        return rebuild, (type(self), given)

    def _settle(self, **values: object) -> None:
        """Replace fields by their validated forms."""
        vars(self).update(values)


def rebuild(kind: type[object], given: dict[str, object]) -> object:
    """Call a constructor with keywords, which `__reduce__` cannot do by itself."""
    return kind(**given)


def require_kind(value: object, kinds: type | tuple[type, ...], caller: str) -> None:
    """Refuse anything but `kinds`, saying why and what to do instead."""
    if isinstance(value, kinds):
        return
    names = [kind.__name__ for kind in (kinds if isinstance(kinds, tuple) else (kinds,))]
    start = f"{caller} needs {' or '.join(names)}, not {type(value).__name__}"
    if isinstance(value, Prediction):
        remedy = f" {value._remedy}" if "Distribution" in names else ""
        raise WrongKindError(f"{start}: {value._meaning}{remedy}")
    if hasattr(value, "to_delayed"):
        raise WrongKindError(
            f"{start}: use the function of that name in sumtoone.dask, or .map() or .compute()."
        )
    if hasattr(value, "columns"):
        raise WrongKindError(
            f"{start}: a frame does not say what its numbers promise. Read softmax output with "
            "Distribution.from_frame, and one-vs-rest output with IndependentScores.from_frame."
        )
    flat = len(getattr(value, "shape", ())) == 1 or (
        isinstance(value, list | tuple) and not any(isinstance(x, list | tuple) for x in value[:1])
    )
    raise WrongKindError(
        f"{start}: bare numbers do not say what they promise or which class each column is. "
        "Wrap softmax output in Distribution(values, classes), logits in Logits(values, classes) "
        "and one-vs-rest output in IndependentScores(values, classes)."
        + " If these are labels, they come after the predictions."
        * flat
    )


def refuse_prediction(value: object, caller: str) -> None:
    """Refuse a table or row of ours where raw numbers are expected."""
    if isinstance(value, Prediction):
        raise WrongKindError(
            f"{caller} takes raw numbers, not {type(value).__name__}: origin sets the type, and "
            f"wrapping cannot change it. {value._remedy}"
        )
