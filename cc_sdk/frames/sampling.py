"""Read a sparse, regular grid of a frame: all that an estimate ever looks at."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.mipi import PackedMosaic

SAMPLES_PER_AXIS = 176


@dataclass(frozen=True, eq=False)
class Samples:
    """Sampled pixels, or whole periods of a mosaic, in the frame's units less black. Masked ones are 0."""

    rgb: np.ndarray
    """(3, h, w). Noise below black stays negative, so that it averages out."""
    peak: np.ndarray
    """(h, w), the largest stored value of each sample. It is above 0 exactly where the sample is not masked."""


def sample_frame(frame: Frame, mask: ArrayLike | None = None, per_axis: int = SAMPLES_PER_AXIS) -> Samples:
    """At least `per_axis` samples along each axis, or all that the frame has."""
    period = (1, 1) if frame.cfa is None else frame.cfa.shape
    rows, columns = (_grid(length, size, per_axis) for length, size in zip(frame.shape, period, strict=True))
    places = [
        (slice(rows.start + y, rows.stop + y, rows.step), slice(columns.start + x, columns.stop + x, columns.step))
        for y in range(period[0])
        for x in range(period[1])
    ]
    sites = np.empty((len(frame.site_colors), len(rows), len(columns)), working_dtype(frame))
    if frame.cfa is None:
        sites[:] = frame.pixels[places[0]][..., :3].transpose(2, 0, 1)
    elif isinstance(frame.pixels, PackedMosaic):
        frame.pixels.read_pairs(places[0][0], columns, sites[:2])
        frame.pixels.read_pairs(places[2][0], columns, sites[2:])
    else:
        for site, place in zip(sites, places, strict=True):
            site[:] = frame.pixels[place]
    if frame.highest_black:
        sites -= frame.site_blacks.astype(sites.dtype)[:, None, None]

    peak = sites.max(axis=0)
    usable = peak > 0
    if frame.pixels.dtype.kind == "f":
        usable &= np.isfinite(sites).all(axis=0)
    if frame.pixels.shape[2:] == (4,):
        usable &= frame.pixels[places[0]][..., 3] > 0
    if mask is not None:
        mask = _checked_mask(mask, frame.shape)
        for place in places:
            usable &= mask[place]
    if not usable.all():
        np.copyto(sites, 0, where=~usable)
        np.copyto(peak, 0, where=~usable)
    return Samples(_mean_per_color(sites, frame.site_colors), peak)


def working_dtype(frame: Frame) -> np.dtype:
    """The float type that holds the frame's values."""
    return np.dtype(np.float32 if np.can_cast(frame.pixels.dtype, np.float32) else np.float64)


def _grid(length: int, period: int, count: int) -> range:
    """Sample positions, centred. Steps are even, so that a scene is read at the same places as RGB and as Bayer."""
    unit = max(period, 2)
    step = length // count // unit * unit or period
    start = (length - period) % step // 2 // unit * unit
    return range(start, length - period + 1, step)


def _mean_per_color(sites: np.ndarray, colors: np.ndarray) -> np.ndarray:
    if len(colors) == 3:
        return sites if colors[0] == 0 else sites[::-1]
    rgb = np.zeros((3, *sites.shape[1:]), sites.dtype)
    for site, color in zip(sites, colors, strict=True):
        rgb[color] += site
    rgb *= (1 / np.bincount(colors)).astype(sites.dtype)[:, None, None]
    return rgb


def _checked_mask(mask: ArrayLike, shape: tuple[int, int]) -> np.ndarray:
    rule = f"The mask is a boolean array of the frame's shape, {shape}, True where a pixel may be used."
    try:
        mask = np.asarray(mask)
    except ValueError as error:
        raise CCError(f"{rule} Received: rows of different lengths.") from error
    if mask.dtype != bool or mask.shape != shape:
        raise CCError(f"{rule} Received: dtype={mask.dtype}, shape={mask.shape}.")
    return mask
