"""TIFF: integers or floats, with all its pages and tags."""

import io
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

import cv2
import numpy as np
import tifffile
from PIL import Image

from cc_sdk.cameras.sources.dng_tags import refuse_undecodable
from cc_sdk.errors import CCError
from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space, pillow_images
from cc_sdk.pictures.metadata import directories, exif
from cc_sdk.pictures.metadata.directories import ASCII, BYTE, CREDENTIALS_TAG, IPTC, UNDEFINED, XMP, Edit, Tags
from cc_sdk.pictures.orientation import upright
from cc_sdk.pictures.picture import CREDENTIALS, Metadata, Page, Picture, Recolor, Write, present, stretched

_PHOTOSHOP, _ICC, _LAYERS = 34377, 34675, 37724
_DESCRIPTION, _TRANSFER_FUNCTION, _WHITE_POINT, _PRIMARIES, _SUB_DIRECTORIES = 270, 301, 318, 319, 330
# The tags that say how the pixels are stored, and those with offsets that a new file would make wrong.
_ABOUT_STORAGE = {
    *(254, 255, 256, 257, 258, 259, 262, 263, 266, 273, 277, 278, 279, 280, 281, 284, 288, 289, 292, 293, 317, 320),
    *(322, 323, 324, 325, _SUB_DIRECTORIES, 332, 333, 334, 336, 338, 339, 340, 341, 347, 400, *range(512, 522)),
    *(529, 530, 531, 532, 32997, 32998, _TRANSFER_FUNCTION),
}
_NOT_EXIF = {*_ABOUT_STORAGE, XMP, IPTC, _PHOTOSHOP, _ICC, _LAYERS, CREDENTIALS_TAG}
_KINDS = ("RGB", "YCBCR", "PALETTE", "SEPARATED", "MINISBLACK", "MINISWHITE", "MASK", "LINEAR_RAW", "CFA")
_LOSSLESS = ("LZW", "ADOBE_DEFLATE", "ZSTD", "LZMA")
_MANY_PAGES = {"compression": "ADOBE_DEFLATE", "compressionargs": {"level": 3}}
_PREMULTIPLIED, _STRAIGHT = 1, 2


def read(file: BinaryIO, all_pages: bool) -> Picture:

    with tifffile.TiffFile(file) as tiff:
        chain: list[Any] = list(tiff.pages) if all_pages else [tiff.pages.first]
        # Content credentials may have a directory of their own.
        stored = [page for page in chain if page.dataoffsets] or chain
        for page in stored:
            refuse_too_large(page.imagedepth * page.imagelength, page.imagewidth, page.samplesperpixel)
        refuse_too_large(
            1, sum(page.imagelength * page.imagewidth for page in stored) // len(stored), pages=len(stored)
        )
        following = directories.read(file, chain[-1].offset).next
        unread = {
            "the further pages, which are cut off or damaged": following not in (0, *(page.offset for page in chain)),
            "the Photoshop layers": any(_LAYERS in page.tags for page in stored),
            "the reduced copies": any(_SUB_DIRECTORIES in page.tags for page in stored),
            "the CMYK inks (it is now sRGB)": any(_kind(page) == "SEPARATED" for page in stored),
            CREDENTIALS: any(CREDENTIALS_TAG in page.tags for page in chain),
        }
        return Picture([_page(file, page, index) for index, page in enumerate(stored)], unread_names=present(unread))


def writer(picture: Picture, _recolor: Recolor) -> Write:
    return partial(_write, picture)


def _write(picture: Picture, file: BinaryIO) -> None:
    """tifffile writes the pixels. It cannot write EXIF directories, so each page gets its other tags afterwards."""

    # The first page's EXIF block opens the file, so the offsets in its maker's note stay true.
    opening = picture.pages[0].metadata.exif or b"II*\0"
    file.write(opening[:4] + bytes(4) + opening[8:])
    file.seek(0)
    with tifffile.TiffWriter(file, append="force") as tiff:
        for page in picture.pages:
            pixels, options = _stored(page, _MANY_PAGES if len(picture.pages) > 1 else {})
            tiff.write(pixels, metadata=None, software=False, maxworkers=cv2.getNumThreads(), **options)
    edits, offset = [], None
    for page in picture.pages:
        directory = directories.read(file, offset)
        edits.append(Edit(directory.offset, _tags(page, file, is_opening=offset is None)))
        offset = directory.next
    directories.rechain(file, edits)


def _kind(stored: Any) -> str:
    return tifffile.PHOTOMETRIC(stored.photometric).name


def _page(file: BinaryIO, stored: Any, index: int) -> Page:
    refuse_undecodable(stored)
    kind, compression = _kind(stored), tifffile.COMPRESSION(stored.compression).name
    if kind not in _KINDS:
        raise CCError(f"A TIFF must hold RGB, YCbCr, CMYK, a palette or a mosaic. Received: photometric={kind}.")
    tags = directories.read(file, stored.offset)
    block = exif.gathered(file, tags, _NOT_EXIF | ({_DESCRIPTION} if stored.is_shaped else set()))
    packet, iptc, resources, profile = (directories.as_bytes(tags, code) for code in (XMP, IPTC, _PHOTOSHOP, _ICC))
    storage: dict[str, Any] = {
        "compression": compression if compression in ("NONE", "PACKBITS", "JPEG", *_LOSSLESS) else "ADOBE_DEFLATE",
        "predictor": stored.predictor > 1 and compression in _LOSSLESS,
    }
    page = Page(
        _pixels(file, stored, profile),
        color_space.SRGB if kind == "SEPARATED" else _color_space(tags, profile, block),
        Metadata(block, packet, iptc, resources, dpi=exif.dpi(block)),
        exif.orientation(block),
        is_finished=kind in ("YCBCR", "PALETTE", "SEPARATED") or compression == "JPEG",
        is_preview=stored.is_reduced and index > 0,
        storage=storage,
    )
    if page.is_grey:
        storage["photometric"] = kind if kind in ("MINISWHITE", "MASK") else "MINISBLACK"
    if not page.is_finished or compression == "JPEG":
        page = _with_stated_depth(page, stored.bitspersample, may_be_raw=index == 0)
    if page.pixels.shape[2:] != (4,):
        return page
    extra = stored.extrasamples[-1] if stored.extrasamples else _STRAIGHT
    if extra == _PREMULTIPLIED:
        storage["extrasamples"] = [_PREMULTIPLIED]
        return replace(page, pixels=page.times_alpha(-1))
    return page if extra == _STRAIGHT else replace(page, pixels=page.pixels[..., :3], band=page.pixels[..., 3])


