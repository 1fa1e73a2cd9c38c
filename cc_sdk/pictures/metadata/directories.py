"""The directories of tags in a TIFF, a DNG or an EXIF block, read and encoded by Pillow."""

import io
from collections.abc import Collection, Sequence
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
EXIF_POINTER, GPS_POINTER, INTEROP_POINTER, MAKER_NOTE = 34665, 34853, 40965, 37500
XMP, IPTC, CREDENTIALS_TAG = 700, 33723, 52545
POINTERS = (EXIF_POINTER, GPS_POINTER, INTEROP_POINTER)
_OFFSET_TYPES, _ENTRY_BYTES = (13, 16), 12
# A maker's note keeps its offset up to here, which leaves it room in a JPEG segment.
_FARTHEST_NOTE = 2**15

Tags = dict[int, tuple[int, Any]]
"""The type and the value of each tag."""


class Edit(NamedTuple):
    """Tags to add to the directory at `offset`, and tags to remove from it."""

    offset: int
    added: Tags
    removed: Collection[int] = ()


def read(tiff: BinaryIO, offset: int | None = None) -> Any:
    """Pillow's directory at `offset`, by default the first. Its `next` is the offset of the following one."""
    directory = _empty(header := _bytes_at(tiff, 0, 16), is_big=b"+" in header[2:4])
    tiff.seek(directory.next if offset is None else offset)
    directory.next = 0
    directory.load(tiff)
    return directory


def linked(tiff: BinaryIO, directory: Any, pointer: int) -> Any:
    """The directory that one of the `POINTERS` leads to. It is empty if there is none."""
    offset = directory.get(pointer)
    return read(tiff, offset) if isinstance(offset, int) and 0 < offset < tiff.seek(0, io.SEEK_END) else {}


def as_bytes(directory: Any, code: int) -> bytes | None:
    """A block such as XMP or IPTC, which some programs store as text or as numbers."""
    value = directory.get(code)
    if isinstance(value, tuple | int):
        order = "<" if directory.prefix == b"II" else ">"
        return np.array(value).astype(order + ("u4" if directory.tagtype[code] == LONG else "u1")).tobytes()
    return value.encode("latin-1") if isinstance(value, str) else value


def encoded(tags: Tags, header: bytes, offset: int) -> bytes:
    """A directory and its values, for this offset in a file with this header."""
    directory = _empty(header)
    for code, (kind, value) in tags.items():
        # Pillow reads text as Latin-1, but would write it as ASCII.
        directory.tagtype[code], directory[code] = kind, value.encode("latin-1") if isinstance(value, str) else value
    return directory.tobytes(offset)


def copied(source: BinaryIO, directory: Any, target: BinaryIO, leave_out: Collection[int]) -> Tags:
    """The tags of `directory` as they must be in `target`, to which its EXIF and GPS directories are appended."""
    tags: Tags = {}
    for code in sorted(set(directory).difference(leave_out)):
        if code not in POINTERS and directory.tagtype[code] not in _OFFSET_TYPES:
            tags[code] = directory.tagtype[code], directory[code]
        elif code in POINTERS and (
            inner := copied(source, linked(source, directory, code), target, {*leave_out, code})
        ):
            tags[code] = LONG, _append(target, inner, _offset_that_keeps_the_note(source, inner))
    return tags


def rechain(tiff: BinaryIO, edits: Sequence[Edit], following: int = 0) -> None:
    """Make these the file's directories. No library edits one without moving the values that others point to."""
    for offset, added, removed in reversed(edits):
        old = _entries(tiff, offset)
        new = {code: entry for code, entry in old.items() if code not in removed} | _entries(tiff, _append(tiff, added))
        start = offset if old and len(new) <= len(old) else _even_end(tiff)
        order = _byte_order(tiff)
        tiff.seek(start)
        tiff.writelines([len(new).to_bytes(2, order), *map(new.__getitem__, sorted(new)), following.to_bytes(4, order)])
        following = start
    order = _byte_order(tiff)
    tiff.seek(4)
    tiff.write(following.to_bytes(4, order))


def _empty(header: bytes, is_big: bool = False) -> Any:
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    # The raw files of Olympus and Panasonic have a header of their own. Outside its known groups of tags, Pillow
    # leaves the number of values as it is.
    usual = b"II+\0" + header[4:16] if is_big else b"II*\0" + header[4:8]
    return ImageFileDirectory_v2(usual, prefix=header[:2], group=0)


def _append(tiff: BinaryIO, tags: Tags, least_offset: int = 0) -> int:
    offset = max(_even_end(tiff), least_offset)
    content = encoded(tags, _bytes_at(tiff, 0, 8), offset)
    tiff.seek(offset)
    tiff.write(content)
    return offset


def _offset_that_keeps_the_note(source: BinaryIO, tags: Tags) -> int:
    """Many makers' notes hold offsets from the start of the file, so they can only be read where they were."""
    note = tags.get(MAKER_NOTE, (0, None))[1]
    if not isinstance(note, bytes):
        return 0
    start = _bytes_at(source, 0, _FARTHEST_NOTE + len(note))
    return start.find(note, 8) - encoded(tags, start, 0).find(note)


def _entries(tiff: BinaryIO, offset: int) -> dict[int, bytes]:
    order = _byte_order(tiff)
    entries = [tiff.read(_ENTRY_BYTES) for _ in range(int.from_bytes(_bytes_at(tiff, offset, 2), order))]
    return {int.from_bytes(entry[:2], order): entry for entry in entries if len(entry) == _ENTRY_BYTES}


def _byte_order(tiff: BinaryIO) -> Literal["little", "big"]:
    return "little" if _bytes_at(tiff, 0, 2) == b"II" else "big"


def _even_end(tiff: BinaryIO) -> int:
    return (tiff.seek(0, io.SEEK_END) + 1) // 2 * 2


def _bytes_at(tiff: BinaryIO, offset: int, count: int) -> bytes:
    tiff.seek(offset)
    return tiff.read(count)
