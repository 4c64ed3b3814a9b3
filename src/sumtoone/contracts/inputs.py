"""Numbers as users hold them (arrays, lists, tensors, series), read into NumPy."""

import numbers
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.kinds import Prediction, refuse_prediction
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.numerics.arrays import Floats


class Tensor(Protocol):
    """A torch tensor, described without importing torch."""

    def detach(self) -> object: ...
    def element_size(self) -> int: ...


class Series(Protocol):
    """A pandas, polars or pyarrow column."""

    def __len__(self) -> int: ...
    def to_numpy(self) -> object: ...


Numbers: TypeAlias = NDArray[
    np.float64 | np.float32 | np.float16 | np.integer[Any] | np.floating[Any] | np.bool_
]
# Not ArrayLike: that would let our own tables in by way of __array__.
Matrix: TypeAlias = Numbers | Sequence[Sequence[float] | Numbers] | Tensor
Weights: TypeAlias = Numbers | Sequence[float] | Series | Tensor


def is_tensor(value: object) -> bool:
    """Whether this is a torch tensor. If torch was never imported, it cannot be."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_frame(value: object) -> bool:
    """Whether this has named columns, which must not be read by position."""
    return hasattr(type(value), "columns")


def is_half_precision(values: object) -> bool:
    """Whether an array or tensor, or the first of a list of them, is float16 or bfloat16."""
    if isinstance(values, list | tuple) and values:
        values = values[0]
    dtype = getattr(values, "dtype", None)
    return getattr(dtype, "itemsize", 0) == 2 and "float16" in str(dtype)


def to_array(values: Any, what: str) -> NDArray[Any]:
    """Any array-like as an array, without a copy where possible, and hiding nothing."""
    if is_tensor(values):
        if values.device.type != "cpu":
            raise ContractError(f"The tensor of {what} is on {values.device}: call .cpu() first.")
        values = values.detach()
        return np.asarray(values.float() if is_half_precision(values) else values)
    if hasattr(values, "_mask") and np.ma.is_masked(values):
        row = np.argwhere(np.atleast_1d(values.mask))[0, 0]
        raise ContractError(f"Row {row} of the {what} is masked: fill it in or drop the row.")
    return np.asarray(values)


def as_numbers(values: object, what: str, caller: str) -> Numbers:
    """An array of real numbers, in its own dtype. It may share memory with the caller's."""
    array = values if type(values) is np.ndarray else _gather(values, what, caller)
    if array.dtype.kind in "fiub":
        return array
    if array.ndim == 0:
        raise WrongKindError(
            f"{caller} takes {what} as an array or nested lists, not {type(values).__name__}."
        )
    if array.dtype.name != "bfloat16":
        for place, cell in np.ndenumerate(np.asarray(values, dtype=object)):
            refuse_prediction(cell, caller)
            if not isinstance(cell, numbers.Real | np.bool_):
                where = ", column ".join(map(str, place[:2]))
                raise ContractError(
                    f"Row {where} of the {what} holds {cell!r}, not a real number: "
                    "convert it, fill it in or drop the row."
                )
    try:
        return array.astype(np.float64)
    except OverflowError:
        raise ContractError(f"The {what} hold an integer too large for a float.") from None


def _gather(values: object, what: str, caller: str) -> NDArray[Any]:
    refuse_prediction(values, caller)
    if not isinstance(values, list | tuple):
        return to_array(values, what)
    kinds = set(map(type, values))
    if any(issubclass(kind, Prediction) for kind in kinds):
        refuse_prediction(next(row for row in values if isinstance(row, Prediction)), caller)
    if any(issubclass(kind, Mapping) for kind in kinds):
        raise WrongKindError(
            f"{caller} takes {what} as rows of numbers, not dicts: use from_rows for "
            "predictions, or a data frame for features."
        )
    if any(hasattr(kind, "iloc") for kind in kinds):
        raise WrongKindError(
            f"{caller} would read a list of pandas Series by position, and lose their names: "
            "make a frame of them, as in pd.DataFrame(rows) or frame.iloc[[i]]."
        )
    try:
        tensors = values and is_tensor(values[0])
        return np.asarray([to_array(row, what) for row in values] if tensors else values)
    except ValueError:
        sizes = [len(row) if hasattr(row, "__len__") else 1 for row in values]
        row = next((i for i, size in enumerate(sizes) if size != sizes[0]), None)
        if row is None:
            raise ContractError(f"The {what} are nested unevenly: give flat rows.") from None
        raise ContractError(
            f"Row {row} of the {what} has length {sizes[row]}, but row 0 has length {sizes[0]}: "
            "give every row the same length."
        ) from None


def as_weights(weights: Weights | None, rows: int) -> Floats | None:
    """One finite, non-negative weight for each row, not all zero."""
    if weights is None:
        return None
    array = as_numbers(weights, "weights", "weights=").astype(np.float64, copy=False)
    if array.shape not in ((rows,), (rows, 1)):
        raise ContractError(
            f"There are {rows} rows, but the weights have shape {array.shape}: give one per row."
        )
    array = array.reshape(rows)
    if rows and not (array.min() >= 0 and array.max() < np.inf):
        row = int(np.argmin((array >= 0) & (array < np.inf)))
        raise ContractError(
            f"The weight of row {row} is {array[row]}: weights must be finite and not negative. "
            "Use 0 to leave a row out."
        )
    if rows and not array.any():
        raise ContractError("All weights are zero: give at least one row a positive weight.")
    return array


def require_same_index(**columns: object) -> None:
    """Refuse pandas objects whose indexes differ: rows are matched by position."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return
    indexed = (pandas.Series, pandas.DataFrame)
    found = [(name, value.index) for name, value in columns.items() if isinstance(value, indexed)]
    for name, index in found[1:]:
        first, expected = found[0]
        if len(index) == len(expected) and not index.equals(expected):
            raise ContractError(
                f"{first} and {name} have different pandas indexes, so their rows may not match. "
                f"Align them with {name}.loc[{first}.index], or pass {name}.to_numpy() to match "
                "by position."
            )


def whole_number(value: object, name: str, lowest: int, highest: int | None = None) -> int:
    """An integer option within its range."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        number = int(value)
        if lowest <= number and (highest is None or number <= highest):
            return number
    limits = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
    raise ContractError(f"{name} must be a whole number {limits}, not {value!r}.")


def is_real(value: object) -> bool:
    """Whether an option is one finite number. True and False are taken for slips."""
    return (
        isinstance(value, int | float | np.integer | np.floating)
        and not isinstance(value, bool)
        and abs(value if isinstance(value, int) else float(value)) <= sys.float_info.max
    )
