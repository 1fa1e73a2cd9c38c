"""TIFF: integers or floats, with all its pages and tags."""

from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, Literal

import cv2
import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space, pillow_images
from cc_sdk.pictures.metadata import directories, exif
from cc_sdk.pictures.metadata.directories import InFile, Tag
from cc_sdk.pictures.picture import Metadata, Page, Picture, Recolor, Strips, Write, row_strips

_XMP, _IPTC, _PHOTOSHOP, _ICC, _LAYERS, _CREDENTIALS = 700, 33723, 34377, 34675, 37724, 52545
_DESCRIPTION, _SUB_DIRECTORIES = 270, 330
# The tags that say how the pixels are stored, and those with offsets that a new file would make wrong.
_ABOUT_STORAGE = {
    *(254, 255, 256, 257, 258, 259, 262, 263, 266, 273, 277, 278, 279, 280, 281, 284, 288, 289, 292, 293, 317, 320),
    *(322, 323, 324, 325, _SUB_DIRECTORIES, 332, 333, 334, 336, 338, 339, 340, 341, 347, 400, *range(512, 522)),
    *(529, 530, 531, 532, 32997, 32998),
}
_NOT_EXIF = {*_ABOUT_STORAGE, _XMP, _IPTC, _PHOTOSHOP, _ICC, _LAYERS, _CREDENTIALS}
_KEPT_COMPRESSIONS = ("NONE", "LZW", "ADOBE_DEFLATE", "PACKBITS", "ZSTD", "LZMA", "JPEG")
_MANY_PAGES = {"compression": "ADOBE_DEFLATE", "compressionargs": {"level": 3}}
_OFFSET_KINDS, _POINTERS = (13, 16), (directories.EXIF_POINTER, directories.GPS_POINTER)
_PREMULTIPLIED, _STRAIGHT = 1, 2


def read(file: BinaryIO, all_pages: bool) -> Picture:
    import tifffile

    with tifffile.TiffFile(file) as tiff:
        stored: list[Any] = list(tiff.pages) if all_pages else [tiff.pages.first]
        for page in stored:
            refuse_too_large(page.imagedepth * page.imagelength, page.imagewidth, page.samplesperpixel)
        refuse_too_large(
            1, sum(page.imagelength * page.imagewidth for page in stored) // len(stored), pages=len(stored)
        )
        unread = {
            "the Photoshop layers": any(_LAYERS in page.tags for page in stored),
            "the reduced copies": any(_SUB_DIRECTORIES in page.tags for page in stored),
            "the CMYK inks (it is now sRGB)": any(
                page.photometric == tifffile.PHOTOMETRIC.SEPARATED for page in stored
            ),
            "the content credentials, which sign the old colours": _CREDENTIALS in stored[0].tags,
        }
        pages = [_page(InFile(file), page, index) for index, page in enumerate(stored)]
    return Picture(pages, unread_names=tuple(name for name, is_there in unread.items() if is_there))


def writer(picture: Picture, _recolor: Recolor) -> Write:
    return partial(_write, picture)


def _write(picture: Picture, file: BinaryIO) -> None:
    """tifffile writes the pixels. It cannot write EXIF directories, so each page gets a new directory at the end."""
    import tifffile

    # The first page's EXIF block opens the file, so the offsets in its maker's note stay true.
    opening = picture.pages[0].metadata.exif or bytes(directories.empty_tiff("little"))
    order: Literal["<", ">"] = "<" if opening[:2] == b"II" else ">"
    with tifffile.TiffWriter(file, byteorder=order) as writer:
        for index, page in enumerate(picture.pages):
            room = None if index else " " * len(opening)
            pixels, options = _stored(page, _MANY_PAGES if len(picture.pages) > 1 else {})
            options |= {"description": room, "metadata": None, "software": False, "maxworkers": cv2.getNumThreads()}
            if options.get("compression", "NONE") == "NONE" and pixels.itemsize > 1:
                # In the other byte order, tifffile would copy the whole picture.
                rows = (strip.astype(strip.dtype.newbyteorder(order)).tobytes() for strip in Strips.of(pixels).rows)
                writer.write(rows, shape=pixels.shape, dtype=pixels.dtype, **options)
            else:
                writer.write(pixels, **options)
    tiff, layouts, offset = InFile(file), [], None
    for _ in picture.pages:
        tags, offset = directories.read_directory(tiff, offset)
        layouts.append({code: tag for code, tag in tags.items() if code != _DESCRIPTION})
    tiff[: len(opening)] = opening
    following = 0
    for page, layout in reversed(list(zip(picture.pages, layouts, strict=True))):
        following = directories.append_directory(tiff, layout | _tags(page, tiff, opening), following)
    directories.set_first_directory(tiff, following)


