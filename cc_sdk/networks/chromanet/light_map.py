"""The light map's network: two lights, and each point's share of them, around the estimate of a frozen chromanet.

A map on the line between two lights cannot take the green out of a lawn, whatever the shares are.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.errors import CCError
from cc_sdk.networks.chromanet.color_features import ColorFeatures, Features, halve
from cc_sdk.networks.chromanet.log_chroma import TO_CHROMA, TO_LIGHT_AXES, image_mean, mix
from cc_sdk.networks.chromanet.map_finishing import FinishMap, doubled
from cc_sdk.networks.chromanet.network import AddGlobalContext, GlobalPooling
from cc_sdk.networks.layers import register, register_as

ESTIMATOR, TWO_LIGHTS = "one_light", "two_lights"
# Of a point's ten triples of features, the third, fifth and seventh tell greyness, which no light changes.
_FOLLOWS_THE_LIGHT = np.kron([1, 1, 0, 1, 0, 1, 0, 1, 1, 1], np.eye(3)[:2])
# On the light axes. Starting apart settles that the first light is the warmer.
_WARMER = (0.6, 0.0)


@register_as("Doubled")
class Upsample(layers.Layer):
    def call(self, values: Any) -> Any:
        return ops.cast(doubled(ops.cast(values, "float32")), values.dtype)


@register
class RelativeFeatures(layers.Layer):
    """Relative to the one estimate: the points' features, warmth and presence, and the scene's. Then that estimate."""

    def __init__(self, typical_light: tuple[float, ...], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light = tuple(typical_light)

    def call(self, image: Any, points: Any, whole: Any, illuminant: Any) -> list[Any]:
        light = ops.reshape(illuminant, (-1, 1, 1, 3)) / np.array(self.typical_light, np.float32)
        light = mix(ops.log(ops.maximum(light, 1e-3)), TO_CHROMA @ TO_LIGHT_AXES)
        brightness = mix(halve(image), np.ones((3, 1)))
        present = ops.minimum(brightness / ops.maximum(image_mean(brightness), 1e-6), 1e-3) * 1e3
        points = (points - mix(light, _FOLLOWS_THE_LIGHT)) * present
        whole = whole - mix(light, np.tile(_FOLLOWS_THE_LIGHT, 2))
        warmth = mix(points, np.eye(points.shape[-1])[:, :1])
        return [ops.concatenate([points, present], -1), warmth, present, ops.concatenate([whole, light], -1), light]


@register_as("Share")
class WarmLightShare(layers.Layer):
    """The warmer light's share. `trust` says how far a point's own warmth is the light's."""

    def call(self, level: Any, trust: Any, warmth: Any) -> Any:
        return ops.sigmoid(level + (trust + 0.5) * warmth)


@register_as("Sides")
class FeaturesByLight(layers.Layer):
    """The cells' mean features where each of the two lights falls, and how much of the frame each has."""

    def call(self, cells: Any, share: Any, present: Any) -> Any:
        warm = halve(share * present)
        parts = []
        for weights in (warm, halve(present) - warm):
            area = image_mean(weights)
            parts += [image_mean(cells * weights) / (area + 0.01), area]
        return ops.concatenate(parts, -1)


@register_as("Lights")
class TwoLights(layers.Layer):
    """On the light axes: the cooler light less the estimate, and the warmer less the cooler. Then the map's spread."""

    def call(self, middle: Any, apart: Any, share: Any, present: Any) -> list[Any]:
        half = apart * 0.5 + np.array(_WARMER, np.float32)
        area = image_mean(present) + 1e-3
        variation = image_mean(ops.abs(share - image_mean(share * present) / area) * present) / area
        return [middle * 0.5 - half, half * 2, ops.stop_gradient(ops.log(ops.abs(half) * variation + 0.01))]


def build_chromanet_map(estimator: keras.Model, widths: tuple[int, int, int], dtype: str) -> keras.Model:
    """`estimator` is a trained chromanet. `widths` are those of the points, the cells and the scene's context."""
    image = keras.Input(estimator.input_shape[1:], name="image")
    outputs = _build_two_lights(estimator, widths, dtype)(image)
    one_light = {name: outputs[name] for name in estimator.output}
    return keras.Model(image, one_light | {"light_map": FinishMap()(image, outputs)}, name="chromanet_map")


