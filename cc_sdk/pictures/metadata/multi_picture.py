"""The index of the images behind a JPEG's main one (Multi-Picture Format, CIPA DC-007), as Ultra HDR uses it too."""

import struct

from cc_sdk.pictures.metadata import directories as tiff
from cc_sdk.pictures.metadata import exif

PREFIX = b"MPF\0"
_VERSION, _COUNT, _ENTRIES = 0xB000, 0xB001, 0xB002
_PRIMARY_IMAGE = 0x030000
_ENTRY_BYTES = 16
_KIND_MASK, _PREVIEW_KIND = 0xFF0000, 0x010000


def read_entries(index: bytes) -> list[tuple[bool, int, int]]:
    """For each image after the first: whether it is a preview, its length, and its offset from the index's start."""
    entries = struct.iter_unpack(_entry_format(index), _stored_entries(index)[_ENTRY_BYTES:])
    return [(kind & _KIND_MASK == _PREVIEW_KIND, length, offset) for kind, length, offset, _ in entries]


def with_places(index: bytes, places: list[tuple[int, int]]) -> bytes:
    """The index with a new length and offset for every image, the first included."""
    layout, old = _entry_format(index), _stored_entries(index)
    entries = zip(struct.iter_unpack(layout, old), places, strict=True)
    return index.replace(
        old, b"".join(struct.pack(layout, kind, *place, rest) for (kind, _, _, rest), place in entries), 1
    )


def index_of_two() -> bytes:
    """For a picture and its gain map, to be completed by `with_places`."""
    index = tiff.empty_tiff("big")
    tags = {
        _VERSION: tiff.Tag(tiff.UNDEFINED, b"0100"),
        _COUNT: tiff.numbers_tag(tiff.LONG, [2], "big"),
        # Some readers expect the directory right behind the header, and the entries behind the directory.
        _ENTRIES: tiff.Tag(tiff.UNDEFINED, _PRIMARY_IMAGE.to_bytes(4).ljust(2 * _ENTRY_BYTES, b"\0"), offset=50),
    }
    tiff.set_first_directory(index, tiff.append_directory(index, tags))
    return bytes(index + tags[_ENTRIES].value)


def ultra_hdr_description(gain_map_bytes: int) -> bytes:
    """The XMP by which Android and browsers find the gain map."""
    item = '<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="{}" Item:Mime="image/jpeg"{}/></rdf:li>'
    items = item.format("Primary", "") + item.format("GainMap", f' Item:Length="{gain_map_bytes}"')
    return (
        '<rdf:Description rdf:about="" xmlns:Container="http://ns.google.com/photos/1.0/container/"'
        ' xmlns:Item="http://ns.google.com/photos/1.0/container/item/"'
        ' xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0">'
        f"<Container:Directory><rdf:Seq>{items}</rdf:Seq></Container:Directory></rdf:Description>"
    ).encode()


def _stored_entries(index: bytes) -> bytes:
    tag = exif.first_tags(exif.bare(index)).get(_ENTRIES)
    return tag.value[: len(tag.value) // _ENTRY_BYTES * _ENTRY_BYTES] if tag else b""


def _entry_format(index: bytes) -> str:
    return "<4L" if tiff.byte_order(index) == "little" else ">4L"
