"""Row blocks that a fit sums over, wherever they live."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, Protocol, TypeAlias, TypeVar

_B = TypeVar("_B")
_B_co = TypeVar("_B_co", covariant=True)
_T = TypeVar("_T")
_U = TypeVar("_U")

Run: TypeAlias = tuple[int, int, _T]  # the first block, how many blocks, and their combined result


def add(first: Any, second: Any) -> Any:
    """The sum of two numbers, two arrays, or two tuples of those."""
    return tuple(map(add, first, second)) if type(first) is tuple else first + second


def pair_up(runs: Iterable[Run[_T]], combine: Callable[[_T, _T], _T]) -> list[Run[_T]]:
    """Combine consecutive runs as far as one fixed binary tree over the block numbers allows.

    However the blocks are shared among workers, each sum then has the same terms in the same
    order, so rounding cannot send two fits of the same data down different paths.
    """
    done: list[Run[_T]] = []
    for first, count, result in runs:
        while done and done[-1][1] == count and done[-1][0] % (2 * count) == 0:
            first, count, result = done[-1][0], 2 * count, combine(done.pop()[2], result)
        done.append((first, count, result))
    return done


def finish(runs: Iterable[Run[_T]], combine: Callable[[_T, _T], _T]) -> _T:
    """The result for all blocks, from runs that cover them."""
    return reduce(combine, [result for _, _, result in pair_up(runs, combine)])


class Blocks(Protocol[_B_co]):
    """At least one block.

    The functions applied to blocks may be run later, again, or in another process. So they are
    pure, and what they capture is small and never changes.
    """

    def map(self, function: Callable[[_B_co], _T]) -> "Blocks[_T]":
        """A new block for each of these."""
        ...

    def total(self, function: Callable[[_B_co], _T], combine: Callable[[_T, _T], _T] = add) -> _T:
        """The results for all blocks, combined in block order, grouped as by `pair_up`."""
        ...

    def map_and_total(self, function: Callable[[_B_co], tuple[_T, _U]]) -> "tuple[Blocks[_T], _U]":
        """`map` and `total` in one pass over the data."""
        ...


class LocalBlocks(Blocks[_B]):
    """Blocks held in this process."""

    def __init__(self, blocks: list[_B]) -> None:
        self.blocks = blocks

    def map(self, function: Callable[[_B], _T]) -> "LocalBlocks[_T]":
        return LocalBlocks([function(block) for block in self.blocks])

    def total(self, function: Callable[[_B], _T], combine: Callable[[_T, _T], _T] = add) -> _T:
        if len(self.blocks) == 1:
            return function(self.blocks[0])
        return finish(((i, 1, function(block)) for i, block in enumerate(self.blocks)), combine)

    def map_and_total(
        self, function: Callable[[_B], tuple[_T, _U]]
    ) -> "tuple[LocalBlocks[_T], _U]":
        made = []

        def keep(block: _B) -> _U:
            new, result = function(block)
            made.append(new)
            return result

        return LocalBlocks(made), self.total(keep)
