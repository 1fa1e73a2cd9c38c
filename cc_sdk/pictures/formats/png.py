"""PNG, 8- or 16-bit, still or animated. Pillow reads the chunks, but would cut 16-bit colour to 8."""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import cv2
import numpy as np

from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space, pillow_images
from cc_sdk.pictures.formats.png_pixels import SIGNATURE, Chunk, header, pixel_chunks, write_chunks
from cc_sdk.pictures.metadata import exif
from cc_sdk.pictures.picture import Metadata, Page, Picture, Recolor, Strips, Write

_ABOUT_COLOR = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"mDCV", b"cLLI")
_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
_XMP_KEY, _COMMENT_KEY = b"XML:com.adobe.xmp", b"Comment"
# ImageMagick, GIMP and Exiv2 write EXIF data as hexadecimal text.
_EXIF_KEYS = (b"Raw profile type exif", b"Raw profile type APP1")
_PALETTE, _RGB_BACKGROUND = 3, 6
_METRES_PER_INCH = 0.0254


def read(content: bytes, all_pages: bool) -> Picture:
    import imagecodecs
    from PIL import PngImagePlugin

    image = PngImagePlugin.PngImageFile(io.BytesIO(content))
    count = image.n_frames if all_pages else 1
    refuse_too_large(image.height, image.width, pages=count)
    chunks = [(name, bytes(data)) for name, data in _chunks(content) if name not in (b"IDAT", b"fdAT")]
    info, by_name = _info(chunks), dict(reversed(chunks))
    metadata, space = _metadata(info), _color_space(info, by_name.get(b"cICP"))
    bits, color_type = by_name[b"IHDR"][8:10]
    storage: dict[str, Any] = {
        "color": [chunk for chunk in chunks if chunk[0] in _ABOUT_COLOR],
        "is_palette": color_type == _PALETTE,
    }
    if count == 1:
        frames = [imagecodecs.png_decode(content)]
    elif bits == 16:
        frames = list(imagecodecs.apng_decode(content))
    else:
        frames = [page.pixels for page in pillow_images.frames_of(image, all_pages)]
    delays = [struct.unpack_from(">2H", data, 20) for name, data in chunks if name == b"fcTL"] if count > 1 else []
    # A first image with no delay is a still for viewers that do not animate.
    durations = [None] * (len(frames) - len(delays)) + [1000 * over / (under or 100) for over, under in delays]
    pages = [
        Page(pixels, space, metadata, exif.orientation(metadata.exif), duration_ms=duration, storage=storage)
        for pixels, duration in zip(frames, durations, strict=True)
    ]
    if len(by_name.get(b"bKGD", b"")) == _RGB_BACKGROUND:
        storage["background"] = {bits: [(b"bKGD", by_name[b"bKGD"])]}
    private = [chunk for chunk in chunks if _is_private(*chunk)]
    has_text = any(name in _TEXTS and not data.startswith(_COMMENT_KEY + b"\0") for name, data in private)
    return Picture(
        pages,
        plays=image.info.get("loop", 0) if count > 1 else None,
        private=private,
        private_names=("the PNG's text",) if has_text else (),
        unread_names=("the content credentials, which sign the old colours",) if b"caBX" in by_name else (),
    )


def writer(picture: Picture, _recolor: Recolor) -> Write:
    first = picture.pages[0]
    may_index = picture.plays is None and first.storage and first.storage["is_palette"]
    indexed = pillow_images.as_palette_image(first.pixels) if may_index else None
    image = Strips.of(first.pixels)
    chunks = _chunks(pillow_images.saved(indexed, "PNG")) if indexed else chain([header(image)], pixel_chunks(image))
    opening, pixels = next(chunks), (chunk for chunk in chunks if chunk[0] != b"IEND")
    described = [*(first.storage["color"] if first.storage else _color_chunks(first.color_space)), *_about(picture)]
    described += (first.storage or {}).get("background", {}).get(8 * first.pixels.itemsize, [])
    rest = pixels if picture.plays is None else _animation(picture, pixels)
    return lambda file: write_chunks(file, chain([opening], described, rest))


def _chunks(content: bytes) -> Iterator[tuple[bytes, Any]]:
    from PIL import PngImagePlugin

    file = io.BytesIO(content)
    stream, start, name = PngImagePlugin.ChunkStream(file), len(SIGNATURE), b""
    while name != b"IEND" and start + 8 <= len(content):
        file.seek(start)
        name, start, length = stream.read()
        yield name, memoryview(content)[start : start + length]
        start += length + 4


