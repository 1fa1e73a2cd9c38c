"""AVIF. Pillow has its metadata and animations, but only 8 bits; imagecodecs and OpenCV have the deeper pixels."""

import io
import struct
from dataclasses import replace
from typing import Any, BinaryIO

import cv2
import numpy as np

from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures.color_space import ColorSpace
from cc_sdk.pictures.formats import heic
from cc_sdk.pictures.formats.quality import matching_quality, pixel_bytes
from cc_sdk.pictures.metadata import directories, exif
from cc_sdk.pictures.orientation import upright
from cc_sdk.pictures.picture import Page, Picture, Recolor, Write, written
from cc_sdk.pictures.pillow_images import frames_of, pages_saver

_NEW_QUALITY, _LOSSLESS, _SPEED = 90, 100, 8
# The H.273 matrix that leaves R, G and B as they are, which only lossless files use.
_NO_MATRIX = 0
_COLOR_BOX = b"colrnclx"


def read(content: bytes, all_pages: bool) -> Picture:
    import imagecodecs
    from PIL import AvifImagePlugin

    image = AvifImagePlugin.AvifImageFile(io.BytesIO(content))
    refuse_too_large(image.height, image.width, pages=image.n_frames if all_pages else 1)
    # Pillow restates the container's turn as an EXIF code, rewriting the block if need be. libheif has it as stored.
    turn = exif.orientation(exif.bare(image.info.get("exif")))
    try:
        info = heic.header_info(content)
    except (ValueError, EOFError, RuntimeError, IndexError):  # An animation need not have a still image.
        info = {str(key): value for key, value in image.info.items()} | {"bit_depth": 8}
    bits = info["bit_depth"]
    if bits > 8 and image.n_frames == 1:
        pages = [Page(heic.stretched(imagecodecs.avif_decode(content), bits), is_finished=True, bits=bits)]
    else:
        pages = list(frames_of(image, all_pages))
    known: dict[str, Any] = {
        "color_space": heic.stated_color_space(info),
        "metadata": heic.upright_metadata(info),
        "orientation": 1,
    }
    pages = [replace(page, pixels=upright(page.pixels, turn), **known) for page in pages]
    storage = {
        "subsampling": "4:4:4" if info.get("chroma") == 444 else "4:2:0",
        "is_lossless": info.get("nclx_profile", {}).get("matrix_coefficients") == _NO_MATRIX,
        "bytes": pixel_bytes(content, pages[0]),
    }
    pages[0] = replace(pages[0], storage=storage)
    unread = heic.unread_names(content, info) + ((f"the {bits}-bit depth",) if bits > 8 and image.n_frames > 1 else ())
    return Picture(pages, plays=0 if len(pages) > 1 else None, unread_names=unread)


def writes_deep_pixels() -> bool:
    """Not every build of OpenCV does."""
    return hasattr(cv2, "imencodeWithMetadata") and cv2.haveImageWriter(".avif")


def writer(picture: Picture, _recolor: Recolor) -> Write:
    if not (storage := picture.pages[0].storage):
        return _encoded(picture, _NEW_QUALITY)
    is_lossless = storage["is_lossless"]
    return _encoded(picture, _LOSSLESS if is_lossless else matching_quality(picture, storage["bytes"], _encoded))


def _encoded(picture: Picture, quality: int) -> Write:
    page = picture.pages[0]
    block, space = page.metadata.exif, page.color_space
    profile = None if space.code_points else space.icc_profile
    # Pillow would rewrite the EXIF block, so it gets an empty one of the same length to hold the place.
    stand_in = block and (bytes(directories.empty_tiff("big")[:7]) + b"\x08" + bytes(6)).ljust(len(block), b"\xcc")
    # At its best, Pillow still rounds the colours to YCbCr.
    if page.pixels.dtype != np.uint8 or (quality == _LOSSLESS and len(picture.pages) == 1 and writes_deep_pixels()):
        encode = _by_opencv(page, stand_in, profile, quality)
    else:
        options = {"quality": quality, "speed": _SPEED, "subsampling": (page.storage or {}).get("subsampling", "4:4:4")}
        # With one thread the encoder gives other bytes than with more.
        options["max_threads"] = max(cv2.getNumThreads(), 2)
        encode = pages_saver(picture, "AVIF", exif=stand_in, icc_profile=profile, **options)
    return lambda file: file.write(_described(written(encode), stand_in, block, space))


def _described(content: bytes, stand_in: bytes | None, block: bytes | None, space: ColorSpace) -> bytes:
    if block and stand_in:
        content = content.replace(stand_in, block)
    if not space.code_points:
        return content
    # Neither writer takes code points. Those in the container win over those in the stream (AV1 in HEIF, 2.2.1).
    header, mark, rest = content.partition(b"mdat")
    first, *others = header.split(_COLOR_BOX)
    return (
        _COLOR_BOX.join([first, *(struct.pack(">2H", *space.code_points) + part[4:] for part in others)]) + mark + rest
    )


def _by_opencv(page: Page, block: bytes | None, profile: bytes | None, quality: int) -> Write:
    bits = 8 if page.pixels.dtype == np.uint8 else page.bits or 12
    codes = page.pixels.take([2, 1, 0, 3][: page.pixels.shape[2]], axis=2) >> (8 * page.pixels.itemsize - bits)
    parts = {
        cv2.IMAGE_METADATA_EXIF: block,
        cv2.IMAGE_METADATA_XMP: page.metadata.xmp,
        cv2.IMAGE_METADATA_ICCP: profile,
    }
    present = {kind: np.frombuffer(part, np.uint8) for kind, part in parts.items() if part}
    options = [cv2.IMWRITE_AVIF_DEPTH, bits, cv2.IMWRITE_AVIF_QUALITY, quality, cv2.IMWRITE_AVIF_SPEED, _SPEED]

    def write(file: BinaryIO) -> None:
        is_written, content = cv2.imencodeWithMetadata(".avif", codes, list(present), list(present.values()), options)
        if not is_written:
            raise ValueError("the encoder refused it")
        file.write(content.data)

    return write
