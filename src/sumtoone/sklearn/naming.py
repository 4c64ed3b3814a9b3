"""Labels for an estimator's columns, and frame columns in the order that it expects."""

from collections.abc import Iterable, Mapping
from enum import EnumType
from typing import Any

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.frames import open_frame, pick_columns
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
    frame = open_frame(X, "predict")
    found = [str(name) for name in frame.columns]
    if unmatched := set(names).difference(found):
        # LightGBM remembers a name with underscores for its spaces.
        found = [own if (own := x.replace(" ", "_")) in unmatched else x for x in found]
    return pick_columns(frame, names, found).to_native()
