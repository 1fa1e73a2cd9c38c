"""From a source file and its estimate to the balanced file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cc_sdk.cli.light_options import LightSource
from cc_sdk.correction.amount import NEUTRAL, fixed_balance, with_amount
from cc_sdk.correction.pages import PageCorrection, page_correction
from cc_sdk.correction.rendering import linear_strips, render_frame, render_light_map
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.light_map import LightMap, global_estimate
from cc_sdk.estimation.light_map_estimator import light_map_of
from cc_sdk.frames import UNDESCRIBED, Frame, ResolvedFrame
from cc_sdk.frames.readers.image_files import frame_of
from cc_sdk.frames.readers.reading import SourceFile
from cc_sdk.pictures.color_space import SRGB, STATED_SRGB
from cc_sdk.pictures.derived import derived_picture, not_in_linear_data
from cc_sdk.pictures.dng_copy import balanced_copy
from cc_sdk.pictures.file_types import TIFF, WRITTEN_TYPES
from cc_sdk.pictures.linear_files import linear_writer
from cc_sdk.pictures.picture import Page, Picture, Recolor, Write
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
    amount: float = 1.0


Balanced = Callable[[], tuple[Write, list[str]]]
"""Gives what writes the new file, and the names of what that lacks of the old one. Each of these steps holds only what
it needs, so memory is freed as a caller drops the source, and then this."""


def light_for(frame: ResolvedFrame, estimate: Estimate, estimator: Estimator, output: Output) -> Estimate | LightMap:
    """The light that `output` is to be balanced for, before its `amount`."""
    if output.local_strength is None:
        return estimate
    return light_map_of(frame, estimate, estimator).with_strength(output.local_strength)


def balanced_file(
    source: SourceFile, frame: ResolvedFrame, light: Estimate | LightMap, lights: LightSource, output: Output
) -> Balanced:
    """`frame` and `light` are of the main page. A photograph's pixels are corrected in place."""
    frame.check()
    light = with_amount(light, output.amount, NEUTRAL if output.linear else fixed_balance(frame))
    picture, described = source.picture, source.picture or source.raw_content
    if output.suffix == ".dng":
        # A photograph's estimate has no such value, and is refused with every other file that is no DNG.
        neutral = global_estimate(light).to_as_shot_neutral() if picture is None else ()
        copy, dropped = balanced_copy(source.raw_content or b"", neutral)
        return lambda: (lambda file: file.write(copy), list(dropped))
    if output.linear:
        linear, lost = linear_strips(frame, light), list(not_in_linear_data(described))
        return lambda: (linear_writer(linear, output.suffix), lost)
    if picture and _stays_in_its_values(frame, output):
        is_animated = picture.plays is not None and sum(not page.is_preview for page in picture.pages) > 1
        if is_animated and isinstance(light, LightMap):
            raise CCError("Things move in an animation, so one light map does not fit it. Leave out --local.")
        return partial(_writer, output, *_balanced_picture(picture, frame, light, lights, output))
    return partial(_writer, output, derived_picture(_rendered_page(frame, light, output), described))


def _writer(output: Output, picture: Picture, recolor: Recolor = lambda pixels: pixels) -> tuple[Write, list[str]]:
    file_type = WRITTEN_TYPES[output.suffix]
    write, lost = picture_writer(
        picture, file_type, recolor, bit_depth=output.bit_depth, strip_metadata=output.strip_metadata
    )
    return write, list(lost)


def _stays_in_its_values(frame: Frame, output: Output) -> bool:
    """Whether the file's pages can be corrected as they are stored, and need not be scaled for display."""
    if output.side_by_side or frame.encoding == "linear":
        return False
    keeps_dtype = WRITTEN_TYPES[output.suffix] is TIFF and output.bit_depth is None
    return frame.encoding == "srgb" or keeps_dtype or frame.pixels.dtype in (np.uint8, np.uint16)


def _balanced_picture(
    picture: Picture, frame: ResolvedFrame, light: Estimate | LightMap, lights: LightSource, output: Output
) -> tuple[Picture, Recolor]:
    """Pages each get their own estimate. An animation gets one, from its first frame with a signal, and no flicker."""
    estimator, black = lights.estimator, frame.black_level
    stated_white = None if frame.white_level == frame.dtype_white else frame.white_level

    def own_correction(page: Page) -> PageCorrection | None:
        own = estimator.resolve(
            frame_of(page, copy=False), black_level=black, white_level=stated_white, encoding=frame.encoding
        )
        found = with_amount(light_for(own, estimator(own), estimator, output), output.amount)
        return None if found.fallback else page_correction(own, found, page.orientation)

    main = page_correction(frame, light, picture.pages[0].orientation)
    if picture.plays is not None and light.fallback:
        main = next(filter(None, map(own_correction, picture.pages[1:])), main)
    has_own_lights = picture.plays is None and not (lights.pick or lights.shared)
    pages, correction = [], main
    for index, page in enumerate(picture.pages):
        if page.is_grey:
            pages.append(page)
            continue
        if index and has_own_lights and not page.is_preview:
            correction = own_correction(page) or page_correction(frame, Estimate(NEUTRAL, "none"))
        white = stated_white or (page.white if frame.encoding == "srgb" or page.pixels.dtype == np.uint8 else None)
        stored = Frame(page.pixels, None, black, white, frame.encoding, color_space=page.color_space)
        pages.append(_corrected(page, stored, correction, output))
    return replace(picture, pages=pages), main.recolor


def _corrected(page: Page, stored: Frame, correction: PageCorrection, output: Output) -> Page:
    """In place, unless more bits are wanted: a large photograph is then in memory only once."""
    is_deepened = output.bit_depth == 16 and page.pixels.dtype == np.uint8 and page.band is None
    is_reused = page.pixels.flags.writeable and not is_deepened
    out = page.pixels if is_reused else np.empty(page.pixels.shape, np.uint16 if is_deepened else page.pixels.dtype)
    correction.apply(stored, out)
    return replace(page, pixels=out, is_finished=stored.encoding == "srgb")


def _rendered_page(frame: ResolvedFrame, light: Estimate | LightMap, output: Output) -> Page:
    bit_depth = output.bit_depth or 8
    pixels = (_side_by_side if output.side_by_side else render_frame)(frame, light, bit_depth)
    # Raw data have been converted to sRGB. All else keeps its colour space.
    space = frame.color_space if frame.encoding != "linear" else SRGB if pixels.dtype == np.uint8 else STATED_SRGB
    return Page(pixels, space, is_finished=frame.encoding != UNDESCRIBED)


def _side_by_side(frame: ResolvedFrame, light: Estimate | LightMap, bit_depth: int) -> np.ndarray:
    """Only one panel at a time is in memory twice."""
    panel = render_frame(frame, light, bit_depth)
    whole = np.empty((len(panel), 4 if isinstance(light, LightMap) else 2, *panel.shape[1:]), panel.dtype)
    whole[:, -1] = panel
    del panel
    whole[:, 0] = render_frame(frame, with_amount(global_estimate(light), 0, fixed_balance(frame)), bit_depth)
    if isinstance(light, LightMap):
        whole[:, 1] = render_frame(frame, light.estimate, bit_depth)
        whole[:, 2] = render_light_map(frame, light, whole[:, 3])
    return whole.reshape(len(whole), -1, whole.shape[-1])
