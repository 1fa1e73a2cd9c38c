"""The small JPEGs inside metadata. Each is redrawn in the bytes that it had, so every offset around it stays true."""

import io
import re
from dataclasses import replace
from itertools import islice

import numpy as np

from cc_sdk.limits import MAX_PIXELS
from cc_sdk.pictures.metadata import exif, xmp
from cc_sdk.pictures.picture import Metadata, Recolor
from cc_sdk.pictures.pillow_images import pixels_of, saved

START_OF_IMAGE, END_OF_IMAGE = b"\xff\xd8", b"\xff\xd9"
GAIN_MAP_MARKS = (b"http://ns.adobe.com/hdr-gain-map/", b"urn:iso:std:iso:ts:21496", b":aux:hdrgainmap")
_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc0\xc4\xdb\xdd\xe0-\xef\xfe]")
_MOST_PREVIEWS = 8
_QUALITIES = (95, 90, 85, 80, 75, 65, 50, 35, 20, 10, 1)


def with_new_previews(metadata: Metadata, recolor: Recolor) -> Metadata:
    block = metadata.exif
    if block and exif.has_uncompressed_thumbnail(block):
        block = exif.without_thumbnail(block)
    return replace(
        metadata,
        exif=block and redrawn(block, recolor),
        photoshop=metadata.photoshop and redrawn(metadata.photoshop, recolor),
        xmp=metadata.xmp and xmp.without_previews(metadata.xmp),
    )


def redrawn(content: bytes, recolor: Recolor) -> bytes:
    """`content` at the same length, with the previews in it recoloured."""
    from PIL import Image

    parts, done = [], 0
    for start in (match.start() for match in islice(_JPEG_START.finditer(content), _MOST_PREVIEWS)):
        if start < done or not (found := decode_view(content[start:])):
            continue
        pixels, length = found
        image = Image.fromarray(recolor(pixels))
        attempts = (saved(image, "JPEG", quality=quality, optimize=quality <= 90) for quality in _QUALITIES)
        parts += [content[done:start], next((new for new in attempts if len(new) <= length), b"").ljust(length, b"\0")]
        done = start + length
    return b"".join([*parts, content[done:]]) if parts else content


def decode_view(content: bytes) -> tuple[np.ndarray, int] | None:
    """The pixels and the length of the JPEG that `content` starts with, if it shows the scene.

    Gain maps, depth maps and masks do not, and nor do bytes that only happen to start as a JPEG does.
    """
    from PIL import JpegImagePlugin

    file = io.BytesIO(content)
    try:
        image = JpegImagePlugin.JpegImageFile(file)
        length = content.index(END_OF_IMAGE, file.tell()) + len(END_OF_IMAGE)
        is_gain_map = any(mark in segment for _, segment in image.applist for mark in GAIN_MAP_MARKS)
        if is_gain_map or image.mode != "RGB" or image.width * image.height > MAX_PIXELS:
            return None
        pixels = pixels_of(image)
    except (OSError, SyntaxError, ValueError):
        return None
    return (pixels, length) if np.ptp(pixels[::4, ::4], axis=2).any() else None
