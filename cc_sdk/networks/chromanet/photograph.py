"""chromanet for finished photographs. It undoes a typical camera's rendering, and estimates the cast before it."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet.color_features import ColorFeatures, Features, halve, image_max
from cc_sdk.networks.chromanet.log_chroma import TO_CHROMA, image_mean, mix
from cc_sdk.networks.chromanet.network import Forecast, pointwise, unit_length, vote
from cc_sdk.networks.layers import register
from cc_sdk.tone import CONTRAST, SHOULDER, SRGB_TO_TYPICAL_CAMERA, TYPICAL_CAMERA_TO_SRGB

NEUTRAL = (1.0, 1.0, 1.0)
# Half precision holds this, and it is far under the darkest code.
_FLOOR = 1e-4
# In the undone colours, a channel this weak is at the floor that every estimate gets.
_WEAKEST_CHANNEL = 0.01


def _raised(values: Any, power: float) -> Any:
    return ops.exp(ops.log(values) * power)


def in_typical_camera(casts: Any) -> Any:
    """From (B, 3) colours in linear sRGB to the undone colours, where equal angles look about equally wrong."""
    return ops.normalize(ops.matmul(_raised(casts, 1 / CONTRAST), SRGB_TO_TYPICAL_CAMERA.T.astype(np.float32)))


@register
class UndoRendering(layers.Layer):
    """From linear sRGB to a typical camera's colours, in which even a strong cast leaves every channel above 0."""

    def call(self, images: Any) -> Any:
        light = ops.minimum(images, 1)
        values = light * (1 - SHOULDER) / (1 - SHOULDER * light)
        # As a product, so that masked pixels stay exactly 0.
        return mix(values * _raised(values + _FLOOR, 1 / CONTRAST - 1), SRGB_TO_TYPICAL_CAMERA.T)


@register
class LevelFeatures(layers.Layer):
    """Adds how near each channel is to black and to white, where it clips and cannot be trusted."""

    def call(self, images: Any, points: Any, whole: Any) -> tuple[Any, Any]:
        levels = ops.sqrt(ops.minimum(halve(images), 1) + _FLOOR)
        levels = ops.concatenate([levels * 2 - 1, ops.relu(levels * 10 - 9), ops.relu(1 - levels * 10)], axis=-1)
        whole = ops.concatenate([whole, image_mean(levels), image_max(levels)], axis=-1)
        return ops.concatenate([points, levels], axis=-1), whole


@register
class RedoRendering(layers.Layer):
    """From the cast in a typical camera's colours to linear sRGB. A low `score` says that there is no cast."""

    def call(self, cast: Any, score: Any) -> Any:
        chroma = mix(ops.log(ops.maximum(ops.reshape(cast, (-1, 1, 1, 3)), _FLOOR)), TO_CHROMA)
        chroma = chroma * mix(ops.sigmoid(score + 2), np.ones((1, 2)))
        color = mix(unit_length(ops.exp(mix(chroma, np.eye(3)[[0, 2]]))), TYPICAL_CAMERA_TO_SRGB.T)
        # The floor is smooth, so that training can bring a channel back from under it.
        color = (color + ops.sqrt(color * color + 4 * _WEAKEST_CHANNEL**2)) * 0.5 + _FLOOR
        return ops.reshape(unit_length(_raised(color, CONTRAST)), (-1, 3))


def build_chromanet_photo(side: int, widths: tuple[int, int, int], dtype: str) -> keras.Model:
    """`widths` are those of the points, the cells and the scene's context. `dtype` is the heavy layers' policy."""
    image = keras.Input((side, side, 3), name="image")
    features = Features(*ColorFeatures(NEUTRAL, True)(UndoRendering()(image)))
    points, whole = LevelFeatures()(image, features.points, features.whole)
    cast, evidence = vote(features._replace(points=points, whole=whole), widths, NEUTRAL, dtype)
    has_cast = pointwise("has_cast", 1, start="zeros")(pointwise("cast_signs", 32, activation="relu")(evidence))
    score = pointwise("doubt", 1, start="zeros")(pointwise("doubts", 32, activation="relu")(evidence))
    error = Forecast(name="expected_error")(score, features.spread)
    outputs = {"illuminant": RedoRendering()(cast, has_cast), "expected_error_deg": error}
    return keras.Model(image, outputs, name="chromanet_photo")
