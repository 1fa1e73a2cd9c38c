"""Sensor data or undescribed pixels with a light divided out, a strip at a time."""

import numpy as np

from cc_sdk.correction.demosaic import demosaicing
from cc_sdk.correction.photographs.highlights import keep_highlights_white, lowest_highlight
from cc_sdk.correction.scaling import ScaledRows
from cc_sdk.estimation.light_map import Light, LightMap, cell_field
from cc_sdk.frames import UNDESCRIBED, Frame, ResolvedFrame
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.strips import STRIP_VALUES, RowWriter, strip_height


class BalancedRows:
    """`write` gives rows of (H, W, 3) `dtype`, with a stated white at that type's maximum, or 1 for floats."""

    write: RowWriter

    def __init__(self, frame: ResolvedFrame, light: Light, dtype: np.dtype) -> None:
        gains, field = _gains(frame, light)
        white = 1.0 if dtype.kind == "f" else float(np.iinfo(dtype).max)
        scale = white / frame.span if frame.span else 1.0
        end = _end_of_range(frame)
        level = end or (float(np.finfo(dtype).max) if dtype.kind == "f" else white - frame.highest_black)
        if field is not None and frame.encoding != UNDESCRIBED:
            # A blown highlight stays neutral only if all its channels reach the ceiling.
            level *= min(float((gains * field.least()).min()), 1)
        self._scaling = scaling = ScaledRows(frame, gains * scale, field, level * scale, dtype)
        if frame.cfa is not None:
            method = demosaicing(scaling.write, frame.shape, dtype, frame.cfa, scaling.peak)
            self.write, self._margin, values = method.write, method.margin, method.strip_values
        elif gains.min() < 1 and (end or dtype.kind != "f"):
            self.write = _with_white_highlights(frame, scaling.write, gains, level, level * scale)
            self._margin, values = 0, STRIP_VALUES
        else:
            self.write, self._margin, values = scaling.write, 0, scaling.strip_values
        self.strip_height = strip_height((*frame.shape, 3), values)

    def peak(self) -> float:
        """The largest value in the balanced frame, found without demosaicing it."""
        return self._scaling.peak(self._margin)


def _gains(frame: ResolvedFrame, light: Light) -> tuple[np.ndarray, GainField | None]:
    """Each site's gain, and what varies over the frame: a map's rest, and shading.

    The smallest gain of sensor data is 1. Undescribed pixels may be a picture, whose brightness is to stay, so there
    green's is.
    """
    if isinstance(light, LightMap):
        gains = light.gains.min(axis=(0, 1))
        field = cell_field(light.gains / gains, frame).times(frame.shading_for(light.estimate.rgb))
        return (gains / (1 if frame.encoding == UNDESCRIBED else gains.min()))[frame.site_colors], field
    unchanged = light[1] if frame.encoding == UNDESCRIBED else light.max()
    return (unchanged / light)[frame.site_colors], frame.shading_for(light)


def _end_of_range(frame: ResolvedFrame) -> float | None:
    """Where the frame clips. Undescribed floats that reach 1 and go no further are not to come back above it."""
    if frame.highlight_level is None and frame.encoding == UNDESCRIBED and frame.pixels.dtype.kind == "f":
        return 1.0 if CLIP_MARGIN <= frame.samples.top <= 1 else None
    return frame.highlight_level


def _with_white_highlights(frame: Frame, write: RowWriter, gains: np.ndarray, level: float, white: float) -> RowWriter:
    """A gain under 1 would tint what is blown out. The frame clips at `level`, and its result at `white`."""
    limits = {channel: level * lowest_highlight(gain) for channel, gain in enumerate(gains.tolist()) if gain < 1}

    def write_mended(rows: slice, out: np.ndarray) -> None:
        source = frame.pixels[rows].reshape(-1, 3)
        bright = np.flatnonzero(np.logical_or.reduce([source[:, each] > limit for each, limit in limits.items()]))
        # Taken first, since `out` may be the source.
        before = np.nan_to_num(_planes(source, bright) / level, posinf=0, neginf=0)
        write(rows, out)
        if len(bright):
            after = _planes(result := out.reshape(-1, 3), bright) / white
            keep_highlights_white({each: before[each] for each in limits}, list(after), np.empty_like(after))
            result[bright] = after[:, 0].T * white + (0 if out.dtype.kind == "f" else 0.5)

    return write_mended


def _planes(pixels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """From (N, 3) pixels to the chosen ones as three planes of one row."""
    return pixels.take(chosen, axis=0).T[:, None].astype(np.float64, order="C")
