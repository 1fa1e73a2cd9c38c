"""What the header of an AVIF or a HEIC says (ISO/IEC 23008-12). The libraries that decode them hand out only a part."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cc_sdk.pictures import color_space
from cc_sdk.pictures.metadata import exif, xmp
from cc_sdk.pictures.picture import Metadata, present
from cc_sdk.pictures.pillow_images import metadata_of

# The bytes before the first box inside these.
_PREAMBLES = {b"meta": 4, b"iref": 4, b"stsd": 8, b"av01": 78}
PROPERTIES, TRACK_PROPERTIES = b"meta/iprp/ipco/*", b"moov/trak/mdia/minf/stbl/stsd/av01/*"
_ALPHA, _DEPTH = (b"auxiliary:alpha", b"auxid:1"), (b"auxiliary:depth", b"auxid:2")


def boxes(content: bytes | memoryview, path: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """The name and content of each box at this path."""
    rest, (wanted, _, inner) = memoryview(content), path.partition(b"/")
    while len(rest) >= 8:
        size, name = struct.unpack_from(">L4s", rest)
        start, size = (16, int.from_bytes(rest[8:16])) if size == 1 else (8, size or len(rest))
        if wanted in (name, b"*"):
            body = rest[start:size]
            yield from boxes(body[_PREAMBLES.get(name, 0) :], inner) if inner else [(name, body)]
        rest = rest[max(size, start) :]


def first(content: bytes, path: bytes) -> bytes:
    return next((bytes(body) for _, body in boxes(content, path)), b"")


def properties(content: bytes, item: int | None = None) -> dict[bytes, bytes]:
    """Those of an image, by default the main one, over those of its first tile or its track. Code points are nclx."""
    item = int.from_bytes(first(content, b"meta/pitm")[4:]) if item is None else item
    tiles = [target for kind, source, target in _references(content) if (kind, source) == (b"dimg", item)]
    by_item = _properties_by_item(content)
    found = [*boxes(content, TRACK_PROPERTIES)][::-1] + [
        box for each in (*tiles[:1], item) for box in by_item.get(each, ())
    ]
    return {bytes(body[:4]) if name == b"colr" else name: bytes(body) for name, body in found}


def bit_depth(stated: dict[bytes, bytes]) -> int:
    if b"av1C" in stated:
        return {0b10: 10, 0b11: 12}.get(stated[b"av1C"][2] >> 5 & 0b11, 8)
    return 8 + (stated[b"hvcC"][17] & 0b111) if b"hvcC" in stated else 8


def has_alpha(content: bytes) -> bool:
    return any(mark in kind for kind in _auxiliary_kinds(content) for mark in _ALPHA)


def further_images(content: bytes) -> int:
    """How many there are beside the main one, but for tiles, thumbnails, masks and the HDR rendition."""
    references = _references(content)
    parts = {target if kind == b"dimg" else source for kind, source, target in references if kind != b"prem"}
    images = {item for item, found in _properties_by_item(content).items() if b"ispe" in dict(found)} - parts
    images.discard(int.from_bytes(first(content, b"meta/pitm")[4:]))
    return max(len(images) - first(content, b"meta/iinf").count(b"tmap"), 0)


def unread_names(content: bytes, has_gain_map: bool = False) -> tuple[str, ...]:
    kinds = [kind for kind in _auxiliary_kinds(content) if not any(mark in kind for mark in _ALPHA)]
    gain_maps = [kind for kind in kinds if b"gainmap" in kind]
    depths = [kind for kind in kinds if any(mark in kind for mark in _DEPTH)]
    tracks = [body[8:12] for _, body in boxes(content, b"moov/trak/mdia/hdlr")]
    return present({
        "the HDR gain map": not has_gain_map and (gain_maps or b"tmap" in first(content, b"meta/iinf")),
        "the depth map": depths,
        "the editing masks": len(kinds) > len(gain_maps + depths),
        "the motion photo's video": first(content, b"mpvd"),
        "the sound": b"soun" in tracks,
    })  # fmt: skip


def stated_color_space(profile: bytes | None, code_points: Sequence[Any]) -> color_space.ColorSpace:
    if code_points and not profile:
        return color_space.from_code_points(*code_points)
    return color_space.from_icc_profile(profile)


def upright_metadata(info: dict[Any, Any]) -> Metadata:
    """In these files only the container turns a picture. The EXIF and XMP data merely repeat it."""
    metadata = metadata_of(info)
    iptc = next((item["data"] for item in info.get("metadata", ()) if item["type"] == "iptc"), None)
    packet = xmp.with_value(metadata.xmp and metadata.xmp.rstrip(b"\0"), xmp.ORIENTATION, "1")
    return replace(metadata, exif=exif.with_orientation(metadata.exif, 1), xmp=packet, iptc=iptc)


def _auxiliary_kinds(content: bytes) -> list[bytes]:
    found = (*boxes(content, PROPERTIES), *boxes(content, TRACK_PROPERTIES))
    return [bytes(body) for name, body in found if name in (b"auxC", b"auxi")]


def _references(content: bytes) -> list[tuple[bytes, int, int]]:
    """The kind of each, the item that has it, and the item that it leads to."""
    width = 4 if first(content, b"meta/iref").startswith(b"\1") else 2
    return [
        (kind, int.from_bytes(body[:width]), int.from_bytes(body[at : at + width]))
        for kind, body in boxes(content, b"meta/iref/*")
        for at in range(width + 2, len(body), width)
    ]


def _properties_by_item(content: bytes) -> dict[int, list[tuple[bytes, memoryview]]]:
    listed, by_item = dict(enumerate(boxes(content, PROPERTIES), 1)), {}
    for _, table in boxes(content, b"meta/iprp/ipma"):
        id_bytes, index_bytes, at = 4 if table[0] else 2, 1 + (table[3] & 1), 8
        while at + id_bytes < len(table):
            item, start = int.from_bytes(table[at : at + id_bytes]), at + id_bytes + 1
            at = start + table[start - 1] * index_bytes
            # The top bit of an index marks the property as essential.
            indices = (int.from_bytes(table[each : each + index_bytes]) for each in range(start, at, index_bytes))
            by_item[item] = [listed[n] for index in indices if (n := index % 2 ** (8 * index_bytes - 1)) in listed]
    return by_item
