"""What an unpenalised fit found wrong with its data, in words."""

import numpy as np

from sumtoone.contracts.display import counted
from sumtoone.contracts.labels import show_label, show_labels
from sumtoone.linear.features import column_name
from sumtoone.linear.redundancy import Basis
from sumtoone.linear.scaling import Scaling
from sumtoone.linear.separation import Separation
from sumtoone.linear.steps import LARGEST_MATRIX
from sumtoone.linear.training import TrainingSet
from sumtoone.numerics.arrays import Mask

_CLAUSES = 4  # in a list of separated classes


def left_out(scaling: Scaling) -> list[int]:
    """The columns of X that have no parameters."""
    return [int(column) for column in np.delete(np.arange(scaling.width), scaling.kept)]


def describe_columns(scaling: Scaling, names: tuple[str, ...] | None) -> str:
    """Name the columns that were left out, and those that only just stayed in."""
    notes = []
    if dropped := left_out(scaling):
        notes.append(
            "Constant or redundant (to within rounding, a combination of other columns), so set "
            f"to 0: {show_labels(column_name(names, column) for column in dropped)}."
        )
    if isinstance(scaling, Basis):
        close = show_labels(column_name(names, column) for column in scaling.kept[scaling.mixed])
        notes.append(
            f"Nearly redundant, so the coefficients are large and uncertain: {close}. If these "
            "are powers or products, centre the columns that they are made from."
        )
    if len(scaling.kept) >= LARGEST_MATRIX:
        notes.append(f"With {LARGEST_MATRIX:,} columns or more, redundant ones are not looked for.")
    return " ".join(notes)


def describe_separation(separation: Separation, data: TrainingSet) -> str:
    """Name the kind of separation, the classes and the repair."""
    labels, apart, tied = data.targets.classes.labels, separation.apart, separation.tied
    kind = "complete or quasi-complete"
    if tied is None:
        tied = apart
    else:
        kind = "quasi-complete" if tied.any() else "complete"
    wholly, partly = _splits(apart & ~tied, labels), _splits(apart & tied, labels)
    findings = [f"The features split {wholly}."] * bool(wholly)
    findings += [f"In some rows, the features split {partly}."] * bool(partly)
    return (
        f"The classes are separated ({kind} separation). {' '.join(findings)} The likelihood has "
        "no maximum, so the coefficients grow without end. Use a penalty, such as the default L2()."
    )


def _splits(pairs: Mask, labels: tuple[object, ...]) -> str:
    """The pairs, grouped under the classes that are in the most of them."""
    if len(labels) > 2 and pairs.sum() == len(labels) * (len(labels) - 1):
        return f"each of {show_labels(labels)} from all the others"
    pairs = pairs.copy()
    clauses: list[str] = []
    while pairs.any() and len(clauses) < _CLAUSES:
        first = int(pairs.sum(axis=1).argmax())
        others = show_labels(labels[other] for other in np.flatnonzero(pairs[first]))
        clauses.append(f"{show_label(labels[first])} from {others}")
        pairs[first] = pairs[:, first] = False
    if left := int(pairs.sum()) // 2:
        clauses.append(counted(left, "more pair"))
    return "; ".join(clauses)