def _pixels(file: BinaryIO, stored: Any, profile: bytes | None) -> np.ndarray:
    kind = _kind(stored)
    if kind == "YCBCR" and (stored.compression != tifffile.COMPRESSION.JPEG or stored.axes == "SYX"):
        return _ycbcr_as_rgb(file, stored)
    pixels = stored.asarray(maxworkers=cv2.getNumThreads())
    pixels = np.moveaxis(pixels, 0, -1) if stored.axes == "SYX" else pixels
    if kind == "PALETTE":
        colors = (stored.colormap.T >> (8 if stored.colormap.max() > 255 else 0)).astype(np.uint8)
        indices, *alpha = np.moveaxis(np.atleast_3d(pixels), -1, 0)
        return np.dstack([colors.take(indices, axis=0), *alpha])
    return _inks_as_srgb(pixels, profile) if kind == "SEPARATED" else pixels


def _ycbcr_as_rgb(file: BinaryIO, stored: Any) -> np.ndarray:
    import imagecodecs

    file.seek(0)
    pixels = imagecodecs.tiff_decode(file.read(), index=stored.index, asrgb=True)[..., :3]
    # libtiff applies the mirroring of an orientation, and never the quarter turn.
    return upright(pixels, (stored.tags.valueof(exif.ORIENTATION, 1) - 1) % 4 + 1)


def _inks_as_srgb(inks: np.ndarray, profile: bytes | None) -> np.ndarray:

    if inks.shape[2:] != (4,) or inks.dtype not in (np.uint8, np.uint16):
        raise CCError(f"A TIFF of inks must be 8- or 16-bit CMYK. Received: shape={inks.shape}, dtype={inks.dtype}.")
    codes = inks if inks.dtype == np.uint8 else (inks >> 8).astype(np.uint8)
    image = Image.frombytes("CMYK", inks.shape[1::-1], codes.tobytes())
    image.info["icc_profile"] = profile or b""
    return pillow_images.pixels_of(image)


def _with_stated_depth(page: Page, bits: Any, may_be_raw: bool) -> Page:
    """Samples that do not fill their bytes are stretched over them, unless they may be a sensor's own codes."""
    pixels = page.pixels.astype(np.uint8) if page.pixels.dtype == bool and not page.is_grey else page.pixels
    is_described = page.is_finished or page.color_space.is_stated
    # tifffile itself stretches channels that differ in depth.
    if pixels.dtype.kind == "u" and isinstance(bits, int) and bits < 8 * pixels.itemsize:
        if may_be_raw and bits > 8 and not is_described:
            return replace(page, largest_code=2**bits - 1)
        page = replace(page, pixels=stretched(pixels, bits))
    is_unusual = pixels.dtype.kind == "i" or (pixels.dtype.kind == "u" and pixels.itemsize > 2)
    return replace(page, largest_code=np.iinfo(pixels.dtype).max) if is_described and is_unusual else page


def _color_space(tags: Any, profile: bytes | None, block: bytes | None) -> color_space.ColorSpace:
    if profile or exif.states_adobe_rgb(block):
        return color_space.from_icc_profile(profile) if profile else color_space.adobe_rgb()
    xy = tuple(float(each) for code in (_WHITE_POINT, _PRIMARIES) for each in np.ravel(tags.get(code, ())))
    table = tuple(np.ravel(tags.get(_TRANSFER_FUNCTION, ())).tolist())
    # There may be a table for each channel, and there never is a multiple of three codes.
    return color_space.from_curve(table if len(table) % 3 else table[: len(table) // 3], xy)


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


def _tags(page: Page, file: BinaryIO, is_opening: bool) -> Tags:
    metadata, space = page.metadata, page.color_space
    block = (
        metadata.exif if metadata.dpi in (None, exif.dpi(metadata.exif)) else exif.with_dpi(metadata.exif, metadata.dpi)
    )
    first = exif.tags(block)
    in_place = [code for code in directories.POINTERS if is_opening and isinstance(first.get(code), int)]
    tags = directories.copied(io.BytesIO(block or b""), first, file, {*_ABOUT_STORAGE, *in_place})
    tags |= {code: (directories.LONG, first[code]) for code in in_place}
    if metadata.comment:
        tags.setdefault(_DESCRIPTION, (ASCII, metadata.comment.rstrip(b"\0")))
    # Only a profile can say that so many bits are not linear.
    needs_mark = space.is_stated and space.is_srgb and page.pixels.itemsize > 1
    blocks = {
        XMP: (BYTE, metadata.xmp),
        IPTC: (UNDEFINED, metadata.iptc),
        _PHOTOSHOP: (BYTE, metadata.photoshop),
        _ICC: (UNDEFINED, space.icc_profile or (color_space.srgb_profile() if needs_mark else None)),
    }
    return tags | {code: tag for code, tag in blocks.items() if tag[1]}
