"""The JSON form of pairwise scores: a table with a column for each pair of classes."""

from typing import Any

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.labels import show_label
from sumtoone.contracts.wire.faults import Fault
from sumtoone.contracts.wire.tables import TableForm
from sumtoone.numerics import pairs


class PairsForm(TableForm):
    """Its columns are in the order of `itertools.combinations(classes, 2)`."""

    def width(self, classes: int) -> int:
        if classes < 2:
            raise Fault("Pairwise scores compare classes in pairs: name at least two.", "classes")
        return pairs.pair_count(classes)

    def column_name(self, classes: Classes[Any], column: int) -> str:
        first, others = 0, len(classes) - 1
        while column >= others:
            first, column, others = first + 1, column - others, others - 1
        pair = classes.labels[first], classes.labels[first + 1 + column]
        return f"pair {' vs '.join(map(show_label, pair))}"
