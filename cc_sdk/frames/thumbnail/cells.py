"""A few thousand of a frame's samples, in cells large enough to average noise and texture away."""

import math

import numpy as np

from cc_sdk.frames.frame import Frame

CELL_SIDE = 8
SAMPLES_PER_CELL = CELL_SIDE**2
_MOST_CELLS_PER_AXIS = 6
CELL_SAMPLES_PER_AXIS = _MOST_CELLS_PER_AXIS * CELL_SIDE
# Under any of these, rounding and the channels' offsets outweigh the light: codes, and shares of black and of the top.
_FAINT_CODES, _FAINT_SHARE_OF_BLACK, _FAINT_SHARE_OF_TOP = 8, 0.125, 0.02


def in_cells(planes: np.ndarray) -> np.ndarray:
    """From (planes, h, w) to (planes, cells, samples), spread evenly. A grid under one cell's size has none."""
    counts = [min(length // CELL_SIDE, _MOST_CELLS_PER_AXIS) for length in planes.shape[1:]]
    if not all(counts):
        return np.empty((len(planes), 0, SAMPLES_PER_CELL))
    picks = []
    for length, count in zip(planes.shape[1:], counts, strict=True):
        step = length // (count * CELL_SIDE)
        start = (length - step * count * CELL_SIDE) // 2
        picks.append(slice(start, start + step * count * CELL_SIDE, step))
    cells = planes[:, picks[0], picks[1]].reshape(-1, counts[0], CELL_SIDE, counts[1], CELL_SIDE)
    return cells.transpose(0, 1, 3, 2, 4).reshape(len(planes), -1, SAMPLES_PER_CELL)


def are_lit(frame: Frame, levels: np.ndarray) -> np.ndarray:
    """Which of these mean levels above black are high enough to have a colour."""
    codes = 0 if frame.pixels.dtype.kind == "f" else _FAINT_CODES
    top = max(filter(math.isfinite, levels.tolist()), default=0)
    least = max(codes, _FAINT_SHARE_OF_BLACK * frame.highest_black, _FAINT_SHARE_OF_TOP * top)
    return (levels > least) & (levels <= top)
