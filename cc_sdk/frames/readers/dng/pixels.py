"""A DNG's raw image, from its compressed tiles to stored values in their places."""

from typing import Any, BinaryIO

import numpy as np

from cc_sdk.cameras.sources.dng_tags import CFA, DngTags, refuse_undecodable
from cc_sdk.errors import CCError
from cc_sdk.frames.patterns import MONOCHROME
from cc_sdk.frames.readers.dng.opcodes import Opcode, apply_opcodes
from cc_sdk.frames.shading.maps import site_planes
from cc_sdk.limits import refuse_too_large

_LINEAR_RAW = 34892
_LOSSLESS_JPEG = 7


def raw_directory(first: DngTags) -> DngTags:
    """The directory of the raw image, if that is one that we read."""
    pages: list[Any] = [first.page, *(first.page.pages or ())]
    page = next((page for page in pages if page.photometric in (CFA, _LINEAR_RAW) and not page.is_reduced), None)
    if page is None:
        raise CCError("The DNG is damaged, or holds only a preview: it has no raw image.")
    tags = DngTags(page)
    refuse_too_large(page.imagedepth * page.imagelength, page.imagewidth, page.samplesperpixel)
    if page.photometric == _LINEAR_RAW and page.samplesperpixel == 1:
        raise CCError(MONOCHROME)
    if page.samplesperpixel == 4 or tags.numbers("CFALayout", 1)[0] != 1:
        raise CCError("Only red, green and blue filters on a rectangular grid are supported.")
    if tags.numbers("SubTileBlockSize", 1).max() > 1:
        raise CCError("A DNG with a SubTileBlockSize is not read. Save it again with a DNG converter.")
    return tags


def linear_values(tags: DngTags, file: BinaryIO, opcodes: list[Opcode]) -> tuple[np.ndarray, np.ndarray]:
    """The whole image after these opcodes of its first list and its LinearizationTable, and each plane's white."""
    page = tags.page
    refuse_undecodable(page)
    table = tags.numbers("LinearizationTable").astype(np.uint16)
    # DNG has its own ways of using lossless JPEG, which LibRaw knows. It also applies the table, which must come last.
    is_for_libraw = page.compression == _LOSSLESS_JPEG and not (opcodes and table.size)
    pixels = _in_place(_decoded_by_libraw(file) if is_for_libraw else _decoded(page), tags)
    is_float = pixels.dtype.kind == "f"
    usual_white = 1 if is_float else int(table.max()) if table.size else 2**page.bitspersample - 1
    white = tags.numbers("WhiteLevel", usual_white)
    if opcodes:
        values = np.atleast_3d(pixels).astype(np.float32)
        planes = np.zeros((1, 1, 1), int) if pixels.ndim == 2 else site_planes(None, np.arange(3))
        apply_opcodes(values, opcodes, planes, table.size - 1 if table.size else float(white.max()))
        pixels = stored_as(values.reshape(pixels.shape), pixels.dtype)
    if table.size and not is_float and not is_for_libraw:
        pixels = table.take(pixels, mode="clip")
    return pixels, white


def stored_as(values: np.ndarray, dtype: Any) -> np.ndarray:
    """Rounded and clipped, if the dtype is an integer."""
    return (values if np.dtype(dtype).kind == "f" else np.rint(values).clip(0, np.iinfo(dtype).max)).astype(dtype)


def _decoded(page: Any) -> np.ndarray:
    pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
    return pixels.astype(np.float32, copy=False) if pixels.dtype.kind == "f" else pixels


def _decoded_by_libraw(file: BinaryIO) -> np.ndarray:
    import rawpy

    file.seek(0)
    with rawpy.imread(file) as raw:
        return np.array(raw.raw_image if raw.raw_image.ndim == 2 else raw.raw_image[..., :3])


def _in_place(pixels: np.ndarray, tags: DngTags) -> np.ndarray:
    """An interleaved image holds every n-th row or column first, which lets a mosaic compress as four pictures."""
    for axis, name in enumerate(("RowInterleaveFactor", "ColumnInterleaveFactor")):
        if (factor := int(tags.numbers(name, 1)[0])) > 1:
            stored_order = np.argsort(np.arange(pixels.shape[axis]) % factor, kind="stable")
            pixels = pixels.take(np.argsort(stored_order), axis)
    return pixels
