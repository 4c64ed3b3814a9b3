"""Data frames in and out, through narwhals, which is imported only when one turns up."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, get_args

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import Numbers, is_frame
from sumtoone.contracts.kinds import refuse_prediction
from sumtoone.contracts.labels import label_text, show_label, show_labels
from sumtoone.errors import ContractError, WrongKindError

if TYPE_CHECKING:
    import narwhals as nw

Backend: TypeAlias = Literal["pandas", "polars", "pyarrow"]
# What pandas' index is called after CSV (by pandas, then by the others) and after Parquet.
_INDEX_HEADERS = ("Unnamed: 0", "", "__index_level_0__")


class Frame(Protocol):
    """A pandas or polars DataFrame, or a pyarrow Table."""

    @property
    def columns(self) -> object: ...
    @property
    def shape(self) -> tuple[int, ...]: ...


def open_frame(frame: Any, caller: str) -> "nw.DataFrame[Any]":
    """An eager frame whose columns can be told apart by name."""
    import narwhals as nw

    refuse_prediction(frame, caller)
    try:
        table: nw.DataFrame[Any] = nw.from_native(frame, eager_only=True)
    except TypeError:
        advice = " Collect a lazy frame first." if is_frame(frame) else ""
        raise WrongKindError(
            f"{caller} needs a pandas, polars or pyarrow table, not {type(frame).__name__}.{advice}"
        ) from None
    except nw.exceptions.DuplicateError as error:
        raise ContractError(f"Give each column its own name. {error}") from None
    return table


def pick_columns(
    table: "nw.DataFrame[Any]", wanted: Sequence[str], names: Sequence[str] | None = None
) -> "nw.DataFrame[Any]":
    """The `wanted` columns, in that order. `names` says what each is called, if not its header."""
    names = _header_texts(table.columns) if names is None else names
    if list(names) == list(wanted):
        return table
    places = {name: place for place, name in enumerate(names)}
    if missing := [name for name in wanted if name not in places]:
        raise ContractError(
            f"The frame lacks the column {show_labels(missing)}; it has "
            f"{show_labels(table.columns)}. Columns are matched by name: add or rename it."
        )
    return table[:, [places[name] for name in wanted]]


def read_frame(
    frame: Any, caller: str, wanted: Sequence[str] | None = None
) -> tuple[list[object], Numbers]:
    """The column names of a frame, and its numbers. `wanted` picks columns by their text."""
    table = open_frame(frame, caller)
    if wanted is not None and list(wanted) != table.columns:
        table = pick_columns(table, wanted)
    return list(table.columns), _numbers(table)


def _numbers(table: "nw.DataFrame[Any]") -> Numbers:
    import narwhals as nw

    names, dtypes = table.columns, table.schema.dtypes()
    for name, dtype in zip(names, dtypes, strict=True):
        if len(table) and not (dtype.is_numeric() or dtype == nw.Boolean):
            raise ContractError(
                f"Column {show_label(name)} holds {dtype}, not numbers: encode it or drop it."
            )
    if not names:
        return np.empty((len(table), 0))
    values = table.to_numpy()
    if values.dtype.kind not in "fiub":  # nullable, decimal or mixed columns
        columns = [column.cast(nw.Float64).to_numpy() for column in table.iter_columns()]
        values = np.stack(columns, axis=1, dtype=np.float64)
    if values.size and np.isnan(values.min()):
        row, column = np.argwhere(np.isnan(values))[0]
        raise ContractError(
            f"Column {show_label(names[column])} has a missing value (NaN) in row {row}: "
            "fill it in or drop the row."
        )
    return values


def read_predictions(
    frame: Frame, classes: Iterable[Any] | None, caller: str, bounded: bool = False
) -> tuple[Numbers, tuple[Any, ...]]:
    """The numbers of a frame with a column for each class, and those classes.

    `bounded` numbers lie between 0 and 1, which tells an id column from a class's.
    """
    table = open_frame(frame, caller)
    names: list[object] = list(table.columns)
    if classes is None:
        _refuse_row_numbers(table, bounded)
        return _numbers(table), Classes(names).labels
    wanted = Classes(classes).labels
    headers = _header_texts(wanted)
    spellings = {_other_spelling(label): text for label, text in zip(wanted, headers, strict=True)}
    spellings |= dict(zip(headers, headers, strict=True))
    found = [spellings.get(text, text) for text in map(label_text, names)]
    columns = Classes(headers).columns_in(Classes(found), "the frame")
    values = _numbers(table)
    return values if columns is None else values[:, columns], wanted


def _refuse_row_numbers(table: "nw.DataFrame[Any]", bounded: bool) -> None:
    whole = [name for name, dtype in table.schema.items() if dtype.is_integer()]
    for name in whole:
        # If all columns are whole they may be counts, for which the row's total has advice.
        stray = bounded and len(whole) < table.shape[1] and (table.get_column(name) > 1).any()
        if stray or name in _INDEX_HEADERS:
            raise ContractError(
                f"Column {name!r} looks like row numbers, ids or labels that were saved with the "
                "predictions: drop it, or pass classes= if it is a class."
            )


def make_frame(columns: Mapping[Any, object], backend: Backend) -> Any:
    """A frame with these columns. Only pandas has headers that are not text."""
    import narwhals as nw

    if backend not in get_args(Backend):
        raise ContractError(f"backend must be 'pandas', 'polars' or 'pyarrow', not {backend!r}.")
    if backend != "pandas":
        columns = dict(zip(_header_texts(columns), columns.values(), strict=True))
    return nw.from_dict(columns, backend=backend).to_native()


def _header_texts(labels: Iterable[object]) -> list[str]:
    by_text: dict[str, object] = {}
    for label in labels:
        if (first := by_text.setdefault(label_text(label), label)) is not label:
            raise ContractError(f"{show_labels([first, label])} look alike as headers: rename one.")
    return list(by_text)


def _other_spelling(label: object) -> str:
    """As CSV may have it: "Color.RED" from pandas, "true" from polars, "1.0" from float labels."""
    if isinstance(label, bool):
        return str(label).lower()
    return f"{label}.0" if type(label) is int else str(label)
