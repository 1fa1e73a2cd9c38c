"""A DNG read by its own tags (DNG 1.4, chapters 4 and 5). LibRaw rounds levels and misreads rarer layouts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import MONOCHROME, Frame
from cc_sdk.frames.limits import refuse_too_large

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_CFA, _LINEAR_RAW = 32803, 34892
_JPEG, _LOSSY_JPEG, _JPEG_XL = 7, 34892, 52546
_RATIONAL_TYPES = (5, 10)


def read_dng(path: Path) -> Frame | None:
    """The active area with its levels and orientation, or None if the file is not a DNG."""
    import tifffile

    with path.open("rb") as file:
        if file.read(4) not in TIFF_SIGNATURES:
            return None
    with tifffile.TiffFile(path) as tiff:
        first = tiff.pages.first
        if not first.is_dng:
            return None
        pages: list[Any] = [first, *(first.pages or ())]
        page = next((page for page in pages if page.photometric in (_CFA, _LINEAR_RAW) and not page.is_reduced), None)
        if page is None:
            raise CCError("The DNG is damaged, or holds only a preview: it has no raw image.")
        _refuse_unreadable(page, tiff.filehandle.size)
        pixels, white = _decode_with_libraw(path, page) if page.compression in (_JPEG, _LOSSY_JPEG) else _decode(page)
        return replace(_frame(page, pixels, white), orientation=int(first.tags.valueof("Orientation", 1)))


def _refuse_unreadable(page: Any, file_bytes: int) -> None:
    refuse_too_large(page.imagedepth * page.imagelength, page.imagewidth, page.samplesperpixel)
    if page.compression == _JPEG_XL:
        raise CCError("JPEG XL DNGs are not read. Save the file again with lossless JPEG compression.")
    if max(np.add(page.dataoffsets, page.databytecounts)) > file_bytes:
        raise CCError("The file is damaged: it ends before its pixels do.")
    if page.photometric == _LINEAR_RAW and page.samplesperpixel == 1:
        raise CCError(MONOCHROME)
    if page.samplesperpixel == 4 or _numbers(page, "CFALayout", 1)[0] != 1:
        raise CCError("Only red, green and blue filters on a rectangular grid are supported.")


def _decode(page: Any) -> tuple[np.ndarray, np.ndarray]:
    """Linear stored values, and their white."""
    pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
    if pixels.dtype.kind == "f":
        return pixels.astype(np.float32, copy=False), _numbers(page, "WhiteLevel", 1)
    if "LinearizationTable" not in page.tags:
        return pixels, _numbers(page, "WhiteLevel", 2**page.bitspersample - 1)
    table = _numbers(page, "LinearizationTable", 0).astype(np.uint16)
    return table.take(pixels, mode="clip"), _numbers(page, "WhiteLevel", int(table.max()))


def _decode_with_libraw(path: Path, page: Any) -> tuple[np.ndarray, np.ndarray]:
    """`_decode` for DNG's own ways of using JPEG. LibRaw takes a lossy file to a scale of its own."""
    import rawpy

    with rawpy.imread(str(path)) as raw:
        pixels = np.array(raw.raw_image if raw.raw_image.ndim == 2 else raw.raw_image[..., :3])
        is_rescaled = page.compression == _LOSSY_JPEG
        return pixels, np.array([raw.white_level]) if is_rescaled else _numbers(page, "WhiteLevel", raw.white_level)


def _frame(page: Any, pixels: np.ndarray, white: np.ndarray) -> Frame:
    top, left, bottom, right = _numbers(page, "ActiveArea", 0, 0, page.imagelength, page.imagewidth).astype(int)
    pixels = pixels[top:bottom, left:right]
    repeat = _numbers(page, "BlackLevelRepeatDim", 1, 1).astype(int)
    by_row, by_column = (_numbers(page, f"BlackLevelDelta{axis}", 0) for axis in "VH")
    black = np.resize(_numbers(page, "BlackLevel", 0), (*repeat, page.samplesperpixel))
    black = black + by_row.mean() + by_column.mean()
    if np.ptp(by_row) or np.ptp(by_column):
        ripple = np.add.outer(by_row - by_row.mean(), by_column - by_column.mean(), dtype=np.float32)
        pixels = _stored_as(pixels - (ripple if pixels.ndim == 2 else ripple[..., None]), pixels.dtype)
    if page.photometric == _CFA:
        cfa = _cfa(page)
        return Frame(pixels, cfa, _black_by_position(black[..., 0], cfa), white[0], "linear")
    black = black.mean(axis=(0, 1))
    if np.ptp(white):
        # Each plane's own white stands for the same amount of light.
        spans = white - black
        pixels = _stored_as((pixels - black) * (spans.max() / spans) + black[spans.argmax()], pixels.dtype)
        black, white = black[spans.argmax()], white[spans.argmax(), None]
    return Frame(np.ascontiguousarray(pixels), None, black, white[0], "linear")


def _cfa(page: Any) -> np.ndarray:
    planes = _numbers(page, "CFAPattern").astype(int).reshape(_numbers(page, "CFARepeatPatternDim").astype(int))
    return _numbers(page, "CFAPlaneColor", 0, 1, 2).astype(int)[planes]


def _black_by_position(black: np.ndarray, cfa: np.ndarray) -> np.ndarray:
    """Each position of the pattern gets the mean of the black levels that fall on it."""
    common = np.lcm(black.shape, cfa.shape)
    tiled = np.tile(black, common // black.shape)
    return tiled.reshape(np.column_stack([common // cfa.shape, cfa.shape]).ravel()).mean(axis=(0, 2))


def _stored_as(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return (values if dtype.kind == "f" else np.rint(values).clip(0, np.iinfo(dtype).max)).astype(dtype)


def _numbers(page: Any, name: str, *default: int) -> np.ndarray:
    tag = page.tags.get(name)
    if tag is None:
        return np.array(default, float)
    values = np.array(list(tag.value) if isinstance(tag.value, bytes) else tag.value, float).ravel()
    if tag.dtype not in _RATIONAL_TYPES:
        return values
    if len(values) < 2 * tag.count:
        # tifffile reads only half of a long list of rationals.
        page.parent.filehandle.seek(tag.valueoffset)
        values = page.parent.filehandle.read_array(page.parent.byteorder + tag.dataformat[-1], 2 * tag.count)
    return values[::2] / values[1::2]
