"""The pooling networks: `max_pooling`, `mixed_pooling` and `mixed_pooling_conv`.

D. Fourure, R. Emonet, E. Fromont, D. Muselet, A. Trémeau and C. Wolf, "Mixed Pooling Neural Networks for Color
Constancy", 2016.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cc_sdk.networks.layers import register
from cc_sdk.networks.published.layers import TINY, Size, resize, three_outputs, to_unit_length

CELL_SIDE = 20
FILTER_SIDE = 7
_FILTERS = 12


@register
class WorkingImage(layers.Layer):
    """Images at `size`, divided by their peak so that fifth powers stay within float32."""

    def __init__(self, size: Size, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size = (size[0], size[1])

    def call(self, images: Any) -> Any:
        return resize(images / ops.maximum(ops.max(images, axis=(1, 2, 3), keepdims=True), TINY), self.size)


@register
class MinkowskiPooling(layers.Layer):
    """The fifth root of the mean fifth power of each 20 x 20 cell. Negative responses count by their magnitude."""

    def call(self, maps: Any) -> Any:
        squares = maps * maps
        means = ops.average_pool(squares * squares * ops.abs(maps), CELL_SIDE)
        # The floor keeps the root's slope finite in masked cells.
        return ops.power(ops.maximum(ops.cast(means, "float32"), 1e-20), 1 / 5)


@register
class CellPatches(layers.Layer):
    """Every block of `size` cells as a vector, scaled to a mean of 0 whatever its exposure: [B, P, features]."""

    def __init__(self, size: Size, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size = (size[0], size[1])

    def call(self, cells: Any) -> Any:
        (height, width), (_, rows, columns, channels) = self.size, cells.shape
        blocks = [
            ops.reshape(cells[:, top : top + height, left : left + width], (-1, 1, height * width * channels))
            for top, left in np.ndindex(rows - height + 1, columns - width + 1)
        ]
        vectors = ops.concatenate(blocks, axis=1)
        return vectors / ops.maximum(ops.mean(ops.abs(vectors), axis=-1, keepdims=True), TINY) - 1


@register
class PatchFusion(layers.Layer):
    """The average of each image's patch estimates: [B, P, 3] -> [B, 3]."""

    def call(self, estimates: Any) -> Any:
        return to_unit_length(ops.mean(estimates, axis=1))


def build_pooling_network(
    input_size: Size,
    working_size: Size,
    *,
    minkowski: bool,
    filters: bool,
    hidden: tuple[int, int],
    patch_cells: Size | None = None,
    dtype: str = "float32",
) -> keras.Model:
    """`patch_cells` turns on patch fusion, with patches of that many pooling cells. `dtype` is the filters' policy."""
    image = keras.Input((*input_size, 3), name="image")
    maps = WorkingImage(working_size)(image)
    dtype = dtype if filters else "float32"
    if filters:
        maps = _filter(maps, dtype)
    paths = [layers.MaxPooling2D(CELL_SIDE, dtype=dtype)(maps)]
    if minkowski:
        paths.append(MinkowskiPooling(dtype=dtype)(maps))
    cells = layers.Concatenate(name="cells")(paths)
    features = CellPatches(patch_cells or cells.shape[1:3])(cells)
    # Neighbouring cells are so alike that weights of the usual size would saturate the tanh.
    features = layers.Dense(hidden[0], "tanh", kernel_initializer=keras.initializers.VarianceScaling(0.01))(features)
    features = layers.Dense(hidden[1], "tanh")(features)
    return keras.Model(image, PatchFusion(name="fusion")(three_outputs(features)))


def _filter(images: Any, dtype: str) -> Any:
    # Pixels that reach no whole cell are not worth filtering.
    spare = [(0, (side - FILTER_SIDE + 1) % CELL_SIDE) for side in images.shape[1:3]]
    convolution = layers.Conv2D(
        _FILTERS,
        FILTER_SIDE,
        use_bias=False,
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.01),
        dtype=dtype,
    )
    maps = convolution(layers.Cropping2D(spare)(images))
    # Each filter starts close to passing one channel on, and so the network close to `mixed_pooling`.
    kernel = ops.convert_to_numpy(convolution.kernel).copy()
    kernel[FILTER_SIDE // 2, FILTER_SIDE // 2] += np.tile(np.eye(3), _FILTERS // 3)
    convolution.kernel.assign(kernel)
    return maps
