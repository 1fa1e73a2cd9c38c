"""The small JPEGs inside metadata. Each is redrawn in the bytes that it had, so every offset around it stays true."""

import io
import re
from dataclasses import replace
from itertools import islice

import numpy as np

from cc_sdk.limits import MAX_PIXELS
from cc_sdk.pictures.metadata import exif, gain_maps, jpeg_segments, xmp
from cc_sdk.pictures.picture import Metadata, Recolor
from cc_sdk.pictures.pillow_images import pixels_of, saved

_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc0\xc4\xdb\xdd\xe0-\xef\xfe]")
_MOST_PREVIEWS = 8
_QUALITIES = (95, 90, 85, 80, 75, 65, 50, 35, 20, 10, 1)


def with_new_previews(metadata: Metadata, recolor: Recolor) -> Metadata:
    """Metadata that hold for the new colours."""
    block = metadata.exif
    if block and exif.has_uncompressed_thumbnail(block):
        block = exif.edited(block, {}, keep_thumbnail=False)
    return replace(
        metadata,
        exif=block and redrawn(block, recolor),
        photoshop=metadata.photoshop and redrawn(metadata.photoshop, recolor),
        xmp=xmp.without(metadata.xmp, *xmp.ABOUT_THE_OLD_COLORS),
    )


def redrawn(content: bytes, recolor: Recolor) -> bytes:
    """`content` at the same length, with the previews in it recoloured."""
    from PIL import Image

    parts, done = [], 0
    for start in (match.start() for match in islice(_JPEG_START.finditer(content), _MOST_PREVIEWS)):
        if start < done or (pixels := decode_view(content[start:])) is None:
            continue
        image, length = Image.fromarray(recolor(pixels)), jpeg_segments.parts_of(content[start:]).end
        attempts = (saved(image, "JPEG", quality=quality, optimize=quality <= 90) for quality in _QUALITIES)
        parts += [content[done:start], next((new for new in attempts if len(new) <= length), b"").ljust(length, b"\0")]
        done = start + length
    return b"".join([*parts, content[done:]]) if parts else content


def decode_view(content: bytes) -> np.ndarray | None:
    """The pixels of the JPEG that `content` starts with, if it shows the scene.

    Gain maps, depth maps and masks do not, and nor do bytes that only happen to start as a JPEG does.
    """
    from PIL import JpegImagePlugin

    try:
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(content))
        if image.mode != "RGB" or image.width * image.height > MAX_PIXELS or gain_maps.is_gain_map(content):
            return None
        pixels = pixels_of(image)
    except (OSError, SyntaxError, ValueError):
        return None
    return pixels if np.ptp(pixels[::4, ::4], axis=2).any() else None
