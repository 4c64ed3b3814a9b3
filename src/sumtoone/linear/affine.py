"""The prediction kernel: features times weights plus biases, block by block."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sumtoone.errors import ContractError
from sumtoone.linear.features import FeatureMatrix, require_finite
from sumtoone.numerics.arrays import BLOCK_CELLS, Floats

_TILE = 64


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

    def __call__(self, X: FeatureMatrix) -> Floats:
        """All outputs, n x outputs."""
        result = np.empty((X.shape[0], len(self.biases)))
        self.filler(X, result)(slice(0, len(result)))
        return result

    def filler(self, X: FeatureMatrix, result: Floats) -> Callable[[slice], Floats]:
        """A function that fills `result` as far as the rows asked for, and gives those rows.

        Asked in order, it hands over each block while that is still in cache.
        """
        (features, outputs), count, done = self.weights.shape, len(result), 0
        # Blocks are tall enough to repay reading the weights, or slicing a sparse matrix.
        height = max(2 * BLOCK_CELLS // (features + outputs), min(256, 2**21 // outputs), 1)
        if not isinstance(X.cells, np.ndarray):
            height = max(8 * BLOCK_CELLS // outputs, 1)

        def fill(rows: slice) -> Floats:
            nonlocal done
            while done < rows.stop:
                block = X.cells if height >= count else X.cells[done : done + height]
                self._fill(block, result[done : done + height], done, X.names)
                done += height
            return result[rows]

        return fill

    def _fill(self, cells: Any, out: Floats, start: int, names: Sequence[str] | None) -> None:
        block = cells.astype(np.float64, copy=False)
        numbers = block.ravel("K") if isinstance(block, np.ndarray) else block.data
        if self._tame and np.vdot(numbers, numbers) < 1e300:
            self._apply(block, out)
            return
        require_finite(block, range(start, start + len(out)), names)
        with np.errstate(all="ignore"):
            self._apply(block, out)
        if not (finite := np.isfinite(out).all(axis=1)).all():
            raise ContractError(
                f"Row {start + finite.argmin()} of X is so large that its logits overflow: "
                "check its units."
            )

    def _apply(self, block: Any, out: Floats) -> None:
        if isinstance(block, np.ndarray):
            np.matmul(block, self._near_weights, out=out)
        else:
            out[...] = block @ self._near_weights
        # NumPy broadcasts slowly along short rows, so the biases are added many rows at a time.
        whole = len(out) - len(out) % _TILE if len(self.biases) < 64 else 0
        if whole:
            tiles = out[:whole].reshape(whole // _TILE, -1)
            tiles += self._tiled_biases
        out[whole:] += self.biases
        if len(self._far):
            far = block[:, self._far]
            dense = far if isinstance(far, np.ndarray) else far.toarray()
            out += (dense - self.origin[self._far]) @ self.weights[self._far]

    @cached_property
    def _tiled_biases(self) -> Floats:
        return np.tile(self.biases, _TILE)
