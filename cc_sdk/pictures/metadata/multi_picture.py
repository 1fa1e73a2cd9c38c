"""The index of the images behind a JPEG's main one (Multi-Picture Format, CIPA DC-007)."""

import struct

from cc_sdk.pictures.metadata import directories, exif
from cc_sdk.pictures.metadata.directories import LONG, UNDEFINED

_VERSION, _COUNT, _ENTRIES = 0xB000, 0xB001, 0xB002
_PRIMARY_IMAGE, _KIND_MASK, _PREVIEW_KIND = 0x030000, 0xFF0000, 0x010000
_ENTRY_BYTES = 16


def read_entries(index: bytes) -> list[tuple[bool, int, int]]:
    """For each image after the first: whether it is a preview, its length, and its offset from the index's start."""
    layout, table = _table(index)
    entries = struct.iter_unpack(layout, table[_ENTRY_BYTES:])
    return [(kind & _KIND_MASK == _PREVIEW_KIND, length, offset) for kind, length, offset, _ in entries]


def with_places(index: bytes, places: list[tuple[int, int]]) -> bytes:
    """The index with a new length and offset for every image, the first included."""
    layout, old = _table(index)
    entries = zip(struct.iter_unpack(layout, old), places, strict=True)
    return index.replace(old, b"".join(struct.pack(layout, entry[0], *place, entry[3]) for entry, place in entries), 1)


def index_of_two() -> bytes:
    """For a picture and its gain map. `with_places` completes it."""
    header, table = exif.EMPTY[:8], _PRIMARY_IMAGE.to_bytes(4).ljust(2 * _ENTRY_BYTES, b"\0")
    tags = {_VERSION: (UNDEFINED, b"0100"), _COUNT: (LONG, 2), _ENTRIES: (UNDEFINED, table)}
    return header + directories.encoded(tags, header, len(header))


def _table(index: bytes) -> tuple[str, bytes]:
    table = exif.tags(exif.bare(index)).get(_ENTRIES)
    whole = table[: len(table) // _ENTRY_BYTES * _ENTRY_BYTES] if isinstance(table, bytes) else b""
    return "<4L" if index.startswith(b"II") else ">4L", whole
