"""The sum-to-one rule: what is kept, what is rescaled, and why the rest is refused."""

from typing import Any

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import Numbers, is_half_precision, is_real
from sumtoone.contracts.labels import show_label
from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import EPSILON, Floats, all_within, copy_blocks, row_sums

DEFAULT_TOLERANCE = 1e-4  # float32 softmax over 50,000 classes misses by 3e-5
HALF_TOLERANCE = 4e-3  # bfloat16 softmax misses by 3e-3
MAX_TOLERANCE = 0.05


def choose_tolerance(tolerance: float | None, values: object = None) -> float:
    """The given tolerance, checked, or else the default for the precision of `values`."""
    if tolerance is None:
        return HALF_TOLERANCE if is_half_precision(values) else DEFAULT_TOLERANCE
    if not (is_real(tolerance) and 0 <= tolerance <= MAX_TOLERANCE):
        raise ContractError(
            f"tolerance must be from 0 to {MAX_TOLERANCE}, not {tolerance!r}. If rounding makes "
            "rows miss by more, export more decimals. Otherwise wrap them in IndependentScores."
        )
    return float(tolerance)


def rounding(classes: int) -> float:
    """How far float64 arithmetic alone can take a row's total from one."""
    return 2 * EPSILON * (classes + 4)


def unit_rows(source: Numbers, classes: Classes[Any], tolerance: float) -> Floats:
    """A float64 copy whose rows sum to one. Rows that already do are kept bit for bit."""
    values = np.empty(source.shape)
    noise = rounding(len(classes))
    for rows, block in copy_blocks(source, values):
        if not all_within(block, 2.0):
            raise _first_fault(block, rows.start, classes, tolerance)
        totals = row_sums(block)
        worst = max(totals.max() - 1.0, 1.0 - totals.min())
        if worst > tolerance + noise:
            raise _first_fault(block, rows.start, classes, tolerance)
        if worst > noise:
            # Summed in canonical order and without BLAS, so that no bit of the result depends
            # on the order of the columns or on the other rows.
            ordered = block if classes.order is None else block.take(classes.order, axis=1)
            block /= np.where(abs(totals - 1.0) > noise, np.einsum("ij->i", ordered), 1.0)[:, None]
    return values


def _first_fault(
    block: Floats, start: int, classes: Classes[Any], tolerance: float
) -> ContractError:
    with np.errstate(all="ignore"):
        totals = row_sums(block)
        near = np.abs(totals - 1) <= tolerance + rounding(len(classes))
    place = int(np.argmin(near & (block >= 0).all(axis=1)))
    row, total = block[place], float(totals[place])
    digits = 3 if abs(total - 1) > MAX_TOLERANCE else 6
    shown = f"{total:.{digits + 1}g}"
    shown = repr(total) if shown == "1" and not near[place] else shown
    return ContractError(f"row {start + place} sums to {shown}{_cause(row, total, classes)}")


def _cause(row: Floats, total: float, classes: Classes[Any]) -> str:
    def cell(column: np.intp) -> str:
        return f"class {show_label(classes.labels[column])} is {row[column]:g}"

    if np.isnan(row).any():
        return (
            f": {cell(np.isnan(row).argmax()).removesuffix('nan')}NaN. Look for a missing value "
            "or an overflow in the model that made it."
        )
    if row.min() < 0:
        return (
            f", but {cell(row.argmin())} and a probability cannot be negative. For logits use "
            "softmax(Logits(values, classes)); for log probabilities, Distribution.from_log_values."
        )
    miss = abs(total - 1) - rounding(len(row))
    for decimals in range(2, 9):
        reach = len(row) * 0.5 * 10.0**-decimals
        if miss > reach or not np.allclose(row, row.round(decimals), rtol=2e-7, atol=0):
            continue
        if reach <= MAX_TOLERANCE:
            return f", as after rounding to {decimals} decimals: pass tolerance={reach:.3g}"
        coarse = f"{decimals} decimals, which is too coarse for {len(row):,} classes"
        if miss <= MAX_TOLERANCE:
            return (
                f", as after rounding to {coarse}. Export more decimals or, if no row misses by "
                f"more, pass tolerance={MAX_TOLERANCE}"
            )
        if row.max() <= 1:
            return (
                f", not 1. It has only {coarse}: export more. If these are one-vs-rest or "
                "multilabel scores, wrap them in IndependentScores(values, classes)."
            )
    if miss <= HALF_TOLERANCE:
        return (
            ", a near miss, as from a half-precision softmax: if it is one, "
            f"pass tolerance={HALF_TOLERANCE}"
        )
    if abs(total - 100) <= 100 * MAX_TOLERANCE:
        return ", not 1. These look like percentages: divide them by 100."
    if row.max() > 1:
        return (
            f", not 1, and {cell(row.argmax())}. For logits use softmax(Logits(values, classes)); "
            "divide counts by their total."
        )
    partial = " If classes were left out, add their columns." if total < 1 else ""
    return (
        ", not 1. One-vs-rest or multilabel scores do this: wrap those in "
        f"IndependentScores(values, classes).{partial}"
    )
