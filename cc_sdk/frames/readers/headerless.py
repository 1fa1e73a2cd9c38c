"""Dumps with no header: a named pixel format, or a mosaic described by its bits and packing."""

import io
import os
from dataclasses import dataclass, fields, replace
from typing import Any, BinaryIO, Self, cast

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.buffers.pixel_formats import MosaicFormat, YuvFormat, pixel_format_named, view_buffer
from cc_sdk.frames.frame import Frame, choice
from cc_sdk.frames.mipi import checked_stride, packed_row_bytes, require_positive_integers
from cc_sdk.frames.patterns import bayer_cfa
from cc_sdk.limits import refuse_too_large

_BLACK = "black_level (--black-level)"


@dataclass(frozen=True)
class Layout:
    """The arguments of `read_frame` that describe a headerless file."""

    size: tuple[int, int] | None = None
    pixel_format: str | None = None
    bits: int | None = None
    packed: bool = False
    stride_bytes: int | None = None
    byte_order: str | None = None
    yuv_matrix: str | None = None
    full_range: bool | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Removes its own arguments from `options`."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})

    @property
    def checked_size(self) -> tuple[int, int]:
        if self.size is None or np.shape(self.size) != (2,):
            raise CCError(f"size is (width, height). Received: size={self.size!r}.")
        require_positive_integers(width=self.size[0], height=self.size[1])
        return int(self.size[0]), int(self.size[1])

    @property
    def is_big_endian(self) -> bool:
        return choice("byte_order", self.byte_order or "little", ("little", "big")) == "big"

    @property
    def format(self) -> MosaicFormat | YuvFormat:
        if self.pixel_format is not None:
            if self.bits is not None or self.packed or self.is_big_endian:
                raise CCError("A pixel format states the bits, the packing and the byte order, so leave those out.")
            return pixel_format_named(self.pixel_format)
        bits: Any = self.bits
        require_positive_integers(bits=bits)
        if not 8 <= bits <= 16:
            raise CCError(f"A headerless file has 8 to 16 bits. Received: bits={bits}.")
        if not self.packed:
            return MosaicFormat(int(bits), 1, 1 if bits == 8 else 2)
        if self.is_big_endian:
            raise CCError(
                "Packed rows have one byte order. Received: byte_order='big' (--byte-order) with packed data."
            )
        packed_row_bytes(self.checked_size[0], bits)
        return replace(cast(MosaicFormat, pixel_format_named(f"SRGGB{bits}_CSI2P")), pattern=None)

    @property
    def frame_bytes(self) -> int:
        """The length of one frame in a recording."""
        width, height = self.checked_size
        stride = self.format.row_bytes(width) if self.stride_bytes is None else self.stride_bytes
        require_positive_integers(stride_bytes=stride)
        return stride * self.format.stored_rows(height)


def read_headerless(
    file: BinaryIO, layout: Layout, cfa: np.ndarray | None, stated: dict[str, Any], part: range | None = None
) -> Frame:
    """`stated` are the frame's fields and its curve. White defaults to the highest code's value.

    `part` is one frame's bytes in a recording. They are mapped, since an estimate reads only few of them.
    """
    if layout.pixel_format is None:
        _require({"bits (--bits)": layout.bits, "pattern (--pattern)": cfa, _BLACK: stated.get("black_level")})
    elif cfa is not None:
        raise CCError("A pixel format states the pattern, so leave pattern (--pattern) out.")
    (width, height), pixel_format = layout.checked_size, layout.format
    refuse_too_large(height, width)
    # A file of the wrong length is refused unread.
    length = file.seek(0, os.SEEK_END) if part is None else len(part)
    rows, row_bytes = pixel_format.stored_rows(height), pixel_format.row_bytes(width)
    checked_stride(length, rows, row_bytes, layout.stride_bytes, exact=True)
    if part is None:
        file.seek(0)
        data = np.empty(length, np.uint8)
        data = data[: cast(io.BufferedIOBase, file).readinto(data.data)]
    else:
        data = np.asarray(np.memmap(file, np.uint8, "r", part.start, length))
    pixels = view_buffer(data, width, height, pixel_format, layout.stride_bytes, layout.yuv_matrix, layout.full_range)
    if isinstance(pixel_format, YuvFormat):
        return Frame(pixels, **stated)
    _require({_BLACK: stated.get("black_level")})
    if layout.is_big_endian:
        pixels = cast(np.ndarray, pixels).byteswap()
    cfa = cfa if pixel_format.pattern is None else bayer_cfa(pixel_format.pattern)
    return Frame.from_codes(pixels, cfa, pixel_format.bits, **stated)


def _require(needed: dict[str, Any]) -> None:
    if missing := " and ".join(name for name, value in needed.items() if value is None):
        raise CCError(f"A headerless file needs {missing} to be stated.")
