"""The HDR gain map of an iPhone's or a Samsung's HEIC as an Ultra HDR one, so that a JPEG can carry it.

Apple's formulas are those of its article "Applying Apple HDR effect to your photos".
"""

import re
import struct
from typing import Any

import cv2
import numpy as np

from cc_sdk.pictures.color_space import bt709_to_linear
from cc_sdk.pictures.metadata import directories, exif, xmp
from cc_sdk.pictures.picture import Page
from cc_sdk.pictures.pillow_images import saved

_APPLE, _SAMSUNG = "urn:com:apple:photo:2020:aux:hdrgainmap", "urn:com:samsung:photo:2024:aux:hdrgainmap"
_NOTE_PREFIX, _NOTE_DIRECTORY = b"Apple iOS\0", 14
_HEADROOM, _GAIN = 33, 48
_PROPERTY = re.compile(rb'hdrgm:(\w+)="([\w.+-]+)"')
_GRID = (32, 32)


def as_ultra_hdr(content: bytes, image: Any, page: Page) -> bytes | None:
    """The gain map of the file's main `image` as a JPEG, if there is one and the file says how strong it is."""
    from PIL import Image

    items, table = image.info.get("aux", {}), np.arange(256, dtype=np.uint8)
    if _APPLE in items and page.metadata.exif and (stops := _headroom_stops(page.metadata.exif)):
        gains = 1 + (2**stops - 1) * bt709_to_linear(table / 255)
        item, table = items[_APPLE][0], np.rint(255 * np.log2(gains) / stops).astype(np.uint8)
        properties = {"Version": "1.0", "OffsetSDR": "0", "OffsetHDR": "0"}
        properties |= dict.fromkeys(("GainMapMax", "HDRCapacityMax"), f"{stops:.5f}")
    elif _SAMSUNG in items:
        # libheif does not hand out an auxiliary image's XMP packet, which is stored as plain text.
        item, properties = (
            items[_SAMSUNG][0],
            {key.decode(): value.decode() for key, value in _PROPERTY.findall(content)},
        )
    else:
        return None
    try:
        stored = image.get_aux_image(item)
        codes = np.asarray(stored)[:, : stored.size[0]]
    except (ValueError, RuntimeError, EOFError):
        return None
    if "GainMapMax" not in properties or codes.dtype != np.uint8 or not _is_turned_as(codes, page.pixels):
        return None
    attributes = " ".join(f'hdrgm:{key}="{value}"' for key, value in properties.items())
    description = f'<rdf:Description rdf:about="" xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" {attributes}/>'
    return saved(
        Image.fromarray(table[codes]), "JPEG", quality=90, xmp=xmp.with_description(None, description.encode())
    )


def _is_turned_as(gain_map: np.ndarray, pixels: np.ndarray) -> bool:
    """Each image of a file has its own turn, which a writer may leave out. Gains follow the picture's brightness."""
    if (gain_map.shape[0] > gain_map.shape[1]) != (pixels.shape[0] > pixels.shape[1]):
        return False
    gains, brightness = (
        np.atleast_3d(cv2.resize(each, _GRID, interpolation=cv2.INTER_AREA)).mean(axis=2) for each in (gain_map, pixels)
    )
    return bool(np.sum(gains * brightness) >= np.sum(gains[::-1, ::-1] * brightness))


def _headroom_stops(block: bytes) -> float | None:
    note = directories.read_linked(block, exif.first_tags(block), directories.EXIF_POINTER).get(directories.MAKER_NOTE)
    if note is None or not note.value.startswith(_NOTE_PREFIX):
        return None
    # Offsets count from the start of the note, which has no TIFF header of its own.
    tags = directories.read_directory(bytes(directories.empty_tiff("big")) + note.value[8:], _NOTE_DIRECTORY)[0]
    # Older notes have only the first of the two.
    tags.setdefault(_GAIN, directories.numbers_tag(directories.RATIONAL, [0, 1], "big"))
    if not all(code in tags and len(tags[code].value) == 8 for code in (_HEADROOM, _GAIN)):
        return None
    headroom, gain = (
        over / (under or 1) for over, under in (struct.unpack(">2l", tags[code].value) for code in (_HEADROOM, _GAIN))
    )
    if headroom < 1:
        return max(1.8 - 20 * gain if gain <= 0.01 else 1.601 - 0.101 * gain, 0)
    return max(3 - 70 * gain if gain <= 0.01 else 2.303 - 0.303 * gain, 0)
