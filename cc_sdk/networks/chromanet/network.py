"""Our network: the same small layers read every point of the image, and each cell of four points votes for a light.

No learned layer sees how points are arranged, so turning or flipping an image changes next to nothing. The graph has
few kinds of operator, every tensor keeps four axes, and every value fits half precision. The layers named `trunk_*`
have one input and touch nothing else, so that they can be cut out whole and run in integers.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet.color_features import ColorFeatures, Features, image_max
from cc_sdk.networks.chromanet.log_chroma import TO_LIGHT_AXES, image_mean, mix
from cc_sdk.networks.layers import register, register_as

_OFFSET_SCALE = 0.3
_OWN_COLOR_SHARE = 0.5
_MAXIMUM_SCALE = 0.3
_LEAST_ERROR_DEG, _MOST_ERROR_DEG = 0.2, 60.0
# No network can tell a grey card from a beige wall, which are about this far apart.
_ONE_COLOR_ERROR_DEG = 7.0
_ONE_COLOR_SPREAD = 0.02


@register_as("Informed")
class AddGlobalContext(layers.Layer):
    """Adds the same global context to the features of every place, and applies a ReLU."""

    def call(self, places: Any, hint: Any) -> Any:
        return ops.relu(places + hint)


@register_as("SceneSummary")
class GlobalPooling(layers.Layer):
    """Each channel's mean and maximum over the cells that are not masked."""

    def call(self, cells: Any, presence: Any) -> Any:
        present = cells * presence
        means = image_mean(present) / (image_mean(presence) + 1e-3)
        return ops.concatenate([means, _MAXIMUM_SCALE * image_max(present)], axis=-1)


@register_as("Election")
class ConfidenceWeightedPooling(layers.Layer):
    """The confidence-weighted mean of the cells' votes, as a light of unit length, and how much they disagree."""

    def __init__(self, typical_light: tuple[float, float, float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light = tuple(typical_light)

    def call(self, confidence: Any, offsets: Any, cell_chroma: Any, presence: Any) -> tuple[Any, Any]:
        # Around a small selection, masked cells would outvote the rest by their number.
        confidence = confidence + ops.log(presence + 1e-4)
        weights = ops.exp(confidence - ops.stop_gradient(image_max(confidence)))
        weights = weights / image_mean(weights)
        votes = _OFFSET_SCALE * offsets + _OWN_COLOR_SHARE * cell_chroma
        chroma = image_mean(votes * weights)
        # How far the votes, and the cells' own colours, lie from the estimate.
        apart = ops.concatenate([mix(each - chroma, TO_LIGHT_AXES) for each in (votes, cell_chroma)], axis=-1)
        signs = ops.concatenate([ops.log(image_mean(ops.abs(apart) * weights) + 0.02), mix(chroma, TO_LIGHT_AXES)], -1)
        rgb = ops.exp(mix(ops.clip(chroma, -4, 4), np.eye(3)[[0, 2]])) * np.array(self.typical_light, np.float32)
        return ops.reshape(unit_length(rgb), (-1, 3)), ops.stop_gradient(signs)


@register
class Forecast(layers.Layer):
    """The error head, from a score to the expected error in degrees. `scale` is set on validation scenes."""

    def build(self, score_shape: Any) -> None:
        self.scale = self.add_weight(shape=(), initializer="ones", trainable=False, name="scale")

    def call(self, score: Any, spread: Any, training: bool = False) -> Any:
        error = (ops.exp(ops.minimum(score, float(np.log(_MOST_ERROR_DEG)))) + _LEAST_ERROR_DEG) * self.scale
        if not training:
            variety = ops.minimum(spread * (1 / _ONE_COLOR_SPREAD), 4)
            error = ops.maximum(error, _ONE_COLOR_ERROR_DEG * ops.exp(-variety * variety))
        return ops.reshape(error, (-1, 1))


def unit_length(rgb: Any) -> Any:
    """(B, 1, 1, 3) colours. With a sum in place of the matrix, converters make an operator that phone GPUs lack."""
    return rgb / ops.sqrt(mix(rgb * rgb, np.ones((3, 1))))


def pointwise(
    name: str, filters: int, policy: str = "float32", start: str | None = None, activation: str | None = None
) -> layers.Layer:
    """A 1 x 1 convolution. `start` is its initializer."""
    start = start or ("he_normal" if activation else "glorot_uniform")
    return layers.Conv2D(filters, 1, activation=activation, kernel_initializer=start, dtype=policy, name=name)


def vote(
    features: Features, widths: tuple[int, int, int], typical_light: tuple[float, float, float], dtype: str
) -> tuple[Any, Any]:
    """The light that the cells vote for, and the features of the whole scene from which its error is forecast."""
    point_width, cell_width, context_width = widths

    def rectified(name: str, filters: int, policy: str = "float32") -> layers.Layer:
        return pointwise(name, filters, policy, activation="relu")

    def with_context(name: str, places: Any, context: Any, filters: int) -> Any:
        hint = pointwise(f"{name.removeprefix('trunk_')}_hint", filters)(context)
        return AddGlobalContext(dtype=dtype)(pointwise(name, filters, dtype, "he_normal")(places), hint)

    def global_context(name: str, cells: Any, context: Any) -> Any:
        summary = GlobalPooling(dtype=dtype)(cells, features.presence)
        return rectified(name, context_width)(layers.Concatenate()([summary, context]))

    points = with_context("points", features.points, features.whole, point_width)
    points = rectified("trunk_points", point_width, dtype)(points)
    cells = layers.AveragePooling2D(2, dtype=dtype, name="trunk_pool")(points)
    cells = rectified("trunk_cells", cell_width, dtype)(cells)
    parts = rectified("trunk_parts", cell_width, dtype)(cells)
    context = global_context("context", parts, rectified("overview", context_width)(features.whole))
    # In a second round of global context, each cell learns what the others made of the first.
    voters = with_context("trunk_voters", cells, context, cell_width)
    context = global_context("second_context", voters, context)
    voters = with_context("second_voters", voters, context, cell_width)
    confidence = pointwise("confidence", 1, dtype, "zeros")(voters)
    offsets = pointwise("offsets", 2, dtype, "zeros")(voters)
    illuminant, signs = ConfidenceWeightedPooling(typical_light)(
        confidence, offsets, features.chroma, features.presence
    )
    return illuminant, layers.Concatenate()([context, signs])


def build_chromanet(
    side: int, widths: tuple[int, int, int], typical_light: tuple[float, float, float], use_texture: bool, dtype: str
) -> keras.Model:
    """`widths` are those of the points, the cells and the scene's context. `dtype` is the heavy layers' policy."""
    image = keras.Input((side, side, 3), name="image")
    features = Features(*ColorFeatures(typical_light, use_texture)(image))
    illuminant, evidence = vote(features, widths, typical_light, dtype)
    score = pointwise("doubt", 1, start="zeros")(pointwise("doubts", 32, activation="relu")(evidence))
    error = Forecast(name="expected_error")(score, features.spread)
    return keras.Model(image, {"illuminant": illuminant, "expected_error_deg": error}, name="chromanet")