def _page(content: InFile, stored: Any, index: int) -> Page:
    import tifffile

    tags = directories.read_directory(content, stored.offset)[0]
    # Of the tags that hold offsets or a BigTIFF's wide numbers, only the EXIF and GPS pointers can be carried over.
    described = {
        code: tag
        for code, tag in tags.items()
        if code not in _NOT_EXIF and (tag.kind not in _OFFSET_KINDS or code in _POINTERS)
    }
    if stored.is_shaped:
        described.pop(_DESCRIPTION, None)
    block = exif.gathered(content, described)
    packet, iptc, resources, profile = (
        tags[code].value if code in tags else None for code in (_XMP, _IPTC, _PHOTOSHOP, _ICC)
    )
    metadata = Metadata(block, packet, iptc, resources, dpi=exif.dpi(block))
    kind, compression = tifffile.PHOTOMETRIC(stored.photometric).name, tifffile.COMPRESSION(stored.compression).name
    storage: dict[str, Any] = {"compression": compression if compression in _KEPT_COMPRESSIONS else "ADOBE_DEFLATE"}
    known: dict[str, Any] = {
        "metadata": metadata,
        "orientation": exif.orientation(block),
        "is_preview": stored.is_reduced and index > 0,
    }
    if kind == "PALETTE":
        pixels = (
            (stored.colormap.T >> (8 if stored.colormap.max() > 255 else 0))
            .astype(np.uint8)
            .take(stored.asarray(), axis=0)
        )
        return Page(pixels, color_space.from_icc_profile(profile), is_finished=True, storage=storage, **known)
    is_jpeg = compression == "JPEG"
    if kind not in ("RGB", "MINISBLACK", "MINISWHITE", "MASK", "SEPARATED", "LINEAR_RAW", "CFA") and not is_jpeg:
        raise CCError(f"A TIFF must hold RGB or a mosaic. Received: photometric={kind}.")
    pixels = stored.asarray(maxworkers=cv2.getNumThreads())
    pixels = np.moveaxis(pixels, 0, -1) if stored.axes == "SYX" else pixels
    if kind == "SEPARATED":
        return Page(_inks_as_srgb(pixels, profile), is_finished=True, storage=storage, **known)
    space = color_space.from_icc_profile(profile)
    if not profile and exif.states_adobe_rgb(block):
        space = color_space.adobe_rgb()
    if pixels.ndim == 2:
        storage["photometric"] = kind if kind in ("MINISWHITE", "MASK") else "MINISBLACK"
    elif space.is_stated and not space.is_linear and pixels.dtype == np.uint16 and stored.bitspersample < 16:
        for rows in row_strips(pixels):
            pixels[rows] = np.rint(pixels[rows] * np.float32(65535 / (2**stored.bitspersample - 1)))
    storage["predictor"] = stored.predictor > 1 and compression in ("LZW", "ADOBE_DEFLATE", "ZSTD", "LZMA")
    page = Page(pixels, space, is_finished=is_jpeg, storage=storage, **known)
    if pixels.shape[2:] != (4,):
        return page
    extra = stored.extrasamples[-1] if stored.extrasamples else _STRAIGHT
    if extra == _PREMULTIPLIED:
        storage["extrasamples"] = [_PREMULTIPLIED]
        return replace(page, pixels=page.times_alpha(-1))
    return page if extra == _STRAIGHT else replace(page, pixels=pixels[..., :3], band=pixels[..., 3])


def _inks_as_srgb(inks: np.ndarray, profile: bytes | None) -> np.ndarray:
    from PIL import Image

    if inks.shape[2:] != (4,) or inks.dtype not in (np.uint8, np.uint16):
        raise CCError(f"A TIFF of inks must be 8- or 16-bit CMYK. Received: shape={inks.shape}, dtype={inks.dtype}.")
    codes = inks if inks.dtype == np.uint8 else (inks >> 8).astype(np.uint8)
    image = Image.frombytes("CMYK", inks.shape[1::-1], codes.tobytes())
    image.info["icc_profile"] = profile or b""
    return pillow_images.pixels_of(image)


def _stored(page: Page, usual: dict[str, Any]) -> tuple[np.ndarray, dict[str, Any]]:
    """The samples and tifffile's options for them."""
    options: dict[str, Any] = {
        "photometric": "minisblack" if page.is_grey else "rgb",
        "subfiletype": int(page.is_preview),
    }
    options |= {"extrasamples": [_STRAIGHT]} if page.has_alpha else {}
    options |= page.storage or usual
    if options.get("compression") == "JPEG":
        is_possible = page.pixels.dtype == np.uint8 and not page.has_alpha and page.band is None
        options |= {"compressionargs": {"level": 95}} if is_possible else {"compression": "ADOBE_DEFLATE"}
    if page.band is not None:
        return np.dstack([page.pixels, page.band]), options | {"extrasamples": [0]}
    return page.times_alpha(1) if options.get("extrasamples") == [_PREMULTIPLIED] else page.pixels, options


def _tags(page: Page, tiff: InFile, opening: bytes) -> dict[int, Tag]:
    metadata, order = page.metadata, directories.byte_order(tiff)
    tags = {code: tag for code, tag in exif.first_tags(metadata.exif).items() if code not in _ABOUT_STORAGE}
    if metadata.exif and metadata.exif != opening:
        tags = directories.copy_linked(tags, metadata.exif, tiff)
    if metadata.dpi and metadata.dpi != exif.dpi(metadata.exif):
        tags |= exif.resolution_tags(metadata.dpi, order)
    if metadata.comment:
        tags.setdefault(_DESCRIPTION, Tag(directories.ASCII, metadata.comment.rstrip(b"\0") + b"\0"))
    space = page.color_space
    # Only a profile can say that so many bits are not linear.
    needs_mark = space.is_stated and space.is_srgb and page.pixels.itemsize > 1
    blocks = {
        _XMP: (directories.BYTE, metadata.xmp),
        _IPTC: (directories.UNDEFINED, metadata.iptc),
        _PHOTOSHOP: (directories.BYTE, metadata.photoshop),
        _ICC: (directories.UNDEFINED, space.icc_profile or (color_space.srgb_profile() if needs_mark else None)),
    }
    return tags | {code: Tag(kind, value) for code, (kind, value) in blocks.items() if value}
