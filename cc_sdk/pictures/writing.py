"""A picture to a file, with all that the file's type can hold and the names of the rest."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import cv2
import numpy as np

from cc_sdk.errors import CCError, memory_message
from cc_sdk.packages import needing_packages
from cc_sdk.pictures import previews
from cc_sdk.pictures.color_space import STATED_SRGB
from cc_sdk.pictures.file_types import AVIF, GIF, JPEG, FileType
from cc_sdk.pictures.metadata import exif, gain_maps, xmp
from cc_sdk.pictures.orientation import upright
from cc_sdk.pictures.picture import CREDENTIALS, Metadata, Page, Picture, Recolor, Write, present
from cc_sdk.pictures.strips import row_strips

_METADATA_NAMES = {"exif": "the EXIF data", "xmp": "the XMP data", "iptc": "the IPTC data", "comment": "the comment"}


def picture_writer(
    picture: Picture,
    file_type: FileType,
    recolor: Recolor = lambda pixels: pixels,
    *,
    bit_depth: int | None = None,
    strip_metadata: bool = False,
) -> tuple[Write, list[str]]:
    """What writes the file, and the names of what it will lack. `bit_depth` is 8 or 16; None keeps each page's own."""
    height, width = picture.pages[0].pixels.shape[:2]
    with _explaining_errors(file_type, width, height):
        encode, lost = _fitted_writer(picture, file_type, recolor, bit_depth, strip_metadata)

    def write(file: BinaryIO) -> None:
        with _explaining_errors(file_type, width, height):
            encode(file)

    return write, lost


@contextmanager
def _explaining_errors(file_type: FileType, width: int, height: int) -> Iterator[None]:
    try:
        with needing_packages(f"Writing {file_type.name}"):
            yield
    except Exception as error:  # The encoders, and the readers of damaged metadata, share no exception.
        if isinstance(error, CCError) or memory_message(error):
            raise
        raise CCError(
            f"This {width} x {height} picture cannot be written as {file_type.name} ({type(error).__name__}: {error}). "
            "Choose another type or, if its metadata are damaged, pass --strip-metadata."
        ) from error


def _fitted_writer(
    picture: Picture, file_type: FileType, recolor: Recolor, bit_depth: int | None, strip_metadata: bool
) -> tuple[Write, list[str]]:
    holds = file_type.holds
    if file_type is AVIF and not (len(picture.pages) == 1 and AVIF.module.writes_deep_pixels()):
        holds -= {"deep"}
    if bit_depth == 16 and "deep" not in holds:
        raise CCError(f"A {file_type.name} file has 8 bits. Received: --bit-depth 16. Write a .png or .tif.")
    is_same_type = picture.file_type == file_type.name
    lost = list(picture.unread_names)
    picture = _fit_pages(picture, holds, lost)
    if picture.gain_map and "gain_map" not in holds:
        picture = replace(picture, gain_map=None)
        lost.append("the HDR gain map")
    is_copy = is_same_type and not strip_metadata
    if not is_copy:
        lost += [name for name in picture.private_names if not strip_metadata or "pages" in name or "video" in name]
        picture = replace(picture, private=None, gain_map=picture.gain_map and gain_maps.stripped(picture.gain_map))

    pages = []
    for page in picture.pages if "pages" in holds else picture.pages[:1]:
        old = _stripped(page.metadata, picture) if strip_metadata else page.metadata
        page = replace(page, metadata=previews.with_new_previews(old, recolor))
        # A gain map lies as the stored pixels do.
        page = page if is_copy else _turned(page, picture.gain_map is None)
        lost += present({
            CREDENTIALS: xmp.value(old.xmp, xmp.CREDENTIALS_LINK) is not None,
            "the damaged XMP data": old.xmp and not page.metadata.xmp,
        })  # fmt: skip
        pages.append(page if is_copy else _fit_metadata(page, file_type, lost))
    # The frames of an animation share the first one's metadata.
    pages += [page if is_copy else _turned(replace(page, metadata=Metadata())) for page in picture.pages[len(pages) :]]
    pages = [
        _fit_pixels(page if is_same_type else replace(page, storage=None), holds, bit_depth, lost) for page in pages
    ]
    if file_type is GIF and not is_same_type:
        lost.append("all but 256 colours")
    if picture.plays is not None:
        pages = _alike(pages)
    return file_type.module.writer(replace(picture, pages=pages), recolor), list(dict.fromkeys(lost))


def _stripped(metadata: Metadata, picture: Picture) -> Metadata:
    """All that stays of a page's metadata. Its colour space and orientation are not among them."""
    return Metadata(gain_maps.apple_strength_alone(metadata.exif) if picture.gain_map else None, dpi=metadata.dpi)


def _fit_pages(picture: Picture, holds: frozenset[str], lost: list[str]) -> Picture:
    is_animation = picture.plays is not None
    if is_animation and "animation" in holds:
        lost += ["the number of plays (it now repeats for ever)"] if picture.plays and "plays" not in holds else []
        return picture
    if "pages" in holds:
        lost += ["the animation's timing"] if is_animation else []
        return replace(picture, plays=None)
    if others := sum(not page.is_preview for page in picture.pages[1:]):
        lost.append(f"the other {'frames' if is_animation else 'pages'} ({others})")
    return replace(picture, pages=picture.pages[:1], plays=None)


