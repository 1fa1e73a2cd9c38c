"""Several chromanets on several views of a larger image, each answer trusted by its own forecast."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet.color_features import LEAST_PEAK, halve, image_max
from cc_sdk.networks.chromanet.log_chroma import image_mean, mix
from cc_sdk.networks.chromanet.network import unit_length
from cc_sdk.networks.layers import register, register_as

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


@register_as("Consensus")
class ErrorWeightedMean(layers.Layer):
    """The mean of the lights and of their expected errors, weighted by 1 / expected error²."""

    def call(self, lights: list[Any], errors: list[Any], shares: list[Any]) -> tuple[Any, Any]:
        answers, weights = [], []
        for light, error, share in zip(lights, errors, shares, strict=True):
            error = ops.reshape(error, (-1, 1, 1, 1))
            weights.append((share / (shares[0] + 1e-3) + 1e-3) / (error * error))
            answers.append(ops.concatenate([ops.reshape(light, (-1, 1, 1, 3)), error], axis=-1) * weights[-1])
        mean = reduce(add, answers) / reduce(add, weights)
        light, error = mix(mean, np.eye(4)[:, :3]), mix(mean, np.eye(4)[:, 3:])
        return ops.reshape(unit_length(light), (-1, 3)), ops.reshape(error, (-1, 1))


def build_chromanet_views(members: Sequence[keras.Model]) -> keras.Model:
    """From chromanets of one size, which are renamed. The input's side is twice theirs."""
    side = 2 * members[0].input_shape[1]
    image = keras.Input((side, side, 3), name="image")
    views, shares = Views()(image)
    for number, member in enumerate(members):
        member.name = f"member_{number}"
    answers = [member(view) for member in members for view in views]
    lights, errors = ([answer[name] for answer in answers] for name in ("illuminant", "expected_error_deg"))
    light, error = ErrorWeightedMean()(lights, errors, list(shares) * len(members))
    return keras.Model(image, {"illuminant": light, "expected_error_deg": error}, name="chromanet_views")


def members_of(network: keras.Model) -> list[keras.Model]:
    """The networks inside this one, if any."""
    return [layer for layer in network.layers if isinstance(layer, keras.Model)]
