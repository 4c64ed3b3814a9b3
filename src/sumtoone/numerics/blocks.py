"""Row blocks that a fit sums over, wherever they live."""

from collections.abc import Callable
from functools import reduce
from typing import Any, Protocol, TypeVar

_B = TypeVar("_B")
_B_co = TypeVar("_B_co", covariant=True)
_T = TypeVar("_T")
_U = TypeVar("_U")


def add(first: Any, second: Any) -> Any:
    """The sum of two numbers, two arrays, or two tuples of those."""
    return tuple(map(add, first, second)) if type(first) is tuple else first + second


class Blocks(Protocol[_B_co]):
    """At least one block. The functions applied to blocks are pure, so they may be run again."""

    def map(self, function: Callable[[_B_co], _T]) -> "Blocks[_T]":
        """A new block for each of these."""
        ...

    def total(self, function: Callable[[_B_co], _T], combine: Callable[[_T, _T], _T] = add) -> _T:
        """The results for all blocks, combined in block order."""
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
        return reduce(combine, map(function, self.blocks))

    def map_and_total(
        self, function: Callable[[_B], tuple[_T, _U]]
    ) -> "tuple[LocalBlocks[_T], _U]":
        made = []

        def keep(block: _B) -> _U:
            new, result = function(block)
            made.append(new)
            return result

        return LocalBlocks(made), self.total(keep)
