"""For each pair of classes, the probability of the first given that it is one of the two."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NoReturn, Self, TypeAlias, TypeVar, final

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, preview
from sumtoone.contracts.inputs import Matrix, as_numbers, is_frame, whole_number
from sumtoone.contracts.labels import L, label_text, show_label
from sumtoone.contracts.table import Selection, Table
from sumtoone.contracts.totals import choose_tolerance
from sumtoone.contracts.wire.form import Wired
from sumtoone.contracts.wire.pairs import PairsForm
from sumtoone.contracts.wire.tables import Cells
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.numerics import links, pairs
from sumtoone.numerics.arrays import TINY, Floats, Indices, Mask, seal

_K = TypeVar("_K")
_Pairs: TypeAlias = Matrix | Sequence[Sequence[Sequence[float]]]


@final
class PairwiseScores(Table[L], Wired):
    """P(i, given i or j) for each pair of classes, as from a one-vs-one model.

    `top` and `top_k` rank classes by `votes`. Equal votes fall back on confidence, the sum of a
    class's log odds against all the others, and only then on sorted (or Enum) order.

    Args:
        values: A row for each case and a column for each pair, in the order of
            `itertools.combinations(classes, 2)`: the probability that the pair's first class
            wins. Or an n x K x K array whose `[row, i, j]` is the probability that i beats j;
            its diagonal is ignored, and its two sides must sum to one. It is copied.
        classes: At least two labels: strings, integers, booleans or Enum members.
    """

    __slots__ = ()
    kind = "pairwise_scores"
    _form = PairsForm
    _cells = Cells(bounded=True, log_field="log_odds")
    _meaning = "each number compares two classes and ignores all the others."
    _one_column = "For one pair use .pair(first, second)"
    _remedy = "couple(pairwise) finds the Distribution that agrees best with them."
    _lost = staticmethod(pairs.lopsided)
    _to_log_scale = staticmethod(pairs.pair_log_odds)

    def __init__(self, values: _Pairs, classes: Iterable[L]) -> None:
        columns = Classes(classes)
        given = _read(values, columns, "PairwiseScores")
        wins, losses = _sides(given, columns)
        for side in (wins,) if losses is None else (wins, losses):
            rule = "a probability lies in [0, 1]. For margins, use PairwiseScores.from_log_odds."
            _require((side >= 0) & (side <= 1), side, columns, rule)
        if losses is None:
            self._hold(wins, columns)
            return
        totals = wins + losses
        rule = "that is the total of its two sides, and must be 1. Set [j, i] to 1 - [i, j]."
        _require(abs(totals - 1) <= choose_tolerance(None, values), totals, columns, rule)
        # The smaller side holds the digits that the larger one has rounded away.
        exact = links.log(wins) - links.log(losses)
        np.copyto(wins, links.sigmoid(exact), where=abs(totals - 1) > 1e-15)
        self._hold(wins, columns, exact)

    @staticmethod
    def from_log_odds(values: _Pairs, classes: Iterable[_K]) -> "PairwiseScores[_K]":
        """From margins, positive where a pair's first class wins. They are kept exactly."""
        columns = Classes(classes)
        margins, mirrored = _sides(_read(values, columns, "from_log_odds"), columns)
        _require(~np.isnan(margins), margins, columns, "log odds must be a number. Fill it in.")
        if mirrored is not None:
            rule = "that is not minus its other side. Set [j, i] to -[i, j]."
            _require(np.isclose(margins, -mirrored, 1e-6, 1e-6), margins, columns, rule)
        return PairwiseScores._trusted(links.sigmoid(margins), columns, margins)

    @property
    def values(self) -> Floats:
        """The probability that the first class wins, read-only, with a column for each pair."""
        return super().values

    @property
    def pairs(self) -> tuple[tuple[L, L], ...]:
        """The two classes of each column of `values`."""
        return tuple(combinations(self.classes, 2))

    @property
    def log_odds(self) -> Floats:
        """log(r / (1 - r)), read-only, and exact even where `values` rounds to 0 or 1."""
        return seal(self._log_scale())

    @property
    def votes(self) -> Floats:
        """The pairs won, read-only, with a column for each of `classes`. A draw counts half."""
        return seal(pairs.count_votes(self._values, len(self._classes)))

    def pair(self, first: L, second: L) -> Floats:
        """Each row's probability of `first`, given that its class is `first` or `second`."""
        i, j = self._classes.position(first), self._classes.position(second)
        if i == j:
            raise ContractError(f"{show_label(first)} is given twice: name two different classes.")
        return seal(self._facing(np.array([i]), np.array([j]))[0][:, 0])

    def column(self, label: L) -> NoReturn:
        """Refused, since a column belongs to a pair: use `pair` or `votes`."""
        raise WrongKindError(
            f"PairwiseScores has no column for {show_label(label)} alone: use .pair(first, second)"
            ", .votes, or couple(pairwise).column(label)."
        )

    def _log_odds_at(self, rows: Indices | slice, columns: Indices) -> Floats:
        values = self._values[rows, columns]
        logs = pairs.pair_log_odds(values)
        if self._exact is not None:
            np.copyto(logs, self._exact[rows, columns], where=pairs.lopsided(values))
        return logs

    def _facing(self, first: Indices, second: Indices) -> tuple[Floats, Floats]:
        """The probability and the log odds that each of `first` beats each of `second`."""
        layout = pairs.layout(len(self._classes))
        columns, turned = layout.column[first, second], first > second
        values = self._values.take(columns, axis=1)
        logs = self._log_odds_at(slice(None), columns) * layout.side[first, second]
        other_side = np.where(pairs.lopsided(values), links.sigmoid(logs), 1.0 - values)
        return np.where(turned, other_side, values), np.ascontiguousarray(logs)

    def _aligned(self, classes: Classes[L], what: str) -> Self:
        places = classes.columns_in(self._classes, what)
        if places is None:
            return self
        layout = pairs.layout(len(classes))
        values, logs = self._facing(places[layout.first], places[layout.second])
        return self._trusted(values, classes, logs)

    def _top_columns(self) -> Indices:
        return np.asarray(self._top_k_columns(1)[0])

    def _top_k_columns(self, k: int) -> Indices:
        k = whole_number(k, "k", 1, len(self._classes))
        return pairs.best_classes(self.votes, self._log_odds_at, k, self._classes.order)

    def _frame_columns(self) -> Mapping[Any, object]:
        # Quotes keep the headers distinct when a label itself holds the separator.
        name = show_label if any("vs" in label_text(x) for x in self.classes) else label_text
        headers = [f"{name(first)} vs {name(second)}" for first, second in self.pairs]
        return dict(zip(headers, self._values.T.copy(), strict=True))

    def __getitem__(self, rows: Selection) -> "PairwiseScores[L]":
        return self._select(rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PairwiseScores):
            return NotImplemented
        mine, theirs = self._classes.canonical, other._classes.canonical
        if type(mine.labels[0]) is not type(theirs.labels[0]) or mine.labels != theirs.labels:
            return False
        # Turning a pair round can change the last bit of its value, but never of its log odds.
        aligned = other._aligned(self._classes, "the other table")
        return np.array_equal(self._log_scale(), aligned._log_scale())

    def __hash__(self) -> int:
        first_row = abs(self._log_scale(slice(1))).ravel().tolist()
        return hash((PairwiseScores, len(self), frozenset(self.classes), frozenset(first_row)))

    def _with_exact(self, exact: object) -> Self:
        logs = _read(exact, self._classes, "PairwiseScores")
        if logs.shape != self._values.shape:
            raise ContractError(
                f"The values have shape {self._values.shape}, but the log odds {logs.shape}."
            )
        rule = "its log odds disagree. Change both together, or leave the log odds out."
        _require(self._agree(self._values, logs), self._values, self._classes, rule)
        return self._trusted(self._values, self._classes, logs)

    @staticmethod
    def _agree(values: Floats, logs: Floats) -> Mask:
        return np.isclose(links.sigmoid(logs), values, rtol=1e-9, atol=TINY)

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'row')} x {counted(self._values.shape[1], 'pair')}"
        title = f"PairwiseScores: {size} of {counted(len(self._classes), 'class')}"
        return preview(title, self._values, self.pairs)