def _info(chunks: list[Chunk]) -> dict[Any, Any]:
    """What Pillow makes of the chunks, also of those behind the pixels, which it would reach only by decoding them."""
    from PIL import PngImagePlugin

    stream = PngImagePlugin.PngStream(io.BytesIO())
    for name, data in chunks:
        if name in (*_TEXTS, b"eXIf", b"pHYs", b"iCCP", b"sRGB", b"gAMA", b"cHRM"):
            stream.fp = io.BytesIO(data)
            stream.call(name, 0, len(data))
    return stream.im_info


def _metadata(info: dict[Any, Any]) -> Metadata:
    as_text = next((info[key.decode()] for key in _EXIF_KEYS if key.decode() in info), "")
    block = info.get("exif") or bytes.fromhex("".join(as_text.split()[2:]))
    packet = info.get("xmp") or info.get(_XMP_KEY.decode())
    return pillow_images.metadata_of(info | {"exif": block, "xmp": packet, "comment": info.get(_COMMENT_KEY.decode())})


def _color_space(info: dict[Any, Any], code_points: bytes | None) -> color_space.ColorSpace:
    """In the order of precedence of the PNG specification, third edition."""
    if code_points:
        return color_space.from_code_points(code_points[0], code_points[1], bool(code_points[3]))
    return pillow_images.stated_color_space(info)


def _is_private(name: bytes, data: bytes) -> bool:
    """A lower-case last letter says that a chunk stays true when the pixels change."""
    is_in_metadata = name == b"eXIf" or (name in _TEXTS and data.partition(b"\0")[0] in (_XMP_KEY, *_EXIF_KEYS))
    return (name[3:].islower() or name in (b"tIME", b"sCAL")) and not is_in_metadata


def _color_chunks(space: color_space.ColorSpace) -> list[Chunk]:
    if space.icc_profile:
        return [(b"iCCP", b"ICC profile\0\0" + zlib.compress(space.icc_profile))]
    if space.code_points and not space.is_srgb:
        return [(b"cICP", bytes([*space.code_points, 0, 1]))]
    return [(b"sRGB", b"\0")] if space.is_stated else []


def _about(picture: Picture) -> Iterator[Chunk]:
    metadata = picture.pages[0].metadata
    if metadata.exif:
        yield b"eXIf", metadata.exif
    if metadata.xmp:
        yield b"iTXt", _XMP_KEY + bytes(5) + metadata.xmp
    if picture.private is not None:
        yield from picture.private
        return
    if metadata.dpi:
        yield b"pHYs", struct.pack(">LLB", *(round(min(value, 1e6) / _METRES_PER_INCH) for value in metadata.dpi), 1)
    if metadata.comment:
        yield b"iTXt", _COMMENT_KEY + bytes(5) + metadata.comment.rstrip(b"\0").decode(errors="replace").encode()


def _animation(picture: Picture, first_pixels: Iterable[Chunk]) -> Iterator[Chunk]:
    """Each frame replaces the box in which it differs from the last. Pillow's writer has only 8 bits."""
    yield b"acTL", struct.pack(">2L", sum(page.duration_ms is not None for page in picture.pages), picture.plays)
    numbers = iter(range(2**31))
    for index, page in enumerate(picture.pages):
        # What lies under the first frame is empty.
        previous = picture.pages[index - 1] if index and picture.pages[index - 1].duration_ms is not None else None
        changed = (
            np.atleast_3d(page.pixels != previous.pixels).any(axis=2) if previous else np.ones(page.pixels.shape[:2])
        )
        left, top, width, height = cv2.boundingRect(np.array(changed, np.uint8)) if changed.any() else (0, 0, 1, 1)
        if page.duration_ms is not None:
            per_second = 1000 if page.duration_ms < 2**16 - 1 else 1
            delay = min(round(page.duration_ms * per_second / 1000), 2**16 - 1), per_second
            yield b"fcTL", struct.pack(">5L2H2B", next(numbers), width, height, left, top, *delay, 0, 0)
        if index == 0:
            yield from first_pixels
        else:
            parts = (data for _, data in pixel_chunks(Strips.of(page.pixels[top : top + height, left : left + width])))
            yield b"fdAT", b"".join([next(numbers).to_bytes(4), *parts])
