"""The network of release 0.1, which recipes of format 1 call chromanet. Its trunk has 3 x 3 convolutions."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.chromanet import log_chroma
from cc_sdk.networks.chromanet.log_chroma import DARK, FAINT_EDGE, FAINT_LOG_EDGE, TO_COLOR_FEATURES, TO_LIGHT_AXES, mix
from cc_sdk.networks.layers import register
from cc_sdk.networks.stored.cells import CELL, describe_cells, normalized
from cc_sdk.networks.stored.voting import convolution, dense, voting_head


def _contrast(pixels: Any) -> Any:
    return ops.abs(pixels - ops.average_pool(pixels, 3, 1, "same"))


def _texture_features(pixels: Any, log_pixels: Any) -> Any:
    fine_edges = ops.average_pool(_contrast(pixels), 2) + FAINT_EDGE
    coarse_edges = _contrast(ops.average_pool(pixels, 2)) + FAINT_EDGE
    highlights = ops.max_pool(pixels, 3, 2, "same") + DARK
    colors = [mix(ops.log(each), TO_COLOR_FEATURES) for each in (fine_edges, coarse_edges, highlights)]
    changes = _contrast(mix(log_pixels, log_chroma.TO_CHROMA_AND_BRIGHTNESS))
    changes = ops.log((ops.average_pool(changes, 2) + FAINT_LOG_EDGE) * 20)
    return ops.concatenate([*colors, mix(changes, log_chroma.TO_GREYNESS)], axis=-1)


@register
class ChromaFeatures(layers.Layer):
    """At any exposure, an image's pixel and texture features, and the cells' log chroma, its average and spread."""

    def __init__(self, typical_light: tuple[float, float, float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.typical_light = tuple(typical_light)

    def call(self, images: Any) -> tuple[Any, ...]:
        pixels = normalized(images, self.typical_light)
        cell_chroma, average, spread = describe_cells(ops.average_pool(pixels, CELL))
        log_pixels = ops.log(pixels + DARK)
        features = mix(log_pixels, TO_COLOR_FEATURES[:, [0, 1, 0, 1, 2]])
        features = features - mix(average, np.pad(TO_LIGHT_AXES, ((0, 0), (2, 1))))
        return features, _texture_features(pixels, log_pixels), cell_chroma, ops.reshape(average, (-1, 2)) * 3, spread


def build_chromanet_conv(
    side: int, widths: tuple[int, int, int], typical_light: tuple[float, float, float], use_texture: bool, dtype: str
) -> keras.Model:
    image = keras.Input((side, side, 3), name="image")
    features, texture, cell_chroma, average, spread = ChromaFeatures(typical_light)(image)
    fine = convolution("trunk_pixels", widths[0], dtype, 3, 2)(features)
    if use_texture:
        fine = layers.Add(dtype=dtype)([fine, layers.Conv2D(widths[0], 1, dtype=dtype, name="texture")(texture)])
    cells = convolution("trunk_cells", widths[1], dtype, 3, 2)(fine)
    coarse = convolution("trunk_coarse", widths[2], dtype, 3, 2)(cells)
    means = [layers.GlobalAveragePooling2D()(each) for each in (cells, coarse)]
    summary = layers.Concatenate()([*means, layers.Rescaling(0.3)(layers.GlobalMaxPooling2D()(coarse)), average])
    context = dense("context", widths[2])(summary)
    return keras.Model(image, voting_head(cells, context, cell_chroma, spread, typical_light, dtype), name="chromanet")
