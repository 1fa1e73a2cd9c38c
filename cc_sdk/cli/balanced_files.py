"""From a source file and its estimate to the balanced file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from cc_sdk.correction.photographs.gains import Correction, recoloring
from cc_sdk.correction.rendering import linear_strips, render, render_light_map, render_unbalanced
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.light_map import LightMap, checked_light
from cc_sdk.estimation.light_map_estimator import light_map_of
from cc_sdk.frames import Frame, ResolvedFrame
from cc_sdk.frames.readers.image_files import frame_of
from cc_sdk.frames.readers.reading import SourceFile
from cc_sdk.pictures.color_space import SRGB, STATED_SRGB
from cc_sdk.pictures.dng_copy import with_as_shot_neutral
from cc_sdk.pictures.file_types import WRITTEN_TYPES
from cc_sdk.pictures.linear_files import linear_writer
from cc_sdk.pictures.metadata import exif
from cc_sdk.pictures.picture import Metadata, Page, Picture, Recolor, Write
from cc_sdk.pictures.writing import picture_writer


@dataclass(frozen=True)
class Output:
    """What is to be written. `suffix` is in lower case."""

    suffix: str
    linear: bool = False
    side_by_side: bool = False
    bit_depth: int | None = None
    strip_metadata: bool = False
    local_strength: float | None = None
    """How much of a light map to take out, or None for one light."""


Balanced = Callable[[], tuple[Write, list[str]]]
"""Gives what writes the new file, and the names of what that lacks of the old one. Each of these steps holds only what
it needs, so memory is freed as a caller drops the source, and then this."""


def light_for(frame: ResolvedFrame, estimate: Estimate, estimator: Estimator, output: Output) -> Estimate | LightMap:
    """What `output` wants taken out of a frame."""
    if output.local_strength is None:
        return estimate
    return light_map_of(frame, estimate, estimator).with_strength(output.local_strength)


def balanced_file(
    source: SourceFile, frame: ResolvedFrame, light: Estimate | LightMap, estimator: Estimator, output: Output
) -> Balanced:
    """`frame` and `light` are of the main page. A photograph's pixels are corrected in place."""
    picture, estimate = source.picture, _one(light)
    if output.suffix == ".dng":
        # A photograph's estimate has no such value, and is refused with every other file that is no DNG.
        neutral = estimate.to_as_shot_neutral() if picture is None else ()
        copy = with_as_shot_neutral(source.raw_content or b"", neutral)
        return lambda: (lambda file: file.write(copy), [])
    count = sum(not page.is_preview for page in picture.pages) if picture else 1
    other_pages = [f"the other pages or frames ({count - 1})"] if count > 1 else []
    if output.linear:
        linear, lost = linear_strips(frame, light), other_pages + _not_in_linear_data(picture)
        return lambda: (linear_writer(linear, output.suffix), lost)
    if picture and frame.encoding == "srgb" and not output.side_by_side:
        if picture.plays is not None and count > 1 and isinstance(light, LightMap):
            raise CCError("Things move in an animation, so one light map does not fit it. Leave out --local.")
        return partial(_writer, output, [], *_balanced_photograph(picture, frame, light, estimator, output))
    return partial(_writer, output, other_pages, Picture([_rendered_page(source, frame, light, output)]))


def _writer(
    output: Output, lost: list[str], picture: Picture, recolor: Recolor = lambda pixels: pixels
) -> tuple[Write, list[str]]:
    options: dict[str, Any] = {"bit_depth": output.bit_depth, "strip_metadata": output.strip_metadata}
    write, also_lost = picture_writer(picture, WRITTEN_TYPES[output.suffix], recolor, **options)
    return write, lost + also_lost


def _one(light: Estimate | LightMap) -> Estimate:
    return light.estimate if isinstance(light, LightMap) else light


