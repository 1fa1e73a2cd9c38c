"""An ISP's white-balance statistics, taken back to mean raw RGB per zone."""

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras.plausibility import check_invertible
from cc_sdk.cameras.values import matrix_3x3, positive_colors
from cc_sdk.errors import CCError
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.shading.gain_field import Axis

# Fixed-point rounding may take a clipped zone this far over white.
_ROUNDING = 1.001
# With no white stated: this many zones that reach the top so exactly, in two channels, were cut off there.
_FEWEST_CUT_OFF, _EXACTLY = 4, 1 - 1e-6


def zone_means(
    sums: ArrayLike,
    counts: ArrayLike,
    white_level: float | None,
    gains: ArrayLike | None,
    camera_to_srgb: ArrayLike | None,
) -> np.ndarray:
    """(rows, columns, 3). Empty zones are 0, and those that the ISP clipped are at `white_level`, or else 0."""
    measured = balanced = _measured(sums, counts)
    if camera_to_srgb is not None:
        matrix = matrix_3x3(camera_to_srgb, "camera_to_srgb")
        check_invertible(matrix, "camera_to_srgb")
        balanced = measured @ np.linalg.inv(matrix).T
    raw = balanced / (1 if gains is None else positive_colors(gains, "gains"))
    # An ISP may clip after either step. Where it shows values over white, it has room and does not.
    for stage in (balanced, measured):
        white = white_level or (None if gains is None and camera_to_srgb is None else _cut_off_level(stage))
        if white is not None and stage.max() <= _ROUNDING * white:
            raw[(stage >= CLIP_MARGIN * white).any(axis=-1)] = white_level or 0
    return raw


def _cut_off_level(means: np.ndarray) -> float | None:
    """Undoing the gains hides the ISP's clip level, and would give its blown zones the colour of the last estimate."""
    at_top = means >= _EXACTLY * means.max()
    zones, channels = np.count_nonzero(at_top.any(axis=-1)), np.count_nonzero(at_top.any(axis=(0, 1)))
    is_cut_off = channels > 1 and _FEWEST_CUT_OFF <= zones < np.count_nonzero(means.any(axis=-1))
    return float(means.max()) if is_cut_off else None


def at_zone_centres(gains: np.ndarray, zones: tuple[int, int]) -> np.ndarray:
    """A shading map of the whole sensor as one entry per zone. A map of that shape has them already."""
    if gains.shape[:2] == zones:
        return gains
    for count in zones:
        axis = Axis(len(gains), -0.5, count / max(len(gains) - 1, 1))
        values = axis.interpolate(gains.reshape(len(gains), -1), range(count))
        gains = values.reshape(count, *gains.shape[1:]).swapaxes(0, 1)
    return gains


def _measured(sums: ArrayLike, counts: ArrayLike) -> np.ndarray:
    rule = "Statistics are sums of shape (rows, columns, 3), and counts of shape (rows, columns), none below zero."
    try:
        totals, pixels = np.asarray(sums, np.float64), np.asarray(counts, np.float64)
    except (TypeError, ValueError) as error:
        raise CCError(f"{rule} Received: {error}.") from error
    if totals.shape[2:] != (3,) or not totals.size or pixels.shape not in (totals.shape[:2], ()):
        raise CCError(f"{rule} Received: sums of shape {totals.shape}, counts of shape {pixels.shape}.")
    if (pixels < 0).any():
        raise CCError(f"{rule} Received: a count of {np.nanmin(pixels):g}.")
    is_usable = (pixels > 0) & np.isfinite(totals).all(axis=-1)
    return np.divide(totals, pixels[..., None], out=np.zeros(totals.shape), where=is_usable[..., None])
