"""`save` and `load`."""

import os
from pathlib import Path
from typing import TypeVar, cast

from sumtoone.errors import ContractError, WrongKindError
from sumtoone.storage.container import read_file, write_file
from sumtoone.storage.expected import Expected
from sumtoone.storage.kinds import Storable
from sumtoone.storage.manifest import decode, encode

_T = TypeVar("_T", bound=Storable)


def save(thing: Storable, path: str | os.PathLike[str]) -> None:
    """Write a model, calibrator, learner, table, row or `Costs` to one file.

    The write is atomic: a reader finds the old file or the new one, and a failure changes nothing.

    Raises:
        WrongKindError: If it is, or holds, anything else, such as another library's estimator.
    """
    write_file(_as_path(path, "save(thing, path)"), *encode(thing))


def load(path: str | os.PathLike[str], kind: type[_T]) -> _T:
    """Read a file that `save` wrote, validating it all again. No code in the file is run.

    Args:
        path: The file.
        kind: What it must hold, such as `SoftmaxModel`. A label type is checked too, and Enum
            labels need theirs: `SoftmaxModel[Color]`, `Costs[Action, Color]`.

    Raises:
        WrongKindError: If the file holds another kind, or labels of another type.
        ContractError: If it is damaged, past a limit, or from a newer release.
    """
    source = _as_path(path, "load(path, kind)")
    expected = Expected(kind)
    try:
        thing = decode(*read_file(source), expected)
        expected.check_labels(thing)
        expected.check_table(thing)
    except (ContractError, WrongKindError) as error:
        raise type(error)(f"Cannot load {source}: {error}") from error.__cause__
    return cast("_T", thing)


def _as_path(path: object, usage: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise WrongKindError(f"The path is a {type(path).__name__}, not a file name: call {usage}.")
    return Path(path)
