"""Labels for an estimator's columns, and frame columns in the order that it expects."""

from collections.abc import Iterable, Mapping
from enum import EnumType
from typing import Any

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import is_frame
from sumtoone.contracts.labels import label_text, show_label, show_labels
from sumtoone.errors import ContractError


def name_columns(own: Classes[Any], classes: Iterable[Any] | None) -> tuple[Any, ...]:
    """The label of each of an estimator's columns, whose `own` labels may be mere codes."""
    if classes is None:
        return own.labels
    if isinstance(classes, Mapping):
        return tuple(own.align(classes, "classes="))
    given = Classes(classes)
    texts = [label_text(label) for label in own.labels]
    by_text = {label_text(label): label for label in given.labels}
    coded = texts == list(map(str, range(len(own))))
    as_dict = (
        f"a dict from the estimator's labels to yours, as in {{{show_label(own.labels[0])}: ...}}"
    )
    if by_text.keys() == set(texts):
        if coded and list(by_text) != texts and not isinstance(classes, EnumType):
            raise ContractError(
                f"classes= lists the estimator's own codes in another order "
                f"({show_labels(given.labels)}), which could mean two things. Pass {as_dict}."
            )
        return tuple(by_text[text] for text in texts)
    if not coded or len(given) != len(own):
        raise ContractError(
            f"The estimator's {len(own)} classes are {show_labels(own.labels)}, but classes= has "
            f"{len(given)}: {show_labels(given.labels)}. Pass {as_dict}."
        )
    if isinstance(classes, EnumType):
        raise ContractError(
            f"{classes.__name__} does not say which member each code 0, 1, ... stands for: an "
            f"encoder's order need not be the Enum's. Pass a list in code order, or {as_dict}."
        )
    return given.labels


def in_fitted_order(X: Any, names: tuple[str, ...] | None) -> Any:
    """A frame with just the columns `names`, in that order, and its cells as they were."""
    if names is None or not is_frame(X):
        return X
    import narwhals as nw

    try:
        frame = nw.from_native(X, eager_only=True)
    except (TypeError, nw.exceptions.DuplicateError) as error:
        raise ContractError(f"X must be an eager frame with distinct columns. {error}") from None
    found = [str(name) for name in frame.columns]
    if tuple(found) == names:
        return X
    # LightGBM remembers a name with underscores for its spaces.
    places = {name.replace(" ", "_"): place for place, name in enumerate(found)}
    places |= {name: place for place, name in enumerate(found)}
    if missing := [name for name in names if name not in places]:
        raise ContractError(
            f"The frame lacks the column {show_labels(missing)}; it has {show_labels(found)}. "
            "Columns are matched by name: add or rename it."
        )
    return frame[:, [places[name] for name in names]].to_native()
