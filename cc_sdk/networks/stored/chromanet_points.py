"""The network of release 0.2, which recipes of format 2 call chromanet. It needs operators that some runtimes lack."""

from typing import Any

import keras
from keras import layers, ops

from cc_sdk.networks.chromanet.log_chroma import image_mean
from cc_sdk.networks.layers import register
from cc_sdk.networks.stored.point_features import PointFeatures
from cc_sdk.networks.stored.voting import convolution, dense, voting_head


@register
class PresentMean(layers.Layer):
    """Each channel's mean over the part of the image that is not masked."""

    def call(self, features: Any, presence: Any) -> Any:
        if (factor := presence.shape[1] // features.shape[1]) > 1:
            presence = ops.average_pool(presence, factor)
        means = image_mean(features * presence) / (image_mean(presence) + 1e-3)
        return ops.reshape(means, (-1, features.shape[-1]))


def build_chromanet_points(
    side: int, widths: tuple[int, int, int], typical_light: tuple[float, float, float], use_texture: bool, dtype: str
) -> keras.Model:
    """`dtype` is the Keras policy of the convolutions. Layers named `trunk_*` are those that int8 export quantises."""
    image = keras.Input((side, side, 3), name="image")
    features, whole, presence, cell_chroma, spread = PointFeatures(typical_light, use_texture)(image)
    points = convolution("trunk_features", widths[0], dtype)(features)
    points = convolution("trunk_points", widths[0], dtype)(points)
    pooled = [pooling(2, dtype=dtype)(points) for pooling in (layers.AveragePooling2D, layers.MaxPooling2D)]
    cells = convolution("trunk_cells", widths[1], dtype)(layers.Concatenate(dtype=dtype)(pooled))
    regions = layers.AveragePooling2D(2, dtype=dtype)(convolution("trunk_parts", widths[2], dtype)(cells))
    regions = convolution("trunk_regions", widths[2], dtype)(regions)
    means = [PresentMean()(each, presence) for each in (cells, regions)]
    summary = layers.Concatenate()([*means, layers.Rescaling(0.3)(layers.GlobalMaxPooling2D()(regions)), whole])
    context = dense("context", widths[2])(summary)
    outputs = voting_head(cells, context, cell_chroma, spread, typical_light, dtype, presence)
    return keras.Model(image, outputs, name="chromanet")
