"""From two lights and their shares to the map that users get. Nothing here is learned."""

from typing import Any

import numpy as np
from keras import layers, ops
from scipy.signal import convolve2d

from cc_sdk.networks.chromanet.color_features import LEAST_PEAK, halve, image_max
from cc_sdk.networks.chromanet.log_chroma import DARK, TO_CHROMA, TO_LIGHT_AXES, image_mean, mix
from cc_sdk.networks.layers import register_as

AXES_TO_LOG_RGB = np.linalg.inv(TO_LIGHT_AXES) @ np.eye(3)[[0, 2]]
# The verdict, in log odds of mixed light, below which the map is flat and above which it is taken whole.
_ONE_LIGHT, _TWO_LIGHTS = 0.5, 3.0
# As a variance on the warm-cool axis: smaller changes of colour do not guide the share.
_FAINT_WARMTH = 0.02
_GAP_WEIGHT = 0.01


def doubled(values: Any) -> Any:
    return ops.image.resize(values, (2 * values.shape[1], 2 * values.shape[2]), "bilinear")


def lights_at(outputs: dict[str, Any], share: Any, strength: Any = 1.0) -> Any:
    """The light where the warmer one has this share, not of unit length. With no strength it is the one estimate."""
    cooler, step = (mix(outputs[name] * strength, AXES_TO_LOG_RGB) for name in ("cooler", "step"))
    # As a convolution, since GPUs cannot spread one operand over places and the other over channels.
    offsets = mix(share, np.ones((1, 3))) * step + cooler
    return ops.exp(offsets) * ops.reshape(outputs["illuminant"], (-1, 1, 1, 3))


@register_as("Finish")
class FinishMap(layers.Layer):
    """The light at each of the image's pixels."""

    def call(self, image: Any, outputs: dict[str, Any]) -> Any:
        colors = image / ops.maximum(image_max(mix(image, np.ones((3, 1)))), LEAST_PEAK)
        colors = colors / ops.maximum(image_mean(mix(colors, np.full((3, 1), 1 / 3))), 1e-4)
        lit = ops.minimum(mix(colors, np.ones((3, 1))), 0.01) * 100
        warmth = mix(ops.log(colors + DARK), TO_CHROMA @ TO_LIGHT_AXES[:, :1])
        share = _guided(outputs["share"], warmth - image_mean(warmth), lit)
        strength = ops.relu(ops.minimum((outputs["mixed"] - _ONE_LIGHT) * (1 / (_TWO_LIGHTS - _ONE_LIGHT)), 1))
        return lights_at(outputs, share, strength)


def _guided(share: Any, warmth: Any, lit: Any) -> Any:
    """The share at twice the size, with its edges where the picture has them (He, Sun and Tang, 2010)."""
    weights = halve(lit)
    share, coarse = (_filled(sums, weights) for sums in (share * weights, halve(warmth * lit)))
    mean = _local_mean(coarse)
    covariance = _local_mean(coarse * share) - mean * _local_mean(share)
    slope = covariance / (ops.relu(_local_mean(coarse * coarse) - mean * mean) + _FAINT_WARMTH)
    return ops.relu(ops.minimum(doubled(share) + doubled(slope) * (warmth - doubled(coarse)) * lit, 1))


def _local_mean(values: Any) -> Any:
    """Over 3 x 3 places, or as many as there are at the rim."""
    counts = convolve2d(np.ones(values.shape[1:3]), np.ones((3, 3)), "same")
    sums = ops.conv(values, np.ones((3, 3, 1, 1), np.float32), padding="same")
    return sums * (1 / counts[None, ..., None]).astype(np.float32)


def _filled(sums: Any, weights: Any) -> Any:
    """`sums / weights`, and where there is no weight, what the nearest places that have some make of it."""
    if sums.shape[1] % 2:
        around = image_mean(sums) / ops.maximum(image_mean(weights), 1e-4)
    else:
        around = doubled(_filled(halve(sums), halve(weights)))
    return (sums + _GAP_WEIGHT * around) / (weights + _GAP_WEIGHT)