def replace_estimator(network: keras.Model, estimator: keras.Model) -> None:
    """Give a map another chromanet's weights. It reads only that one's estimate, so it needs no new training."""
    for layer in network.get_layer(TWO_LIGHTS).get_layer(ESTIMATOR).layers:
        if layer.weights:
            layer.set_weights(estimator.get_layer(layer.name).get_weights())


def _build_two_lights(estimator: keras.Model, widths: tuple[int, int, int], dtype: str) -> keras.Model:
    """The part that is trained: a U-Net over points, cells and regions of four cells."""
    point_width, cell_width, context_width = widths

    def convolved(filters: int, size: int = 1, policy: str = dtype, rectify: bool = True) -> layers.Layer:
        activation, start = ("relu", "he_normal") if rectify else (None, "glorot_uniform")
        return layers.Conv2D(
            filters, size, padding="same", activation=activation, kernel_initializer=start, dtype=policy
        )

    def output(filters: int, policy: str = "float32") -> layers.Layer:
        return layers.Conv2D(filters, 1, kernel_initializer="zeros", dtype=policy)

    def added(*terms: Any) -> Any:
        return layers.Add(dtype=dtype)(list(terms))

    def informed(places: Any, context: Any) -> Any:
        return AddGlobalContext(dtype=dtype)(places, convolved(places.shape[-1], 1, "float32", rectify=False)(context))

    def refined(places: Any) -> Any:
        return added(places, convolved(cell_width, 3, rectify=False)(layers.ReLU(dtype=dtype)(places)))

    def halved(places: Any) -> Any:
        return layers.AveragePooling2D(2, dtype=dtype)(places)

    colors = next((layer for layer in estimator.layers if isinstance(layer, ColorFeatures)), None)
    if colors is None or not colors.use_texture:
        raise CCError(f"A light map is built around a chromanet that reads texture. Received: {estimator.name}.")
    frozen = keras.Model(estimator.input, {"features": colors.output, **estimator.output}, name=ESTIMATOR)
    frozen.trainable = False
    image = keras.Input(estimator.input_shape[1:], name="image")
    one = frozen(image)
    features = Features(*one["features"])
    points, warmth, present, whole, light = RelativeFeatures(colors.typical_light)(
        image, features.points, features.whole, one["illuminant"]
    )

    points = informed(convolved(cell_width, rectify=False)(points), whole)
    edges = convolved(point_width, 3)(points)
    cells = layers.Concatenate(dtype=dtype)([halved(points), halved(edges)])
    cells = refined(convolved(cell_width, rectify=False)(cells))
    regions = refined(halved(layers.ReLU(dtype=dtype)(cells)))
    summary = GlobalPooling(dtype=dtype)(layers.ReLU(dtype=dtype)(regions), halved(features.presence))
    context = convolved(context_width, 1, "float32")(layers.Concatenate()([summary, light]))
    regions = refined(informed(regions, context))
    cells = refined(informed(added(cells, Upsample(dtype=dtype)(regions)), context))
    coarse = Upsample(dtype=dtype)(convolved(point_width, rectify=False)(cells))
    fine = layers.ReLU(dtype=dtype)(added(coarse, edges, convolved(point_width, rectify=False)(points)))
    fine = layers.Concatenate(dtype=dtype)([convolved(16, 3)(fine), coarse])
    share = WarmLightShare()(output(1, dtype)(fine), output(1, dtype)(fine), warmth)

    sides = layers.Concatenate()([FeaturesByLight()(cells, share, present), context, light])
    sides = convolved(context_width, 1, "float32")(sides)
    cooler, step, spread = TwoLights()(output(2)(sides), output(2)(sides), share, present)
    mixed = output(1)(convolved(16, 1, "float32")(layers.Concatenate()([sides, spread])))
    outputs = {"share": share, "cooler": cooler, "step": step, "mixed": mixed, "present": present}
    return keras.Model(image, outputs | {name: one[name] for name in estimator.output}, name=TWO_LIGHTS)
