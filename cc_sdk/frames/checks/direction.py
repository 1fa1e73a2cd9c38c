"""Whether a curve or a shading map is the sensor's own effect, where its inverse is needed."""

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.companding import CompandedPixels
from cc_sdk.frames.frame import Frame

# Halfway to its top, a straight line has risen by a half, a curve that expands by less, and a square root by 0.71.
_MOST_RISE_HALFWAY = 0.65
# A lens's fall-off nowhere passes 1, but for noise, and its corners lie under this share of its centre.
_TOP_OF_FALL_OFF, _DARK_CORNER = 1.05, 0.8


def refuse_compressing_curve(frame: Frame) -> None:
    """Data sheets give the knees from linear values to codes."""
    if not isinstance(frame.pixels, CompandedPixels):
        return
    table = frame.pixels.table
    bottom, halfway, top = table[[0, np.searchsorted(table, table[-1]) // 2, -1]].tolist()
    if halfway - bottom > _MOST_RISE_HALFWAY * (top - bottom):
        raise CCError(
            "A curve leads from codes back to linear values, so it grows steeper. Received: one that flattens, as the "
            "sensor's own does. Give knees as (code, linear value), or pass check_pixels=False (--no-pixel-checks)."
        )


def refuse_fall_off_as_map(frame: Frame) -> None:
    """A flat field shows what the lens takes away."""
    if not isinstance(frame.shading, np.ndarray):
        return
    green = frame.shading[..., 1]
    corner = max(green[0, 0], green[0, -1], green[-1, 0], green[-1, -1])
    if corner < _DARK_CORNER * green[len(green) // 2, green.shape[1] // 2] and frame.shading.max() <= _TOP_OF_FALL_OFF:
        raise CCError(
            "A shading map holds the gains that brighten the corners. Received: one that darkens them, as the lens "
            "does. Pass its reciprocal, or check_pixels=False (--no-pixel-checks)."
        )
