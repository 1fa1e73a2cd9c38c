"""Sensor data or undescribed pixels with a light divided out, a strip at a time."""

import numpy as np

from cc_sdk.correction.demosaic import demosaicing
from cc_sdk.correction.scaling import ScaledRows
from cc_sdk.estimation.light_map import Light, LightMap, cell_field
from cc_sdk.frames import ResolvedFrame
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.strips import RowWriter, strip_height


class BalancedRows:
    """`write` gives rows of (H, W, 3) `dtype`, with a stated white at that type's maximum, or 1 for floats."""

    write: RowWriter

    def __init__(self, frame: ResolvedFrame, light: Light, dtype: np.dtype) -> None:
        gains, field = _gains(frame, light)
        white = 1.0 if dtype.kind == "f" else float(np.iinfo(dtype).max)
        scale = white / frame.span if frame.span else 1.0
        if (level := frame.highlight_level) is None:
            level = float(np.finfo(dtype).max) if dtype.kind == "f" else white - frame.highest_black
        if field is not None:
            # A blown highlight stays neutral only if all its channels reach the ceiling.
            level *= min(float((gains * field.least()).min()), 1)
        self._scaling = scaling = ScaledRows(frame, gains * scale, field, level * scale, dtype)
        if frame.cfa is None:
            self.write, self._margin, values = scaling.write, 0, scaling.strip_values
        else:
            method = demosaicing(scaling.write, frame.shape, dtype, frame.cfa, scaling.peak)
            self.write, self._margin, values = method.write, method.margin, method.strip_values
        self.strip_height = strip_height((*frame.shape, 3), values)

    def peak(self) -> float:
        """The largest value in the balanced frame, found without demosaicing it."""
        return self._scaling.peak(self._margin)


def _gains(frame: ResolvedFrame, light: Light) -> tuple[np.ndarray, GainField | None]:
    """Each site's gain, of which the smallest is 1, and what varies over the frame: a map's rest, and shading."""
    if not isinstance(light, LightMap):
        return (light.max() / light)[frame.site_colors], frame.shading_for(light)
    least = light.gains.min(axis=(0, 1))
    field = cell_field(light.gains / least, frame).times(frame.shading_for(light.estimate.rgb))
    return (least / least.min())[frame.site_colors], field
