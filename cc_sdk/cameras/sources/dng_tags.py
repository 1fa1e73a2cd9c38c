"""The tags of a DNG, or of another raw file built on TIFF, by the names in the DNG specification (chapter 4)."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# tifffile knows the rest by name.
_CODES = {
    "SubTileBlockSize": 50974,
    "RowInterleaveFactor": 50975,
    "CalibrationIlluminant3": 52529,
    "CameraCalibration3": 52530,
    "ColorMatrix3": 52531,
    "ColumnInterleaveFactor": 52547,
}
_RATIONAL_TYPES = (5, 10)


class DngTags:
    """One directory of an open file. `page` is tifffile's."""

    def __init__(self, page: Any) -> None:
        self.page = page
        # tifffile would search them all for each name.
        self._by_name = {tag.name: tag for tag in reversed(page.tags.values())}

    def __contains__(self, name: str) -> bool:
        return self._tag(name) is not None

    def value(self, name: str) -> Any:
        """Text, bytes or a number as stored, rationals divided out, or None."""
        tag = self._tag(name)
        return None if tag is None else self.numbers(name) if tag.dtype in _RATIONAL_TYPES else tag.value

    def numbers(self, name: str, *default: float) -> np.ndarray:
        """A flat float array."""
        tag = self._tag(name)
        if tag is None:
            return np.array(default, float)
        values = np.array(list(tag.value) if isinstance(tag.value, bytes) else tag.value, float).ravel()
        if tag.dtype not in _RATIONAL_TYPES:
            return values
        if len(values) < 2 * tag.count:
            # tifffile reads only half of a long list of rationals.
            tiff = self.page.parent
            tiff.filehandle.seek(tag.valueoffset)
            values = tiff.filehandle.read_array(tiff.byteorder + tag.dataformat[-1], 2 * tag.count)
        with np.errstate(all="ignore"):
            return values[::2] / values[1::2]

    def _tag(self, name: str) -> Any:
        return self.page.tags.get(_CODES[name]) if name in _CODES else self._by_name.get(name)


@contextmanager
def first_directory(file: BinaryIO) -> Iterator[DngTags | None]:
    """None for a file that is not a TIFF, or whose first directory is damaged."""
    import tifffile

    file.seek(0)
    try:
        tiff = tifffile.TiffFile(file)
        tags = DngTags(tiff.pages.first)
    except Exception:  # tifffile raises all kinds on other formats. LibRaw then has its say.
        yield None
        return
    with tiff:
        yield tags