def _read(values: object, classes: Classes[Any], caller: str) -> Floats:
    """A float64 copy, with a column for each pair or a square for each row."""
    count = len(classes)
    if count < 2:
        raise ContractError(f"{caller} compares classes in pairs: name at least two.")
    if is_frame(values):
        raise WrongKindError(
            f"{caller} would read a frame's columns by position: put them in the order of "
            "itertools.combinations(classes, 2), and pass frame.to_numpy()."
        )
    array, width = as_numbers(values, "values", caller), pairs.pair_count(count)
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape[1:] not in ((width,), (count, count)):
        raise ContractError(
            f"{count} classes make {counted(width, 'pair')}, so {caller} needs shape (rows, "
            f"{width}) or (rows, {count}, {count}), not {array.shape}. Write one row as [[...]]."
        )
    return array.astype(np.float64, order="C")


def _sides(given: Floats, classes: Classes[Any]) -> tuple[Floats, Floats | None]:
    """Each pair as its first class sees it and, from squares, as its second does."""
    if given.ndim == 2:
        return given, None
    count = len(classes)
    first, second, *_ = pairs.layout(count)
    flat = given.reshape(len(given), count * count)
    return flat.take(first * count + second, axis=1), flat.take(second * count + first, axis=1)


def _require(fine: Mask, cells: Floats, classes: Classes[Any], rule: str) -> None:
    if fine.all():
        return
    row, column = np.argwhere(~fine)[0]
    layout = pairs.layout(len(classes))
    first, second = classes.labels[layout.first[column]], classes.labels[layout.second[column]]
    shown = "NaN" if np.isnan(cells[row, column]) else cells[row, column]
    raise ContractError(
        f"row {row}, pair {show_label(first)} vs {show_label(second)} has {shown}, but {rule}"
    )
