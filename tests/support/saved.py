"""An independent reader and writer of the documented file format, for tests that edit files."""

import json
import struct
import zlib


def unpack(content):
    """The manifest as JSON values, and the bytes of the arrays."""
    _, _, manifest_size, array_size = struct.unpack_from("<8sQQQ", content)
    start = 32 + manifest_size
    return json.loads(content[32:start]), content[start : start + array_size]


def pack(manifest, arrays, version=1):
    """A file with a right header and checksum. The manifest is JSON values, or its bytes."""
    text = manifest if isinstance(manifest, bytes) else json.dumps(manifest).encode()
    body = struct.pack("<8sQQQ", b"SUMTOONE", version, len(text), len(arrays)) + text + arrays
    return body + struct.pack("<I", zlib.crc32(body))
