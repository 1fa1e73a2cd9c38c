"""One correction for all that must look alike: a file's frames and previews, or the shots of a panorama."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cc_sdk.color import linear_to_srgb
from cc_sdk.correction.photographs.gains import Correction, recoloring
from cc_sdk.correction.writers import corrected_as
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import LightMap, checked_light
from cc_sdk.frames import UNDESCRIBED, Frame, resolve
from cc_sdk.pictures.orientation import stored_view
from cc_sdk.pictures.picture import Recolor
from cc_sdk.tone import mid_grey


class PageCorrection(NamedTuple):
    apply: Callable[[Frame, np.ndarray], object]
    """Writes a page, corrected, into an array, which may be its own pixels."""
    recolor: Recolor
    """For 8-bit previews."""


def page_correction(
    frame: Frame, light: Estimate | LightMap, orientation: int = 1, *, is_shared: bool = False
) -> PageCorrection:
    """For the stored pixels that this EXIF code turns into `frame`, a photograph or undescribed pixels.

    A photograph keeps its own mean luminance. A shared light keeps that of a mid grey instead, so that a surface comes
    out the same in every picture.
    """
    rgb = checked_light(light)
    if frame.encoding == "srgb" and np.ptp(np.asarray(rgb)):
        grey = Frame(linear_to_srgb(mid_grey(np.asarray(rgb)))[None, None], encoding="srgb") if is_shared else frame
        correction = Correction.of(grey, rgb).as_stored(orientation)
        return PageCorrection(correction.apply, recoloring(correction, frame))
    if isinstance(rgb, LightMap):
        rgb = replace(rgb, rgb=stored_view(rgb.rgb, orientation), frame_shape=None)

    def apply(page: Frame, out: np.ndarray) -> np.ndarray:
        return corrected_as(resolve(page), rgb, out.dtype).fill(out)

    return PageCorrection(apply, lambda pixels: apply(Frame(pixels, encoding=UNDESCRIBED), np.empty_like(pixels)))
