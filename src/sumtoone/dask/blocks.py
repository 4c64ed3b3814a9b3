"""The solver's row blocks, spread over Dask partitions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from sumtoone.dask.partitions import Lazy, compute, later, send
from sumtoone.numerics.blocks import Blocks, Run, add, finish, pair_up

_B = TypeVar("_B")
_T = TypeVar("_T")
_U = TypeVar("_U")
_FAN_IN = 8  # partitions whose results one task combines


@dataclass(frozen=True, eq=False)
class DaskBlocks(Blocks[_B]):
    """Blocks that are made afresh in every pass, one at a time, from their partition of X.

    So a worker holds nothing of a fit that Dask cannot drop or compute again. `steps` stays short,
    because the solver derives each point from the design and never from the point before.

    Attributes:
        make: Yields a partition's blocks, each after its number among all blocks.
        inputs: For each partition, the arguments of `make`.
        steps: The functions that have been mapped, each sent to the cluster once.
    """

    make: Callable[..., Iterable[tuple[int, Any]]]
    inputs: Sequence[Sequence[Lazy]]
    steps: tuple[Lazy, ...] = ()

    def map(self, function: Callable[[_B], _T]) -> "DaskBlocks[_T]":
        return DaskBlocks(self.make, self.inputs, (*self.steps, *send([function])))

    def total(self, function: Callable[[_B], _T], combine: Callable[[_T, _T], _T] = add) -> _T:
        steps = [*self.steps, *send([function])]
        tasks = [
            later(partial(_sum_partition, self.make, combine), steps, *inputs)
            for inputs in self.inputs
        ]
        while len(tasks) > _FAN_IN:
            tasks = [
                later(partial(_merge, combine), *tasks[start : start + _FAN_IN])
                for start in range(0, len(tasks), _FAN_IN)
            ]
        result: _T = finish(chain(*compute(tasks)), combine)
        return result

    def map_and_total(self, function: Callable[[_B], tuple[_T, _U]]) -> "tuple[DaskBlocks[_T], _U]":
        return self.map(lambda b: function(b)[0]), self.total(lambda b: function(b)[1])


def _sum_partition(
    make: Callable[..., Any],
    combine: Callable[[_T, _T], _T],
    steps: Sequence[Callable[[Any], Any]],
    *inputs: object,
) -> list[Run[_T]]:
    def run(number: int, block: Any) -> Run[_T]:
        for step in steps:
            block = step(block)
        return number, 1, block

    return pair_up((run(number, block) for number, block in make(*inputs)), combine)


def _merge(combine: Callable[[_T, _T], _T], *parts: list[Run[_T]]) -> list[Run[_T]]:
    return pair_up(chain(*parts), combine)
