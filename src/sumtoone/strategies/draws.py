"""How tables are drawn.

Hypothesis shrinks towards fewer choices, and then towards the first of each. So every list of
choices starts with what is easiest to read, and the choices for a row are the same whatever its
width or style, which lets each of those shrink by itself.
"""

from collections.abc import Callable, Iterable
from string import ascii_lowercase
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st

from sumtoone.contracts import Distribution, IndependentScores, Logits, PairwiseScores, softmax
from sumtoone.contracts.classes import Classes
from sumtoone.contracts.wire.labels import LabelType
from sumtoone.decisions import Costs
from sumtoone.numerics.arrays import EPSILON, Floats
from sumtoone.numerics.pairs import pair_count

_Labels: TypeAlias = st.SearchStrategy[Iterable[Any]]
# Draws a table's rows, given a strategy for cells and the styles that a row may take.
_Rows: TypeAlias = Callable[..., list[Floats]]

_TINY = st.sampled_from([1e-300, 1e-17, 5e-324])
_WEIGHTS = st.integers(0, 10) | _TINY | st.floats(0, 1)
_SCORES = st.one_of(
    st.sampled_from([tenths / 10 for tenths in range(11)]),
    st.sampled_from([0.0, 0.5, 1.0, 1 - EPSILON / 2]),
    _TINY,
    st.floats(0, 1),
)
_EXTREME_LOGS = st.sampled_from([40.0, -690.0, 800.0, -800.0, -np.inf])
_LOGITS = st.integers(-5, 5) | st.floats(-30, 30) | _EXTREME_LOGS
_COSTS = st.integers(0, 10) | st.integers(-100, 100) | st.floats(-1e6, 1e6)
# Stretching the log scale takes a table into underflow and saturation.
_STRETCHES = st.sampled_from([1.0, 1.0, 1.0, 1000.0])
_ONE_MORE = st.sampled_from([False, True, True])
_CLASS_COUNTS = st.sampled_from([2, 2, 3, 3, 3, 4, 5, 7, 13, 40, 100])


def _letters(count: int) -> list[str]:
    return [ascii_lowercase[k % 26] + str(k // 26 or "") for k in range(count)]


LETTERS = _CLASS_COUNTS.map(_letters)


def labels_of(annotation: object) -> _Labels:
    """Classes that fit a label type. The type promises no order, so they come in any."""
    labels = LabelType(annotation)
    if not labels.open:
        return st.permutations(labels.listed)
    counting = _CLASS_COUNTS.map(lambda count: list(range(count)))
    by_type: dict[type, st.SearchStrategy[list[Any]]] = {
        str: LETTERS | st.lists(st.text(), min_size=2, unique=True),
        int: counting | st.lists(st.integers(), min_size=2, unique=True),
        bool: st.just([False, True]),
    }
    return st.one_of([by_type[kind] for kind in labels.open]).flatmap(st.permutations)


@st.composite
def tables(draw: st.DrawFn, cls: type, classes: _Labels, fewest: int, most: int) -> Any:
    """Tables of one kind, with from `fewest` to `most` rows."""
    labels = Classes(draw(classes)).labels
    width = pair_count(len(labels)) if cls is PairwiseScores else len(labels)

    def rows(cells: st.SearchStrategy[float], *styles: Callable[[Floats], Floats]) -> list[Floats]:
        # The rows that may go come first, since shrinking moves the dull rows to the front.
        row, drawn = _row(width, cells, styles), list[Floats]()
        while len(drawn) < most - fewest and draw(_ONE_MORE):
            drawn.append(draw(row))
        return drawn + [draw(row) for _ in range(fewest)]

    return MAKERS[cls](rows, labels, draw(_STRETCHES))


@st.composite
def costs(draw: st.DrawFn, actions: _Labels, classes: _Labels) -> Costs[Any, Any]:
    """Costs. Past the first few actions, the rows repeat."""
    names, labels = list(draw(actions)), list(draw(classes))
    rows = [draw(_row(len(labels), _COSTS, ())).tolist() for _ in names[:8]]
    by_class = [dict(zip(labels, row, strict=True)) for row in rows]
    return Costs(by_action={name: by_class[k % 8] for k, name in enumerate(names)})


@st.composite
def _row(
    draw: st.DrawFn,
    width: int,
    cells: st.SearchStrategy[float],
    styles: tuple[Callable[[Floats], Floats], ...],
) -> Floats:
    """A few cells, cut or padded to the width, which makes zeros and ties. Then a style."""
    drawn = np.array(draw(st.lists(cells, min_size=1)), np.float64)
    row = np.resize(drawn, width)
    padding = draw(st.sampled_from(["zeros", "last", "repeat"]))
    if padding != "repeat":
        row[len(drawn) :] = 0.0 if padding == "zeros" else drawn[-1]
    row = np.roll(row, draw(st.integers(0, 255)) * (width // 256 + 1))
    style = draw(st.integers(0, 11))
    return styles[style % len(styles)](row) if styles else row


def _distribution(rows: _Rows, classes: tuple[Any, ...], stretch: float) -> Distribution[Any]:
    d = Distribution(rows(_WEIGHTS, _shared, _shared, _topped_up, _one_hot), classes)
    return d if stretch == 1 else softmax(Logits(stretch * d.log_values, classes))


def _scores(rows: _Rows, classes: tuple[Any, ...], stretch: float) -> IndependentScores[Any]:
    s = IndependentScores(rows(_SCORES, np.copy, np.copy, _shared), classes)
    return s if stretch == 1 else IndependentScores.from_log_odds(stretch * s.log_odds, classes)


def _logits(rows: _Rows, classes: tuple[Any, ...], stretch: float) -> Logits[Any]:
    return Logits([stretch * row for row in rows(_LOGITS, _unmasked)], classes)


def _pairwise(rows: _Rows, classes: tuple[Any, ...], stretch: float) -> PairwiseScores[Any]:
    r = PairwiseScores(rows(_SCORES), classes)
    return r if stretch == 1 else PairwiseScores.from_log_odds(stretch * r.log_odds, classes)


MAKERS: dict[type, Callable[[_Rows, tuple[Any, ...], float], object]] = {
    Distribution: _distribution,
    IndependentScores: _scores,
    Logits: _logits,
    PairwiseScores: _pairwise,
}


def _one_hot(weights: Floats) -> Floats:
    return np.eye(1, len(weights), int(weights.argmax())).ravel()


def _shared(weights: Floats) -> Floats:
    return weights / weights.sum() if weights.any() else _one_hot(weights)


def _topped_up(weights: Floats) -> Floats:
    """The largest weight takes what the others leave, so that 1e-300 stays as it was drawn."""
    hot = _one_hot(weights)
    others = weights * (1 - hot)
    return others + hot * (1 - others.sum()) if others.sum() <= 0.5 else _shared(weights)


def _unmasked(logits: Floats) -> Floats:
    return logits if logits.max() > -np.inf else np.array([0.0, *logits[1:]])