def _balanced_photograph(
    picture: Picture, frame: ResolvedFrame, light: Estimate | LightMap, estimator: Estimator, output: Output
) -> tuple[Picture, Recolor]:
    """Pages each get their own estimate. An animation gets one, from its first frame with a signal, and no flicker."""
    levels: dict[str, Any] = {"black_level": frame.black_level, "encoding": "srgb"}
    stated_white = None if frame.white_level == frame.dtype_white else frame.white_level

    def own_correction(page: Page) -> Correction | None:
        own = estimator.resolve(frame_of(page, copy=False), white_level=stated_white, **levels)
        found = light_for(own, estimator(own), estimator, output)
        return None if found.fallback else Correction.of(own, checked_light(found)).as_stored(page.orientation)

    main = Correction.of(frame, checked_light(light)).as_stored(picture.pages[0].orientation)
    if picture.plays is not None and light.fallback:
        main = next(filter(None, map(own_correction, picture.pages[1:])), main)
    pages, correction = [], main
    for index, page in enumerate(picture.pages):
        if page.is_grey:
            pages.append(page)
            continue
        if index and picture.plays is None and not page.is_preview:
            correction = own_correction(page) or Correction(np.ones(3))
        stored = Frame(page.pixels, white_level=stated_white or page.white, color_space=page.color_space, **levels)
        pages.append(_corrected(page, stored, correction, output))
    return replace(picture, pages=pages), recoloring(main, frame)


def _corrected(page: Page, stored: Frame, correction: Correction, output: Output) -> Page:
    """In place, unless more bits are wanted: a large photograph is then in memory only once."""
    is_deepened = output.bit_depth == 16 and page.pixels.dtype == np.uint8 and page.band is None
    is_reused = page.pixels.flags.writeable and not is_deepened
    out = page.pixels if is_reused else np.empty(page.pixels.shape, np.uint16 if is_deepened else page.pixels.dtype)
    correction.apply(stored, out)
    return replace(page, pixels=out, is_finished=True)


def _rendered_page(source: SourceFile, frame: ResolvedFrame, light: Estimate | LightMap, output: Output) -> Page:
    bit_depth = output.bit_depth or 8
    pixels = (_side_by_side if output.side_by_side else render)(frame, light, bit_depth=bit_depth)
    described = source.picture.pages[0].metadata if source.picture else Metadata(_raw_files_tags(source))
    shot = described.exif and exif.of_the_shot(described.exif)
    metadata = Metadata(shot, described.xmp, described.iptc, None, described.comment, described.dpi)
    # A photograph keeps its colour space; raw data have been converted to sRGB.
    space = frame.color_space if frame.encoding == "srgb" else SRGB if pixels.dtype == np.uint8 else STATED_SRGB
    return Page(pixels, space, metadata, is_finished=True)


def _side_by_side(frame: ResolvedFrame, light: Estimate | LightMap, *, bit_depth: int) -> np.ndarray:
    """Only one panel at a time is in memory twice."""
    panel = render(frame, light, bit_depth=bit_depth)
    whole = np.empty((len(panel), 4 if isinstance(light, LightMap) else 2, *panel.shape[1:]), panel.dtype)
    whole[:, -1] = panel
    del panel
    whole[:, 0] = render_unbalanced(frame, _one(light), bit_depth=bit_depth)
    if isinstance(light, LightMap):
        whole[:, 1] = render(frame, light.estimate, bit_depth=bit_depth)
        whole[:, 2] = render_light_map(frame, light, whole[:, 3])
    return whole.reshape(len(whole), -1, whole.shape[-1])


def _raw_files_tags(source: SourceFile) -> bytes | None:
    """Most raw files are laid out as an EXIF block is."""
    return exif.bare(source.raw_content)


def _not_in_linear_data(picture: Picture | None) -> list[str]:
    if picture is None:
        return []
    page = picture.pages[0]
    names = {
        "the metadata": page.metadata.exif or page.metadata.xmp,
        "the colour profile": not page.color_space.is_srgb,
        "the transparency": page.has_alpha and page.pixels[..., 3].min() < page.white,
        "the fourth band": page.band is not None,
        "the HDR gain map": picture.gain_map,
    }
    return [name for name, is_there in names.items() if is_there]
