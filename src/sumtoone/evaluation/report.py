"""What `evaluate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic

from sumtoone.contracts.display import counted
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L
from sumtoone.errors import WrongKindError
from sumtoone.evaluation.by_class import ClassResults
from sumtoone.evaluation.comparison import Comparison, Resamples
from sumtoone.evaluation.estimates import MEASURES, Estimate, estimate_columns, show_estimate
from sumtoone.evaluation.layout import Part, Printable


@dataclass(frozen=True, repr=False)
class Evaluation(Record, Printable, Exportable, Generic[L]):
    """The result of `evaluate`. Print it, read its fields, or convert it with `to_frame`.

    Attributes:
        rows: How many rows were scored. Rows of weight 0 are not.
        accuracy: The share of rows whose top class is the true one.
        log_loss: As from `log_loss`.
        relative_log_loss: The log loss over that of always predicting the class frequencies:
            0 is perfect, and 1 is no better. None if all rows are of one class.
        brier_score: As from `brier_score`.
        relative_brier_score: The same ratio for the Brier score.
        calibration_error: As from `calibration_error`. Its interval reaches 0 when noise alone
            could explain it.
        realized_cost: The mean cost of acting on `decide`. None without `costs`.
        per_class: A `ClassResult` for each class.
        impossible_rows: The numbers of the rows whose true class was given probability 0.
        suspect_classes: The classes that are badly off beyond chance, worst first.
        warnings: Those rows and classes, and any plain miscalibration, in words.
    """

    rows: int
    accuracy: Estimate
    log_loss: Estimate
    relative_log_loss: Estimate | None
    brier_score: Estimate
    relative_brier_score: Estimate | None
    calibration_error: Estimate
    realized_cost: Estimate | None
    per_class: ClassResults[L] = field(hash=False)
    impossible_rows: tuple[int, ...]
    suspect_classes: tuple[L, ...]
    warnings: tuple[str, ...]
    _resamples: Resamples = field(compare=False)

    def compare(self, other: "Evaluation[L]") -> Comparison:
        """This evaluation minus `other`, as in `after.compare(before)`.

        Both must be of the same rows in the same order, with the same options. They then share
        their resamples, so the intervals are paired: much tighter than the two separate ones.
        """
        if not isinstance(other, Evaluation):
            raise WrongKindError(
                f"compare needs an Evaluation, not {type(other).__name__}: "
                "pass evaluate(d, labels) for the other model."
            )
        self.per_class._classes.columns_in(other.per_class._classes, "the other evaluation")
        return self._resamples.minus(other._resamples, self.rows)

    def _measures(self) -> dict[str, Estimate | None]:
        asked = [name for name in MEASURES if name != "realized_cost" or self.realized_cost]
        return {name: getattr(self, name) for name in asked}

    def _frame_columns(self) -> Mapping[str, object]:
        measures = self._measures()
        value, lower, upper = estimate_columns(measures.values())
        return {"measure": list(measures), "value": value, "lower": lower, "upper": upper}

    def _parts(self) -> tuple[str, list[Part]]:
        lines = [["measure", "value", "95% interval"]]
        lines += [[MEASURES[name], *show_estimate(e)] for name, e in self._measures().items()]
        key = "Relative scores: 0 is perfect, 1 is no better than predicting the class frequencies."
        if self.relative_log_loss is None:
            key = "Relative scores need rows of at least two classes."
        size = f"{counted(self.rows, 'row')} x {counted(len(self.per_class), 'class')}"
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        return f"Evaluation: {size}", [lines, key, *self.per_class._parts()[1], *warnings]
