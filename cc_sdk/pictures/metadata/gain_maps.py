"""What describes the gain map that lifts a JPEG to HDR: Ultra HDR's XMP, ISO 21496-1, or Apple's own tags."""

import io
from typing import Any

from cc_sdk.pictures.metadata import directories, exif, xmp
from cc_sdk.pictures.metadata import jpeg_segments as segments
from cc_sdk.pictures.metadata.directories import EXIF_POINTER, MAKER_NOTE

_MARKS = (xmp.GAIN_MAP.encode(), segments.ISO_GAIN_MAP[1], b":aux:hdrgainmap")
NAMESPACES = (
    xmp.GAIN_MAP,
    "http://ns.apple.com/HDRGainMap/1.0/",
    "http://ns.apple.com/HDRToneMap/1.0/",
    "http://ns.apple.com/pixeldatainfo/1.0/",
)
_APPLE_NOTE, _HEADROOM, _GAIN = b"Apple iOS\0\0\1MM", 33, 48


def is_gain_map(jpeg: bytes) -> bool:
    return any(mark in content for _, content in segments.parts_of(jpeg).segments for mark in _MARKS)


def stripped(jpeg: bytes) -> bytes:
    """A gain map with nothing but its pixels and what says how to apply them."""
    found, image, _ = segments.parts_of(jpeg)
    packets = (segments.joined([segment], segments.XMP) for segment in found)
    kept = [part for each in filter(None, packets) for part in segments.split(segments.XMP, xmp.only(each, NAMESPACES))]
    kept += [each for each in found if segments.is_a(each, segments.ISO_GAIN_MAP, segments.ICC, segments.ADOBE)]
    return b"".join([segments.START_OF_IMAGE, segments.to_bytes(kept), *image])


def with_directory(packet: bytes | None, gain_map_bytes: int) -> bytes:
    """The main picture's XMP with the entry by which Android and browsers find the gain map."""
    item = '<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="{}" Item:Mime="image/jpeg"{}/></rdf:li>'
    items = item.format("Primary", "") + item.format("GainMap", f' Item:Length="{gain_map_bytes}"')
    return xmp.with_description(
        packet,
        f'xmlns:Container="{xmp.CONTAINER}" xmlns:Item="{xmp.CONTAINER}item/" xmlns:hdrgm="{xmp.GAIN_MAP}" '
        f'hdrgm:Version="1.0"><Container:Directory><rdf:Seq>{items}</rdf:Seq></Container:Directory></rdf:Description>',
    )


def apple_stops(block: bytes | None) -> float | None:
    """The strength of an iPhone's gain map, by Apple's article "Applying Apple HDR effect to your photos"."""
    if _HEADROOM not in (note := _apple_note(block)):
        return None
    # Older notes have only the first of the two.
    headroom, gain = float(note[_HEADROOM]), float(note.get(_GAIN, 0))
    if headroom < 1:
        return max(0, 1.8 - 20 * gain if gain <= 0.01 else 1.601 - 0.101 * gain)
    return max(0, 3 - 70 * gain if gain <= 0.01 else 2.303 - 0.303 * gain)


def apple_strength_alone(block: bytes | None) -> bytes | None:
    """An EXIF block with nothing but the two numbers that `apple_stops` reads, if `block` has them."""
    if _HEADROOM not in (note := _apple_note(block)):
        return None
    numbers = {code: (note.tagtype[code], note[code]) for code in (_HEADROOM, _GAIN) if code in note}
    shot = {
        MAKER_NOTE: (directories.UNDEFINED, _APPLE_NOTE + directories.encoded(numbers, exif.EMPTY, len(_APPLE_NOTE)))
    }
    start = len(exif.EMPTY)
    return exif.edited(
        exif.EMPTY + directories.encoded(shot, exif.EMPTY, start), {EXIF_POINTER: (directories.LONG, start)}
    )


def _apple_note(block: bytes | None) -> Any:
    note = exif.tags(block, EXIF_POINTER).get(MAKER_NOTE)
    if not isinstance(note, bytes) or not note.startswith(_APPLE_NOTE[:10]):
        return {}
    # Its offsets count from its own start, where a TIFF would have its header.
    return directories.read(io.BytesIO(exif.EMPTY[:8] + note[8:]), len(_APPLE_NOTE))
