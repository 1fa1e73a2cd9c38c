"""One chromanet on several views of a larger image, each view trusted by its own forecast."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet import build_chromanet, unit_length
from cc_sdk.networks.color_features import LEAST_PEAK, halve, image_max
from cc_sdk.networks.layers import register
from cc_sdk.networks.log_chroma import image_mean, mix

ONE_VIEW = "chromanet"
"""The name of the network inside, which is what is trained."""
# Relative to the image's peak, a pixel counts as fully there from this brightness upwards.
_PRESENT = 1e-4


@register
class Views(layers.Layer):
    """The whole image at half its size and its four quarters, and the share of each that is not masked."""

    def call(self, images: Any) -> tuple[list[Any], list[Any]]:
        side, brightness = images.shape[1] // 2, mix(images, np.ones((3, 1)))
        present = ops.minimum(brightness / ops.maximum(image_max(brightness), LEAST_PEAK), _PRESENT) * (1 / _PRESENT)

        def quarters(values: Any) -> list[Any]:
            corners = [(0, top, left, 0) for top in (0, side) for left in (0, side)]
            return [ops.slice(values, corner, (-1, side, side, values.shape[-1])) for corner in corners]

        whole = halve(images) / ops.maximum(halve(present), 1 / 4)
        return [whole, *quarters(images)], [image_mean(each) for each in (present, *quarters(present))]


@register
class Consensus(layers.Layer):
    """The mean of the views' lights, weighted by 1 / expected error², and its expected error."""

    def call(self, lights: list[Any], errors: list[Any], shares: list[Any]) -> tuple[Any, Any]:
        lights = [ops.reshape(each, (-1, 1, 1, 3)) for each in lights]
        errors = [ops.reshape(each, (-1, 1, 1, 1)) for each in errors]
        # Relative to the whole view's, so that half precision holds them.
        trust = [errors[0] / error for error in errors[1:]]
        weights = [each * each * share / (shares[0] + 1e-3) for each, share in zip(trust, shares[1:], strict=True)]
        light = sum((weight * each for weight, each in zip(weights, lights[1:], strict=True)), lights[0])
        return ops.reshape(unit_length(light / (sum(weights[1:], weights[0]) + 1)), (-1, 3)), ops.reshape(
            errors[0], (-1, 1)
        )


def build_chromanet_views(
    side: int, widths: tuple[int, int, int], typical_light: tuple[float, float, float], use_texture: bool, dtype: str
) -> keras.Model:
    """`side` is a view's. The input is twice as large."""
    image = keras.Input((2 * side, 2 * side, 3), name="image")
    network = build_chromanet(side, widths, typical_light, use_texture, dtype)
    views, shares = Views()(image)
    outputs = [network(view) for view in views]
    light, error = Consensus()(
        *([each[name] for each in outputs] for name in ("illuminant", "expected_error_deg")), shares
    )
    return keras.Model(image, {"illuminant": light, "expected_error_deg": error}, name="chromanet_views")
