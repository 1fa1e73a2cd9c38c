"""EXIF orientation."""

import numpy as np


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """`upright_view`, as a contiguous array."""
    return np.ascontiguousarray(upright_view(pixels, orientation))


def upright_view(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Turn and mirror an image as its EXIF code, 1 to 8, asks. Other codes leave it alone."""
    if orientation in (2, 3, 7, 8):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 6, 7):
        pixels = pixels[::-1]
    return pixels.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else pixels


def stored_view(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """The inverse of `upright_view`. Only the two quarter turns are not their own."""
    return upright_view(pixels, {6: 8, 8: 6}.get(orientation, orientation))
