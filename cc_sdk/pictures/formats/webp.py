"""WebP, still or animated. For stills imagecodecs decodes the pixels, of which Pillow would make four copies."""

import io
from collections.abc import Iterator
from dataclasses import replace

import imagecodecs
from PIL import WebPImagePlugin

from cc_sdk.pictures.formats.quality import matching_quality, pixel_bytes
from cc_sdk.pictures.picture import Picture, Recolor, Write
from cc_sdk.pictures.pillow_images import frames_of, page_of, pages_saver

_NEW_QUALITY, _LOSSLESS_EFFORT = 95, 50
_UNDERSTOOD = {"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM", "ICCP", "EXIF", "XMP ", "C2PA"}


def read(content: bytes, all_pages: bool) -> Picture:

    image = WebPImagePlugin.WebPImageFile(io.BytesIO(content))
    chunks = set(_chunk_names(content))
    if "ANIM" in chunks:
        pages = list(frames_of(image, all_pages))
    else:
        pages = [page_of(image, lambda: imagecodecs.webp_decode(content, hasalpha=image.mode == "RGBA"))]
    pages[0] = replace(pages[0], storage={"is_lossless": "VP8 " not in chunks, "bytes": pixel_bytes(content, pages[0])})
    unread = tuple(f"the WebP chunk {name!a}" for name in sorted(chunks - _UNDERSTOOD))
    return Picture(pages, plays=image.info["loop"] if len(pages) > 1 else None, unread_names=unread)


def writer(picture: Picture, _recolor: Recolor) -> Write:
    storage = picture.pages[0].storage
    if storage and storage["is_lossless"]:
        return pages_saver(picture, "WEBP", lossless=True, exact=True, quality=_LOSSLESS_EFFORT)
    return _lossy(picture, matching_quality(picture, storage["bytes"], _lossy) if storage else _NEW_QUALITY)


def _lossy(picture: Picture, quality: int) -> Write:
    return pages_saver(picture, "WEBP", quality=quality)


def _chunk_names(content: bytes) -> Iterator[str]:
    """Neither library lists them (RFC 9649, section 2). A frame's own chunks follow its header of 24 bytes."""
    at, end = 12, min(len(content), 8 + int.from_bytes(content[4:8], "little"))
    while at + 8 <= end:
        name, length = content[at : at + 4].decode("latin-1"), int.from_bytes(content[at + 4 : at + 8], "little")
        yield from () if name == "ANMF" else [name]
        at += 24 if name == "ANMF" else 8 + length + length % 2
