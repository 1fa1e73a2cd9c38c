"""Resizing by area, as products with banded matrices: OpenCV's INTER_AREA makes an estimate a quarter slower."""

from functools import lru_cache

import numpy as np

# In bands the products skip most of the zeros, and are too small for BLAS to start threads.
_CELLS_PER_BAND = 6


def area_average(planes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From (n, h, w) float planes to (n, *size). Each value counts by the share of a cell that it covers."""
    planes = np.ascontiguousarray(planes)
    by_rows = _average_rows(planes, planes, size[0])
    return _average_rows(by_rows.swapaxes(1, 2), by_rows, size[1]).swapaxes(1, 2)


def _average_rows(planes: np.ndarray, memory: np.ndarray, cells: int) -> np.ndarray:
    """`planes` is a view of the contiguous `memory`. BLAS reads a transposed one as it lies."""
    (count, length, width), (plane_step, row_step, column_step) = planes.shape, planes.strides
    weights, rows_apart = _bands(length, cells, planes.dtype)
    steps = plane_step, rows_apart * row_step, row_step, column_step
    runs = np.ndarray((count, len(weights), weights.shape[2], width), planes.dtype, memory, 0, steps)
    return (weights @ runs).reshape(count, cells, width)


@lru_cache(maxsize=32)
def _bands(length: int, cells: int, dtype: np.dtype) -> tuple[np.ndarray, int]:
    """The (bands, cells, rows) weights of overlapping runs of rows, and how far apart those start."""
    count = cells // max(each for each in range(1, _CELLS_PER_BAND + 1) if cells % each == 0)
    rows_apart = length // count
    rows = rows_apart * np.arange(count)[:, None, None] + np.arange(length - rows_apart * (count - 1))
    cell = np.arange(cells).reshape(count, -1, 1)
    overlap = np.minimum((rows + 1) * cells, (cell + 1) * length) - np.maximum(rows * cells, cell * length)
    return (np.maximum(overlap, 0) / length).astype(dtype), rows_apart
