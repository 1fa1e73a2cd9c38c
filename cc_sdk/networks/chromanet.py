"""Our network: each cell of the image votes for a light, having seen a summary of the whole scene.

Every operator is one that phone GPUs take, and every constant and sum fits half precision.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.layers import register

CELL = 4
"""The side, in pixels, of a cell that votes."""

# Log RGB to (log R/G, log B/G), and those to the two axes along which lights vary: warm-cool and, far less, tint.
_TO_CHROMA = np.array([[1, 0], [-1, -1], [0, 1]])
_TO_LIGHT_AXES = np.array([[1.6, 3.2], [-1.6, 3.2]])
_TO_BRIGHTNESS = np.array([[0.15], [0.2], [0.15]])
# Relative to the image's mean. Darker pixels, masked ones among them, fade to the typical light's colour.
_DARK = 0.01
# Weaker edges than these count as none. Half precision still resolves them.
_FAINT_EDGE = 0.004
_FAINT_LOG_EDGE = 0.005
_OFFSET_SCALE = 0.3
_OWN_COLOR_SHARE = 0.5
_LEAST_ERROR_DEG = 0.2
# No network can tell a grey card from a beige wall, which are about this far apart.
_ONE_COLOR_ERROR_DEG = 7.0
_ONE_COLOR_SPREAD = 0.02


def _mix(pixels: Any, matrix: np.ndarray) -> Any:
    """Multiply each pixel's row of channels by a matrix."""
    return ops.conv(pixels, np.asarray(matrix, np.float32)[None, None])


def _contrast(pixels: Any) -> Any:
    """Each value's distance from the mean of its 3 x 3 neighbourhood."""
    return ops.abs(pixels - ops.average_pool(pixels, 3, 1, "same"))


def _texture_features(pixels: Any, log_pixels: Any) -> Any:
    """At half size: the colours of edges and highlights, which lie nearer to the light's than surfaces do."""
    to_features = np.hstack([_TO_CHROMA @ _TO_LIGHT_AXES, _TO_BRIGHTNESS])
    fine_edges = ops.average_pool(_contrast(pixels), 2) + _FAINT_EDGE
    coarse_edges = _contrast(ops.average_pool(pixels, 2)) + _FAINT_EDGE
    highlights = ops.max_pool(pixels, 3, 2, "same") + _DARK
    colors = [_mix(ops.log(each), to_features) for each in (fine_edges, coarse_edges, highlights)]
    # On a grey surface, chroma holds still while brightness changes, whatever the light (Yang, Gao and Li, 2015).
    changes = _contrast(_mix(log_pixels, np.hstack([_TO_CHROMA, np.full((3, 1), 1 / 3)])))
    changes = ops.log((ops.average_pool(changes, 2) + _FAINT_LOG_EDGE) * 20)
    return ops.concatenate([*colors, _mix(changes, np.array([[1, 0, 0], [0, 1, 0], [-1, -1, 0.5]]))], axis=-1)


