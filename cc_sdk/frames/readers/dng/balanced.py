"""DNGs whose pixels were white-balanced before they were stored, and which say so only by a neutral AsShotNeutral.

Other writers put (1, 1, 1) there for want of an estimate, so the pixels have to decide: raw data are green.
"""

from dataclasses import replace

import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.errors import CCError
from cc_sdk.frames.checks.black import is_noise
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.thumbnail.clipping import clip_level
from cc_sdk.frames.thumbnail.sampling import sample_frame

# The shot's own gains are lost. Those of this light are the least far from all usual ones.
_MIDDLE_KELVIN = 5000
# As a share of a raw white's greenness: 97 % of real scenes lie under the first when balanced,
# and 99 % over the second when raw.
_SURELY_BALANCED, _SURELY_RAW = 0.4, 0.7
# A profile whose white is no greener than this has the gains in it already.
_LEAST_GREENNESS = 0.15
_BRIGHT_SHARE = 0.1


def settle_balance(frame: Frame, balanced: bool | None) -> Frame:
    """The frame, with `balance` set if its pixels are balanced. None leaves that to the pixels."""
    white = REFERENCE_DAYLIGHT if frame.camera is None else frame.camera.white_at(_MIDDLE_KELVIN)
    if _greenness(white) < _LEAST_GREENNESS or not (_looks_balanced(frame, white) if balanced is None else balanced):
        return frame
    balance = white[1] / white
    return replace(frame, balance=balance, camera=frame.camera and with_balance(frame.camera, balance))


def _looks_balanced(frame: Frame, white: np.ndarray) -> bool:
    share = _scene_greenness(frame) / _greenness(white)
    if _SURELY_BALANCED < share < _SURELY_RAW and frame.check_pixels:
        raise CCError(
            "The DNG's AsShotNeutral is neutral, and its pixels do not show whether they are white-balanced already. "
            "Say which with balanced=True (--balanced) or balanced=False (--unbalanced) when reading it."
        )
    return share < (_SURELY_BALANCED + _SURELY_RAW) / 2


def _scene_greenness(frame: Frame) -> float:
    """Of the brightest unclipped samples, which are nearest to the light's colour. Infinite with no signal."""
    samples = sample_frame(frame)
    rgb = samples.shaded_rgb(frame.shading, frame.site_colors) if isinstance(frame.shading, GainField) else samples.rgb
    rgb = rgb[:, (samples.peak < CLIP_MARGIN * (clip_level(frame, samples) or np.inf)) & (rgb > 0).all(axis=0)]
    if not rgb.size or is_noise(frame, samples):
        return np.inf
    brightness = np.log(rgb).sum(axis=0)
    return float(np.median(_greenness(rgb[:, brightness >= np.quantile(brightness, 1 - _BRIGHT_SHARE)])))


def _greenness(rgb: np.ndarray) -> np.ndarray:
    """It hardly depends on a light's temperature, which moves red and blue against each other."""
    red, green, blue = np.log(rgb)
    return green - (red + blue) / 2
