"""A training set cut into row blocks. Every pass of a fit is a sum over them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sumtoone.linear.features import require_finite
from sumtoone.linear.scaling import Scaling, Standardize, column_sums
from sumtoone.numerics.arrays import Floats, Indices, row_blocks, take_rows
from sumtoone.numerics.blocks import Blocks

if TYPE_CHECKING:
    from sumtoone.linear.features import Cells

WORKSPACE = 64 * 2**20  # bytes of standardised float64 rows worth keeping between passes


@dataclass(frozen=True, eq=False)
class Source:
    """Some rows of X as the user gave them. Rows of weight 0 are not among them."""

    cells: "Cells"  # a view; may be on disk
    chosen: Indices | None  # which rows of `cells`, if not all
    rows: Indices  # their row numbers in X
    truth: Indices
    weights: Floats  # they total one over all blocks

    @cached_property
    def signs(self) -> Floats:
        """With two classes: 1 for the second, and -1 for the first."""
        return 2.0 * self.truth - 1.0

    def read(self) -> "Cells":
        cells: Cells = take_rows(self.cells, self.chosen)
        return cells


def cut(cells: "Cells", start: int, truth: Indices, weights: Floats, classes: int) -> list[Source]:
    """Blocks of the rows of X that begin at row `start`. `truth` and `weights` are theirs."""
    count, width = cells.shape
    if isinstance(cells, np.ndarray):
        height = max(256, min(2**17 // classes, 2**20 // (width + 1)))
    else:  # each block makes a whole gradient, so it should hold many more cells than columns
        height = max(2**20 // classes, 4 * width * count // max(cells.nnz, 1), 256)
    blocks = []
    for rows in row_blocks(count, 1, height):
        part, numbers = cells if height >= count else cells[rows], np.arange(rows.start, rows.stop)
        if weights[rows].all():
            blocks.append(Source(part, None, start + numbers, truth[rows], weights[rows]))
        elif len(chosen := np.flatnonzero(weights[rows])):
            live = numbers[chosen]
            blocks.append(Source(part, chosen, start + live, truth[live], weights[live]))
    return blocks


@dataclass(frozen=True, eq=False)
class Rows:
    """A block as the solver sees it."""

    source: Source
    scaling: Scaling
    weights: Floats  # a fold sets those of its held-out rows to 0
    keeps: tuple[type, ...]  # the dtypes in which `matrix` is worth its memory
    _kept: dict[object, Any] = field(default_factory=dict)

    def matrix(self, dtype: type = np.float64) -> "Cells":
        """The standardised rows, with a last column of ones."""
        result: Cells | None = self._kept.get(dtype)
        if result is None:
            double = self._kept.get(np.float64)
            if double is None:
                result = self.scaling.apply(self.source.read(), dtype)
            else:
                result = double.astype(dtype)
            if dtype in self.keeps:
                self._kept[dtype] = result
        return result

    def leverage(self) -> Floats:
        """Each row's squared length: how much its curvature counts."""
        if "leverage" not in self._kept:
            x: Any = self.matrix()
            dense = isinstance(x, np.ndarray)
            self._kept["leverage"] = np.einsum("ij,ij->i", x, x) if dense else (x * x).sum(axis=1)
        return np.asarray(self._kept["leverage"])

    def __reduce__(self) -> tuple[object, ...]:
        return Rows, (self.source, self.scaling, self.weights, self.keeps)


@dataclass(frozen=True, eq=False)
class Design:
    """All the blocks, and what is known of them as a whole."""

    blocks: Blocks[Rows]
    scaling: Scaling
    shares: Floats  # the weight of each class
    count: int  # rows
    cells: int  # numbers stored, the column of ones included
    sparse: bool

    @property
    def width(self) -> int:
        """Parameters for each class: the kept columns, then the intercept."""
        return len(self.scaling.kept) + 1

    def reweighted(self, factors: Floats) -> "Design":
        """With each row of X's weight multiplied by its factor. No rows are copied."""
        classes = len(self.shares)
        shares = self.blocks.total(
            lambda b: np.bincount(b.source.truth, b.weights * factors[b.source.rows], classes)
        )
        factors = factors / shares.sum()
        blocks = self.blocks.map(lambda b: replace(b, weights=b.weights * factors[b.source.rows]))
        return replace(self, blocks=blocks, shares=shares / shares.sum())

    def relabelled(self, truth: Indices) -> "Design":
        """With another class for each row of X. The standardised rows are shared."""
        classes = len(self.shares)

        def relabel(block: Rows) -> tuple[Rows, Floats]:
            source = replace(block.source, truth=truth.take(block.source.rows))
            shares = np.asarray(np.bincount(source.truth, block.weights, classes), np.float64)
            return replace(block, source=source), shares

        blocks, shares = self.blocks.map_and_total(relabel)
        return replace(self, blocks=blocks, shares=shares)

    def only(self, columns: Indices) -> "Design":
        """With only these of the kept columns."""
        scaling = self.scaling.only(columns)
        blocks = self.blocks.map(lambda b: Rows(b.source, scaling, b.weights, b.keeps))
        return replace(self, blocks=blocks, scaling=scaling)


def build_design(
    sources: Blocks[Source],
    classes: int,
    standardize: Standardize,
    names: tuple[str, ...] | None,
    in_memory: bool,
) -> Design:
    """Measure the columns and standardise. Unless `in_memory`, no copy of X is ever held."""
    _, sample = sources.total(_sample, lambda a, b: b if b[0] > a[0] else a)
    anchor = sample[0]

    def measure(source: Source) -> tuple[Floats, Floats, int, int, int]:
        block = source.read()
        sums = column_sums(block, source.weights, anchor, standardize == "auto")
        if not np.isfinite(sums[1]).all():
            require_finite(block, source.rows, names)
        shares = np.asarray(np.bincount(source.truth, source.weights, classes), np.float64)
        return sums, shares, len(source.rows), block.size, not isinstance(block, np.ndarray)

    sums, shares, count, cells, sparse = sources.total(measure)
    scaling = Scaling.from_sums(sums, sample, standardize, names)
    keeps: tuple[type, ...] = ()
    if in_memory:
        keeps = (np.float32, np.float64) if sparse or 8 * cells <= WORKSPACE else (np.float32,)
    blocks = sources.map(lambda source: Rows(source, scaling, source.weights, keeps))
    return Design(blocks, scaling, shares, count, cells + count, bool(sparse))


def _sample(source: Source) -> tuple[float, Floats]:
    """A block's greatest weight; and its row of that weight, then a few from all over it."""
    count, heaviest = len(source.rows), int(source.weights.argmax())
    places = [heaviest, *range(0, count, max(count // 16, count * source.cells.shape[1] >> 19, 1))]
    cells = source.cells[places if source.chosen is None else source.chosen[places]]
    rows = (cells if isinstance(cells, np.ndarray) else cells.toarray()).astype(np.float64)
    rows[~np.isfinite(rows)] = 0.0  # or it would spoil all sums, and the wrong row be blamed
    return float(source.weights[heaviest]), rows