@register
class ChromaFeatures(layers.Layer):
    """At any exposure, an image's pixel and texture features, and the cells' log chroma, its average and spread."""

    def __init__(self, typical_light: tuple[float, float, float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light = tuple(typical_light)

    def call(self, images: Any) -> tuple[Any, ...]:
        peak = ops.max(images, axis=(1, 2, 3), keepdims=True)
        pixels = _mix(images / (peak + ops.cast(peak <= 0, "float32")), np.diag(1 / np.array(self.typical_light)))
        pixels = pixels / ops.maximum(ops.mean(pixels, axis=(1, 2, 3), keepdims=True), 1e-4)

        cells = ops.average_pool(pixels, CELL)
        cell_chroma = _mix(ops.log(cells + _DARK), _TO_CHROMA)
        lit = ops.tanh(_mix(cells, np.full((3, 1), 10.0))) + 1e-3
        lit_share = ops.mean(lit, axis=(1, 2), keepdims=True)
        average = ops.mean(cell_chroma * lit, axis=(1, 2), keepdims=True) / lit_share
        spread = ops.mean(ops.abs(cell_chroma - average) * lit, axis=(1, 2, 3), keepdims=True) / lit_share

        # Each pixel's chroma, the same relative to the image's average, and its brightness.
        to_axes = _TO_CHROMA @ _TO_LIGHT_AXES
        log_pixels = ops.log(pixels + _DARK)
        features = _mix(log_pixels, np.hstack([to_axes, to_axes, _TO_BRIGHTNESS]))
        features = features - _mix(average, np.pad(_TO_LIGHT_AXES, ((0, 0), (2, 1))))
        texture = _texture_features(pixels, log_pixels)
        return features, texture, cell_chroma, ops.reshape(average, (-1, 2)) * 3, ops.reshape(spread, (-1, 1))


@register
class Vote(layers.Layer):
    """The confidence-weighted mean of the cells' votes, as a light of unit length, and signs that it is in doubt."""

    def __init__(self, typical_light: tuple[float, float, float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light = tuple(typical_light)

    def call(self, confidence: Any, offsets: Any, cell_chroma: Any) -> tuple[Any, Any]:
        _, height, width, _ = confidence.shape
        weights = ops.reshape(ops.softmax(ops.reshape(confidence, (-1, height * width))), (-1, height, width, 1))

        def weighted_mean(values: Any) -> Any:
            return ops.sum(values * weights, axis=(1, 2), keepdims=True)

        votes = _OFFSET_SCALE * offsets + _OWN_COLOR_SHARE * cell_chroma
        chroma = weighted_mean(votes)
        # How far the votes, and the cells' own colours, lie from the estimate.
        apart = [weighted_mean(ops.abs(_mix(each - chroma, _TO_LIGHT_AXES))) for each in (votes, cell_chroma)]
        signs = ops.concatenate([*(ops.log(each + 0.02) for each in apart), _mix(chroma, _TO_LIGHT_AXES)], axis=-1)
        rgb = ops.exp(_mix(ops.clip(chroma, -4, 4), np.eye(3)[[0, 2]])) * np.array(self.typical_light, np.float32)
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


def build_chromanet(
    side: int, widths: tuple[int, int, int], typical_light: tuple[float, float, float], use_texture: bool, dtype: str
) -> keras.Model:
    """`dtype` is the Keras policy of the convolutions. Layers named `trunk_*` are those that int8 export quantises."""

    def convolution(name: str, filters: int, size: int = 1, stride: int = 1) -> layers.Layer:
        return layers.Conv2D(
            filters, size, stride, "same", activation="relu", kernel_initializer="he_normal", dtype=dtype, name=name
        )

    def dense(name: str, units: int) -> layers.Layer:
        return layers.Dense(units, "relu", kernel_initializer="he_normal", name=name)

    image = keras.Input((side, side, 3), name="image")
    features, texture, cell_chroma, average, spread = ChromaFeatures(typical_light)(image)
    fine = convolution("trunk_pixels", widths[0], 3, 2)(features)
    if use_texture:
        fine = layers.Add(dtype=dtype)([fine, layers.Conv2D(widths[0], 1, dtype=dtype, name="texture")(texture)])
    cells = convolution("trunk_cells", widths[1], 3, 2)(fine)
    coarse = convolution("trunk_coarse", widths[2], 3, 2)(cells)
    means = [layers.GlobalAveragePooling2D()(each) for each in (cells, coarse)]
    summary = layers.Concatenate()([*means, layers.Rescaling(0.3)(layers.GlobalMaxPooling2D()(coarse)), average])
    context = dense("context", widths[2])(summary)
    hint = layers.Reshape((1, 1, -1))(layers.Dense(widths[1], name="hint")(context))
    # In the other order Keras makes this sum a bias, which the GPU delegate misreads.
    informed = convolution("voters", 64)(layers.Add(dtype=dtype)([hint, cells]))
    confidence = layers.Conv2D(1, 1, kernel_initializer="zeros", use_bias=False, dtype=dtype, name="confidence")
    offsets = layers.Conv2D(2, 1, kernel_initializer="zeros", dtype=dtype, name="offsets")
    illuminant, signs = Vote(typical_light)(confidence(informed), offsets(informed), cell_chroma)
    doubts = dense("doubts", 48)(layers.Concatenate()([context, signs]))
    score = layers.Dense(1, kernel_initializer="zeros", name="doubt")(doubts)
    expected_error = ExpectedError(name="expected_error")(score, spread)
    return keras.Model(image, {"illuminant": illuminant, "expected_error_deg": expected_error}, name="chromanet")
