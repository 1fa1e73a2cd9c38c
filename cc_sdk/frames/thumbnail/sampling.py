"""Read a sparse, regular grid of a frame: all that an estimate ever looks at."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.mipi import PackedMosaic
from cc_sdk.frames.patterns import block_side
from cc_sdk.frames.shading.gain_field import GainField

SAMPLES_PER_AXIS = 176


@dataclass(frozen=True, eq=False)
class Samples:
    """Sampled pixels, or whole periods of a mosaic, in the frame's units less black. Masked ones are 0."""

    rgb: np.ndarray
    """(3, h, w). Noise below black stays negative, so that it averages out."""
    peak: np.ndarray
    """(h, w), the largest stored value of each sample. It is above 0 exactly where the sample is not masked."""
    is_unmasked: np.ndarray
    top: float
    """The largest `peak`."""
    sites: np.ndarray
    """(positions in the pattern or stored channels, h, w), before they are averaged by colour."""
    blocks: np.ndarray
    """The same, but with one mean for each block of a pattern such as quad Bayer."""
    rows: range
    columns: range
    """Like `rows`, the first pixel of each sample."""

    def first_green(self, colors: np.ndarray) -> np.ndarray:
        """(h, w), the first green pixel or block of each sample."""
        return self.blocks[_first_of_blocks(colors, len(self.blocks)).tolist().index(1)]

    def shaded_rgb(self, shading: GainField, colors: np.ndarray) -> np.ndarray:
        """`rgb` with each site's gain, or each block's, applied first."""
        gains = shading.at_periods(self.rows, self.columns)
        values = self.sites if len(gains) == len(self.sites) else self.blocks
        return _mean_per_color(
            values, _first_of_blocks(colors, len(values)), gains, np.empty(self.rgb.shape, self.rgb.dtype)
        )


def sample_frame(
    frame: Frame,
    mask: ArrayLike | None = None,
    per_axis: int = SAMPLES_PER_AXIS,
    box: tuple[slice, slice] | None = None,
) -> Samples:
    """At least `per_axis` samples along each axis, or all that there are, of the frame or of a `Frame.window`."""
    period = (1, 1) if frame.cfa is None else frame.cfa.shape
    rows, columns = (
        _grid(range(length)[part], size, per_axis)
        for length, part, size in zip(frame.shape, box or np.s_[:, :], period, strict=True)
    )
    places = [
        (slice(rows.start + y, rows.stop + y, rows.step), slice(columns.start + x, columns.stop + x, columns.step))
        for y in range(period[0])
        for x in range(period[1])
    ]
    colors = frame.site_colors
    planes = np.empty((len(colors) + (1 if frame.cfa is None else 4), len(rows), len(columns)), working_dtype(frame))
    sites, peak, mean_planes = planes[: len(colors)], planes[len(colors)], planes[len(colors) + 1 :]
    if frame.cfa is None:
        _read_rows(frame.pixels[places[0]][:, None, :, :3], sites)
    elif isinstance(frame.pixels, np.ndarray):
        _read_rows(_periods(frame.pixels, period, rows, columns), sites)
    elif isinstance(frame.pixels, PackedMosaic) and period[1] % 2 == 0:
        frame.pixels.read_periods(rows, columns, sites.reshape(*period, *peak.shape))
    else:
        for site, place in zip(sites, places, strict=True):
            site[:] = frame.pixels[place]
    if isinstance(frame.black_level, np.ndarray):
        sites -= frame.site_blacks.astype(sites.dtype)[:, None, None]
    elif frame.highest_black:
        sites -= frame.highest_black

    np.maximum.reduce(sites, out=peak)
    usable = peak > 0
    if frame.pixels.dtype.kind == "f":
        usable &= np.isfinite(sites).all(axis=0)
    if frame.pixels.shape[2:] == (4,):
        usable &= frame.pixels[places[0]][..., 3] > 0
    if mask is not None:
        mask = _checked_mask(mask, frame.shape)
        for place in places:
            usable &= mask[place]
    if np.count_nonzero(usable) < usable.size:
        if frame.pixels.dtype.kind == "f":
            np.copyto(planes[: len(colors) + 1], 0, where=~usable)
        else:
            # Several times faster where noise scatters the masked samples.
            planes[: len(colors) + 1] *= usable.astype(planes.dtype)
    blocks = sites
    if frame.cfa is not None and (side := block_side(frame.cfa)) > 1:
        blocks = sites.reshape(2, side, 2, side, -1).sum(axis=(1, 3)).reshape(4, *peak.shape)
        blocks *= 1 / side**2
    rgb = _mean_per_color(blocks, _first_of_blocks(colors, len(blocks)), None, mean_planes)
    return Samples(rgb, peak, usable, float(peak.max()), sites, blocks, rows, columns)


def working_dtype(frame: Frame) -> np.dtype:
    """The float type that holds the frame's values."""
    return np.dtype(np.float32 if np.can_cast(frame.pixels.dtype, np.float32) else np.float64)


def _grid(pixels: range, period: int, count: int) -> range:
    """Sample positions, centred. Steps are even, so that a scene is read at the same places as RGB and as Bayer."""
    length, unit = len(pixels), max(period, 2)
    step = length // count // unit * unit or period
    start = (length - period) % step // 2 // unit * unit
    return pixels[start : length - period + 1 : step]


def _periods(mosaic: np.ndarray, period: tuple[int, ...], rows: range, columns: range) -> np.ndarray:
    """A (rows, period rows, columns, period columns) view of the periods that start here."""
    high, wide = period
    whole = mosaic[rows.start : rows[-1] + high, columns.start : columns[-1] + wide]
    return whole.reshape(len(whole) // high, high, -1, wide)[:: rows.step // high, :, :: columns.step // wide]


def _read_rows(periods: np.ndarray, sites: np.ndarray) -> None:
    """Into (sites, h, w). Row by row, so that each is fetched from memory once, and words two at a time."""
    height, _, width, wide = periods.shape
    in_pairs = periods.dtype == "<u2" and wide % 2 == 0 and periods.strides[3] == 2
    by_row = (periods.view("<u4") if in_pairs else periods).swapaxes(2, 3).copy()
    read = by_row.reshape(height, -1, width).swapaxes(0, 1)
    if in_pairs:
        sites[::2] = read.astype(np.uint16)
        sites[1::2] = np.right_shift(read, 16, out=read).view("<i4")
    else:
        sites[:] = read


def _first_of_blocks(colors: np.ndarray, count: int) -> np.ndarray:
    """From the colour of each site to those of `count` sites or blocks."""
    side = math.isqrt(len(colors) // count)
    return colors if side == 1 else colors.reshape(2, side, 2, side)[:, 0, :, 0].ravel()


def _mean_per_color(sites: np.ndarray, colors: np.ndarray, gains: np.ndarray | None, rgb: np.ndarray) -> np.ndarray:
    """`rgb` is room for the result, where the sites cannot serve as that."""
    if len(colors) == 3:
        return (sites if gains is None else np.multiply(sites, gains, out=rgb))[:: 1 if colors[0] == 0 else -1]
    for color, plane in enumerate(rgb):
        first, *others = (site for site, each in enumerate(colors.tolist()) if each == color)
        if gains is not None:
            np.multiply(sites[first], gains[first], out=plane)
        elif len(others) == 1:
            np.add(sites[first], sites[others[0]], out=plane)
            plane *= 0.5
            continue
        else:
            plane[:] = sites[first]
        for site in others:
            plane += sites[site] if gains is None else sites[site] * gains[site]
        if others:
            plane *= 1 / (1 + len(others))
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
