"""From an estimator of single patches to a network for whole images."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from cc_sdk.networks.layers import register
from cc_sdk.networks.published.layers import Size, resize, to_unit_length

PATCH_ESTIMATOR = "patch_estimator"


@register
class Patches(keras.layers.Layer):
    """Resizes images to each of `levels` and cuts the middle into squares: [B, H, W, 3] -> [B * P, side, side, 3]."""

    def __init__(self, levels: Sequence[Size], side: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.levels, self.side = tuple((height, width) for height, width in levels), side

    @property
    def counts(self) -> list[int]:
        """The number of patches in each level."""
        return [(height // self.side) * (width // self.side) for height, width in self.levels]

    def call(self, images: Any) -> Any:
        source, rows = images, []
        for size in self.levels:
            level = resize(source, size)
            rows.append(self._cut(level))
            # Small steps down do not alias; enlargements all start from the image, so as not to blur twice.
            if size[0] <= images.shape[1]:
                source = level
        return ops.reshape(ops.concatenate(rows, axis=1), (-1, self.side, self.side, 3))

    def _cut(self, level: Any) -> Any:
        side = self.side
        (rows, spare_rows), (columns, spare_columns) = divmod(level.shape[1], side), divmod(level.shape[2], side)
        top, left = spare_rows // 2, spare_columns // 2
        middle = level[:, top : top + rows * side, left : left + columns * side]
        patches = ops.transpose(ops.reshape(middle, (-1, side, columns, side * 3)), (0, 2, 1, 3))
        return ops.reshape(patches, (-1, rows * columns, side * side * 3))


@register
class PatchVote(keras.layers.Layer):
    """The per-channel "mean" or "median" of each image's `count` patch estimates.

    A patch is left out when it has under half as many unmasked pixels as the image's fullest, so one always remains.
    """

    def __init__(self, count: int, statistic: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count, self.statistic = count, statistic

    def call(self, estimates: Any, patches: Any) -> Any:
        unmasked = ops.cast(patches[..., 0] + patches[..., 1] + patches[..., 2] > 0, "float32")
        coverage = ops.reshape(ops.mean(unmasked, axis=(1, 2)), (-1, 1, self.count))
        kept = ops.cast(2 * coverage >= ops.max(coverage, axis=-1, keepdims=True), "float32")
        votes = kept * ops.transpose(ops.reshape(estimates, (-1, self.count, 3)), (0, 2, 1))
        if self.statistic == "median":
            # Estimates are positive, so those left out sort last. Only the middle rank or two get any weight.
            middle = (ops.sum(kept, axis=-1, keepdims=True) - 1) / 2
            distance = ops.abs(ops.arange(self.count, dtype="float32") - middle)
            votes = ops.top_k(votes, self.count)[0] * ops.relu(1 - distance)
        return to_unit_length(ops.sum(votes, axis=-1))


def vote_over_patches(images: Any, patches: Patches, estimator: keras.Model, statistic: str = "median") -> Any:
    """Each image's illuminant from `estimator`'s results on its patches."""
    cut = patches(images)
    return PatchVote(sum(patches.counts), statistic)(estimator(cut), cut)
