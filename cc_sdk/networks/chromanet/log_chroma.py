"""The colour axes in which chromanet works."""

from typing import Any

import numpy as np
from keras import ops

TO_CHROMA = np.array([[1, 0], [-1, -1], [0, 1]])
"""From log RGB to (log R/G, log B/G)."""
TO_LIGHT_AXES = np.array([[1.6, 3.2], [-1.6, 3.2]])
"""From those to the two axes along which lights vary: warm-cool and, far less, tint."""
TO_COLOR_FEATURES = np.hstack([TO_CHROMA @ TO_LIGHT_AXES, [[0.15], [0.2], [0.15]]])
"""From log RGB to the light axes and brightness."""
TO_CHROMA_AND_BRIGHTNESS = np.hstack([TO_CHROMA, np.full((3, 1), 1 / 3)])
TO_GREYNESS = np.array([[1, 0, 0], [0, 1, 0], [-1, -1, 0.5]])
"""From the log of how much those three change, to chroma's changes relative to brightness's.

On a grey surface, chroma holds still while brightness changes, whatever the light (Yang, Gao and Li, 2015).
"""

CELL = 4
"""The side, in pixels, of a cell that votes."""
DARK = 0.01
"""Relative to the image's mean. Darker pixels, masked ones among them, fade to the typical light's colour."""
# Weaker edges than these count as none. Half precision still resolves them.
FAINT_EDGE = 0.004
FAINT_LOG_EDGE = 0.005


def mix(pixels: Any, matrix: np.ndarray) -> Any:
    """Multiply each pixel's row of channels by a matrix."""
    return ops.conv(pixels, np.asarray(matrix, np.float32)[None, None])


def image_mean(values: Any) -> Any:
    return ops.mean(values, axis=(1, 2), keepdims=True)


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
