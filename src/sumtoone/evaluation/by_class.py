"""The per-class table of an evaluation."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, label_name, show_number
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.kinds import Immutable, Record
from sumtoone.contracts.labels import L, label_text
from sumtoone.errors import ContractError
from sumtoone.evaluation.estimates import Estimate, estimate_columns, show_estimate
from sumtoone.evaluation.layout import Part, Printable
from sumtoone.metrics.reliability_bins import show_count

_MOST_SHOWN = 30
_WORST_SHOWN = 10


@dataclass(frozen=True)
class ClassResult(Record):
    """How one class fares. A measure is None when it has no rows to be measured on.

    Attributes:
        count: The number of rows that are of this class, or their total weight.
        expected_count: The number that the probabilities promise: the total of its column.
        recall: Among rows of this class, the share that have it on top.
        precision: Among rows that have it on top, the share that are of this class.
        log_loss: The log loss over rows of this class.
        calibration_error: As from `per_class_calibration_error`.
    """

    count: float
    expected_count: float
    recall: Estimate | None
    precision: Estimate | None
    log_loss: Estimate | None
    calibration_error: float


class ClassResults(Immutable, Printable, Exportable, Mapping[L, ClassResult]):
    """A read-only mapping from each class, in sorted (or Enum) order, to its `ClassResult`."""

    _classes: Classes[L]
    _results: tuple[ClassResult, ...]

    def __init__(self, classes: Classes[L], results: tuple[ClassResult, ...]) -> None:
        self._set_once(_classes=classes, _results=results)

    def __getitem__(self, label: L) -> ClassResult:
        try:
            return self._results[self._classes.position(label)]
        except ContractError as error:
            raise KeyError(str(error)) from None

    def __iter__(self) -> Iterator[L]:
        return iter(self._classes.labels)

    def __len__(self) -> int:
        return len(self._results)

    def _frame_columns(self) -> Mapping[str, object]:
        columns: dict[str, object] = {
            "class": [label_text(label) if isinstance(label, Enum) else label for label in self]
        }
        for name in ("count", "expected_count", "calibration_error"):
            columns[name] = np.array([getattr(result, name) for result in self._results])
        for name in ("recall", "precision", "log_loss"):
            parts = estimate_columns(getattr(result, name) for result in self._results)
            columns.update(zip((name, f"{name}_lower", f"{name}_upper"), parts, strict=True))
        return columns

    def _parts(self) -> tuple[str, list[Part]]:
        shown = list(zip(self, self._results, strict=True))
        remarks = []
        if len(shown) > _MOST_SHOWN:
            shown.sort(key=lambda pair: -pair[1].log_loss.value if pair[1].log_loss else math.inf)
            shown = shown[:_WORST_SHOWN]
            remarks.append(
                f"These are the {_WORST_SHOWN} classes of highest log loss, out of {len(self):,}. "
                'per_class.to_frame("pandas") has them all.'
            )
        header = "class|count|expected|recall|95% interval|precision|log loss|cal. error"
        lines = [header.split("|")] + [
            [
                label_name(label),
                show_count(result.count),
                show_count(result.expected_count),
                *show_estimate(result.recall),
                show_estimate(result.precision)[0],
                show_estimate(result.log_loss)[0],
                show_number(result.calibration_error),
            ]
            for label, result in shown
        ]
        return f"ClassResults: {counted(len(self), 'class')}", [lines, *remarks]
