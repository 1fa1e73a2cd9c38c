"""Splits an image into runs of rows, for work whose intermediate values would be large."""

import math

import numpy as np

STRIP_VALUES = 2**18
# Threads wait for each other less between longer calls, so strips grow with an image that is larger than this.
_USUAL_PIXELS, _MOST_GROWTH = 12_000_000, 4


def strip_height(shape: tuple[int, ...], values: int = STRIP_VALUES, multiple: int = 1) -> int:
    """How many rows of an image hold about this many values, or a few times as many in a very large image."""
    growth = min(max(shape[0] * shape[1] / _USUAL_PIXELS, 1), _MOST_GROWTH)
    return max(int(values * growth) // math.prod(shape[1:]) // multiple, 1) * multiple


def strips(rows: slice, height: int) -> list[slice]:
    return [slice(top, min(top + height, rows.stop)) for top in range(rows.start, rows.stop, height)]


def row_strips(pixels: np.ndarray) -> list[slice]:
    """All rows of an image, for work whose intermediate values would be large."""
    return strips(slice(0, len(pixels)), strip_height(pixels.shape))
