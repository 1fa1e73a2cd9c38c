"""The tags of a DNG, or of another raw file built on TIFF, by the names in the DNG specification (chapter 4)."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from cc_sdk.errors import CCError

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
CFA = 32803
# tifffile's names for these would mean little to a photographer.
_OTHER_COMPRESSIONS = {9: "VC-5 (GoPro) or JBIG", 32766: "Sony's ARW 6", 34713: "Nikon's (probably High Efficiency)"}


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


def refuse_undecodable(stored: Any) -> None:
    """Raise if tifffile's page has no pixels, ends before they do, or has a compression that no library decodes."""
    import tifffile

    # Some writers overstate the length of uncompressed pixels.
    ends = (
        [stored.dataoffsets[0] + stored.nbytes]
        if stored.is_contiguous
        else np.add(stored.dataoffsets, stored.databytecounts)
    )
    if max(ends, default=np.inf) > stored.parent.filehandle.size:
        raise CCError("The file is damaged: it ends before its pixels do.")
    try:
        tifffile.TIFF.DECOMPRESSORS[stored.compression]
    except KeyError as error:
        if "imagecodecs" in str(error):
            raise
        raise _undecodable(stored.compression) from error


def why_not_decoded(tags: DngTags | None) -> CCError:
    """For a maker's raw file that LibRaw does not support. `tags` is its first directory."""
    pages = [tags.page, *(tags.page.pages or ())] if tags else []
    if mosaic := next((page for page in pages if page.photometric == CFA and page.compression != 1), None):
        return _undecodable(mosaic.compression)
    return CCError("LibRaw does not know this kind of raw file, or it is damaged. Try converting it to DNG.")


def _undecodable(code: int) -> CCError:
    name = _OTHER_COMPRESSIONS.get(code) or getattr(code, "name", f"number {code}")
    return CCError(f"The file's compression, {name}, cannot be decoded here. Convert it to an ordinary DNG or TIFF.")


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
