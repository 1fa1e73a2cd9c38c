"""A DNG's layout from its own tags (DNG 1.4, chapter 4). LibRaw rounds black levels and knows only some patterns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import MONOCHROME
from cc_sdk.frames.limits import refuse_too_large

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_CFA, _LINEAR_RAW = 32803, 34892
_JPEG_XL = 52546
_RATIONAL_TYPES = (5, 10)


@dataclass(frozen=True, eq=False)
class DngLayout:
    """What a `Frame` needs besides the decoded pixels. Patterns start at the corner of `active_area`."""

    active_area: tuple[slice, slice]
    cfa: np.ndarray | None
    black_level: np.ndarray
    float_white: float | None
    """The white level of a floating-point file, whose values LibRaw rescales to integers."""


def read_dng_layout(path: Path) -> DngLayout | None:
    """None if the file is not a DNG."""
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
        refuse_too_large(page.imagelength, page.imagewidth)
        if page.compression == _JPEG_XL:
            raise CCError("JPEG XL DNGs are not read. Save the file again with lossless JPEG compression.")
        if max(np.add(page.dataoffsets, page.databytecounts)) > tiff.filehandle.size:
            raise CCError("The file is damaged: it ends before its pixels do.")
        return _layout(page)


def _layout(page: Any) -> DngLayout:
    if page.photometric == _LINEAR_RAW and page.samplesperpixel == 1:
        raise CCError(MONOCHROME)
    top, left, bottom, right = _numbers(page, "ActiveArea", [0, 0, page.imagelength, page.imagewidth]).astype(int)
    repeat = _numbers(page, "BlackLevelRepeatDim", [1, 1]).astype(int)
    black = np.resize(_numbers(page, "BlackLevel", [0]), (*repeat, page.samplesperpixel))
    black = black + sum(_numbers(page, f"BlackLevelDelta{axis}", [0]).mean() for axis in "HV")
    cfa = None
    if page.photometric == _CFA:
        cfa = (
            _numbers(page, "CFAPattern", []).astype(int).reshape(_numbers(page, "CFARepeatPatternDim", []).astype(int))
        )
        # Each position of the pattern gets the mean of the black levels that fall on it.
        common = np.lcm(repeat, cfa.shape)
        tiled = np.tile(black[..., 0], common // repeat)
        black = tiled.reshape(np.column_stack([common // cfa.shape, cfa.shape]).ravel()).mean(axis=(0, 2))
    else:
        black = black.mean(axis=(0, 1))[:3]
    float_white = _numbers(page, "WhiteLevel", [1])[0] if page.sampleformat == 3 else None
    return DngLayout((slice(top, bottom), slice(left, right)), cfa, black, float_white)


def _numbers(page: Any, name: str, default: list[int]) -> np.ndarray:
    tag = page.tags.get(name)
    if tag is None:
        return np.array(default, float)
    values = np.array(list(tag.value) if isinstance(tag.value, bytes) else tag.value, float).ravel()
    return values[::2] / values[1::2] if tag.dtype in _RATIONAL_TYPES else values
