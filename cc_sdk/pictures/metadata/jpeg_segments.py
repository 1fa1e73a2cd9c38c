"""The segments in which a JPEG keeps its metadata: each is a marker, a prefix that names it, and the data."""

from collections.abc import Iterable
from dataclasses import replace

from cc_sdk.pictures.metadata import directories, exif, multi_picture, photoshop
from cc_sdk.pictures.picture import Metadata, Page

Segment = tuple[int, bytes]
"""A marker's second byte, and its content. A kind of segment is a Segment of the prefix alone."""

JFIF = (0xE0, b"JFIF\0")
JFIF_PREVIEW = (0xE0, b"JFXX\0")
EXIF = (0xE1, exif.PREFIX)
XMP = (0xE1, b"http://ns.adobe.com/xap/1.0/\0")
EXTENDED_XMP = (0xE1, b"http://ns.adobe.com/xmp/extension/\0")
ICC = (0xE2, b"ICC_PROFILE\0")
MULTI_PICTURE = (0xE2, multi_picture.PREFIX)
ISO_GAIN_MAP = (0xE2, b"urn:iso:std:iso:ts:21496:-1\0")
FLASHPIX = (0xE2, b"FPXR\0")
JUMBF = (0xEB, b"JP")
PHOTOSHOP = (0xED, b"Photoshop 3.0\0")
ADOBE = (0xEE, b"Adobe")
COMMENT = (0xFE, b"")
_MOST_BYTES = 65533


def from_pillow(applist: Iterable[tuple[str, bytes]]) -> list[Segment]:
    return [(COMMENT[0] if name == "COM" else 0xE0 + int(name[3:]), content) for name, content in applist]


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


def within_limits(metadata: Metadata) -> tuple[Metadata, list[str]]:
    """Cut to what one segment each can hold, since few programs read more; and the names of what had to go."""
    lost = []
    if (block := metadata.exif) and not _fits(EXIF, block):
        tags = exif.first_tags(block)
        metadata = replace(metadata, exif=exif.gathered(block, tags))
        if not _fits(EXIF, metadata.exif):
            metadata = replace(metadata, exif=exif.gathered(block, tags, leave_out={directories.MAKER_NOTE}))
            lost = ["the maker's note"]
        if not _fits(EXIF, metadata.exif):
            metadata, lost = replace(metadata, exif=exif.of_the_shot(block)), ["EXIF data over 64 kB"]
        if not _fits(EXIF, metadata.exif):
            metadata = replace(metadata, exif=None)
    if metadata.xmp and not _fits(XMP, metadata.xmp):
        # Editors pad a packet with blanks.
        packet = b"\n".join(line for line in metadata.xmp.splitlines() if line.strip())
        metadata = replace(metadata, xmp=packet if _fits(XMP, packet) else None)
        lost += [] if metadata.xmp else ["XMP data over 64 kB"]
    return metadata, lost


def for_page(page: Page) -> list[Segment]:
    """All that a new JPEG says about a page."""
    metadata, profile = page.metadata, page.color_space.icc_profile or b""
    unit, density = (1, metadata.dpi) if metadata.dpi else (0, (1, 1))
    jfif = bytes([1, 1, unit]) + b"".join(min(max(round(value), 1), 65535).to_bytes(2) for value in density) + bytes(2)
    step = _MOST_BYTES - len(ICC[1]) - 2
    parts = [profile[start : start + step] for start in range(0, len(profile), step)]
    return [
        *split(JFIF, jfif),
        *split(EXIF, metadata.exif),
        *split(XMP, metadata.xmp),
        *((ICC[0], ICC[1] + bytes([number, len(parts)]) + part) for number, part in enumerate(parts, 1)),
        *split(PHOTOSHOP, photoshop.with_iptc(metadata.photoshop, metadata.iptc)),
        *split(COMMENT, metadata.comment),
    ]


def _fits(kind: Segment, data: bytes | None) -> bool:
    return len(split(kind, data)) <= 1
