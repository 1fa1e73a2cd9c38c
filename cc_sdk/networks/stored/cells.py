"""The input scaling and the cells that the networks of releases 0.1 and 0.2 share."""

from typing import Any

import numpy as np
from keras import ops

from cc_sdk.networks.chromanet.log_chroma import DARK, TO_CHROMA, image_mean, mix

CELL = 4
"""The side, in pixels, of a cell that votes."""


def normalized(images: Any, typical_light: tuple[float, ...]) -> Any:
    """Balanced for the typical light, with a mean of 1 at any exposure."""
    peak = ops.max(images, axis=(1, 2, 3), keepdims=True)
    pixels = mix(images / (peak + ops.cast(peak <= 0, "float32")), np.diag(1 / np.array(typical_light)))
    return pixels / ops.maximum(ops.mean(pixels, axis=(1, 2, 3), keepdims=True), 1e-4)


def describe_cells(cells: Any) -> tuple[Any, Any, Any]:
    """The cells' log chroma, and its average and spread over those that are not dark."""
    chroma = mix(ops.log(cells + DARK), TO_CHROMA)
    lit = ops.tanh(mix(cells, np.full((3, 1), 10.0))) + 1e-3
    lit_share = image_mean(lit)
    average = image_mean(chroma * lit) / lit_share
    spread = ops.mean(ops.abs(chroma - average) * lit, axis=(1, 2, 3), keepdims=True) / lit_share
    return chroma, average, ops.reshape(spread, (-1, 1))
