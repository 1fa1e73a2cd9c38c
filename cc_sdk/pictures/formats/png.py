"""PNG, 8- or 16-bit, still or animated. No library has both 16-bit colour and all chunks, so pypng joins the two."""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import png
from PIL import Image, PngImagePlugin

from cc_sdk.errors import CCError
from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space, pillow_images
from cc_sdk.pictures.metadata import exif
from cc_sdk.pictures.picture import Metadata, Page, Picture, Recolor, Write, present, written

Chunk = tuple[bytes, bytes]
_ABOUT_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT", b"IEND")
_ABOUT_COLOR = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"mDCV", b"cLLI", b"mDCv", b"cLLi")
# Hints on how the old pixels were stored, and the content credentials, which are named for every type of file.
_LEFT_OUT = (b"sBIT", b"hIST", b"sPLT", b"iDOT", b"bKGD", b"caBX")
_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
_XMP_KEY, _COMMENT_KEY = b"XML:com.adobe.xmp", b"Comment"
# ImageMagick, GIMP and Exiv2 write these as a name, a length and hexadecimal digits.
_HEX_KEYS = (b"Raw profile type exif", b"Raw profile type APP1", b"Raw profile type xmp")
_PALETTE, _RGB_BACKGROUND, _METRE = 3, 6, b"\1"
_METRES_PER_INCH = 0.0254
_MOST_TEXT_MB = 64
# Higher levels take several times as long, and save a photograph a few per cent.
_LEVEL = 2


def read(content: bytes, all_pages: bool) -> Picture:
    chunks = [chunk for chunk in _chunks(content) if chunk[0] not in (b"IDAT", b"fdAT")]
    by_name = dict(reversed(chunks))
    if b"IHDR" not in by_name:
        raise CCError("The file is damaged: it has no header.")
    width, height, bits, color_type = struct.unpack_from(">2L2B", by_name[b"IHDR"])
    delays = [struct.unpack_from(">2H", data, 20) for name, data in chunks if name == b"fcTL" and b"acTL" in by_name]
    refuse_too_large(height, width, pages=len(delays) or 1)
    frames = _frames(content, bits, is_animation=all_pages and bool(delays))
    # A first image with no delay is a still for viewers that do not animate.
    durations = [None, *(1000 * over / (under or 100) for over, under in delays if len(frames) > 1)][-len(frames) :]
    background = by_name.get(b"bKGD", b"")
    storage: dict[str, Any] = {
        "color": [chunk for chunk in chunks if chunk[0] in _ABOUT_COLOR],
        "background": {bits: [(b"bKGD", background)]} if len(background) == _RGB_BACKGROUND else {},
        "is_palette": color_type == _PALETTE,
    }
    metadata, space = _metadata(chunks), _color_space(by_name)
    pages = [
        Page(pixels, space, metadata, exif.orientation(metadata.exif), duration_ms=duration, storage=storage)
        for pixels, duration in zip(frames, durations, strict=True)
    ]
    others = [
        (name, data)
        for name, data in chunks
        if name not in (*_ABOUT_PIXELS, *_ABOUT_COLOR, *_LEFT_OUT, b"eXIf")
        and not (name in _TEXTS and _key(data) in (_XMP_KEY, *_HEX_KEYS))
    ]
    # A lower-case last letter says that a chunk stays true when the pixels change.
    private = [chunk for chunk in others if chunk[0][3:].islower() or chunk[0] in (b"tIME", b"sCAL", b"pCAL", b"sTER")]
    private_names = {
        "the PNG's text": any(name in _TEXTS and _key(data) != _COMMENT_KEY for name, data in private),
        "other programs' PNG chunks": any(name not in (*_TEXTS, b"pHYs", b"tIME") for name, _ in private),
    }
    return Picture(
        pages,
        plays=int.from_bytes(by_name[b"acTL"][4:]) if len(pages) > 1 else None,
        private=private,
        private_names=present(private_names),
        unread_names=tuple(f"the PNG chunk {chunk[0].decode()}" for chunk in others if chunk not in private),
    )


def writer(picture: Picture, _recolor: Recolor) -> Write:
    first = picture.pages[0]
    storage = first.storage or {"color": _color_chunks(first.color_space), "background": {}, "is_palette": False}
    described = [*storage["color"], *_about(first.metadata, picture.private)]
    if picture.plays is not None:
        return partial(_write, _animation(picture), described)
    if storage["is_palette"] and (indexed := pillow_images.as_palette_image(first.pixels)):
        return partial(_write, _chunks(pillow_images.saved(indexed, "PNG")), described)
    described += storage["background"].get(8 * first.pixels.itemsize, [])
    return lambda file: _write(_chunks(encoded(first.pixels)), described, file)


def encoded(pixels: np.ndarray) -> bytes:
    """A file of uint8 or uint16 pixels, and nothing else."""

    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), _LEVEL, filter=imagecodecs.PNG.FILTER.UP))


def _write(image: Iterator[Chunk], described: Iterable[Chunk], file: BinaryIO) -> None:

    png.write_chunks(file, chain([next(image)], described, image))


def _chunks(content: bytes) -> Iterator[Chunk]:

    reader, name = png.Reader(file=io.BytesIO(content)), b""
    # Whether the pixels are whole is for their decoder to say.
    with suppress(png.FormatError):
        while name != b"IEND":
            name, data = reader.chunk(lenient=True)
            yield name, data


