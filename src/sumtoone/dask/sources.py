"""A Dask collection cut into the very blocks that a fit in memory would make of it.

The solver stops at a bound, and not at the last bit. Two fits agree far inside that bound only if
they round alike, so a block that straddles partitions borrows the rows that it lacks.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sumtoone.dask.blocks import DaskBlocks
from sumtoone.dask.partitions import Partitions, from_row, later, persist, send
from sumtoone.errors import ContractError
from sumtoone.linear.design import Source, cut
from sumtoone.linear.features import read_features
from sumtoone.linear.training import Targets
from sumtoone.numerics.arrays import Floats, Indices


class _Plan(NamedTuple):
    """A block of rows `start` up to `stop`, without its cells and in as few bytes as will do."""

    number: int
    start: int
    stop: int
    chosen: Indices | None
    truth: NDArray[np.unsignedinteger[Any]]
    weights: Floats  # just one, if they are all the same


def cut_partitions(
    X: Partitions, width: int, stored: int | None, targets: Targets, keep: bool
) -> DaskBlocks[Source]:
    """A block belongs to the partition where it starts. `stored` counts a sparse X's cells.

    With `keep`, the rows stay on the workers. Otherwise every pass computes X again.
    """
    owned: dict[int, list[_Plan]] = defaultdict(list)
    for plan in _plan_blocks(X.edges[-1], width, stored, targets):
        owned[bisect_right(X.edges, plan.start) - 1].append(plan)
    cells = []
    for place, plans in owned.items():
        end = plans[-1].stop
        borrowed = [
            later(partial(_head, X.edges[other], end), X.parts[other])
            for other in range(place + 1, bisect_right(X.edges, end - 1))
        ]
        spans = [(plan.start, plan.stop) for plan in plans]
        gather = partial(_gather, X.edges[place], X.edges[place + 1], spans)
        cells.append(later(gather, X.parts[place], *borrowed))
    sent = send(list(owned.values()))
    return DaskBlocks(_fill, list(zip(sent, persist(cells) if keep else cells, strict=True)))


@dataclass(frozen=True)
class _SparseOutline:
    """As much of a sparse matrix as `cut` looks at."""

    numbers: Any
    nnz: int

    @property
    def shape(self) -> Any:
        return self.numbers.shape

    def __getitem__(self, rows: object) -> Any:
        return self.numbers[rows]


def _plan_blocks(count: int, width: int, stored: int | None, targets: Targets) -> Iterator[_Plan]:
    """Have `cut` divide a stand-in for X, each of whose cells is its row's number."""
    outline: Any = np.broadcast_to(np.arange(count)[:, None], (count, width or 1))
    if stored is not None:
        outline = _SparseOutline(outline, stored)
    sources = cut(outline, 0, targets.truth, targets.weights, len(targets.classes))
    for number, source in enumerate(sources):
        start = int(source.cells[0, 0])
        stop = start + source.cells.shape[0]
        truth = source.truth.astype(np.min_scalar_type(len(targets.classes)))
        weights = source.weights if np.ptp(source.weights) else source.weights[:1].copy()
        yield _Plan(number, start, stop, source.chosen, truth, weights)


def _head(start: int, end: int, part: Any) -> Any:
    cells = from_row(read_features, start, part, "fit").cells
    return cells[: end - start].copy()  # a view would keep the whole partition in memory


def _gather(
    start: int, stop: int, spans: Sequence[tuple[int, int]], part: object, *borrowed: Any
) -> list[Any]:
    """The cells of each block that starts in this partition."""
    cells = from_row(read_features, start, part, "fit").cells
    if cells.shape[0] != stop - start:
        raise ContractError(
            f"The partition of X at row {start} should have {stop - start} rows, but has "
            f"{cells.shape[0]}. X must give the same rows each time that it is computed."
        )
    blocks: list[Any] = [cells[first - start : last - start] for first, last in spans]
    if borrowed and isinstance(cells, np.ndarray):
        blocks[-1] = np.concatenate([blocks[-1], *borrowed])
    elif borrowed:
        from scipy.sparse import vstack

        pieces: Any = [blocks[-1], *borrowed]
        blocks[-1] = vstack(pieces, format="csr")
    return blocks


def _fill(plans: Sequence[_Plan], cells: Sequence[Any]) -> Iterator[tuple[int, Source]]:
    for plan, own in zip(plans, cells, strict=True):
        rows = np.arange(plan.start, plan.stop) if plan.chosen is None else plan.start + plan.chosen
        weights = np.broadcast_to(plan.weights, rows.shape).copy()
        yield plan.number, Source(own, plan.chosen, rows, plan.truth.astype(np.intp), weights)
