"""`to_frame`, typed by backend, for everything that reads as a table."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from sumtoone.contracts.frames import Backend, make_frame

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Exportable:
    """Gives `to_frame` to a class that can list its columns."""

    __slots__ = ()

    def _frame_columns(self) -> Mapping[Any, object]:
        raise NotImplementedError

    @overload
    def to_frame(self, backend: Literal["pandas"]) -> "pandas.DataFrame": ...
    @overload
    def to_frame(self, backend: Literal["polars"]) -> "polars.DataFrame": ...
    @overload
    def to_frame(self, backend: Literal["pyarrow"]) -> "pyarrow.Table": ...
    def to_frame(self, backend: Backend) -> object:
        """A copy as a "pandas", "polars" or "pyarrow" table."""
        return make_frame(self._frame_columns(), backend)
