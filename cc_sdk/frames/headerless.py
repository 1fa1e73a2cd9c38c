"""Bayer dumps with no header: packed, one byte per pixel, or little-endian 16-bit words."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.limits import refuse_too_large
from cc_sdk.frames.mipi import packed_row_bytes, require_positive_integers, view_mipi, view_rows


def read_headerless(
    path: Path,
    size: tuple[int, int],
    bits: int | None,
    cfa: np.ndarray | None,
    black_level: ArrayLike | None,
    *,
    packed: bool,
    stride_bytes: int | None,
) -> Frame:
    """`size` is (width, height). White is 2^bits - 1."""
    if bits is None or cfa is None or black_level is None:
        needed = {"bits (--bits)": bits, "pattern (--pattern)": cfa, "black_level (--black-level)": black_level}
        missing = " and ".join(name for name, value in needed.items() if value is None)
        raise CCError(f"A headerless file needs {missing} to be stated.")
    if np.shape(size) != (2,):
        raise CCError(f"size is (width, height). Received: size={size!r}.")
    width, height = size
    require_positive_integers(width=width, height=height, bits=bits)
    if not 8 <= bits <= 16:
        raise CCError(f"A headerless file has 8 to 16 bits. Received: bits={bits}.")
    refuse_too_large(height, width)

    dtype = np.dtype("u1" if bits == 8 else "<u2")
    row_bytes = packed_row_bytes(width, bits) if packed else width * dtype.itemsize
    # Mapped, so that a file of the wrong length is refused unread.
    data = np.memmap(path, np.uint8, "r") if path.stat().st_size else np.empty(0, np.uint8)
    rows = np.array(view_rows(data, height, row_bytes, stride_bytes, exact=True))
    mosaic = view_mipi(rows, width, height, bits, None) if packed else rows.view(dtype)
    return Frame(mosaic, cfa, black_level, 2**bits - 1)
