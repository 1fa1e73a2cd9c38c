"""MIPI CSI-2 packed rows: Android's RAW10 and RAW12, and V4L2's SRGGB10P, SRGGB12P and SRGGB14P."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from numbers import Integral
from typing import Any

import cv2
import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.strips import strip_height, strips

_PIXELS_PER_GROUP = {10: 4, 12: 2, 14: 4}


@dataclass(frozen=True, eq=False)
class PackedMosaic:
    """A mosaic left in its packed buffer. `mosaic[rows, columns]`, with two slices, unpacks only those pixels."""

    groups: np.ndarray
    """(H, groups per row, bytes per group) uint8: each pixel's high byte, then their low bits, lowest first."""
    bits: int
    dtype = np.dtype(np.uint16)

    @property
    def shape(self) -> tuple[int, int]:
        return self.groups.shape[0], self.groups.shape[1] * self._per_group

    @property
    def _per_group(self) -> int:
        return 8 * self.groups.shape[2] // self.bits

    def __getitem__(self, index: tuple[slice, slice]) -> np.ndarray:
        columns = range(self.shape[1])[index[1]]
        if columns == range(self.shape[1]):
            return self._whole_rows(self.groups[index[0]])
        pixels = np.empty((len(self.groups[index[0]]), len(columns)), np.uint16)
        for target, groups, place in self._phases(index[0], columns):
            pixels[:, target] = self._joined(groups[..., place].astype(np.uint16), self._low_bits(groups), place)
        return pixels

    def _whole_rows(self, groups: np.ndarray) -> np.ndarray:
        """A group's high bytes move as one number, and each byte of low bits looks up its share of the group."""
        count = _PIXELS_PER_GROUP[self.bits]
        pixels = np.empty((len(groups), self.shape[1]), np.uint16)
        for rows in strips(slice(0, len(pixels)), strip_height(pixels.shape)):
            strip, target = groups[rows], pixels[rows]
            target[...] = strip[..., :count].view(f"u{count}")[..., 0].copy().view(np.uint8)
            target <<= self.bits - 8
            for place, table in enumerate(_low_bit_tables(self.bits), count):
                target |= cv2.LUT(strip[..., place].copy(), table).view(np.uint16)
        return pixels

    def read_periods(self, rows: range, columns: range, out: np.ndarray) -> None:
        """Into `out` (period rows, period columns, h, w), the periods that start here. Neighbours are read in pairs."""
        shape, low_bits = (len(out), out.shape[1] // 2, len(rows), len(columns)), self.bits - 8
        high, low = np.empty(shape, "<u2"), np.empty(shape, np.uint32 if self.bits == 14 else np.uint16)
        shifts = np.empty((shape[1], 1, len(columns)), low.dtype)
        for y, pair in product(range(shape[0]), range(shape[1])):
            at = range(columns.start + 2 * pair, columns.stop + 2 * pair, columns.step)
            for target, groups, place in self._phases(slice(rows.start + y, rows.stop + y, rows.step), at):
                high[y, pair, :, target] = groups[..., place : place + 2].view("<u2")[..., 0]
                low[y, pair, :, target], shifts[pair, 0, target] = self._low_bits(groups), place * low_bits
        np.right_shift(low, shifts, out=low)
        out[:, ::2] = self._joined(high & 255, low, 0)
        out[:, 1::2] = self._joined(high >> 8, low, 1)

    def _phases(self, rows: slice, columns: range) -> Iterator[tuple[slice, np.ndarray, int]]:
        """Which of the columns share a place in their groups, those groups, and that place."""
        per_group = self._per_group
        # Every `cycle` columns the place repeats, so plain slices reach all the bytes.
        cycle = per_group // math.gcd(per_group, columns.step)
        for phase, column in enumerate(columns[:cycle]):
            first, place = divmod(column, per_group)
            groups = self.groups[rows, first :: columns.step * cycle // per_group]
            yield slice(phase, None, cycle), groups[:, : len(columns[phase::cycle])], place

    def _low_bits(self, groups: np.ndarray) -> np.ndarray:
        """Those of a whole group, as one number."""
        return groups[..., 3:].view("<u4")[..., 0] >> 8 if self.bits == 14 else groups[..., -1]

    def _joined(self, high: np.ndarray, low_bytes: np.ndarray, place: int) -> np.ndarray:
        low_bits = self.bits - 8
        return (high << low_bits) | ((low_bytes >> (place * low_bits)) & ((1 << low_bits) - 1))


@cache
def _low_bit_tables(bits: int) -> np.ndarray:
    """(bytes of low bits, 256): what each value adds to a group's pixels, in a type of that size that OpenCV has."""
    count, low_bits = _PIXELS_PER_GROUP[bits], bits - 8
    joined = np.arange(256) << 8 * np.arange(count * low_bits // 8)[:, None]
    pixels = (joined[..., None] >> low_bits * np.arange(count)) % 2**low_bits
    return pixels.astype(np.uint16).view(np.float64 if count == 4 else np.int32)[..., 0]


def packed_row_bytes(width: int, bits: int) -> int:
    """The length of a packed row without padding."""
    require_positive_integers(width=width, bits=bits)
    if bits not in _PIXELS_PER_GROUP:
        raise CCError(f"MIPI packing is read at 10, 12 or 14 bits. Received: bits={bits}.")
    if width % _PIXELS_PER_GROUP[bits]:
        raise CCError(f"A RAW{bits} width is a multiple of {_PIXELS_PER_GROUP[bits]}. Received: width={width}.")
    return int(width) * int(bits) // 8


def require_positive_integers(**values: Any) -> None:
    """Raise unless each named value is a whole number above zero."""
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) <= 0:
            raise CCError(f"{name} must be a whole number above zero. Received: {name}={value!r}.")


def checked_stride(size: int, height: int, row_bytes: int, stride_bytes: int | None, *, exact: bool) -> int:
    """The stride of rows that fit in `size` bytes. The last row may lack its padding; `exact` allows no more."""
    stride = row_bytes if stride_bytes is None else stride_bytes
    require_positive_integers(height=height, stride_bytes=stride)
    height, stride = int(height), int(stride)
    if stride < row_bytes:
        raise CCError(f"The stride must hold a row of {row_bytes} bytes. Received: stride_bytes={stride}.")
    shortest, whole = stride * (height - 1) + row_bytes, stride * height
    if size < shortest or (exact and size not in (shortest, whole)):
        may_be_padded = size % height == 0 and size // height > row_bytes
        hint = f"If the rows are padded, the stride is {size // height}." if may_be_padded else ""
        raise CCError(
            f"{height} rows of {stride} bytes take {whole} bytes. Received: {size} bytes. "
            f"Check the size, bits, packing and stride. {hint}".strip()
        )
    return stride


def view_rows(data: np.ndarray, height: int, row_bytes: int, stride_bytes: int | None, *, exact: bool) -> np.ndarray:
    """A (height, row_bytes) view of flat bytes."""
    stride = checked_stride(data.size, height, row_bytes, stride_bytes, exact=exact)
    rows = np.ndarray((int(height), row_bytes), np.uint8, data, 0, (stride, 1))
    rows.flags.writeable = False
    return rows


def view_mipi(buffer: Any, width: int, height: int, bits: int, stride_bytes: int | None) -> PackedMosaic:
    """Check a packed buffer against its layout, without unpacking it."""
    row_bytes = packed_row_bytes(width, bits)
    try:
        data = buffer if isinstance(buffer, np.ndarray) else np.frombuffer(buffer, np.uint8)
    except (TypeError, ValueError, BufferError) as error:
        raise CCError(f"A packed buffer is bytes or a uint8 array. Received: {type(buffer).__name__}.") from error
    if data.dtype != np.uint8:
        raise CCError(f"A packed buffer is bytes or a uint8 array. Received: dtype={data.dtype}.")
    if stride_bytes is None and data.ndim == 2 and len(data) == height:
        stride_bytes = data.shape[-1]
    # Drivers round buffers up, but without a stride the extra bytes could as well be row padding.
    rows = view_rows(data.ravel(), height, row_bytes, stride_bytes, exact=stride_bytes is None)
    return PackedMosaic(rows.reshape(height, -1, _PIXELS_PER_GROUP[bits] * int(bits) // 8), int(bits))


def unpack_mipi(buffer: Any, width: int, height: int, bits: int = 10, stride_bytes: int | None = None) -> np.ndarray:
    """Unpack RAW10, 12 or 14 bytes to an (H, W) uint16 mosaic. To estimate only, `Frame.from_mipi` is faster.

    A buffer may be longer than its rows only if `stride_bytes` is stated.

    Examples:
        >>> import cc_sdk
        >>> cc_sdk.unpack_mipi(bytes.fromhex("80808080E4"), width=4, height=1).tolist()
        [[512, 513, 514, 515]]
    """
    return view_mipi(buffer, width, height, bits, stride_bytes)[:, :]


def pack_mipi(mosaic: np.ndarray, bits: int) -> np.ndarray:
    """The (H, row bytes) uint8 rows that `unpack_mipi` reads."""
    low_bits = bits - 8
    groups = mosaic.reshape(len(mosaic), -1, _PIXELS_PER_GROUP[bits])
    places = np.arange(groups.shape[-1], dtype=np.uint32)
    low = ((groups % 2**low_bits) << places * low_bits).sum(-1, keepdims=True).astype("<u4").view(np.uint8)
    packed = np.concatenate([groups >> low_bits, low[..., : len(places) * low_bits // 8]], axis=-1)
    return packed.astype(np.uint8).reshape(len(mosaic), -1)
