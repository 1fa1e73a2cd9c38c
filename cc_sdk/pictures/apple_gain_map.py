"""An iPhone's HDR gain map, restated as an Ultra HDR one, so that a JPEG can carry it.

The formulas are those of Apple's article "Applying Apple HDR effect to your photos".
"""

import struct
from typing import Any

import numpy as np

from cc_sdk.pictures import directories, exif, xmp
from cc_sdk.pictures.color_space import bt709_to_linear
from cc_sdk.pictures.pillow_images import saved

_KIND = "urn:com:apple:photo:2020:aux:hdrgainmap"
_NOTE_PREFIX, _NOTE_DIRECTORY = b"Apple iOS\0", 14
_HEADROOM, _GAIN = 33, 48


def as_ultra_hdr(image: Any, block: bytes | None) -> bytes | None:
    """The gain map of a HEIC image as a JPEG, if it has one and its EXIF `block` says how strong it is."""
    from PIL import Image

    items, stops = image.info.get("aux", {}).get(_KIND), _headroom_stops(block) if block else None
    if not items or not stops:
        return None
    stored = image.get_aux_image(items[0])
    if stored.mode != "L" or (stored.size[0] > stored.size[1]) != (image.size[0] > image.size[1]):
        return None
    gains = 1 + (2**stops - 1) * bt709_to_linear(np.linspace(0, 1, 256))
    codes = np.rint(255 * np.log2(gains) / stops).astype(np.uint8)[np.asarray(stored)[:, : stored.size[0]]]
    description = (
        '<rdf:Description rdf:about="" xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"'
        f' hdrgm:GainMapMin="0" hdrgm:GainMapMax="{stops:.5f}" hdrgm:Gamma="1" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0"'
        f' hdrgm:HDRCapacityMin="0" hdrgm:HDRCapacityMax="{stops:.5f}" hdrgm:BaseRenditionIsHDR="False"/>'
    )
    return saved(Image.fromarray(codes), "JPEG", quality=90, xmp=xmp.with_description(None, description.encode()))


def _headroom_stops(block: bytes) -> float | None:
    note = directories.read_linked(block, exif.first_tags(block), directories.EXIF_POINTER).get(directories.MAKER_NOTE)
    if note is None or not note.value.startswith(_NOTE_PREFIX):
        return None
    # Offsets count from the start of the note, which has no TIFF header of its own.
    tags = directories.read_directory(bytes(directories.empty_tiff("big")) + note.value[8:], _NOTE_DIRECTORY)[0]
    if not all(code in tags and len(tags[code].value) == 8 for code in (_HEADROOM, _GAIN)):
        return None
    headroom, gain = (
        over / (under or 1) for over, under in (struct.unpack(">2l", tags[code].value) for code in (_HEADROOM, _GAIN))
    )
    if headroom < 1:
        return max(1.8 - 20 * gain if gain <= 0.01 else 1.601 - 0.101 * gain, 0)
    return max(3 - 70 * gain if gain <= 0.01 else 2.303 - 0.303 * gain, 0)
