"""AVIF. Pillow has its metadata and animations, but only 8 bits; imagecodecs and OpenCV have the deeper pixels."""

import io
import struct
from dataclasses import replace
from typing import Any, BinaryIO

import cv2
import imagecodecs
import numpy as np
from PIL import AvifImagePlugin

from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures.formats import heif
from cc_sdk.pictures.formats.quality import matching_quality, pixel_bytes
from cc_sdk.pictures.metadata import exif
from cc_sdk.pictures.orientation import upright
from cc_sdk.pictures.picture import Page, Picture, Recolor, Write, present, stretched, written
from cc_sdk.pictures.pillow_images import frames_of, pages_saver

_NEW_QUALITY, _LOSSLESS, _SPEED = 90, 100, 8
# The H.273 matrix that leaves R, G and B as they are, which only lossless files use.
_NO_MATRIX, _SUBSAMPLED = 0, 0b1100


def read(content: bytes, all_pages: bool) -> Picture:

    image = AvifImagePlugin.AvifImageFile(io.BytesIO(content))
    refuse_too_large(image.height, image.width, pages=image.n_frames if all_pages else 1)
    stated = heif.properties(content)
    bits = heif.bit_depth(stated)
    if bits > 8 and image.n_frames == 1:
        pages = [Page(stretched(imagecodecs.avif_decode(content), bits), is_finished=True, bits=bits)]
    else:
        pages = list(frames_of(image, all_pages))
    *code_points, matrix = struct.unpack_from(">3H", stated[b"nclx"], 4) if b"nclx" in stated else [None]
    space = heif.stated_color_space(image.info.get("icc_profile"), code_points)
    # Pillow restates the container's turn as an EXIF code.
    turn, metadata = exif.orientation(exif.bare(image.info.get("exif"))), heif.upright_metadata(image.info)
    known: dict[str, Any] = {"color_space": space, "metadata": metadata, "orientation": 1}
    pages = [replace(page, pixels=upright(_cropped(page.pixels, stated.get(b"clap")), turn), **known) for page in pages]
    storage = {
        "subsampling": "4:2:0" if stated[b"av1C"][2] & _SUBSAMPLED else "4:4:4",
        "is_lossless": matrix == _NO_MATRIX,
        "bytes": pixel_bytes(content, pages[0]),
    }
    pages[0] = replace(pages[0], storage=storage)
    others = heif.further_images(content)
    unread = present({f"the {bits}-bit depth": bits > 8 and image.n_frames > 1, f"the other pages ({others})": others})
    plays = _plays(content) if len(pages) > 1 else None
    return Picture(pages, plays=plays, unread_names=heif.unread_names(content) + unread)


def writes_deep_pixels() -> bool:
    """Not every build of OpenCV does."""
    return cv2.haveImageWriter(".avif")


def writer(picture: Picture, _recolor: Recolor) -> Write:
    if not (storage := picture.pages[0].storage):
        return _encoded(picture, _NEW_QUALITY)
    is_lossless = storage["is_lossless"]
    return _encoded(picture, _LOSSLESS if is_lossless else matching_quality(picture, storage["bytes"], _encoded))


def _cropped(pixels: np.ndarray, clean_aperture: bytes | None) -> np.ndarray:
    """libavif leaves this to its caller. The box has a size and an offset from the centre, as fractions."""
    if not clean_aperture:
        return pixels
    numbers = struct.unpack(">8l", clean_aperture)
    width, height, x, y = (over / (under or 1) for over, under in zip(numbers[::2], numbers[1::2], strict=True))
    left, top = round(x + (pixels.shape[1] - width) / 2), round(y + (pixels.shape[0] - height) / 2)
    part = pixels[max(top, 0) : top + round(height), max(left, 0) : left + round(width)]
    # Viewers ignore an aperture that does not lie in the picture.
    return part if part.size and part.shape[:2] == (height, width) else pixels


def _plays(content: bytes) -> int:
    """A track that repeats lasts a whole number of times as long as its edit, or for ever."""
    edit, track = (heif.first(content, b"moov/trak/" + path) for path in (b"edts/elst", b"tkhd"))
    if not edit or not edit[3] & 1:
        return 1 if edit else 0
    whole, once = track[28:36] if track[0] else track[20:24], int.from_bytes(edit[8 : 16 if edit[0] else 12])
    return -(-int.from_bytes(whole) // once) if once and whole.strip(b"\xff") else 0


def _encoded(picture: Picture, quality: int) -> Write:
    page = picture.pages[0]
    # Pillow would rewrite a block that states an orientation, and so move the maker's note.
    block = page.metadata.exif and exif.edited(page.metadata.exif, {}, [exif.ORIENTATION])
    code_points = page.color_space.code_points
    profile = None if code_points else page.color_space.icc_profile
    # At its best, Pillow still rounds the colours to YCbCr.
    if page.pixels.dtype != np.uint8 or (quality == _LOSSLESS and len(picture.pages) == 1 and writes_deep_pixels()):
        encode = _by_opencv(page, block, profile, quality)
    else:
        options = {"quality": quality, "speed": _SPEED, "subsampling": (page.storage or {}).get("subsampling", "4:4:4")}
        # With one thread the encoder gives other bytes than with more.
        options["max_threads"] = max(cv2.getNumThreads(), 2)
        encode = pages_saver(picture, "AVIF", exif=block, icc_profile=profile, **options)
    return (lambda file: file.write(_with_code_points(written(encode), code_points))) if code_points else encode


def _with_code_points(content: bytes, code_points: tuple[int, int]) -> memoryview:
    """No encoder takes both these and metadata. Those in the container win over the stream's (AV1 in HEIF, 2.2.1)."""
    view = memoryview(bytearray(content))
    for path in (heif.PROPERTIES, heif.TRACK_PROPERTIES):
        for name, body in heif.boxes(view, path):
            if name == b"colr" and body[:4] == b"nclx":
                struct.pack_into(">2H", body, 4, *code_points)
    return view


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
