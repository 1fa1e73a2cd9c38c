"""The input features of `chromanet_points`: a list of colours for each 2 x 2 block of pixels, called a point.

Masked pixels take part in no mean and no difference. Otherwise the rim of a mask would pass for a strong edge.
"""

from typing import Any

import numpy as np
from keras import layers, ops
from scipy.linalg import block_diag

from cc_sdk.networks.chromanet import log_chroma
from cc_sdk.networks.chromanet.log_chroma import DARK, FAINT_EDGE, FAINT_LOG_EDGE, TO_COLOR_FEATURES, image_mean, mix
from cc_sdk.networks.layers import register
from cc_sdk.networks.stored.cells import describe_cells, normalized

# Relative to the image's mean: a pixel counts as fully there from this brightness upwards.
_PRESENT = 1 / 1500
# Under one pixel's share of the image.
_LEAST_SHARE = 4e-4
# Half precision leaves differences of up to this share on a flat surface. They are no edges.
_ROUNDING = 0.0015
_LOG_EDGE_SCALE = 20


def _blur(values: Any) -> Any:
    return ops.average_pool(values, 3, 1, "same")


class _Pixels:
    """An image, and for each of its values 1 where it is present and 0 where it is masked."""

    def __init__(self, colors: Any, present: Any) -> None:
        self.colors, self.present = colors, present
        self._neighbours = ops.maximum(_blur(present), _LEAST_SHARE)
        self._block_share = ops.average_pool(present, 2)

    def contrast(self, values: Any) -> Any:
        """Each value's distance from the mean of its 3 x 3 neighbourhood. `values` are 0 where masked."""
        distance = ops.abs(values - _blur(values) / self._neighbours)
        return ops.relu(distance - _ROUNDING * ops.abs(values)) * self.present

    def log_contrast(self) -> Any:
        """How much log chroma and log brightness change."""
        return self.contrast(mix(ops.log(self.colors + DARK), log_chroma.TO_CHROMA_AND_BRIGHTNESS) * self.present)

    def share(self) -> Any:
        return ops.maximum(image_mean(self._block_share), _LEAST_SHARE)

    def block_means(self, values: Any) -> Any:
        return ops.average_pool(values, 2) / ops.maximum(self._block_share, _LEAST_SHARE)

    def halved(self) -> "_Pixels":
        return _Pixels(self.block_means(self.colors), ops.minimum(self._block_share * 4, 1))


def _texture_colors(pixels: _Pixels, points: _Pixels) -> list[Any]:
    """The colours of edges at four scales, highlights and shadows. Most lie nearer to the light's than surfaces do."""
    coarse_edges = points.contrast(points.colors)
    return [
        pixels.block_means(pixels.contrast(pixels.colors)),
        coarse_edges,
        _blur(coarse_edges),
        ops.abs(points.colors - image_mean(points.colors) / points.share()) * points.present,
        ops.max_pool(pixels.colors, 3, 2, "same"),
        -ops.max_pool(-pixels.colors, 3, 2, "same"),
    ]


@register
class PointFeatures(layers.Layer):
    """At any exposure: the points' features; the same for the whole image; the cells' presence, chroma and spread."""

    def __init__(self, typical_light: tuple[float, float, float], use_texture: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light, self.use_texture = tuple(typical_light), use_texture

    def call(self, images: Any) -> tuple[Any, ...]:
        colors = normalized(images, self.typical_light)
        present = mix(ops.minimum(colors, 1), np.full((3, 3), 1 / (3 * _PRESENT)))
        present = ops.minimum(present, 1)
        pixels = _Pixels(colors * ops.maximum(image_mean(present), _LEAST_SHARE), present)
        points = pixels.halved()
        cell_chroma, average, spread = describe_cells(points.block_means(points.colors))

        maps, floors, matrices = [points.colors], [DARK], [TO_COLOR_FEATURES[:, [0, 1, 0, 1, 2]]]
        if self.use_texture:
            changes = [pixels.block_means(pixels.log_contrast()), _blur(points.log_contrast())]
            maps += [*_texture_colors(pixels, points), *(each * _LOG_EDGE_SCALE for each in changes)]
            floors += [FAINT_EDGE] * 3 + [2 * DARK, DARK, DARK] + [FAINT_LOG_EDGE * _LOG_EDGE_SCALE] * 2
            matrices += [TO_COLOR_FEATURES] * 6 + [log_chroma.TO_GREYNESS] * 2
        values = ops.concatenate(maps, axis=-1) + np.repeat(floors, 3).astype(np.float32)
        # GPUs pad channels to fours with zeros, whose log would spoil the rest. A scalar reaches the padding too.
        values = ops.maximum(values, FAINT_EDGE)
        to_features = block_diag(*matrices)
        # Each point's own chroma comes twice: the second time relative to the image's average.
        centring = np.zeros((2, to_features.shape[1]))
        centring[:, 2:4] = log_chroma.TO_LIGHT_AXES
        features = mix(ops.log(values), to_features) - mix(average, centring)

        # The classical estimators, Gray World, Gray Edge and White Patch, are such means and maxima.
        point_presence = mix(points.present, np.full((3, 1), 1 / 3))
        means = image_mean(values * point_presence) / ops.maximum(image_mean(point_presence), _LEAST_SHARE)
        whole = [ops.maximum(means, FAINT_EDGE), ops.max_pool(values, values.shape[1:3])]
        whole = ops.concatenate([*(mix(ops.log(each), to_features) for each in whole), average * 3], axis=-1)
        presence = ops.average_pool(point_presence, 2)
        return features, ops.reshape(whole, (-1, whole.shape[-1])), presence, cell_chroma, spread
