"""EXIF blocks. They are passed on as bytes and edited in place, because many makers' notes hold offsets into them."""

import io
from collections.abc import Collection
from typing import Any, BinaryIO

from cc_sdk.pictures.metadata import directories
from cc_sdk.pictures.metadata.directories import EXIF_POINTER, INTEROP_POINTER, RATIONAL, SHORT, Edit, Tags

PREFIX = b"Exif\0\0"
EMPTY = b"MM\0*\0\0\0\x08" + bytes(6)
ORIENTATION, _X_RESOLUTION, _Y_RESOLUTION, _RESOLUTION_UNIT = 274, 282, 283, 296
STRIP_OFFSETS, _INTEROP_INDEX = 273, 1
_INCH, _CENTIMETRE = 2, 3
# Description, make, model, date, artist and copyright.
_ABOUT_THE_SHOT = {270, 271, 272, 306, 315, 33432, EXIF_POINTER, directories.GPS_POINTER}
# The maker's note, colour space, dimensions and filter pattern, and the storage tags that some writers put there.
_ABOUT_THE_SENSOR = {directories.MAKER_NOTE, INTEROP_POINTER, 40961, 40962, 40963, 41730, 259, STRIP_OFFSETS, 279}


def bare(exif: bytes | None) -> bytes | None:
    """The block without any prefix, or None if it is not an EXIF block."""
    while exif and exif.startswith(PREFIX):
        exif = exif[len(PREFIX) :]
    return exif if exif and len(exif) >= len(EMPTY) and exif[:4] in (b"II*\0", b"MM\0*") else None


def tags(exif: bytes | None, *pointers: int) -> Any:
    """The values in the first directory, or in the one that these pointers lead to."""
    if not exif:
        return {}
    directory = directories.read(file := io.BytesIO(exif))
    for pointer in pointers:
        directory = directories.linked(file, directory, pointer)
    return directory


def orientation(exif: bytes | None) -> int:
    code = tags(exif).get(ORIENTATION)
    return int(code) if code in range(1, 9) else 1


def dpi(exif: bytes | None) -> tuple[float, float] | None:
    found = tags(exif)
    scale = {_INCH: 1, _CENTIMETRE: 2.54}.get(found.get(_RESOLUTION_UNIT, _INCH), 0)
    try:
        x, y = (scale * float(found[code]) for code in (_X_RESOLUTION, _Y_RESOLUTION))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    return (x, y) if x > 0 and y > 0 else None


def states_adobe_rgb(exif: bytes | None) -> bool:
    """Cameras embed no profile, but mark Adobe RGB as the DCF standard's option file."""
    return tags(exif, EXIF_POINTER, INTEROP_POINTER).get(_INTEROP_INDEX) in ("R03", b"R03\0")


def edited(exif: bytes | None, added: Tags, removed: Collection[int] = (), *, keep_thumbnail: bool = True) -> bytes:
    first = directories.read(file := io.BytesIO(exif or EMPTY))
    directories.rechain(file, [Edit(first.offset, added, removed)], first.next if keep_thumbnail else 0)
    return file.getvalue()


def with_orientation(exif: bytes | None, code: int) -> bytes | None:
    """A thumbnail goes if the code changes, since it is not turned with the picture."""
    return exif if orientation(exif) == code else edited(exif, {ORIENTATION: (SHORT, code)}, keep_thumbnail=False)


def with_dpi(exif: bytes | None, resolution: tuple[float, float]) -> bytes:
    x, y = ((RATIONAL, round(value, 2)) for value in resolution)
    return edited(exif, {_X_RESOLUTION: x, _Y_RESOLUTION: y, _RESOLUTION_UNIT: (SHORT, _INCH)})


def has_uncompressed_thumbnail(exif: bytes) -> bool:
    offset = tags(exif).next
    return 0 < offset < len(exif) and STRIP_OFFSETS in directories.read(io.BytesIO(exif), offset)


def gathered(source: BinaryIO, directory: Any, leave_out: Collection[int] = ()) -> bytes | None:
    """A new block of a directory of `source`, and of those that it points to."""
    source.seek(0)
    # A maker's note may be in the byte order of its file.
    block = io.BytesIO(b"II*\0\x08\0\0\0" + bytes(6) if source.read(2) == b"II" else EMPTY)
    found = directories.copied(source, directory, block, {*leave_out, STRIP_OFFSETS})
    return edited(block.getvalue(), found) if found else None


def of_the_shot(source: bytes) -> bytes | None:
    """From a raw file built as a TIFF, or from an EXIF block, what still holds for a picture developed from it."""
    first = tags(source)
    for code in set(first) - _ABOUT_THE_SHOT:
        del first[code]
    return gathered(io.BytesIO(source), first, _ABOUT_THE_SENSOR)
