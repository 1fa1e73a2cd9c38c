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
