"""Which lens shading a frame gets: its own map, else for a mosaic its camera's tables, else none."""

from functools import lru_cache

import numpy as np

from cc_sdk.cameras import Camera, SensorMode, ShadingTables
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.shading.maps import site_planes
from cc_sdk.frames.thumbnail.cells import in_cells
from cc_sdk.frames.thumbnail.sampling import Samples

ROUGH_KELVIN = 1e6 / np.linspace(500, 100, 9)
# Before the light is known, tables are taken at one of these temperatures. Steps let a stream reuse its gains.
_LEAST_MIRED, _MOST_MIRED, _MIRED_STEP = 100, 500, 20
_CANDIDATE_MIRED = np.arange(_LEAST_MIRED, _MOST_MIRED + 1, _MIRED_STEP)
# Neighbouring cells of one surface differ by about this much in log chroma.
_SAME_SURFACE = 0.015
# This distance from the temperature of the mean colour counts as one unit of `_unevenness`.
_MIRED_PER_UNEVENNESS = 45
# Android's maps have at most 64 x 64 samples.
_MOST_KEPT_MAP_GAINS = 65 * 65 * 4


def shading_field(frame: Frame, light: np.ndarray | None, samples: Samples) -> GainField | None:
    """Tables are taken for the temperature of `light` or, before that is known, as the samples suggest."""
    shading, camera = frame.shading, frame.camera
    if shading is False:
        return None
    if shading is not None:
        planes = site_planes(frame.cfa, frame.site_colors)
        if (
            isinstance(shading, GainField)
            and shading.shape == frame.shape
            and np.array_equal(shading.site_planes, planes)
        ):
            return shading
        gains = np.asarray(shading)
        if gains.size > _MOST_KEPT_MAP_GAINS:
            return GainField.from_map(gains, frame.shape, planes)
        return _map_field(gains.tobytes(), gains.shape, frame.shape, planes.tobytes(), planes.shape)
    if frame.cfa is None or camera is None or camera.shading is None:
        return None
    kelvin = (
        _likeliest_kelvin(frame, camera, camera.shading, samples) if light is None else _rough_kelvin(camera, light)
    )
    pattern = tuple(map(tuple, frame.cfa.tolist()))
    return _table_field(camera.shading, kelvin, frame.sensor_mode, frame.shape, pattern)


@lru_cache(maxsize=4)
def _map_field(gains: bytes, map_shape: tuple, shape: tuple[int, int], planes: bytes, period: tuple) -> GainField:
    """By content: a stream's map is mostly the same from frame to frame, in an array that may be filled again."""
    return GainField.from_map(
        np.frombuffer(gains, np.float32).reshape(map_shape), shape, np.frombuffer(planes, int).reshape(period)
    )


@lru_cache(maxsize=16)
def _table_field(
    tables: ShadingTables, kelvin: float, mode: SensorMode | None, shape: tuple[int, int], pattern: tuple
) -> GainField:
    cfa = np.array(pattern)
    return GainField.from_map(tables.gains(kelvin, mode), shape, site_planes(cfa, cfa.ravel()))


def _likeliest_kelvin(frame: Frame, camera: Camera, tables: ShadingTables, samples: Samples) -> float:
    """The temperature whose tables leave the frame's colour most even, and which is near that of its mean.

    The mean colour alone is 30 mired off on average, and some sensors' tables change by several per cent in that.
    """
    cost = np.abs(_CANDIDATE_MIRED - 1e6 / _rough_kelvin(camera, np.einsum("chw->c", samples.rgb)))
    cost /= _MIRED_PER_UNEVENNESS
    cells = in_cells(samples.rgb).sum(axis=2)
    if cells.size:
        log_gains = _log_gains_at_cells(tables, frame.sensor_mode, frame.shape, samples.rows, samples.columns)
        logs = np.log(np.where(cells > 0, cells, np.nan)).reshape(3, *log_gains.shape[2:])
        cost += _unevenness(log_gains + (logs[::2] - logs[1]))
    return 1e6 / _CANDIDATE_MIRED[cost.argmin()].item()


def _unevenness(chroma: np.ndarray) -> np.ndarray:
    """For (N, 2, rows, columns) log chroma, where NaN is unlit. The log lets edges between surfaces count little."""
    steps = [np.square(np.diff(chroma, axis=axis)).sum(axis=1).reshape(len(chroma), -1) for axis in (2, 3)]
    return np.log1p(np.fmax(np.hstack(steps), 0) / _SAME_SURFACE**2).sum(axis=1)


@lru_cache(maxsize=16)
def _log_gains_at_cells(
    tables: ShadingTables, mode: SensorMode | None, shape: tuple[int, int], rows: range, columns: range
) -> np.ndarray:
    centres = in_cells(np.array(np.meshgrid(rows, columns, indexing="ij"))).mean(axis=2)
    shares = [np.unique(along) / length for along, length in zip(centres, shape, strict=True)]
    return np.log(tables.colors_at(1e6 / _CANDIDATE_MIRED, mode, shares))


def _rough_kelvin(camera: Camera, light: np.ndarray) -> float:
    """The temperature whose white has this share of blue in its red and blue."""
    red, _, blue = (max(channel, 0) for channel in light.tolist())
    return float(np.interp(blue / (red + blue or 1), blue_shares(camera), ROUGH_KELVIN))


@lru_cache(maxsize=16)
def blue_shares(camera: Camera) -> np.ndarray:
    """B / (R + B) of the camera's whites at `ROUGH_KELVIN`."""
    red, _, blue = np.transpose([camera.white_at(kelvin) for kelvin in ROUGH_KELVIN])
    return np.maximum.accumulate(blue / (red + blue))
