"""One correction for all that must look alike: a file's frames, views and previews."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cc_sdk.correction.photographs.gains import recoloring
from cc_sdk.correction.writers import corrected_as, photograph_correction
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import LightMap
from cc_sdk.frames import UNDESCRIBED, Frame, resolve
from cc_sdk.pictures.orientation import stored_view
from cc_sdk.pictures.picture import Recolor


class PageCorrection(NamedTuple):
    apply: Callable[[Frame, np.ndarray], object]
    """Writes a page, corrected, into an array, which may be its own pixels."""
    recolor: Recolor
    """For 8-bit previews."""


def page_correction(frame: Frame, light: Estimate | LightMap, orientation: int = 1) -> PageCorrection:
    """For the stored pixels that this EXIF code turns into `frame`, a photograph or undescribed pixels."""
    if frame.encoding == "srgb" and np.ptp(light.rgb):
        correction = photograph_correction(frame, light).as_stored(orientation)
        return PageCorrection(correction.apply, recoloring(correction, frame))
    if isinstance(light, LightMap):
        light = replace(light, rgb=stored_view(light.rgb, orientation), frame_shape=None)

    def apply(page: Frame, out: np.ndarray) -> np.ndarray:
        return corrected_as(resolve(page), light, out.dtype).fill(out)

    return PageCorrection(apply, lambda pixels: apply(Frame(pixels, encoding=UNDESCRIBED), np.empty_like(pixels)))
