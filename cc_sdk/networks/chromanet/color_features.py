"""What chromanet reads from an image: a list of colours for each 2 x 2 block of pixels, called a point.

Masked pixels take part in no mean and no difference. Otherwise the rim of a mask would pass for a strong edge.
GPUs pad channels to fours with zeros, so whatever is divided by or has its log taken first gets a scalar floor.
"""

from typing import Any, NamedTuple

import numpy as np
from keras import layers, ops
from scipy.linalg import block_diag

from cc_sdk.networks.chromanet import log_chroma
from cc_sdk.networks.chromanet.log_chroma import DARK, FAINT_EDGE, FAINT_LOG_EDGE, TO_COLOR_FEATURES, image_mean, mix
from cc_sdk.networks.layers import register

# Relative to the image's mean: a pixel counts as fully there from this brightness upwards.
_PRESENT = 1 / 1500
# Under one pixel's share of the image.
_LEAST_SHARE = 4e-4
# Half precision holds no less. Darker images get their scale from the mean.
LEAST_PEAK = 1e-4
# Half precision leaves differences of up to this share on a flat surface. They are no edges.
_ROUNDING = 0.0015
_LOG_EDGE_SCALE = 20
_TO_BRIGHTNESS = np.full((3, 1), 1 / 3)
# For each three channels of a point's values: the floor under their log, and the features that are made of it.
_OWN_COLOR = (DARK, TO_COLOR_FEATURES)
_EDGES = (FAINT_EDGE, TO_COLOR_FEATURES)
_GREYNESS = (FAINT_LOG_EDGE * _LOG_EDGE_SCALE, log_chroma.TO_GREYNESS)
_TEXTURES = (_EDGES, _GREYNESS) * 3 + ((2 * DARK, TO_COLOR_FEATURES), _OWN_COLOR, _OWN_COLOR)


class Features(NamedTuple):
    points: Any
    """(B, H / 2, W / 2, F)"""
    whole: Any
    """(B, 1, 1, 2 F): the same features of the points' means and maxima."""
    presence: Any
    """(B, H / 4, W / 4, 1): the share of each cell that is not masked."""
    chroma: Any
    """(B, H / 4, W / 4, 2): each cell's log chroma, relative to the typical light."""
    spread: Any
    """(B, 1, 1, 1): how far that varies."""


def halve(values: Any) -> Any:
    return ops.average_pool(values, 2, 2)


def image_max(values: Any) -> Any:
    # As a pooling, since several runtimes lack a reduction to the maximum.
    return ops.max_pool(values, values.shape[1:3], 1)


def _blur(values: Any) -> Any:
    """Runtimes disagree on how a pooling pads, and agree on how a convolution does."""
    return ops.depthwise_conv(values, np.full((3, 3, values.shape[-1], 1), 1 / 9, np.float32), padding="same")


class _Grid:
    """Places of an image, each with 1 if it is present and 0 if it is masked. Values are 0 where masked."""

    def __init__(self, present: Any) -> None:
        self.present, self.block_share = present, halve(present)
        self._neighbours = ops.maximum(_blur(present), _LEAST_SHARE)
        self._block_divisor = ops.maximum(self.block_share, _LEAST_SHARE)

    def blurred(self, values: Any) -> Any:
        return _blur(values) / self._neighbours

    def block_means(self, values: Any) -> Any:
        return halve(values) / self._block_divisor

    def contrast(self, colors: Any) -> Any:
        """How far each colour, and its log chroma and log brightness, lie from their 3 x 3 neighbourhood's mean."""
        logs = mix(ops.log(colors + DARK), log_chroma.TO_CHROMA_AND_BRIGHTNESS * _LOG_EDGE_SCALE)
        values = ops.concatenate([colors, logs * self.present], axis=-1)
        return ops.relu(ops.abs(values - self.blurred(values)) - _ROUNDING * ops.abs(values)) * self.present


@register
class ColorFeatures(layers.Layer):
    """The fields of `Features`, which are the same at any exposure."""

    def __init__(self, typical_light: tuple[float, float, float], use_texture: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light, self.use_texture = tuple(typical_light), use_texture

    def call(self, images: Any) -> list[Any]:
        colors = images / ops.maximum(image_max(mix(images, _TO_BRIGHTNESS * 3)), LEAST_PEAK)
        colors = mix(colors, np.diag(1 / np.array(self.typical_light)))
        brightness = mix(colors, _TO_BRIGHTNESS)
        mean = ops.maximum(image_mean(brightness), 1e-4)
        pixels = _Grid(ops.minimum(brightness / mean, _PRESENT) * (1 / _PRESENT))
        colors = colors * (ops.maximum(image_mean(pixels.block_share), _LEAST_SHARE) / mean)
        points = _Grid(ops.minimum(pixels.block_share * 4, 1))
        share = ops.maximum(image_mean(points.block_share), _LEAST_SHARE)
        own = pixels.block_means(colors)

        maps, kinds = [own], [_OWN_COLOR]
        if self.use_texture:
            # The colours of edges at four scales, highlights and shadows lie nearer to the light's than surfaces do.
            coarse = points.contrast(own)
            maps += [pixels.block_means(pixels.contrast(colors)), coarse, points.blurred(coarse)]
            maps += [ops.abs(own - image_mean(own) / share), ops.max_pool(colors, 2, 2), -ops.max_pool(-colors, 2, 2)]
            kinds += _TEXTURES
        floors, matrices = zip(*kinds, strict=True)
        values = ops.concatenate(maps, axis=-1) + np.repeat(floors, 3).astype(np.float32)
        values = ops.maximum(values, FAINT_EDGE)
        to_features = block_diag(*matrices)
        # The classical estimators, Gray World, Gray Edge and White Patch, are such means and maxima.
        present_values = values * points.present
        summaries = (image_mean(present_values) / share, image_max(present_values))
        whole = ops.concatenate([mix(ops.log(ops.maximum(each, FAINT_EDGE)), to_features) for each in summaries], -1)

        cells = points.block_means(own)
        chroma = mix(ops.log(cells + DARK), log_chroma.TO_CHROMA)
        lit = ops.minimum(mix(cells, _TO_BRIGHTNESS * 20), 1) + 1e-3
        lit = lit / image_mean(lit)
        spread = mix(image_mean(ops.abs(chroma - image_mean(chroma * lit)) * lit), np.full((2, 1), 0.5))
        return [mix(ops.log(values), to_features), whole, points.block_share, chroma, spread]
