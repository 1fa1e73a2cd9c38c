"""chromanet for an ISP's zones. It can also be told the scene's brightness in lux."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet.color_features import ColorFeatures, Features
from cc_sdk.networks.chromanet.log_chroma import mix
from cc_sdk.networks.chromanet.network import Forecast, pointwise, vote
from cc_sdk.networks.layers import register
from cc_sdk.targets.libcamera_graph import LUX_LAYER


@register
class UnknownLux(layers.Layer):
    """Two zeros, in place of which training and the libcamera export put the features of a lux reading.

    So the network has one input, like all others. The zeros are computed from a value that is never negative, since
    converters would fold a constant into the next layer.
    """

    def call(self, spread: Any) -> Any:
        return ops.relu(mix(spread, -np.ones((1, 2))))


def build_chromanet_pi(
    side: int, widths: tuple[int, int, int], typical_light: tuple[float, float, float], dtype: str
) -> keras.Model:
    """The layers of `build_chromanet`. Those that read the whole scene's features read lux after them."""
    image = keras.Input((side, side, 3), name="image")
    features = Features(*ColorFeatures(typical_light, True)(image))
    whole = layers.Concatenate()([features.whole, UnknownLux(name=LUX_LAYER)(features.spread)])
    illuminant, evidence = vote(features._replace(whole=whole), widths, typical_light, dtype)
    score = pointwise("doubt", 1, start="zeros")(pointwise("doubts", 32, activation="relu")(evidence))
    error = Forecast(name="expected_error")(score, features.spread)
    return keras.Model(image, {"illuminant": illuminant, "expected_error_deg": error}, name="chromanet_pi")


def with_lux_input(network: keras.Model) -> keras.Model:
    """A model with the same weights, whose second input is `lux_features`."""
    return keras.Model([network.input, network.get_layer(LUX_LAYER).output], network.output)
