"""The prediction kernel: features times weights plus biases, block by block."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sumtoone.errors import ContractError
from sumtoone.linear.features import FeatureMatrix, require_finite
from sumtoone.numerics.arrays import BLOCK_CELLS, Floats, row_blocks


class Affine:
    """(x - origin) @ weights + biases, with weights d x outputs.

    `origin` is zero except in columns that lie far from zero for their spread, such as
    timestamps. Folding those into the biases would cancel away the answer's digits.
    """

    def __init__(self, weights: Floats, biases: Floats, origin: Floats) -> None:
        self.weights, self.biases, self.origin = weights, biases, origin
        self._far = np.flatnonzero(origin)
        self._near_weights = np.array(weights, order="C")
        self._near_weights[self._far] = 0.0
        with np.errstate(over="ignore"):
            # With these and the features all below 1e154, no product or sum can overflow.
            self._tame = all(np.vdot(part, part) < 1e300 for part in (weights, biases, origin))

    @staticmethod
    def side_by_side(parts: Sequence["Affine"]) -> "Affine":
        """One map whose outputs are those of all the parts."""
        origins = np.array([part.origin for part in parts])
        origin = origins[np.abs(origins).argmax(axis=0), np.arange(origins.shape[1])]
        biases = [part.biases + (origin - part.origin) @ part.weights for part in parts]
        return Affine(np.hstack([part.weights for part in parts]), np.hstack(biases), origin)

    def blocks(self, X: FeatureMatrix) -> list[slice]:
        """Row blocks that stay in cache, yet are tall enough to repay reading the weights."""
        features, outputs = self.weights.shape
        if not isinstance(X.cells, np.ndarray):
            return row_blocks(X.shape[0], outputs, 4 * BLOCK_CELLS)  # slicing is dear
        rows = max(BLOCK_CELLS // max(features, outputs), min(256, 4 * outputs))
        return row_blocks(X.shape[0], 1, rows)

    def of_rows(self, X: FeatureMatrix) -> Callable[[slice], Floats]:
        """A function from a block of rows to their finite outputs."""

        def outputs(rows: slice) -> Floats:
            whole = rows.stop - rows.start == X.shape[0]
            block = (X.cells if whole else X.cells[rows]).astype(np.float64, copy=False)
            numbers = block.ravel("K") if isinstance(block, np.ndarray) else block.data
            if self._tame and np.vdot(numbers, numbers) < 1e300:
                return self._apply(block)
            require_finite(block, range(rows.start, rows.stop), X.names)
            with np.errstate(all="ignore"):
                result = self._apply(block)
            if not (finite := np.isfinite(result).all(axis=1)).all():
                raise ContractError(
                    f"Row {rows.start + finite.argmin()} of X is so large that its logits "
                    "overflow: check its units."
                )
            return result

        return outputs

    def __call__(self, X: FeatureMatrix) -> Floats:
        """All outputs, n x outputs."""
        result = np.empty((X.shape[0], len(self.biases)))
        outputs = self.of_rows(X)
        for rows in self.blocks(X):
            result[rows] = outputs(rows)
        return result

    def _apply(self, block: Any) -> Floats:
        result: Floats = block @ self._near_weights
        result += self.biases
        if len(self._far):
            far = block[:, self._far]
            dense = far if isinstance(far, np.ndarray) else far.toarray()
            result += (dense - self.origin[self._far]) @ self.weights[self._far]
        return result
