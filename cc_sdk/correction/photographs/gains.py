"""White balance for finished photographs: gains in linear sRGB, at the picture's own brightness."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cc_sdk.color import SRGB_TO_XYZ
from cc_sdk.correction.photographs.linear import PhotographInLinearLight
from cc_sdk.correction.photographs.tables import PhotographByTables
from cc_sdk.estimation.light_map import Light, LightMap
from cc_sdk.frames import Frame, make_thumbnail
from cc_sdk.frames.strips import fill_strips
from cc_sdk.pictures.color_space import SRGB
from cc_sdk.pictures.orientation import stored_view
from cc_sdk.pictures.picture import Recolor


@dataclass(frozen=True, eq=False)
class Correction:
    """One set of gains, for a photograph and for all that must look like it: its other frames, views and previews."""

    gains: np.ndarray
    """For R, G and B in linear sRGB, whatever the picture's own primaries, so that all copies of it come out alike.

    With a light map they are (h, w, 3), for cells that tile the picture.
    """

    @classmethod
    def of(cls, frame: Frame, light: Light) -> Self:
        """The gains that remove the cast and keep this frame's mean luminance."""
        if isinstance(light, LightMap):
            # A grey keeps its luminance under either light, so that neither side of the picture is darkened.
            gains = (light.rgb @ SRGB_TO_XYZ[1])[..., None] / light.rgb
            luminance = SRGB_TO_XYZ[1] * make_thumbnail(frame, gains.shape[:2]).pixels
            return cls(gains * (luminance.sum() / (luminance * gains).sum() if luminance.any() else 1))
        mean = make_thumbnail(frame, (8, 8)).pixels.mean(axis=(0, 1))
        luminance = SRGB_TO_XYZ[1] * (mean if mean.any() else light)
        return cls(luminance.sum() / (luminance / light).sum() / light)

    def as_stored(self, orientation: int) -> Self:
        """For the pixels that this EXIF code turns into the frame."""
        return self if self.gains.ndim == 1 else replace(self, gains=stored_view(self.gains, orientation))

    def writer(self, frame: Frame, dtype: np.dtype) -> PhotographByTables | PhotographInLinearLight:
        """What writes the corrected picture, in its own colour space and over the range of `dtype`. Alpha is kept."""
        if PhotographByTables.suits(frame, self.gains, dtype):
            return PhotographByTables(frame, self.gains)
        return PhotographInLinearLight(frame, self.gains, dtype)

    def apply(self, frame: Frame, out: np.ndarray, orientation: int = 1) -> None:
        """Write the corrected picture to `out`, which may be its own pixels unless it is to be turned."""
        writer = self.writer(frame, out.dtype)
        fill_strips(out, writer.write, writer.strip_height, orientation)


def recoloring(correction: Correction, frame: Frame) -> Recolor:
    """For the previews of a photograph. They share its colour space, unless that takes more than 8 bits."""
    space = SRGB if frame.color_space.is_linear or frame.color_space.peak > 1 else frame.color_space

    def recolor(pixels: np.ndarray) -> np.ndarray:
        out = np.empty_like(pixels)
        correction.apply(Frame(pixels, white_level=255, color_space=space), out)
        return out

    return recolor
