"""What was predicted and what happened, bin by bin."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from sumtoone.contracts.display import counted, show_number, text_table
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.kinds import Record
from sumtoone.numerics.arrays import Floats, seal


@dataclass(frozen=True, eq=False, repr=False)
class Reliability(Record, Exportable):
    """The data of a reliability diagram: read-only arrays with an entry for each occupied bin.

    Attributes:
        bin_lower: A bin holds the probabilities above this. The first also holds 0.
        bin_upper: A bin holds the probabilities up to and including this.
        count: The number of rows in the bin, or their total weight.
        confidence: Their mean predicted probability.
        frequency: The share of them in which the prediction came true.
        lower: The lower end of the 95% Wilson interval of `frequency`.
        upper: Its upper end.
        calibration_error: The mean of |frequency - confidence|, weighted by `count`.
    """

    bin_lower: Floats
    bin_upper: Floats
    count: Floats
    confidence: Floats
    frequency: Floats
    lower: Floats
    upper: Floats
    calibration_error: float

    def __post_init__(self) -> None:
        self._settle(**{name: seal(column) for name, column in self._frame_columns().items()})

    def _frame_columns(self) -> Mapping[str, Floats]:
        return {f.name: np.array(getattr(self, f.name), np.float64) for f in fields(self)[:-1]}

    def __len__(self) -> int:
        return len(self.count)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Reliability):
            return NotImplemented
        return all(
            np.array_equal(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)
        )

    def __repr__(self) -> str:
        lines = [["bin", "count", "confidence", "frequency", "95% interval"]]
        for start, end, count, *shares in zip(*self._frame_columns().values(), strict=True):
            confidence, frequency, lower, upper = map(show_number, shares)
            span = f"{'(' if start else '['}{start:.4f}, {end:.4f}]"
            lines.append([span, show_count(count), confidence, frequency, f"{lower} to {upper}"])
        if len(self) > 30:
            lines[11:-10] = [["...", "", "", "", ""]]
        error = show_number(self.calibration_error)
        title = f"Reliability: {counted(len(self), 'occupied bin')}, calibration error {error}"
        return f"{title}\n{text_table(lines)}"


def show_count(count: float) -> str:
    """A number of rows, or a total weight."""
    if count < 1e15 and count % 1 == 0:
        return f"{count:,.0f}"
    return f"{count:,.1f}" if 1 <= count < 1e15 else f"{count:.2g}"
