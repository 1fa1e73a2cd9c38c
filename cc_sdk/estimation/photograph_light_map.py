"""A photograph's light map. The map network says where two lights fall, and the photograph network gives their casts.

The map network learned from raw data, where every light is to be removed. Only the photograph network knows that a
sunset, a blue sky and skin are to keep their colours.
"""

from functools import cache

import cv2
import numpy as np

from cc_sdk.cameras import REFERENCE_CAMERA
from cc_sdk.estimation.caches import cached_camera, cached_model
from cc_sdk.estimation.controls import floored
from cc_sdk.estimation.light_map import CLEARLY_MIXED_DEG, FLAT_DEG, spread_deg
from cc_sdk.modelfile import LoadedModel
from cc_sdk.modelfile.zoo import choose_model
from cc_sdk.tone import CONTRAST, SRGB_TO_TYPICAL_CAMERA, TYPICAL_CAMERA_TO_SRGB, mid_grey, without_shoulder

# A photograph no longer tells its light's temperature, so each mirrored view of it gets another.
_VIEWS = {5000: np.s_[:, :], 4200: np.s_[::-1, :], 6000: np.s_[:, ::-1]}
# Cells this near the middle between the two lights, as a share of the distance, belong to neither side.
_MIXED_BAND = 0.1
_SMALLEST_SIDE = 0.05


def photograph_lights(
    network: LoadedModel, unclipped: np.ndarray, pixels: np.ndarray, cast: np.ndarray
) -> np.ndarray | None:
    """The (h, w, 3) colours of a mid grey, or None under one light.

    `unclipped` and `pixels` are thumbnails without and with the clipped pixels, and `cast` is the one estimate.
    """
    if (found := _warmth(network, _undone(unclipped) / _undone(mid_grey(cast)))) is None:
        return None
    warmth, certainty = found
    coolest, warmest = np.quantile(warmth, [0.02, 0.98])
    share = ((warmth - coolest) / (warmest - coolest + 1e-9)).clip(0, 1)
    sides = [side & pixels.any(axis=2) for side in (share < 0.5 - _MIXED_BAND, share > 0.5 + _MIXED_BAND)]
    if min(side.mean() for side in sides) < _SMALLEST_SIDE:
        return None
    photograph_network = cached_model(choose_model(None, has_camera=False, is_photograph=True), None)
    cool, warm = (_log_in_camera(photograph_network.run(pixels * side[..., None])[0]) for side in sides)
    if (warm - cool) @ [1, 0, -1] <= 0:
        return None
    cool_share, warm_share = (share[side].mean() for side in sides)
    lights = cool + ((share - cool_share) / (warm_share - cool_share))[..., None] * (warm - cool)
    lights = _log_in_camera(cast) + certainty * (lights - _log_in_camera(cast))
    return floored(np.exp(lights) @ TYPICAL_CAMERA_TO_SRGB.T) ** CONTRAST


def _warmth(network: LoadedModel, balanced: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The log of red over blue in the light at each place, and how sure it is that there are two lights."""
    maps, spreads = [], []
    for kelvin, view in _VIEWS.items():
        lights = network.run_map(np.maximum(cv2.transform(balanced, _to_reference(kelvin)), 0)[view])[1][view]
        spreads.append(spread_deg(lights))
        if not spreads[-1] > FLAT_DEG:
            return None
        maps.append(np.log(lights[..., 0] / lights[..., 2]))
    # Surfaces pass for lights now and then, but seldom in every view.
    return np.mean(maps, axis=0), min(min(spreads) / CLEARLY_MIXED_DEG, 1)


def _undone(linear_srgb: np.ndarray) -> np.ndarray:
    """In a typical camera's colours, before its tone curve."""
    return without_shoulder(np.minimum(linear_srgb, 1)) ** (1 / CONTRAST) @ SRGB_TO_TYPICAL_CAMERA.T


def _log_in_camera(cast: np.ndarray) -> np.ndarray:
    color = SRGB_TO_TYPICAL_CAMERA @ cast ** (1 / CONTRAST)
    return np.log(color / color[1])


@cache
def _to_reference(kelvin: float) -> np.ndarray:
    """From a typical camera's balanced colours to the reference camera's raw ones under this light."""
    camera = cached_camera(REFERENCE_CAMERA)
    light = camera.white_at(kelvin)
    return light[:, None] * np.linalg.inv(camera.camera_to_srgb(light)) @ TYPICAL_CAMERA_TO_SRGB
