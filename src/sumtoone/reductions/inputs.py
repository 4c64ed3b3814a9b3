"""X, read once for all the binary models of a reduction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from sumtoone.contracts.display import counted
from sumtoone.contracts.frames import open_frame, pick_columns
from sumtoone.contracts.inputs import Series, is_frame, to_array
from sumtoone.contracts.kinds import refuse_prediction
from sumtoone.contracts.labels import label_text
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.linear.features import FeatureMatrix, Features, read_features, require_finite
from sumtoone.numerics.arrays import Indices, Mask, row_blocks, take_rows

AnyFeatures: TypeAlias = Features | Sequence[str] | Series


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the binary learner or its models are handed, and what a model remembers of it."""

    X: Any
    names: tuple[str, ...] | None

    @property
    def count(self) -> int:
        return int(self.X.shape[0])

    @property
    def width(self) -> int | None:
        """None for a flat column of texts or other objects."""
        return int(self.X.shape[1]) if len(self.X.shape) > 1 else None

    def take(self, rows: Indices) -> "Inputs":
        """Only these rows."""
        if isinstance(self.X, FeatureMatrix):
            return Inputs(FeatureMatrix(take_rows(self.X.cells, rows), self.X.names), self.names)
        if not is_frame(self.X):
            return Inputs(self.X[rows], self.names)
        return Inputs(open_frame(self.X, "fit")[rows].to_native(), self.names)

    def require_finite(self, live: Mask) -> None:
        """Refuse bad numbers up front, while rows still have the numbers that the user knows."""
        if not isinstance(self.X, FeatureMatrix):
            return  # another learner may well accept missing values
        for rows in row_blocks(self.count, self.X.cells.size // self.count, 1 << 20):
            kept = rows.start + np.flatnonzero(live[rows])
            require_finite(self.X.cells[rows if live[rows].all() else kept], kept, self.names)


def read_inputs(
    X: Any,
    caller: str,
    linear: bool,
    names: tuple[str, ...] | None = None,
    width: int | None = None,
) -> Inputs:
    """Read X as numbers for a `linear` learner. Others may want texts or categories left alone.

    A fitted model passes the `names` and `width` that it was fitted on.
    """
    if linear or hasattr(X, "tocsr") or hasattr(X, "__dask_graph__"):
        features = read_features(X, caller, names, width)
        return Inputs(features if linear else features.cells, features.names)
    refuse_prediction(X, caller)
    inputs = _read_frame(X, caller, names) if is_frame(X) else Inputs(_read_array(X, caller), None)
    if inputs.count and width not in (None, inputs.width):
        raise ContractError(
            f"X has shape {inputs.X.shape}, but the model was fitted on "
            f"{counted(width or 0, 'feature')}: pass the same features, in the same order."
        )
    return inputs


def _read_array(X: Any, caller: str) -> Any:
    # An array of strings would pad every text to the longest, and turn numbers into text.
    texts = isinstance(X, list | tuple) and all(isinstance(row, str) for row in X)
    array = np.array(X, object) if texts else to_array(X, "features")
    if array.ndim == 0:
        raise WrongKindError(
            f"{caller} takes features as an array, a list of rows, a sparse matrix or a data "
            f"frame, not {type(X).__name__}."
        )
    return np.array(X, object) if array.dtype.kind == "U" else array


def _read_frame(X: Any, caller: str, names: tuple[str, ...] | None) -> Inputs:
    frame = open_frame(X, caller)
    names = tuple(map(label_text, frame.columns)) if names is None else names
    return Inputs(pick_columns(frame, names).to_native(), names)
