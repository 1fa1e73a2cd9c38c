"""A DNG with another as-shot white balance."""

import io
from collections.abc import Sequence
from typing import Any

from cc_sdk.errors import CCError
from cc_sdk.pictures.metadata import directories, xmp
from cc_sdk.pictures.metadata.directories import CREDENTIALS_TAG, RATIONAL, XMP, Edit, Tags
from cc_sdk.pictures.picture import CREDENTIALS, present

_AS_SHOT_NEUTRAL, _AS_SHOT_WHITE_XY = 50728, 50729
_DENOMINATOR = 1_000_000
_WHITE_BALANCE, _TEMPERATURE, _TINT = (
    f"{{{xmp.CAMERA_RAW}}}{name}" for name in ("WhiteBalance", "Temperature", "Tint")
)


def balanced_copy(dng: bytes, neutral: Sequence[float]) -> tuple[bytes, tuple[str, ...]]:
    """A copy with this AsShotNeutral, and the names of what it lacks. All else stays in its place."""
    import tifffile

    file = io.BytesIO(dng)
    tiff = tifffile.TiffFile(file) if dng[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+") else None
    if tiff is None or not tiff.pages.first.is_dng:
        raise CCError("Only a DNG can be copied with a new white balance. Convert a maker's raw file to DNG first.")
    pages: list[Any] = list(tiff.pages)
    tags, packet = pages[0].tags, directories.as_bytes(directories.read(file), XMP)
    signatures = [page.tags[CREDENTIALS_TAG] for page in pages if CREDENTIALS_TAG in page.tags]
    for tag in signatures:
        tag.overwrite(bytes(tag.count))
    new_packet, lost = _as_shot(packet)
    if new_packet != packet:
        tags[XMP].overwrite((new_packet or b"").ljust(tags[XMP].count), dtype=directories.BYTE)
    numbers = [round(value * _DENOMINATOR) for value in neutral]
    added: Tags = {}
    if _AS_SHOT_NEUTRAL in tags:
        tags[_AS_SHOT_NEUTRAL].overwrite([term for each in numbers for term in (each, _DENOMINATOR)], dtype=RATIONAL)
    else:
        added[_AS_SHOT_NEUTRAL] = RATIONAL, tuple(each / _DENOMINATOR for each in numbers)
    # A DNG states its white in one of the two ways, never in both.
    if added or signatures or _AS_SHOT_WHITE_XY in tags:
        if tiff.is_bigtiff:
            raise CCError("A 64-bit DNG can be copied only if it has an AsShotNeutral tag and no content credentials.")
        others = [Edit(page.offset, {}, [CREDENTIALS_TAG]) for page in pages[1:] if page.dataoffsets]
        directories.rechain(file, [Edit(pages[0].offset, added, [_AS_SHOT_WHITE_XY, CREDENTIALS_TAG]), *others])
    return file.getvalue(), tuple(dict.fromkeys(present({CREDENTIALS: signatures}) + lost))


def has_preview(dng: bytes) -> bool:
    """Whether it holds a finished colour picture beside the raw data."""
    import tifffile

    with tifffile.TiffFile(io.BytesIO(dng)) as tiff:
        images: list[Any] = [*tiff.pages, *(tiff.pages.first.pages or ())]
        return any(image.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR) for image in images)


def _as_shot(packet: bytes | None) -> tuple[bytes | None, tuple[str, ...]]:
    """Adobe's programs use AsShotNeutral only while their own setting is "As Shot"."""
    new = xmp.with_value(xmp.without(packet, _TEMPERATURE, _TINT, xmp.CREDENTIALS_LINK), _WHITE_BALANCE, "As Shot")
    names = {
        'the white balance set in Camera Raw (it is now "As Shot")': xmp.value(packet, _WHITE_BALANCE)
        not in (None, "As Shot"),
        CREDENTIALS: xmp.value(packet, xmp.CREDENTIALS_LINK) is not None,
        "the damaged XMP data": packet and not new,
    }
    return new, present(names)
