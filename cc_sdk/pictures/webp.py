"""WebP, still or animated."""

import io
import re

from cc_sdk.pictures.picture import Picture, Recolor
from cc_sdk.pictures.pillow_images import frames_of, saved_pages

_LOSSLESS_CHUNK, _LOSSY_CHUNK = re.compile(rb"(?s)VP8L....\x2f"), re.compile(rb"(?s)VP8 .{7}\x9d\x01\x2a")


def read(content: bytes, all_pages: bool) -> Picture:
    from PIL import WebPImagePlugin

    image = WebPImagePlugin.WebPImageFile(io.BytesIO(content))
    is_lossless = all_pages and _LOSSLESS_CHUNK.search(content) and not _LOSSY_CHUNK.search(content)
    # A lossy file does not state its quality. For a lossless one, the number is the encoder's effort.
    storage = {"lossless": True, "quality": 50, "exact": True} if is_lossless else {"quality": 90}
    pages = list(frames_of(image, all_pages, storage=storage))
    return Picture(pages, plays=image.info["loop"] if len(pages) > 1 else None)


def write(picture: Picture, _recolor: Recolor) -> bytes:
    return saved_pages(picture, "WEBP", **(picture.pages[0].storage or {"quality": 95}))
