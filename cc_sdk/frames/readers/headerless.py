"""Bayer dumps with no header: packed, one byte per pixel, or 16-bit words."""

import io
import os
from typing import Any, BinaryIO, cast

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame, choice
from cc_sdk.frames.mipi import checked_stride, packed_row_bytes, require_positive_integers, view_mipi, view_rows
from cc_sdk.limits import refuse_too_large


def read_headerless(
    file: BinaryIO,
    size: tuple[int, int],
    bits: Any,
    cfa: np.ndarray | None,
    stated: dict[str, Any],
    *,
    packed: bool,
    stride_bytes: int | None,
    byte_order: str | None,
    curve: Any,
    part: range | None = None,
) -> Frame:
    """`size` is (width, height), and `stated` are the frame's fields. White defaults to the highest code's value.

    `part` is one frame's bytes in a recording. They are mapped, since an estimate reads only few of them.
    """
    needed = {
        "bits (--bits)": bits,
        "pattern (--pattern)": cfa,
        "black_level (--black-level)": stated.get("black_level"),
    }
    if missing := " and ".join(name for name, value in needed.items() if value is None):
        raise CCError(f"A headerless file needs {missing} to be stated.")
    is_big = choice("byte_order", byte_order or "little", ("little", "big")) == "big"
    if is_big and packed:
        raise CCError("Packed rows have one byte order. Received: byte_order='big' (--byte-order) with packed data.")
    row_bytes = checked_row_bytes(size, bits, packed)
    width, height = size
    refuse_too_large(height, width)

    dtype = np.dtype("u1" if bits == 8 else ">u2" if is_big else "<u2")
    # A file of the wrong length is refused unread.
    length = file.seek(0, os.SEEK_END) if part is None else len(part)
    checked_stride(length, height, row_bytes, stride_bytes, exact=True)
    if part is None:
        file.seek(0)
        data = np.empty(length, np.uint8)
        data = data[: cast(io.BufferedIOBase, file).readinto(data.data)]
    else:
        data = np.asarray(np.memmap(file, np.uint8, "r", part.start, length))
    rows = view_rows(data, height, row_bytes, stride_bytes, exact=True)
    if packed:
        mosaic: Any = view_mipi(rows, width, height, bits, None)
    else:
        mosaic = np.require(rows.view(dtype), dtype.newbyteorder("="), "A")
    return Frame.from_codes(mosaic, cfa, bits, curve, **stated)


def checked_row_bytes(size: tuple[int, int], bits: int, packed: bool) -> int:
    """The length of a row without its padding."""
    if np.shape(size) != (2,):
        raise CCError(f"size is (width, height). Received: size={size!r}.")
    width, height = size
    require_positive_integers(width=width, height=height, bits=bits)
    if not 8 <= bits <= 16:
        raise CCError(f"A headerless file has 8 to 16 bits. Received: bits={bits}.")
    return packed_row_bytes(width, bits) if packed else width * (1 if bits == 8 else 2)
