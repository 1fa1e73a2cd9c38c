"""WebP, still or animated."""

import io
import re
from dataclasses import replace

from cc_sdk.pictures.picture import Picture, Recolor
from cc_sdk.pictures.pillow_images import frames_of, saved_pages
from cc_sdk.pictures.quality import matching_quality, pixel_bytes

_LOSSLESS_CHUNK, _LOSSY_CHUNK = re.compile(rb"(?s)VP8L....\x2f"), re.compile(rb"(?s)VP8 .{7}\x9d\x01\x2a")
_NEW_QUALITY, _LOSSLESS_EFFORT = 95, 50


def read(content: bytes, all_pages: bool) -> Picture:
    from PIL import WebPImagePlugin

    image = WebPImagePlugin.WebPImageFile(io.BytesIO(content))
    is_lossless = all_pages and _LOSSLESS_CHUNK.search(content) and not _LOSSY_CHUNK.search(content)
    pages = list(frames_of(image, all_pages))
    pages[0] = replace(pages[0], storage={"is_lossless": is_lossless, "bytes": pixel_bytes(content, pages[0])})
    return Picture(pages, plays=image.info["loop"] if len(pages) > 1 else None)


def write(picture: Picture, _recolor: Recolor) -> bytes:
    storage = picture.pages[0].storage
    if storage and storage["is_lossless"]:
        return saved_pages(picture, "WEBP", lossless=True, exact=True, quality=_LOSSLESS_EFFORT)
    return _lossy(picture, matching_quality(picture, storage["bytes"], _lossy) if storage else _NEW_QUALITY)


def _lossy(picture: Picture, quality: int) -> bytes:
    return saved_pages(picture, "WEBP", quality=quality)
