"""Hypothesis strategies for tables, and for labels and costs to go with them.

Importing this module also teaches `st.from_type` and `st.builds` every type of ours. Hypothesis
imports it by itself when sumtoone is installed.
"""

from collections.abc import Iterable
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar, get_args, get_origin, overload

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "sumtoone.strategies needs Hypothesis: pip install 'sumtoone[hypothesis]'.", name=error.name
    ) from error

from sumtoone.contracts import (
    Distribution,
    DistributionRow,
    IndependentScores,
    Logits,
    PairwiseScores,
    ScoresRow,
)
from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import whole_number
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.table import Table
from sumtoone.decisions import Costs
from sumtoone.strategies import draws

__all__ = [
    "costs_for",
    "distributions",
    "independent_scores",
    "labels_for",
    "logits",
    "pairwise_scores",
]

_K = TypeVar("_K")
_A = TypeVar("_A")
_Classes: TypeAlias = Iterable[_K] | st.SearchStrategy[Iterable[_K]]
_TABLES = tuple(draws.MAKERS)


@overload
def distributions(
    classes: None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[Distribution[str]]: ...
@overload
def distributions(
    classes: _Classes[_K], *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[Distribution[_K]]: ...
def distributions(
    classes: _Classes[Any] | None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[Distribution[Any]]:
    """Distributions, with one-hot rows, exact zeros, ties, 1e-300 and underflow among them.

    Args:
        classes: The labels in column order, an Enum, or a strategy for lists of labels.
            By default, from 2 to 100 classes named "a", "b" and so on.
        min_rows: The fewest rows. Pass 0 to include the empty table.
        max_rows: The most rows. By default, a few more than `min_rows`.
    """
    return _tables(Distribution, classes, min_rows, max_rows)


@overload
def independent_scores(
    classes: None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[IndependentScores[str]]: ...
@overload
def independent_scores(
    classes: _Classes[_K], *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[IndependentScores[_K]]: ...
def independent_scores(
    classes: _Classes[Any] | None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[IndependentScores[Any]]:
    """Scores whose rows total more than, less than and exactly one, some of them saturated.

    The arguments are those of `distributions`.
    """
    return _tables(IndependentScores, classes, min_rows, max_rows)


@overload
def logits(
    classes: None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[Logits[str]]: ...
@overload
def logits(
    classes: _Classes[_K], *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[Logits[_K]]: ...
def logits(
    classes: _Classes[Any] | None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[Logits[Any]]:
    """Logits, with ties, masked classes and sizes that overflow `exp` among them.

    The arguments are those of `distributions`.
    """
    return _tables(Logits, classes, min_rows, max_rows)


@overload
def pairwise_scores(
    classes: None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[PairwiseScores[str]]: ...
@overload
def pairwise_scores(
    classes: _Classes[_K], *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[PairwiseScores[_K]]: ...
def pairwise_scores(
    classes: _Classes[Any] | None = None, *, min_rows: int = 1, max_rows: int | None = None
) -> st.SearchStrategy[PairwiseScores[Any]]:
    """Pairwise scores, with draws, cycles of votes and exact 0 and 1 among them.

    The arguments are those of `distributions`.
    """
    return _tables(PairwiseScores, classes, min_rows, max_rows)


def labels_for(table: Table[_K]) -> st.SearchStrategy[list[_K]]:
    """A true class for each row of a table, however unlikely the table makes it."""
    require_kind(table, _TABLES, "labels_for")
    return st.lists(st.sampled_from(table.classes), min_size=len(table), max_size=len(table))


@overload
def costs_for(table: Table[_K], *, actions: None = None) -> st.SearchStrategy[Costs[Any, _K]]: ...
@overload
def costs_for(table: Table[_K], *, actions: Iterable[_A]) -> st.SearchStrategy[Costs[_A, _K]]: ...
def costs_for(
    table: Table[Any], *, actions: Iterable[Any] | None = None
) -> st.SearchStrategy[Costs[Any, Any]]:
    """Costs for a table's classes, in any class order, with ties and gains among them.

    Args:
        table: The table whose classes are the true classes.
        actions: By default the classes themselves, at times with "escalate" as well.
    """
    require_kind(table, _TABLES, "costs_for")
    if actions is None:
        choices = [table.classes, tuple(dict.fromkeys([*table.classes, "escalate"]))]
    else:
        choices = [Classes(actions, noun="action", mixed=True).labels]
    return draws.costs(st.sampled_from(choices), st.permutations(table.classes))


def _tables(
    cls: type, classes: _Classes[Any] | None, min_rows: int, max_rows: int | None
) -> st.SearchStrategy[Any]:
    fewest = whole_number(min_rows, "min_rows", 0)
    most = fewest + 5 if max_rows is None else whole_number(max_rows, "max_rows", fewest)
    if classes is None:
        classes = draws.LETTERS
    elif not isinstance(classes, st.SearchStrategy):
        classes = st.just(cls([], classes).classes)  # the constructor refuses bad ones now
    return draws.tables(cls, classes, fewest, most)


def _from_type(cls: type, annotation: object) -> Any:
    if (get_origin(annotation) or annotation) is not cls:
        return NotImplemented  # a row is a Mapping, but no test of mappings should meet one
    first, second, *_ = map(draws.labels_of, (*get_args(annotation), Any, Any))
    if cls is Costs:
        return draws.costs(first, second)
    if cls in _TABLES:
        return _tables(cls, first, 1, None)
    table = Distribution if cls is DistributionRow else IndependentScores
    return _tables(table, first, 1, 1).map(itemgetter(0))


for _cls in (*_TABLES, DistributionRow, ScoresRow, Costs):
    st.register_type_strategy(_cls, partial(_from_type, _cls))
