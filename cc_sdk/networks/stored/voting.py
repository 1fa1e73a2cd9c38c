"""The head of `chromanet_conv` and `chromanet_points`: global context, then confidence-weighted pooling."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet.log_chroma import TO_LIGHT_AXES, mix
from cc_sdk.networks.layers import register

_OFFSET_SCALE = 0.3
_OWN_COLOR_SHARE = 0.5
_LEAST_ERROR_DEG = 0.2
# No network can tell a grey card from a beige wall, which are about this far apart.
_ONE_COLOR_ERROR_DEG = 7.0
_ONE_COLOR_SPREAD = 0.02


@register
class Vote(layers.Layer):
    """The confidence-weighted mean of the cells' votes, as a light of unit length, and signs that it is in doubt."""

    def __init__(self, typical_light: tuple[float, float, float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light = tuple(typical_light)

    def call(self, confidence: Any, offsets: Any, cell_chroma: Any, presence: Any = None) -> tuple[Any, Any]:
        if presence is not None:
            # Around a small selection, masked cells would outvote the rest by their number.
            confidence = confidence + ops.log(presence + 1e-4)
        _, height, width, _ = confidence.shape
        weights = ops.reshape(ops.softmax(ops.reshape(confidence, (-1, height * width))), (-1, height, width, 1))

        def weighted_mean(values: Any) -> Any:
            return ops.sum(values * weights, axis=(1, 2), keepdims=True)

        votes = _OFFSET_SCALE * offsets + _OWN_COLOR_SHARE * cell_chroma
        chroma = weighted_mean(votes)
        # How far the votes, and the cells' own colours, lie from the estimate.
        apart = [weighted_mean(ops.abs(mix(each - chroma, TO_LIGHT_AXES))) for each in (votes, cell_chroma)]
        signs = ops.concatenate([*(ops.log(each + 0.02) for each in apart), mix(chroma, TO_LIGHT_AXES)], axis=-1)
        rgb = ops.exp(mix(ops.clip(chroma, -4, 4), np.eye(3)[[0, 2]])) * np.array(self.typical_light, np.float32)
        # With a sum in place of the mean, converters make an operator that phone GPUs lack.
        rgb = rgb / ops.sqrt(3 * ops.mean(rgb * rgb, axis=-1, keepdims=True))
        return ops.reshape(rgb, (-1, 3)), ops.stop_gradient(ops.reshape(signs, (-1, 6)))


@register
class ExpectedError(layers.Layer):
    """From a raw score to degrees. `scale` is set on validation scenes after training."""

    def build(self, score_shape: Any) -> None:
        self.scale = self.add_weight(shape=(), initializer="ones", trainable=False, name="scale")

    def call(self, score: Any, spread: Any, training: bool = False) -> Any:
        learned = (ops.exp(ops.minimum(score, 3.5)) + _LEAST_ERROR_DEG) * self.scale
        is_one_color = ops.exp(-ops.square(ops.minimum(spread / _ONE_COLOR_SPREAD, 4)))
        return learned if training else ops.maximum(learned, _ONE_COLOR_ERROR_DEG * is_one_color)


def convolution(name: str, filters: int, dtype: str, size: int = 1, stride: int = 1) -> layers.Layer:
    return layers.Conv2D(
        filters, size, stride, "same", activation="relu", kernel_initializer="he_normal", dtype=dtype, name=name
    )


def dense(name: str, units: int) -> layers.Layer:
    return layers.Dense(units, "relu", kernel_initializer="he_normal", name=name)


def voting_head(
    cells: Any,
    context: Any,
    cell_chroma: Any,
    spread: Any,
    typical_light: tuple[float, float, float],
    dtype: str,
    presence: Any = None,
) -> dict[str, keras.KerasTensor]:
    """A network's outputs, from its cells' features and its summary of the scene."""
    hint = layers.Reshape((1, 1, -1))(layers.Dense(cells.shape[-1], name="hint")(context))
    # In the other order Keras makes this sum a bias, which the GPU delegate misreads.
    informed = convolution("voters", 64, dtype)(layers.Add(dtype=dtype)([hint, cells]))
    confidence = layers.Conv2D(1, 1, kernel_initializer="zeros", use_bias=False, dtype=dtype, name="confidence")
    offsets = layers.Conv2D(2, 1, kernel_initializer="zeros", dtype=dtype, name="offsets")
    illuminant, signs = Vote(typical_light)(confidence(informed), offsets(informed), cell_chroma, presence)
    doubts = dense("doubts", 48)(layers.Concatenate()([context, signs]))
    score = layers.Dense(1, kernel_initializer="zeros", name="doubt")(doubts)
    return {"illuminant": illuminant, "expected_error_deg": ExpectedError(name="expected_error")(score, spread)}
