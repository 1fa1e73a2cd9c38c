"""White balance for finished photographs, as if the camera had used other gains.

A camera's gains come before its colour matrix and its tone curve. To change them afterwards, each channel is scaled
with the curve undone, which makes every grey neutral. A matrix then mixes the channels as the camera's would have,
which puts the other colours right. Mixing the coded values is as accurate as mixing linear ones, and far faster.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from cc_sdk.color import SRGB_TO_XYZ
from cc_sdk.correction.photographs.linear import PhotographInLinearLight, is_unbounded
from cc_sdk.correction.photographs.tables import PhotographByTables
from cc_sdk.estimation.light_map import Light, LightMap
from cc_sdk.frames import Frame
from cc_sdk.frames.strips import fill_strips
from cc_sdk.pictures.color_space import SRGB
from cc_sdk.pictures.orientation import stored_view
from cc_sdk.pictures.picture import Recolor
from cc_sdk.tone import CONTRAST, SHOULDER, SRGB_TO_TYPICAL_CAMERA, TYPICAL_CAMERA_TO_SRGB, mid_grey, without_shoulder

# OpenCV mixes bytes with weights in these steps. Rows that add up to 1 in them leave white exactly white.
_MIXING_STEPS = 1024


@dataclass(frozen=True, eq=False)
class Correction:
    """One correction, for a photograph and for all that must look like it: its other frames, views and previews."""

    gains: np.ndarray
    """For R, G and B in linear sRGB with the curve's shoulder undone, whatever the picture's own primaries.

    With a light map they are (h, w, 3), for cells that tile the picture.
    """
    mixing: np.ndarray = field(default_factory=lambda: np.eye(3))
    """The 3x3 that follows the gains, on sRGB codes. Its rows add up to 1."""
    shoulder: float = SHOULDER
    """That of the tone curve, which ends at the highest code."""

    @classmethod
    def of(cls, frame: Frame, light: Light, *, undo_rendering: bool = True) -> Self:
        """The correction that makes a mid grey neutral and keeps its luminance, whatever the picture shows.

        Without `undo_rendering` it is plain gains in linear light, which is what the classical methods assume.
        """
        shoulder = SHOULDER if undo_rendering and not is_unbounded(frame) else 0.0
        grey = mid_grey(light.rgb if isinstance(light, LightMap) else light) / frame.color_space.peak
        gains = without_shoulder(grey @ SRGB_TO_XYZ[1], shoulder)[..., None] / without_shoulder(grey, shoulder)
        return cls(gains, _mixing(1 / gains.reshape(-1, 3)) if shoulder else np.eye(3), shoulder)

    def as_stored(self, orientation: int) -> Self:
        """For the pixels that this EXIF code turns into the frame."""
        return self if self.gains.ndim == 1 else replace(self, gains=stored_view(self.gains, orientation))

    def writer(self, frame: Frame, dtype: np.dtype) -> PhotographByTables | PhotographInLinearLight:
        """What writes the corrected picture, in its own colour space and over the range of `dtype`. Alpha is kept."""
        if PhotographByTables.suits(frame, self.gains, dtype):
            return PhotographByTables(frame, self.gains, self.mixing, self.shoulder)
        return PhotographInLinearLight(frame, self.gains, self.mixing, self.shoulder, dtype)

    def apply(self, frame: Frame, out: np.ndarray, orientation: int = 1) -> None:
        """Write the corrected picture to `out`, which may be its own pixels unless it is to be turned."""
        writer = self.writer(frame, out.dtype)
        fill_strips(out, writer.write, writer.strip_height, orientation)


def _mixing(casts: np.ndarray) -> np.ndarray:
    """What gains in a typical camera's colours do beyond gains in sRGB, for the mean of these (N, 3) casts."""
    cast = np.exp(np.log(casts).mean(axis=0) / CONTRAST)
    in_camera = SRGB_TO_TYPICAL_CAMERA * cast
    mixing = TYPICAL_CAMERA_TO_SRGB @ (in_camera / in_camera.sum(axis=1, keepdims=True))
    mixing = np.rint(mixing * _MIXING_STEPS) / _MIXING_STEPS
    return mixing + np.diag(1 - mixing.sum(axis=1))


def recoloring(correction: Correction, frame: Frame) -> Recolor:
    """For the previews of a photograph. They share its colour space, unless that takes more than 8 bits."""
    space = SRGB if frame.color_space.is_linear or frame.color_space.peak > 1 else frame.color_space

    def recolor(pixels: np.ndarray) -> np.ndarray:
        out = np.empty_like(pixels)
        correction.apply(Frame(pixels, white_level=255, color_space=space), out)
        return out

    return recolor
