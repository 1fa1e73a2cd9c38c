"""A PNG's compressed pixels, made strip by strip: libpng wants the whole image, and one strategy for all of it."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np

from cc_sdk.pictures.picture import Strips

Chunk = tuple[bytes, Any]
SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_FILTER_UP = 2
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\0"
# Looking only for runs packs a photograph's noise better than a full search does, in a third of the time. Lettering
# and patterns need the search. A trial on this share of a strip tells them apart.
_TRIAL_SHARE, _LEVEL = 1 / 16, 3


def header(image: Strips) -> Chunk:
    height, width, channels = (*image.shape, 1)[:3]
    return b"IHDR", struct.pack(">2L5B", width, height, 8 * image.dtype.itemsize, _COLOR_TYPES[channels], 0, 0, 0)


def pixel_chunks(image: Strips) -> Iterator[Chunk]:
    """Of uint8 or uint16 pixels."""
    start, checksum, above = _ZLIB_HEADER, zlib.adler32(b""), np.zeros(1, np.uint8)
    for strip in image.rows:
        rows = np.ascontiguousarray(strip, strip.dtype.newbyteorder(">")).reshape(len(strip), -1).view(np.uint8)
        filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
        filtered[:, 0], filtered[0, 1:] = _FILTER_UP, rows[0] - above
        np.subtract(rows[1:], rows[:-1], filtered[1:, 1:])
        above, checksum = rows[-1].copy(), zlib.adler32(filtered.data, checksum)
        trial = filtered[len(rows) // 2 :].ravel()[: int(filtered.size * _TRIAL_SHARE)]
        strategy = min(zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY, key=lambda each: len(_deflated(trial, each)))
        yield b"IDAT", start + _deflated(filtered, strategy)
        start = b""
    yield b"IDAT", _LAST_BLOCK + checksum.to_bytes(4)


def write_chunks(file: BinaryIO, chunks: Iterable[Chunk]) -> None:
    """A whole file, from all its chunks but the last."""
    file.write(SIGNATURE)
    for name, data in chain(chunks, [(b"IEND", b"")]):
        file.writelines([len(data).to_bytes(4), name, data, zlib.crc32(data, zlib.crc32(name)).to_bytes(4)])


def _deflated(data: np.ndarray, strategy: int) -> bytes:
    """Blocks that end on a byte, and that others can follow."""
    compressor = zlib.compressobj(_LEVEL, wbits=-zlib.MAX_WBITS, strategy=strategy)
    return compressor.compress(data.data) + compressor.flush(zlib.Z_SYNC_FLUSH)
