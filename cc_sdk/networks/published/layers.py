"""Layers that the published networks share. They use only operators that TFLite and ONNX have built in."""

from typing import Any

import keras
from keras import ops

from cc_sdk.networks.layers import register

Size = tuple[int, int]
"""Height and width."""

# Far below any real signal, and its square is still a normal float32.
TINY = 1e-15
# Roughly a raw sensor's daylight, so that training starts from a plausible estimate.
_TYPICAL_LIGHT = (0.45, 0.77, 0.45)
_CHANNEL_FLOOR = 1e-3


def resize(images: Any, size: Size) -> Any:
    return images if tuple(images.shape[1:3]) == tuple(size) else ops.image.resize(images, size, "bilinear")


def to_unit_length(colors: Any) -> Any:
    """Scale colours to length 1, with every channel positive so that gains stay finite."""
    colors = ops.maximum(colors, _CHANNEL_FLOOR)
    return colors / ops.sqrt(ops.sum(colors * colors, axis=-1, keepdims=True))


@register
class UnitLength(keras.layers.Layer):
    def call(self, colors: Any) -> Any:
        return to_unit_length(colors)


def three_outputs(features: Any) -> Any:
    """The last dense layer of every published network, as a colour of unit length."""
    dense = keras.layers.Dense(
        3,
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.01),
        bias_initializer=keras.initializers.Constant(list(_TYPICAL_LIGHT)),
        name="rgb",
    )
    return UnitLength()(dense(features))


@register
class ValueStretch(keras.layers.Layer):
    """Stretches the histogram of HSV's V to 0..1, which leaves each pixel's chromaticity as it was.

    The brightest `saturated` share of the pixels reach 1. Masked pixels stay 0 and do not set the low end.
    """

    def __init__(self, saturated: float = 0.01, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.saturated = saturated

    def call(self, images: Any) -> Any:
        _, height, width, _ = images.shape
        value = ops.maximum(ops.maximum(images[..., 0], images[..., 1]), images[..., 2])
        value = ops.reshape(value, (-1, height * width))
        brightest = ops.top_k(value, 1 + int(self.saturated * height * width))[0]
        # The floor is for images that are nearly all masked.
        high = ops.maximum(brightest[:, -1:], 0.01 * brightest[:, :1])
        # The cap keeps a flat image from being stretched to black.
        low = ops.minimum(ops.min(ops.where(value > 0, value, high), axis=1, keepdims=True), high / 2)
        stretched = ops.clip((value - low) / ops.maximum(high - low, TINY), 0, 1)
        return images * ops.reshape(stretched / ops.maximum(value, TINY), (-1, height, width, 1))
