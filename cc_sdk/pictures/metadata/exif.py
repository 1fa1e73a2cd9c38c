"""EXIF blocks. They are edited where they lie, because many makers' notes hold offsets into the block."""

import struct

from cc_sdk.pictures.metadata import directories as tiff
from cc_sdk.pictures.metadata.directories import Tag

PREFIX = b"Exif\0\0"
ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 274, 282, 283, 296
_STRIP_OFFSETS, _INTEROP_INDEX, _PIXEL_WIDTH, _PIXEL_HEIGHT = 273, 1, 40962, 40963
_INCH, _CENTIMETRE = 2, 3
# A maker's note keeps its offset up to here, which leaves it room in a JPEG segment.
_FARTHEST_NOTE = 2**15
# Description, make, model, date, artist and copyright.
_ABOUT_THE_SHOT = {270, 271, 272, 306, 315, 33432, tiff.EXIF_POINTER, tiff.GPS_POINTER}
# The maker's note, colour space, dimensions and filter pattern, and the storage tags that some writers put there.
_ABOUT_THE_SENSOR = {tiff.MAKER_NOTE, tiff.INTEROP_POINTER, 40961, _PIXEL_WIDTH, _PIXEL_HEIGHT, 41730, 259, 273, 279}


def bare(exif: bytes | None) -> bytes | None:
    """Without any prefix; None if it is no EXIF block."""
    while exif and exif.startswith(PREFIX):
        exif = exif[len(PREFIX) :]
    return exif if exif and len(exif) >= 14 and exif[:4] in (b"II*\0", b"MM\0*") else None


def first_tags(exif: bytes | None) -> dict[int, Tag]:
    return tiff.read_directory(exif)[0] if exif else {}


def orientation(exif: bytes | None) -> int:
    tag = first_tags(exif).get(ORIENTATION)
    code = int.from_bytes(tag.value, tiff.byte_order(exif)) if exif and tag else 1
    return code if 1 <= code <= 8 else 1


def dpi(exif: bytes | None) -> tuple[float, float] | None:
    tags = first_tags(exif)
    if not exif or not all(code in tags and len(tags[code].value) == 8 for code in (X_RESOLUTION, Y_RESOLUTION)):
        return None
    order = tiff.byte_order(exif)
    unit = int.from_bytes(tags[RESOLUTION_UNIT].value, order) if RESOLUTION_UNIT in tags else _INCH
    values = tags[X_RESOLUTION].value + tags[Y_RESOLUTION].value
    x, x_over, y, y_over = struct.unpack("<4L" if order == "little" else ">4L", values)
    scale = {_INCH: 1, _CENTIMETRE: 2.54}.get(unit)
    return (scale * x / x_over, scale * y / y_over) if scale and x and y and x_over and y_over else None


def states_adobe_rgb(exif: bytes | None) -> bool:
    """Cameras embed no profile, but mark Adobe RGB as the DCF standard's option file."""
    if not exif:
        return False
    interop = tiff.read_linked(exif, tiff.read_linked(exif, first_tags(exif), tiff.EXIF_POINTER), tiff.INTEROP_POINTER)
    return _INTEROP_INDEX in interop and interop[_INTEROP_INDEX].value.startswith(b"R03")


def with_orientation(exif: bytes | None, code: int) -> bytes | None:
    if orientation(exif) == code:
        return exif
    order = tiff.byte_order(exif or b"")
    return _with_tags(exif, {ORIENTATION: tiff.numbers_tag(tiff.SHORT, [code], order)})


def with_dpi(exif: bytes | None, resolution: tuple[float, float]) -> bytes:
    return _with_tags(exif, resolution_tags(resolution, tiff.byte_order(exif or b"")))


def resolution_tags(resolution: tuple[float, float], order: tiff.ByteOrder) -> dict[int, Tag]:
    x, y = (tiff.numbers_tag(tiff.RATIONAL, [min(round(100 * value), 2**32 - 1), 100], order) for value in resolution)
    return {X_RESOLUTION: x, Y_RESOLUTION: y, RESOLUTION_UNIT: tiff.numbers_tag(tiff.SHORT, [_INCH], order)}


def without_thumbnail(exif: bytes) -> bytes:
    return _with_tags(exif, {}, keep_thumbnail=False) if tiff.read_directory(exif)[1] else exif


def has_uncompressed_thumbnail(exif: bytes) -> bool:
    offset = tiff.read_directory(exif)[1]
    return 0 < offset < len(exif) and _STRIP_OFFSETS in tiff.read_directory(exif, offset)[0]


def gathered(source: bytes | tiff.InFile, tags: dict[int, Tag], leave_out: set[int] | None = None) -> bytes | None:
    """A compact block of `tags`, which are from the TIFF structure `source`, and of the directories they point to."""
    block = tiff.empty_tiff(tiff.byte_order(source))
    shot = tiff.read_linked(source, tags, tiff.EXIF_POINTER)
    shot = {code: tag for code, tag in shot.items() if code not in (leave_out or ())}
    if (note := shot.get(tiff.MAKER_NOTE)) and (
        offset := source[: _FARTHEST_NOTE + len(note.value)].find(note.value, 8)
    ) > 0:
        block += bytes(offset - len(block)) + note.value
        shot[tiff.MAKER_NOTE] = note._replace(offset=offset)
    tags = tiff.copy_linked({code: tag for code, tag in tags.items() if code != tiff.EXIF_POINTER}, source, block)
    if shot:
        offset = tiff.append_directory(block, tiff.copy_linked(shot, source, block, depth=1))
        tags[tiff.EXIF_POINTER] = tiff.numbers_tag(tiff.LONG, [offset], tiff.byte_order(block))
    tiff.set_first_directory(block, tiff.append_directory(block, tags))
    return bytes(block) if tags else None


def of_the_shot(source: bytes) -> bytes | None:
    """From a raw file built as a TIFF, or its EXIF block, what still holds for a picture developed from it."""
    tags = {code: tag for code, tag in first_tags(source).items() if code in _ABOUT_THE_SHOT}
    return gathered(source, tags, leave_out=_ABOUT_THE_SENSOR)


def _with_tags(exif: bytes | None, changes: dict[int, Tag], keep_thumbnail: bool = True) -> bytes:
    """A new first directory goes at the end, and all else stays in its place."""
    tags, thumbnail = tiff.read_directory(exif) if exif else ({}, 0)
    block = bytearray(exif or tiff.empty_tiff("big"))
    if (
        exif
        and keep_thumbnail
        and changes.keys() == {ORIENTATION}
        and _replace_entry(block, tags, changes[ORIENTATION])
    ):
        return bytes(block)
    tiff.set_first_directory(block, tiff.append_directory(block, tags | changes, thumbnail if keep_thumbnail else 0))
    return bytes(block)


def _replace_entry(block: bytearray, tags: dict[int, Tag], new: Tag) -> bool:
    """Change an orientation of the usual form where it stands, in the thumbnail's directory too."""
    order = tiff.byte_order(block)
    start = ORIENTATION.to_bytes(2, order) + tiff.SHORT.to_bytes(2, order) + (1).to_bytes(4, order)
    old = tags.get(ORIENTATION)
    if old is None or start + old.value not in block:
        return False
    block[:] = block.replace(start + old.value, start + new.value)
    return True
