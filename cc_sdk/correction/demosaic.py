"""A white-balanced mosaic to RGB, a strip at a time."""

from collections.abc import Callable

import cv2
import numpy as np

from cc_sdk.frames.strips import OPENCV_DEPTHS, RowWriter, Scratch

# OpenCV names a pattern by the second and third pixels of its second row.
_OPENCV_CODES = {
    (0, 1, 1, 2): cv2.COLOR_BayerBG2RGB_EA,
    (1, 0, 2, 1): cv2.COLOR_BayerGB2RGB_EA,
    (1, 2, 0, 1): cv2.COLOR_BayerGR2RGB_EA,
    (2, 1, 1, 0): cv2.COLOR_BayerRG2RGB_EA,
}


def demosaicing(
    write_mosaic: RowWriter, shape: tuple[int, int], dtype: np.dtype, cfa: np.ndarray, peak: Callable[[], float]
) -> "BayerDemosaicing | TentDemosaicing":
    """For any colour filter array. `peak` finds the mosaic's largest value."""
    if cfa.shape == (2, 2) and tuple(cfa.flat) in _OPENCV_CODES and dtype in OPENCV_DEPTHS and min(shape) > 2:
        return BayerDemosaicing(write_mosaic, shape, dtype, cfa)
    return TentDemosaicing(write_mosaic, shape, dtype, cfa, peak)


class BayerDemosaicing:
    """OpenCV's edge-aware method."""

    strip_values = 5 * 2**17
    margin = 1
    """The outer pixels are copies of their neighbours."""

    def __init__(self, write_mosaic: RowWriter, shape: tuple[int, int], dtype: np.dtype, cfa: np.ndarray) -> None:
        self._write_mosaic, self._shape, self._dtype, self._scratch = write_mosaic, shape, dtype, Scratch()
        self._codes = [_OPENCV_CODES[tuple(each.flat)] for each in (cfa, cfa[::-1])]

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        height, width = self._shape
        top, bottom = max(min(rows.start - 1, height - 3), 0), min(max(rows.stop + 1, 3), height)
        self._write_mosaic(slice(top, bottom), mosaic := self._scratch("mosaic", (bottom - top, width), self._dtype))
        if len(out) > 2:
            cv2.cvtColor(mosaic[rows.start - top : rows.stop - top], self._codes[rows.start % 2], out)
        # Straight into `out` is fastest, but takes its first and last row for the frame's. They are done again.
        seam = self._scratch("seam", (3, width, 3), self._dtype)
        for row in {rows.start, rows.stop - 1}:
            above = min(max(row - 1, 0), height - 3)
            cv2.cvtColor(mosaic[above - top : above - top + 3], self._codes[above % 2], seam)
            out[row - rows.start] = seam[1]


class TentDemosaicing:
    """Each colour's local mean, where a pixel has another."""

    strip_values = 2**18
    margin = 0

    def __init__(
        self,
        write_mosaic: RowWriter,
        shape: tuple[int, int],
        dtype: np.dtype,
        cfa: np.ndarray,
        peak: Callable[[], float],
    ) -> None:
        self._write_mosaic, self._shape, self._dtype, self._scratch = write_mosaic, shape, dtype, Scratch()
        self._working = np.dtype(np.float32 if np.can_cast(dtype, np.float32) else np.float64)
        has_blocks, period = ((cfa == 0) & (np.roll(cfa, 1, axis=1) == 0)).any(), len(cfa)
        self._peak = peak() if has_blocks else None
        is_wide = period == 2 or has_blocks
        self._tent = np.bartlett(2 * period + 1)[1:-1] * period if is_wide else np.array([1.0, 8, 16, 8, 1])
        self._reach = len(self._tent) // 2

        # Away from the top and bottom the weights repeat, so a frame of a few periods has every kind of row.
        edge, rows = -(-max(self._reach, 1) // period) * period, np.arange(shape[0])
        height = min(3 * edge + shape[0] % edge, shape[0])
        self._like_rows = np.where(rows < edge, rows, edge + rows % edge)
        self._like_rows[-edge:] = rows[-edge:] - (shape[0] - height)
        colors = cfa.astype(np.uint8)[np.arange(height) % period][:, np.arange(shape[1]) % cfa.shape[1]]
        self._known = np.array([colors == color for color in range(3)]).view(np.uint8)
        self._weights = [np.maximum(self._blurred(known.astype(self._working)), 1) for known in self._known]

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        scratch, working = self._scratch, self._working
        around = slice(max(rows.start - self._reach, 0), min(rows.stop + self._reach, self._shape[0]))
        shape = around.stop - around.start, self._shape[1]
        inside = slice(rows.start - around.start, rows.stop - around.start)
        self._write_mosaic(around, mosaic := scratch("mosaic", shape, self._dtype))
        known = self._known.take(self._like_rows[around], 1, scratch("known", (3, *shape), np.uint8), "wrap")
        spare, planes = scratch("spare", shape, working), scratch("planes", (3, *shape), working)
        for plane, is_known, weights in zip(planes, known, self._weights, strict=True):
            self._blurred(np.multiply(mosaic, is_known, out=spare), plane)
            plane[inside] /= weights.take(self._like_rows[rows], 0, spare[inside], "wrap")
        planes, known, own = planes[:, inside], known[:, inside], spare[inside]
        if self._peak is None:
            own[...] = mosaic[inside]
            for plane, is_known in zip(planes, known, strict=True):
                cv2.copyTo(own, is_known, plane)
        else:
            # Blocks leave each colour blurred. What a pixel has over its own colour's blur is detail that all share.
            for plane, is_known in zip(planes, known, strict=True):
                cv2.copyTo(plane, is_known, own)
            planes += np.subtract(mosaic[inside], own, out=own)
            planes.clip(0, self._peak, out=planes)
        if self._dtype.kind != "f":
            np.rint(planes, out=planes)
        if self._dtype in (*OPENCV_DEPTHS, working):
            (stored := scratch("spare", planes.shape, self._dtype))[...] = planes
            cv2.merge(list(stored), out)
        else:
            out.transpose(2, 0, 1)[...] = planes

    def _blurred(self, plane: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        return cv2.sepFilter2D(plane, -1, self._tent, self._tent, out)
