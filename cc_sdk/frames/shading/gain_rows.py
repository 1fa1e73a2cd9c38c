"""Every pixel's gain in a field, a strip at a time."""

import math
from functools import lru_cache, partial

import cv2
import numpy as np

from cc_sdk.frames.shading.gain_field import GainField, GainGrid
from cc_sdk.frames.strips import Scratch

# A grid's rows are widened to the frame in overlapping bands of about this many: all of them would take megabytes.
_NODES_PER_BAND, _OVERLAP = 6, 2
# For more than this, OpenBLAS starts threads that the caller has not allowed.
_ONE_THREAD_PRODUCTS = 2**18


class GainRows:
    """A field times `site_gains`, in their dtype. A row is laid out as the pixels are."""

    def __init__(self, field: GainField, site_gains: np.ndarray) -> None:
        self._period, _, channels = field.site_planes.shape
        self._row_values, self._dtype, self._scratch = field.shape[1] * channels, site_gains.dtype, Scratch()
        self._grids = []
        for index, grid in enumerate(field.grids):
            factors = site_gains if index == 0 else np.ones_like(site_gains)
            widened = lru_cache(2 * self._period)(partial(_widened, field, grid, factors))
            self._grids.append((grid.rows.positions(range(field.shape[0])), np.arange(grid.gains.shape[1]), widened))

    def __call__(self, rows: slice) -> np.ndarray:
        """(rows, width * channels), in a buffer that this thread's next call fills again."""
        shape, period = (rows.stop - rows.start, self._row_values), self._period
        gains = self._scratch("gains", shape, self._dtype)
        for index, (positions, nodes, widened) in enumerate(self._grids):
            target = self._scratch("factors", shape, self._dtype) if index else gains
            for row in range(min(period, len(gains))):
                places = positions[rows.start + row : rows.stop : period]
                # NumPy hands a product to BLAS only if it has two terms or more.
                stop = min(max(math.ceil(max(listed := places.tolist())) + 1, 2), len(nodes))
                start = max(min(int(min(listed)), stop - 2), 0)
                first = start // _NODES_PER_BAND * _NODES_PER_BAND
                band = widened((rows.start + row) % period, first, max(stop, first + _NODES_PER_BAND + _OVERLAP))
                weights = np.maximum(1 - abs(places[:, None] - nodes[start:stop]), 0, dtype=self._dtype)
                _multiply(weights, band[start - first : stop - first], target[row::period])
            if index:
                gains *= target
        return gains


def _multiply(weights: np.ndarray, nodes: np.ndarray, out: np.ndarray) -> None:
    step = max(_ONE_THREAD_PRODUCTS // weights.size, 1)
    for left in range(0, nodes.shape[1], step):
        np.matmul(weights, nodes[:, left : left + step], out=out[:, left : left + step])


def _widened(field: GainField, grid: GainGrid, site_gains: np.ndarray, phase: int, start: int, stop: int) -> np.ndarray:
    """These rows of the grid at full width, for that row of the period."""
    (_, period, channels), width = field.site_planes.shape, field.shape[1]
    sites = slice(phase * period * channels, (phase + 1) * period * channels)
    nodes = grid.gains[sites, start:stop] * site_gains[sites, None, None]
    columns = -(-width // period)
    planes = np.empty((nodes.shape[1], len(nodes), columns), nodes.dtype)
    for site, each in enumerate(nodes):
        x = site // channels
        grid.columns.interpolate(each.T, range(x, x + columns * period, period), planes[:, site].T)
    band = cv2.merge(list(planes.swapaxes(0, 1)))
    return band.reshape(len(band), -1)[:, : width * channels]
