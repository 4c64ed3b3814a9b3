"""Data frames in and out, through narwhals, which is imported only when one turns up."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, get_args

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.inputs import Numbers, is_frame
from sumtoone.contracts.kinds import refuse_prediction
from sumtoone.contracts.labels import label_text, show_label, show_labels
from sumtoone.errors import ContractError, WrongKindError

Backend: TypeAlias = Literal["pandas", "polars", "pyarrow"]


class Frame(Protocol):
    """A pandas or polars DataFrame, or a pyarrow Table."""

    @property
    def columns(self) -> object: ...
    @property
    def shape(self) -> tuple[int, ...]: ...


def read_frame(
    frame: Any, caller: str, wanted: Sequence[str] | None = None
) -> tuple[list[object], Numbers]:
    """The column names of a frame, and its numbers. `wanted` picks columns by their text."""
    import narwhals as nw

    refuse_prediction(frame, caller)
    try:
        table = nw.from_native(frame, eager_only=True)
    except TypeError:
        advice = " Collect a lazy frame first." if is_frame(frame) else ""
        raise WrongKindError(
            f"{caller} needs a pandas, polars or pyarrow table, not {type(frame).__name__}.{advice}"
        ) from None
    except nw.exceptions.DuplicateError as error:
        raise ContractError(f"Give each column its own name. {error}") from None
    names: list[object] = list(table.columns)
    if wanted is not None and list(wanted) != names:
        places = {label_text(name): place for place, name in enumerate(names)}
        if missing := [name for name in wanted if name not in places]:
            raise ContractError(
                f"The frame lacks the column {show_labels(missing)}; it has {show_labels(names)}. "
                "Columns are matched by name: add or rename it."
            )
        table = table[:, [places[name] for name in wanted]]
        names = list(table.columns)
    dtypes = table.schema.dtypes()
    for name, dtype in zip(names, dtypes, strict=True):
        if len(table) and not (dtype.is_numeric() or dtype == nw.Boolean):
            raise ContractError(
                f"Column {show_label(name)} holds {dtype}, not numbers: encode it or drop it."
            )
    if not names:
        return names, np.empty((len(table), 0))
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
    return names, values


def read_predictions(
    frame: Frame, classes: Iterable[Any] | None, caller: str
) -> tuple[Numbers, tuple[Any, ...]]:
    """The numbers of a frame with a column for each class, and those classes."""
    names, values = read_frame(frame, caller)
    if classes is None:
        return values, Classes(names).labels
    wanted = Classes(classes).labels
    headers = Classes([label_text(label) for label in wanted])
    columns = headers.columns_in(Classes([label_text(name) for name in names]), "the frame")
    return values if columns is None else values[:, columns], wanted


def make_frame(columns: Mapping[Any, object], backend: Backend) -> Any:
    """A frame with these columns. Only pandas has headers that are not text."""
    import narwhals as nw

    if backend not in get_args(Backend):
        raise ContractError(f"backend must be 'pandas', 'polars' or 'pyarrow', not {backend!r}.")
    if backend != "pandas":
        columns = {label_text(name): column for name, column in columns.items()}
    return nw.from_dict(columns, backend=backend).to_native()
