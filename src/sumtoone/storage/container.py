"""The bytes of a saved file: a header, a JSON manifest, raw arrays and a checksum."""

import os
import stat
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sumtoone.errors import ContractError
from sumtoone.numerics.arrays import Floats

VERSION = 1
MAX_MANIFEST_BYTES = 256 << 20
MAX_ARRAY_BYTES = 64 << 30

_MAGIC = b"SUMTOONE"
_HEADER = struct.Struct("<8sQQQ")  # magic, version, bytes of manifest, bytes of arrays
_CHECKSUM = struct.Struct("<I")
_CELL = np.dtype("<f8")
_CHUNK = 1 << 16  # cells at a time, so that the checksum finds them in cache


def damaged(fault: str) -> ContractError:
    """The error for a file that `save` did not leave in this state."""
    return ContractError(f"it is damaged ({fault}). Restore it from a copy, or save it again.")


def write_file(path: Path, manifest: bytes, arrays: Sequence[Floats]) -> None:
    """Put the file in place, whole or not at all."""
    manifest += b" " * (-len(manifest) % _CELL.itemsize)  # aligns the arrays
    sizes = len(manifest), sum(array.nbytes for array in arrays)
    if excess := _excess(*sizes):
        raise ContractError(f"This is too large to save: {excess}. Save it in parts.")
    with _replacing(path) as file:
        checksum = 0
        for part in _parts(_HEADER.pack(_MAGIC, VERSION, *sizes) + manifest, arrays):
            checksum = zlib.crc32(part, checksum)
            file.write(part)
        file.write(_CHECKSUM.pack(checksum))


def read_file(path: Path) -> tuple[bytes, Floats]:
    """The manifest, and the cells of all arrays end to end. Both have passed the checksum."""
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        manifest_size, array_size = _read_header(header, os.fstat(file.fileno()).st_size)
        try:
            manifest = file.read(manifest_size)
            cells = np.empty(array_size // _CELL.itemsize, _CELL)
        except MemoryError:
            raise ContractError(
                f"its {array_size:,} bytes of arrays do not fit in this machine's memory."
            ) from None
        checksum = zlib.crc32(manifest, zlib.crc32(header))
        for start in range(0, len(cells), _CHUNK):
            part = cells[start : start + _CHUNK].data
            file.readinto(part)
            checksum = zlib.crc32(part, checksum)
        if file.read(_CHECKSUM.size) != _CHECKSUM.pack(checksum):
            raise damaged("its checksum does not match")
    return manifest, cells


def _read_header(header: bytes, size: int) -> tuple[int, int]:
    """The sizes of the manifest and the arrays, checked against the limits and the file's own."""
    if not _MAGIC.startswith(header[: len(_MAGIC)]):
        raise ContractError("it is not a file that sumtoone.save wrote. Check the path.")
    if len(header) < _HEADER.size:
        raise damaged(f"truncated to {size} bytes")
    _, version, manifest_size, array_size = _HEADER.unpack(header)
    if version > VERSION:
        raise ContractError(
            f"it has format version {version}, newer than the version {VERSION} that this release "
            "reads. Upgrade sumtoone."
        )
    if version == 0 or array_size % _CELL.itemsize:
        raise damaged("its header is not valid")
    if excess := _excess(manifest_size, array_size):
        raise ContractError(f"it is too large, or damaged: {excess}.")
    stated = _HEADER.size + manifest_size + array_size + _CHECKSUM.size
    if size != stated:
        fault = "truncated" if size < stated else "too long"
        raise damaged(f"{fault}: it has {size:,} bytes and should have {stated:,}")
    return manifest_size, array_size


def _excess(manifest_size: int, array_size: int) -> str | None:
    for what, size, limit in (
        ("labels and settings", manifest_size, MAX_MANIFEST_BYTES),
        ("arrays", array_size, MAX_ARRAY_BYTES),
    ):
        if size > limit:
            return f"its {what} take {size:,} bytes, past the limit of {limit:,}"
    return None


def _parts(start: bytes, arrays: Sequence[Floats]) -> Iterator[bytes]:
    yield start
    for array in arrays:
        cells = array.reshape(-1) if array.flags.c_contiguous else array.flat
        for first in range(0, array.size, _CHUNK):
            yield cells[first : first + _CHUNK].astype(_CELL, copy=False).tobytes()


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete and on disk."""
    target = Path(os.path.realpath(path))  # a link stays a link
    old = target.stat().st_mode if target.exists() else None
    if old is not None and not stat.S_ISREG(old):
        raise ContractError(f"{path} is a folder or a device: give the name of a file.")
    draft = target.with_name(f".sumtoone-{os.urandom(8).hex()}.tmp")
    mode = 0o666 if old is None else stat.S_IMODE(old)
    try:
        # Never more open than the file that it replaces, even for a moment.
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old is not None:
                draft.chmod(mode)  # the umask may have narrowed it
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
