"""The pixel formats that are read, under GenICam's and libcamera's names, and views of buffers that have them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.buffers.genicam import BitStreamMosaic, GigeMosaic
from cc_sdk.frames.buffers.yuv import YUV_MATRICES, YuvPixels
from cc_sdk.frames.mipi import PackedMosaic, checked_stride, require_positive_integers, view_rows
from cc_sdk.frames.patterns import MONOCHROME

_PAGE_BYTES = 4096


@dataclass(frozen=True)
class MosaicFormat:
    """Rows of groups, each of which holds a whole number of pixels in a whole number of bytes."""

    bits: int
    group_pixels: int
    group_bytes: int
    packing: type[PackedMosaic] | None = None
    pattern: str | None = None

    def row_bytes(self, width: int) -> int:
        """Without padding."""
        if width % self.group_pixels:
            raise CCError(f"The width of this format is a multiple of {self.group_pixels}. Received: width={width}.")
        return width // self.group_pixels * self.group_bytes

    def stored_rows(self, height: int) -> int:
        return height

    @property
    def element_bytes(self) -> set[int]:
        """The sizes of the elements into which an array may divide a row."""
        return {1, self.group_bytes}

    def view(self, rows: np.ndarray) -> np.ndarray | PackedMosaic:
        """Of (H, row bytes) uint8."""
        if self.packing:
            return self.packing(rows.reshape(len(rows), -1, self.group_bytes), self.bits)
        return rows if self.bits == 8 else np.require(rows.view("<u2"), np.uint16, "A")


@dataclass(frozen=True)
class YuvFormat:
    """`layout` is "planar" or "pairs" for 4:2:0 chroma after the luma, or the place of luma in interleaved 4:2:2."""

    layout: str | int
    is_v_first: bool = False

    def row_bytes(self, width: int) -> int:
        """Without padding."""
        if width % 2:
            raise CCError(f"The width of a YUV frame is even. Received: width={width}.")
        return width if isinstance(self.layout, str) else 2 * width

    def stored_rows(self, height: int) -> int:
        """In strides. Two rows of a planar format's chroma take one."""
        if isinstance(self.layout, int):
            return height
        if height % 2:
            raise CCError(f"The height of a 4:2:0 frame is even. Received: height={height}.")
        return height * 3 // 2

    @property
    def element_bytes(self) -> set[int]:
        """The sizes of the elements into which an array may divide a row."""
        return {1, 2, 4} if isinstance(self.layout, int) else {1}

    def view(self, data: np.ndarray, width: int, height: int, stride: int, matrix: str, full_range: bool) -> YuvPixels:
        """Of a contiguous uint8 array that is long enough."""

        def plane(offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> np.ndarray:
            return np.ndarray(shape, np.uint8, data, offset, strides)

        half, end = (height // 2, width // 2), stride * height
        if isinstance(self.layout, int):
            luma = plane(self.layout, (height, width), (stride, 2))
            chroma = [plane(1 - self.layout + offset, (height, half[1]), (stride, 4)) for offset in (0, 2)]
        else:
            _refuse_hidden_rows(data.size, height, stride)
            luma, chroma = plane(0, (height, width), (stride, 1)), [plane(end, (*half, 2), (stride, 2, 1))]
        if self.layout == "planar":
            if stride % 2 or data.size < end * 3 // 2 - (stride - width) // 2:
                raise CCError(
                    "The chroma planes have half the stride, so that is even, and the buffer holds all of their rows. "
                    f"Received: stride_bytes={stride}, and {data.size} bytes."
                )
            chroma = [plane(offset, half, (stride // 2, 1)) for offset in (end, end + end // 4)]
        return YuvPixels(luma, tuple(chroma), matrix, full_range, self.is_v_first, data)


def _refuse_hidden_rows(size: int, height: int, stride: int) -> None:
    """Decoders store 1080 rows as 1088, which moves the chroma. A buffer that is rounded up to a page is just long."""
    whole = stride * height * 3 // 2
    if size >= whole + 2 * stride and size != whole + -whole % _PAGE_BYTES:
        raise CCError(
            f"A 4:2:0 frame of {height} rows takes {whole} bytes, and in a longer buffer it is not known where the "
            f"chroma starts. Received: {size} bytes. If the planes have rows of padding, count those in the height. "
            f"If not, pass only the first {whole} bytes."
        )


def _mosaic_formats() -> dict[str, MosaicFormat]:
    formats = {}
    for pattern in ("RGGB", "GRBG", "GBRG", "BGGR"):
        genicam, libcamera = f"Bayer{pattern[:2]}", f"S{pattern}"
        for bits in (8, 10, 12, 14, 16):
            formats[f"{genicam}{bits}"] = formats[f"{libcamera}{bits}"] = MosaicFormat(
                bits, 1, 1 if bits == 8 else 2, None, pattern
            )
        for bits, pixels in ((10, 4), (12, 2), (14, 4)):
            formats[f"{libcamera}{bits}_CSI2P"] = MosaicFormat(bits, pixels, pixels * bits // 8, PackedMosaic, pattern)
            formats[f"{genicam}{bits}p"] = MosaicFormat(bits, pixels, pixels * bits // 8, BitStreamMosaic, pattern)
        for bits in (10, 12):
            formats[f"{genicam}{bits}Packed"] = MosaicFormat(bits, 2, 3, GigeMosaic, pattern)
    return formats


_YUV_FORMATS = {
    "NV12": YuvFormat("pairs"),
    "NV21": YuvFormat("pairs", is_v_first=True),
    "YUV420": YuvFormat("planar"),
    "YVU420": YuvFormat("planar", is_v_first=True),
    "YUYV": YuvFormat(0),
    "YVYU": YuvFormat(0, is_v_first=True),
    "UYVY": YuvFormat(1),
    "VYUY": YuvFormat(1, is_v_first=True),
}
PIXEL_FORMATS: dict[str, MosaicFormat | YuvFormat] = {**_mosaic_formats(), **_YUV_FORMATS}
_BY_LOWER_CASE = {name.lower(): each for name, each in PIXEL_FORMATS.items()}


def pixel_format_named(name: object) -> MosaicFormat | YuvFormat:
    """In any letter case."""
    key = str(name).strip().lower()
    if key in _BY_LOWER_CASE:
        return _BY_LOWER_CASE[key]
    rule = (
        "A pixel format is a Bayer format of GenICam (such as BayerRG8, BayerRG12, BayerRG12p or BayerRG12Packed) or "
        f"of libcamera (such as SRGGB10 or SRGGB10_CSI2P), or one of {', '.join(_YUV_FORMATS)}."
    )
    if "pisp_comp" in key:
        rule = "A Raspberry Pi 5's compressed formats are not read. Ask the camera for an unpacked one."
    elif key.startswith("mono"):
        rule = MONOCHROME
    raise CCError(f"{rule} Received: pixel_format={name!r}.")


def view_buffer(
    buffer: Any,
    width: int,
    height: int,
    pixel_format: MosaicFormat | YuvFormat,
    stride_bytes: int | None = None,
    yuv_matrix: str | None = None,
    full_range: bool | None = None,
) -> np.ndarray | PackedMosaic | YuvPixels:
    """Check a buffer against its layout, without converting it."""
    require_positive_integers(width=width, height=height)
    width, height, data = int(width), int(height), _bytes_of(buffer)
    row_bytes, rows = pixel_format.row_bytes(width), pixel_format.stored_rows(height)
    if data.ndim > 1 and len(data) == rows:
        stride_bytes = _stride_of(buffer, pixel_format, stride_bytes)
    # Drivers round buffers up, but without a stride the extra bytes could as well be row padding.
    stride = checked_stride(data.size, rows, row_bytes, stride_bytes, exact=stride_bytes is None)
    if isinstance(pixel_format, MosaicFormat):
        if yuv_matrix is not None or full_range is not None:
            raise CCError("yuv_matrix and full_range describe YUV frames. Received: a Bayer format.")
        return pixel_format.view(view_rows(data.ravel(), height, row_bytes, stride, exact=False))
    matrix = "bt601" if yuv_matrix is None else str(yuv_matrix).lower().replace(".", "")
    if matrix not in YUV_MATRICES or full_range not in (None, False, True):
        raise CCError(
            f"yuv_matrix is {' or '.join(YUV_MATRICES)}, and full_range is True or False. "
            f"Received: yuv_matrix={yuv_matrix!r}, full_range={full_range!r}."
        )
    return pixel_format.view(data, width, height, stride, matrix, bool(full_range))


def _stride_of(rows: np.ndarray, pixel_format: MosaicFormat | YuvFormat, stated: int | None) -> int:
    """Rows that are too long pass for padded ones, so their elements must be those of the format."""
    stride, received = rows[0].nbytes, f"Received: shape={rows.shape}, dtype={rows.dtype}"
    if stride and stride // rows.shape[1] not in pixel_format.element_bytes:
        raise CCError(
            f"The array's elements are not those of this pixel format. {received}. "
            "For pixels that are already unpacked or RGB, use Frame.from_bayer or Frame."
        )
    if stated not in (None, stride):
        raise CCError(
            f"The array's rows have {stride} bytes, so that is its stride. {received}, stride_bytes={stated}."
        )
    return stride


def _bytes_of(buffer: Any) -> np.ndarray:
    """An array keeps its rows. Words are little-endian in every one of the formats."""
    try:
        array = buffer if isinstance(buffer, np.ndarray) else np.frombuffer(buffer, np.uint8)
    except (TypeError, ValueError, BufferError) as error:
        raise CCError(f"A buffer is bytes or an array. Received: {type(buffer).__name__}.") from error
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise CCError(f"A buffer is bytes, or an array of uint8 or uint16. Received: dtype={array.dtype}.")
    return np.ascontiguousarray(array, array.dtype.newbyteorder("<")).view(np.uint8)
