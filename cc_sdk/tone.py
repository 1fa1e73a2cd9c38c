"""A typical camera's colour matrix and tone curve, which stand in for the unknown ones that made a photograph.

A camera applies its white-balance gains before both, so a cast is estimated and removed with both undone. The curve
is `light = 4 v / (1 + 3 v)` with `v = scene ** 1.3`: more contrast in the shadows, and a shoulder that ends at white.
"""

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.color import SRGB_TO_XYZ, unit_length

MID_GREY = 0.18
CONTRAST = 1.3
SHOULDER = 0.75
"""The curve is `v / (1 - SHOULDER + SHOULDER * v)`. At 0 it would have no shoulder."""
SRGB_TO_TYPICAL_CAMERA = np.array([[0.67, 0.28, 0.05], [0.04, 0.79, 0.17], [0.01, 0.19, 0.80]])
"""Three quarters of the way to the reference camera's matrix. All of it would overcorrect clipped colours."""
TYPICAL_CAMERA_TO_SRGB = np.linalg.inv(SRGB_TO_TYPICAL_CAMERA)
# A mid grey under a deep blue cast would be brighter than white in blue.
_BRIGHTEST_MID_GREY = 0.8
_LEAST_LIGHT = 1e-6
_RAMP = np.geomspace(1e-3, 1, 256)[:, None]


def without_shoulder(light: np.ndarray, shoulder: float = SHOULDER) -> np.ndarray:
    """From a photograph's linear light, 0 to 1, to values that a camera's gains would simply have scaled."""
    return light * (1 - shoulder) / (1 - shoulder * light)


def with_shoulder(values: np.ndarray, shoulder: float = SHOULDER) -> np.ndarray:
    """The inverse of `without_shoulder`."""
    return values / (1 - shoulder + shoulder * values)


def mid_grey(cast: np.ndarray) -> np.ndarray:
    """(..., 3) colours in linear sRGB, scaled to the luminance of a mid grey."""
    scale = np.minimum(MID_GREY / (cast @ SRGB_TO_XYZ[1]), _BRIGHTEST_MID_GREY / cast.max(axis=-1))
    return cast * scale[..., None]


def mid_grey_like(linear_srgb: ArrayLike) -> np.ndarray:
    """From the colour of a grey surface of any brightness to that of a mid grey under the same cast, of unit length."""
    values = without_shoulder(np.clip(np.asarray(linear_srgb, np.float64), _LEAST_LIGHT, 1))
    greys = with_shoulder(values / values.max() * _RAMP)
    # Both limits of `mid_grey` rise along the ramp, so the first that is reached is the larger share.
    reached = np.maximum(greys @ SRGB_TO_XYZ[1] / MID_GREY, greys.max(axis=1) / _BRIGHTEST_MID_GREY)
    return unit_length([np.interp(1, reached, channel) for channel in greys.T])
