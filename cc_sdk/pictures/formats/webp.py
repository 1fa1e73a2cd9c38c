"""WebP, still or animated. For stills imagecodecs has the pixels, of which Pillow would make four copies."""

import io
import re
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import numpy as np

from cc_sdk.pictures.formats.quality import matching_quality, pixel_bytes
from cc_sdk.pictures.picture import Page, Picture, Recolor, Write
from cc_sdk.pictures.pillow_images import frames_of, page_of, pages_saver

_LOSSLESS_CHUNK, _LOSSY_CHUNK = re.compile(rb"(?s)VP8L....\x2f"), re.compile(rb"(?s)VP8 .{7}\x9d\x01\x2a")
_NEW_QUALITY, _LOSSLESS_EFFORT = 95, 50
# The flags of the VP8X chunk, which opens a file that has any of these, and the length of the RIFF header before it.
_ICC, _ALPHA, _EXIF, _XMP, _ANIMATION = 32, 16, 8, 4, 2
_RIFF_BYTES, _VP8X_BYTES = 12, 18


def read(content: bytes, all_pages: bool) -> Picture:
    import imagecodecs
    from PIL import WebPImagePlugin

    image = WebPImagePlugin.WebPImageFile(io.BytesIO(content))
    is_lossless = all_pages and _LOSSLESS_CHUNK.search(content) and not _LOSSY_CHUNK.search(content)
    if _is_animation(content):
        pages = list(frames_of(image, all_pages))
    else:
        pages = [page_of(image, lambda: imagecodecs.webp_decode(content, hasalpha=image.mode == "RGBA"))]
    pages[0] = replace(pages[0], storage={"is_lossless": is_lossless, "bytes": pixel_bytes(content, pages[0])})
    return Picture(pages, plays=image.info["loop"] if len(pages) > 1 else None)


def writer(picture: Picture, _recolor: Recolor) -> Write:
    storage = picture.pages[0].storage
    if storage and storage["is_lossless"]:
        return pages_saver(picture, "WEBP", lossless=True, exact=True, quality=_LOSSLESS_EFFORT)
    return _lossy(picture, matching_quality(picture, storage["bytes"], _lossy) if storage else _NEW_QUALITY)


def _lossy(picture: Picture, quality: int) -> Write:
    if len(picture.pages) > 1 or picture.pages[0].is_grey:
        return pages_saver(picture, "WEBP", quality=quality)
    return partial(_write_still, picture.pages[0], quality)


def _is_animation(content: bytes) -> bool:
    return content.startswith(b"VP8X", _RIFF_BYTES) and bool(content[_RIFF_BYTES + 8] & _ANIMATION)


def _write_still(page: Page, quality: int, file: BinaryIO) -> None:
    """In the order of RFC 9649, section 2.7."""
    import imagecodecs

    encoded = bytes(imagecodecs.webp_encode(np.ascontiguousarray(page.pixels), quality, lossless=False, method=4))
    has_alpha = encoded.startswith(b"VP8X", _RIFF_BYTES)
    image = encoded[_RIFF_BYTES + _VP8X_BYTES * has_alpha :]
    profile, block, packet = page.color_space.icc_profile, page.metadata.exif, page.metadata.xmp
    flags = _ICC * bool(profile) | _ALPHA * has_alpha | _EXIF * bool(block) | _XMP * bool(packet)
    size = b"".join((side - 1).to_bytes(3, "little") for side in page.pixels.shape[1::-1])
    opening = _chunk(b"VP8X", flags.to_bytes(4, "little") + size) if flags else b""
    parts = [b"WEBP", opening, _chunk(b"ICCP", profile), image, _chunk(b"EXIF", block), _chunk(b"XMP ", packet)]
    file.write(_chunk(b"RIFF", b"".join(parts)))


def _chunk(name: bytes, content: bytes | None) -> bytes:
    return b"".join([name, len(content).to_bytes(4, "little"), content, bytes(len(content) % 2)]) if content else b""
