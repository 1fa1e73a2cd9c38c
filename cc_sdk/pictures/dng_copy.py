"""A DNG with another as-shot white balance."""

import io
from collections.abc import Sequence
from typing import Any

from cc_sdk.errors import CCError
from cc_sdk.pictures.metadata import directories

_DNG_VERSION, _AS_SHOT_NEUTRAL, _AS_SHOT_WHITE_XY = 50706, 50728, 50729
_DENOMINATOR = 1_000_000


def with_as_shot_neutral(dng: bytes, neutral: Sequence[float]) -> bytearray:
    """A copy in which only the tag's 24 bytes differ. A file that lacks the tag gets a new first directory."""
    import tifffile

    is_tiff = dng[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
    tags, following = directories.read_directory(dng) if is_tiff else ({}, 0)
    if _DNG_VERSION not in tags:
        raise CCError("Only a DNG can be copied with a new white balance. Convert a maker's raw file to DNG first.")
    numbers = [number for value in neutral for number in (round(value * _DENOMINATOR), _DENOMINATOR)]
    new = directories.numbers_tag(directories.RATIONAL, numbers, directories.byte_order(dng))
    copy, old = bytearray(dng), tags.get(_AS_SHOT_NEUTRAL)
    with tifffile.TiffFile(io.BytesIO(dng)) as tiff:
        offsets = {tag.code: tag.valueoffset for tag in tiff.pages.first.tags.values()}
    # A DNG states its white in one of the two ways, never in both.
    if old and old.kind == new.kind and len(old.value) == len(new.value) and _AS_SHOT_WHITE_XY not in tags:
        copy[offsets[_AS_SHOT_NEUTRAL] : offsets[_AS_SHOT_NEUTRAL] + len(new.value)] = new.value
    elif b"+" in dng[2:4]:
        raise CCError("A 64-bit DNG can be copied only if it has an AsShotNeutral tag. Received: one without.")
    else:
        kept = {code: tag._replace(offset=offsets.get(code)) for code, tag in tags.items() if code != _AS_SHOT_WHITE_XY}
        directories.set_first_directory(
            copy, directories.append_directory(copy, kept | {_AS_SHOT_NEUTRAL: new}, following)
        )
    return copy


def has_preview(dng: bytes) -> bool:
    """Whether it holds a finished colour picture beside the raw data."""
    import tifffile

    with tifffile.TiffFile(io.BytesIO(dng)) as tiff:
        images: list[Any] = [*tiff.pages, *(tiff.pages.first.pages or ())]
        return any(image.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR) for image in images)