def _frames(content: bytes, bits: int, is_animation: bool) -> list[np.ndarray]:

    if not is_animation:
        return [imagecodecs.png_decode(content)]
    if bits == 16:
        frames = imagecodecs.apng_decode(content)
        return list(frames) if frames.ndim == 4 else [frames]
    # Pillow refuses long texts.
    bare = written(partial(_write, (chunk for chunk in _chunks(content) if chunk[0] in _ABOUT_PIXELS), ()))
    return [page.pixels for page in pillow_images.frames_of(PngImagePlugin.PngImageFile(io.BytesIO(bare)), True)]


def _animation(picture: Picture) -> Iterator[Chunk]:

    frames, durations = [page.pixels for page in picture.pages], [page.duration_ms for page in picture.pages]
    if frames[0].dtype == np.uint8:
        first, *others = map(Image.fromarray, frames)
        timing = {"duration": [each for each in durations if each is not None], "default_image": durations[0] is None}
        options = {"save_all": True, "append_images": others, "loop": picture.plays, "compress_level": _LEVEL}
        yield from _chunks(pillow_images.saved(first, "PNG", **timing, **options))
        return
    # The only encoder with 16 bits gives all frames one delay, and repeats them for ever.
    delays = (struct.pack(">2H", min(round(each or 0), 2**16 - 1), 1000) for each in durations)
    for name, data in _chunks(bytes(imagecodecs.apng_encode(np.stack(frames), _LEVEL))):
        data = data[:4] + (picture.plays or 0).to_bytes(4) if name == b"acTL" else data
        yield name, data[:20] + next(delays) + data[24:] if name == b"fcTL" else data


def _key(data: bytes) -> bytes:
    return data.partition(b"\0")[0]


def _text(name: bytes, data: bytes) -> bytes:
    """What follows the key in a text or profile chunk."""
    rest = data.partition(b"\0")[2]
    if name == b"tEXt":
        return rest
    text = rest[2:].split(b"\0", 2)[-1] if name == b"iTXt" else rest[1:]
    if name == b"iTXt" and rest.startswith(b"\0"):
        return text
    try:
        text = zlib.decompressobj().decompress(text, _MOST_TEXT_MB * 10**6 + 1)
    except zlib.error:  # Viewers, too, skip a damaged chunk.
        return b""
    if len(text) > _MOST_TEXT_MB * 10**6:
        raise CCError(f"A PNG's profile, EXIF or XMP data may have up to {_MOST_TEXT_MB} MB. Received: more.")
    return text


def _from_hex(text: bytes) -> bytes:
    try:
        _, length, *lines = text.split()
        return bytes.fromhex(b"".join(lines)[: 2 * int(length)].decode())
    except ValueError:
        return b""


def _metadata(chunks: list[Chunk]) -> Metadata:
    by_name, by_key = dict(chunks), {_key(data): (name, data) for name, data in chunks if name in _TEXTS}
    packet, comment, *in_hex = (
        _text(*by_key[key]) if key in by_key else b"" for key in (_XMP_KEY, _COMMENT_KEY, *_HEX_KEYS)
    )
    block, older_block, older_packet = map(_from_hex, in_hex)
    # Pillow once wrote the block itself as a text.
    block = block or older_block or (_text(*by_key[b"exif"]) if b"exif" in by_key else b"")
    info = {"exif": by_name.get(b"eXIf") or block, "xmp": packet or older_packet}
    if comment and by_key[_COMMENT_KEY][0] != b"iTXt":
        comment = comment.decode("latin-1").encode()
    size = by_name.get(b"pHYs", b"")
    dpi = [each * _METRES_PER_INCH for each in struct.unpack(">2Lx", size)] if size[8:] == _METRE else None
    return pillow_images.metadata_of(info | {"comment": comment, "dpi": dpi})


def _color_space(by_name: dict[bytes, bytes]) -> color_space.ColorSpace:
    """In the order of precedence of the PNG specification, third edition."""
    if code_points := by_name.get(b"cICP"):
        return color_space.from_code_points(code_points[0], code_points[1], bool(code_points[3]))
    gamma, xy = (tuple(np.frombuffer(by_name.get(name, b""), ">u4") / 1e5) for name in (b"gAMA", b"cHRM"))
    info = {"icc_profile": b"iCCP" in by_name and _text(b"iCCP", by_name[b"iCCP"]), "chromaticity": xy}
    return pillow_images.stated_color_space(info | {"gamma": gamma and gamma[0], "srgb": by_name.get(b"sRGB")})


def _color_chunks(space: color_space.ColorSpace) -> list[Chunk]:
    if space.icc_profile:
        return [(b"iCCP", b"ICC profile\0\0" + zlib.compress(space.icc_profile))]
    if space.code_points and not space.is_srgb:
        return [(b"cICP", bytes([*space.code_points, 0, 1]))]
    return [(b"sRGB", b"\0")] if space.is_stated else []


def _about(metadata: Metadata, private: list[Chunk] | None) -> Iterator[Chunk]:
    if metadata.exif:
        yield b"eXIf", metadata.exif
    if metadata.xmp:
        yield b"iTXt", _XMP_KEY + bytes(5) + metadata.xmp
    if private is not None:
        yield from private
        return
    if metadata.dpi:
        yield b"pHYs", struct.pack(">LLc", *(round(min(each, 1e6) / _METRES_PER_INCH) for each in metadata.dpi), _METRE)
    if metadata.comment:
        yield b"iTXt", _COMMENT_KEY + bytes(5) + metadata.comment.rstrip(b"\0").decode(errors="replace").encode()
