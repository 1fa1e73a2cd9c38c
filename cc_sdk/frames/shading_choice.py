"""Which lens shading a frame gets: its own map, else for a mosaic its camera's tables, else none."""

from functools import lru_cache

import numpy as np

from cc_sdk.cameras import Camera, SensorMode, ShadingTables
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.shading.maps import site_planes
from cc_sdk.frames.thumbnail.sampling import Samples

ROUGH_KELVIN = 1e6 / np.linspace(500, 100, 9)
# A scene's mean colour tells the light's temperature no better than this, and steps let a stream reuse its gains.
_MIRED_STEP = 20
# Android's maps have at most 64 x 64 samples.
_MOST_KEPT_MAP_GAINS = 65 * 65 * 4


def shading_field(frame: Frame, light: np.ndarray | None, samples: Samples) -> GainField | None:
    """Tables are taken for the temperature of `light` or, before that is known, of the samples' mean."""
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
    mired = 1e6 / _rough_kelvin(camera, np.einsum("chw->c", samples.rgb) if light is None else light)
    if light is None:
        mired = round(mired / _MIRED_STEP) * _MIRED_STEP
    pattern = tuple(map(tuple, frame.cfa.tolist()))
    return _table_field(camera.shading, 1e6 / mired, frame.sensor_mode, frame.shape, pattern)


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


def _rough_kelvin(camera: Camera, light: np.ndarray) -> float:
    """The temperature whose white has this share of blue in its red and blue."""
    red, _, blue = (max(channel, 0) for channel in light.tolist())
    return float(np.interp(blue / (red + blue or 1), blue_shares(camera), ROUGH_KELVIN))


@lru_cache(maxsize=16)
def blue_shares(camera: Camera) -> np.ndarray:
    """B / (R + B) of the camera's whites at `ROUGH_KELVIN`."""
    red, _, blue = np.transpose([camera.white_at(kelvin) for kelvin in ROUGH_KELVIN])
    return np.maximum.accumulate(blue / (red + blue))
