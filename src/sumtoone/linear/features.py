"""Features as users hold them: dense arrays, sparse matrices and data frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from sumtoone.contracts.display import counted
from sumtoone.contracts.frames import Frame, read_frame
from sumtoone.contracts.inputs import Matrix, Numbers, as_numbers, is_frame
from sumtoone.contracts.labels import label_text
from sumtoone.errors import ContractError, WrongKindError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Cells: TypeAlias = Numbers | csr_array[np.float64]


class Sparse(Protocol):
    """Any SciPy sparse matrix or array."""

    @property
    def nnz(self) -> int: ...
    @property
    def format(self) -> str: ...


Features: TypeAlias = Matrix | Sparse | Frame


@dataclass(frozen=True)
class FeatureMatrix:
    """Features that have been read: n x d, dense in their own dtype or CSR, and never copied."""

    cells: "Cells"
    names: tuple[str, ...] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape

    @property
    def columns(self) -> tuple[str, ...] | None:
        """With `shape`, this lets features that were read once be handed on as `Features`."""
        return self.names


def read_features(
    X: Any, caller: str, names: Sequence[str] | None = None, width: int | None = None
) -> FeatureMatrix:
    """Read X. A fitted model passes the `names` and `width` that it was fitted on."""
    found = None
    if type(X) is np.ndarray:
        cells: Cells = as_numbers(X, "features", caller)
    elif isinstance(X, FeatureMatrix):
        cells, found = X.cells, X.names
    elif hasattr(X, "__dask_graph__"):
        raise WrongKindError(
            f"{caller} would have to collect this Dask collection in memory: use sumtoone.dask "
            "(fit, predict), which works partition by partition, or call .compute() yourself."
        )
    elif hasattr(X, "tocsr"):
        cells = _read_sparse(X)
    elif is_frame(X):
        headers, cells = read_frame(X, caller, names)
        found = tuple(map(label_text, headers))
    else:
        cells = as_numbers(X, "features", caller)
    if cells.shape == (0,):
        cells = np.empty((0, width or 0))
    if cells.ndim != 2:
        raise ContractError(
            f"{caller} needs a row for each case and a column for each feature, not shape "
            f"{cells.shape}. Use X.reshape(-1, 1) for one feature, or [row] for one case."
        )
    if width is not None and cells.shape[1] != width:
        raise ContractError(
            f"X has {counted(cells.shape[1], 'column')}, but the model was fitted on "
            f"{counted(width, 'feature')}: pass the same features, in the same order."
        )
    return FeatureMatrix(cells, found)


def _read_sparse(X: Any) -> "Cells":
    from scipy.sparse import csr_array

    if X.dtype.kind not in "fiub":
        raise ContractError(f"The features are {X.dtype}, not real numbers: convert them.")
    cells: csr_array[np.float64] = csr_array(X).astype(np.float64, copy=False)
    if not cells.has_canonical_format:
        cells = cells.copy()  # the caller's matrix must stay as it is
        cells.sum_duplicates()
    return cells


def column_name(names: Sequence[str] | None, column: int) -> str:
    """A feature's name, or x0, x1, ... if it has none."""
    return f"x{column}" if names is None else names[column]


def require_finite(
    block: "Cells", rows: "Sequence[int] | Numbers", names: Sequence[str] | None
) -> None:
    """Refuse a block that holds NaN or infinity. `rows` are its row numbers in X."""
    numbers = block if isinstance(block, np.ndarray) else block.data
    if np.isfinite(numbers).all():
        return
    place = np.argwhere(~np.isfinite(numbers))[0]
    value = numbers[tuple(place)]
    if not isinstance(block, np.ndarray):
        place = np.array(
            [np.searchsorted(block.indptr, place[0], "right") - 1, *block.indices[place]]
        )
    column = place[1] if names is None else repr(names[int(place[1])])
    raise ContractError(
        f"X is {'missing (NaN)' if np.isnan(value) else value} in row {rows[int(place[0])]}, "
        f"column {column}: fill it in or drop the row."
    )
