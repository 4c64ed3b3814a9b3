from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import NDArray

def check_is_fitted(
    estimator: object,
    attributes: str | list[str] | None = None,
    *,
    msg: str | None = None,
    all_or_any: Callable[[Iterable[object]], bool] = ...,
) -> None: ...
def column_or_1d(
    y: object,
    *,
    dtype: object = None,
    input_name: str = "y",
    warn: bool = False,
    device: object = None,
) -> NDArray[Any]: ...
def validate_data(
    _estimator: object,
    /,
    X: object = "no_validation",
    y: object = "no_validation",
    reset: bool = True,
    validate_separately: bool = False,
    skip_check_array: bool = False,
    **check_params: object,
) -> Any: ...
