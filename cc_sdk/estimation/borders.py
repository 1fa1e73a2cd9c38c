"""Borders and caption bars, which were added to a photograph after its cast and so say nothing about it."""

import numpy as np

# A line is flat if the square roots of its light vary by no more than this, which is under two codes.
_FLAT = 0.007
_WIDEST_SHARE = 0.3


def without_border(thumbnail: np.ndarray) -> np.ndarray:
    """The thumbnail with the flat bands along its edges masked. A picture with nothing else is left as it is."""
    planes = np.sqrt(thumbnail.transpose(2, 0, 1), order="C")
    rows, columns = _inside(planes), _inside(planes.swapaxes(1, 2))
    inside = planes[:, rows, columns]
    if inside.size == planes.size or not inside.size or np.ptp(inside, axis=(1, 2)).max() <= _FLAT:
        return thumbnail
    masked = np.zeros_like(thumbnail)
    masked[rows, columns] = thumbnail[rows, columns]
    return masked


def _inside(planes: np.ndarray) -> slice:
    return slice(_band_height(planes), planes.shape[1] - _band_height(planes[:, ::-1]))


def _band_height(planes: np.ndarray) -> int:
    """It ends at the last row that matches the first, which takes in a caption. The next is partly border too."""
    corner = planes[:, :1, :1]
    if np.abs(planes[:, :1] - corner).max() > _FLAT:
        return 0
    outer = planes[:, : int(_WIDEST_SHARE * planes.shape[1]) + 1]
    return int(np.flatnonzero(np.abs(outer - corner).max(axis=(0, 2)) <= _FLAT)[-1]) + 2
