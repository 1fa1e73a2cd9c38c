"""The segments in which a JPEG keeps its metadata. Pillow writes only those that it knows, and we keep them all."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from cc_sdk.pictures.metadata import exif

Segment = tuple[int, bytes]
"""A marker's second byte, and its content. A kind of segment is a Segment of its prefix alone."""

START_OF_IMAGE, _END_OF_IMAGE = b"\xff\xd8", 0xD9
JFIF = (0xE0, b"JFIF\0")
JFIF_PREVIEW = (0xE0, b"JFXX\0")
EXIF = (0xE1, exif.PREFIX)
XMP = (0xE1, b"http://ns.adobe.com/xap/1.0/\0")
EXTENDED_XMP = (0xE1, b"http://ns.adobe.com/xmp/extension/\0")
ICC = (0xE2, b"ICC_PROFILE\0")
MULTI_PICTURE = (0xE2, b"MPF\0")
ISO_GAIN_MAP = (0xE2, b"urn:iso:std:iso:ts:21496:-1\0")
FLASHPIX = (0xE2, b"FPXR\0")
JUMBF = (0xEB, b"JP")
PHOTOSHOP = (0xED, b"Photoshop 3.0\0")
ADOBE = (0xEE, b"Adobe")
COMMENT = (0xFE, b"")
_MOST_BYTES = 65533
# In compressed data, 0xFF is followed only by 0 or a restart marker (ITU-T T.81, B.1.1).
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")


class Parts(NamedTuple):
    segments: list[Segment]
    """The metadata."""
    image: list[Any]
    """The tables and the compressed pixels, as runs of bytes."""
    end: int


def parts_of(jpeg: bytes) -> Parts:
    """Of the first image in these bytes."""
    found, image, start, at = [], [], len(START_OF_IMAGE), 0
    while (match := _MARKER.search(jpeg, at)) and (marker := match[0][1]) != _END_OF_IMAGE:
        at = match.end() + int.from_bytes(jpeg[match.end() : match.end() + 2])
        if marker >= JFIF[0]:
            found.append((marker, jpeg[match.end() + 2 : at]))
            image.append(memoryview(jpeg)[start : match.start()])
            start = at
    end = match.end() if match else len(jpeg)
    return Parts(found, [*filter(len, image), memoryview(jpeg)[start:end]], end)


def is_a(segment: Segment, *kinds: Segment) -> bool:
    return any(segment[0] == marker and segment[1].startswith(prefix) for marker, prefix in kinds)


def joined(segments: Iterable[Segment], kind: Segment) -> bytes | None:
    return b"".join(segment[1][len(kind[1]) :] for segment in segments if is_a(segment, kind)) or None


def split(kind: Segment, data: bytes | None) -> list[Segment]:
    marker, prefix = kind
    step = _MOST_BYTES - len(prefix)
    return [(marker, prefix + data[start : start + step]) for start in range(0, len(data), step)] if data else []


def with_data(segments: list[Segment], kind: Segment, data: bytes | None) -> list[Segment]:
    """The segments of one kind replaced, where the first of them stood."""
    place = next((index for index, segment in enumerate(segments) if is_a(segment, kind)), len(segments))
    return [*segments[:place], *split(kind, data), *(other for other in segments[place:] if not is_a(other, kind))]


def to_bytes(segments: Iterable[Segment]) -> bytes:
    return b"".join(bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content for marker, content in segments)