def _turned(page: Page, may_turn: bool = True) -> Page:
    """Upright, since many programs ignore the orientation in all but a JPEG."""
    block, packet = page.metadata.exif, xmp.without(page.metadata.xmp, *xmp.ABOUT_ATTACHMENTS)
    if not may_turn or page.orientation == 1:
        return replace(
            page, metadata=replace(page.metadata, exif=exif.with_orientation(block, page.orientation), xmp=packet)
        )
    dpi = page.metadata.dpi and page.metadata.dpi[:: -1 if page.orientation > 4 else 1]
    block, packet = exif.with_orientation(block, 1), xmp.with_value(packet, xmp.ORIENTATION, "1")
    return replace(
        page,
        pixels=upright(page.pixels, page.orientation),
        band=None if page.band is None else upright(page.band, page.orientation),
        orientation=1,
        metadata=replace(page.metadata, exif=block, xmp=packet, dpi=dpi),  # type: ignore[arg-type]
    )


def _fit_metadata(page: Page, file_type: FileType, lost: list[str]) -> Page:
    metadata = page.metadata
    lost += [name for part, name in _METADATA_NAMES.items() if getattr(metadata, part) and part not in file_type.holds]
    if metadata.photoshop and not metadata.iptc and "iptc" not in file_type.holds:
        lost.append("Photoshop's paths and guides")
    if metadata.dpi and "dpi" not in file_type.holds:
        if "exif" not in file_type.holds:
            lost.append("the resolution")
        elif metadata.dpi != exif.dpi(metadata.exif):
            metadata = replace(metadata, exif=exif.with_dpi(metadata.exif, metadata.dpi))
    if file_type is JPEG:
        metadata, too_large = JPEG.module.within_limits(metadata)
        lost += too_large
    return replace(page, metadata=metadata)


def _fit_pixels(page: Page, holds: frozenset[str], bit_depth: int | None, lost: list[str]) -> Page:
    dtype, space = page.pixels.dtype, page.color_space
    if page.band is not None and "band" not in holds:
        page = replace(page, band=None)
        lost.append("the fourth band")
    if page.is_grey and "pages" in holds:
        return page
    wanted = dtype if dtype == np.uint8 or "floats" in holds else np.dtype("u2" if "deep" in holds else "u1")
    if bit_depth:
        wanted = np.dtype(f"u{bit_depth // 8}")
    elif wanted != dtype:
        lost.append(
            "the floating-point values" if dtype.kind == "f" else f"the {page.bits or 8 * dtype.itemsize}-bit depth"
        )

    is_hdr = space.peak > 1
    # Eight linear bits would band in the shadows.
    must_convert = (
        "hdr" not in holds if is_hdr else "icc" not in holds or (space.is_linear and wanted == np.uint8 != dtype)
    )
    if must_convert and not space.is_srgb:
        lost.append("the HDR range (it is now sRGB)" if is_hdr else "the colour profile (it is now sRGB)")
        page = replace(_requantized(page, wanted, space.to_srgb_codes), color_space=STATED_SRGB, storage=None)
    elif wanted != dtype:
        page = _requantized(page, wanted)
    if page.has_alpha and "alpha" not in holds:
        lost += ["the transparency (it is now white)"] if page.pixels[..., 3].min() < 255 else []
        page = replace(page, pixels=_on_white(page))
    # Without a mark, so many bits could be taken for linear data.
    is_unmarked = wanted != np.uint8 and not page.color_space.is_stated and page.is_finished
    return replace(page, color_space=replace(page.color_space, is_stated=True)) if is_unmarked else page


def _on_white(page: Page) -> np.ndarray:
    flat = np.empty_like(page.pixels[..., :3], order="C")
    for rows in row_strips(flat):
        strip = replace(page, pixels=page.pixels[rows])
        flat[rows] = strip.times_alpha(1)[..., :3] + (255 - strip.pixels[..., 3:])
    return flat


def _requantized(page: Page, dtype: np.dtype, convert: Callable[[np.ndarray], Any] | None = None) -> Page:
    def as_dtype(values: np.ndarray, convert: Callable[[np.ndarray], Any] | None) -> np.ndarray:
        if convert is None and (values.dtype, dtype) == (np.uint16, np.uint8):
            return cv2.convertScaleAbs(values, alpha=255 / page.white)
        result = np.empty(values.shape, dtype)
        for rows in row_strips(values):
            codes = values[rows] / np.float32(page.white)
            if convert:
                codes[..., :3] = convert(codes[..., :3])
            result[rows] = codes if dtype.kind == "f" else np.rint(codes.clip(0, 1) * np.iinfo(dtype).max)
        return result

    return replace(
        page, pixels=as_dtype(page.pixels, convert), band=None if page.band is None else as_dtype(page.band, None)
    )


def _alike(frames: list[Page]) -> list[Page]:
    """With alpha in every frame if one has it."""
    if not any(frame.has_alpha for frame in frames):
        return frames
    return [
        frame if frame.has_alpha else replace(frame, pixels=np.insert(frame.pixels, 3, frame.white, axis=2))
        for frame in frames
    ]
