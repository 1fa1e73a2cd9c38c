"""The one pass over a linear frame's pixels: black off, gains on, and a ceiling."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from cc_sdk.frames import Frame
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.shading.gain_rows import GainRows
from cc_sdk.frames.strips import OPENCV_DEPTHS, OPENCV_DTYPES, STRIP_VALUES, Scratch, in_strips, strip_height
from cc_sdk.frames.thumbnail.sampling import working_dtype

# Too small to move a code, but it takes OpenCV from its scalar loop for diagonal matrices to its vector one.
_OFF_DIAGONAL = 2e-7
# Where nothing is read twice, strips only share the work between threads.
_ONE_PASS_VALUES = 2**21

# From contiguous pixels, their rows in the frame and (rows, values) of the output, to that or to unclipped floats.
_Kernel = Callable[[np.ndarray, slice, np.ndarray], np.ndarray]


class ScaledRows:
    """(pixel - black) * gain, from 0 to `ceiling`, as `dtype`. `gains` are by site, and `field` multiplies them."""

    def __init__(
        self, frame: Frame, gains: np.ndarray, field: GainField | None, ceiling: float, dtype: np.dtype
    ) -> None:
        self._pixels, self._dtype, self._scratch = frame.pixels, dtype, Scratch()
        self._period, self._is_even = 1 if frame.cfa is None else len(frame.cfa), field is None
        top = np.inf if dtype.kind == "f" else np.iinfo(dtype).max
        # The largest 64-bit integers round up as floats, and would wrap.
        self._ceiling = ceiling if dtype.kind == "f" else round(min(ceiling, top * (1 - 1e-15)))
        is_lowered = dtype in OPENCV_DEPTHS and self._ceiling < top
        # NumPy's vector loop needs an array.
        self._ceilings = _tiled(frame, np.full(len(gains), self._ceiling, dtype))[0] if is_lowered else None

        is_plain, self.strip_values = field is None and dtype == frame.pixels.dtype, STRIP_VALUES
        if is_plain and frame.cfa is None and dtype in OPENCV_DTYPES:
            self._kernel = _by_matrix(frame, gains)
            if self._ceiling == top and isinstance(frame.pixels, np.ndarray) and frame.pixels[0].flags.c_contiguous:
                self.strip_values = _ONE_PASS_VALUES
        else:
            self._kernel = _by_floats(frame, gains, field)

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        self._scale(self._scratch.readable("source", self._pixels[rows, :]), rows, out)

    def peak(self, margin: int = 0) -> float:
        """The largest scaled value, but for those in a margin around the frame."""
        (height, width), period, peaks = self._pixels.shape[:2], self._period, {0.0}
        margin = margin if min(height, width) >= 2 * margin + period else 0
        is_monotonic = self._is_even and self._pixels.dtype.kind != "f"

        def search(rows: slice) -> None:
            if self._ceiling in peaks:
                return
            source = self._scratch.readable("source", self._pixels[rows.start + margin : rows.stop + margin, :])
            if is_monotonic and len(source) % period == 0:
                source = source.reshape(-1, period, *source.shape[1:]).max(axis=0)
            scaled = self._scratch("scaled", source.shape, self._dtype)
            self._scale(source, slice(rows.start + margin, rows.start + margin + len(source)), scaled)
            peaks.add(float(scaled[:, margin : width - margin].max()))

        shape = height - 2 * margin, *self._pixels.shape[1:]
        in_strips(search, shape, strip_height(shape, (4 if is_monotonic else 1) * STRIP_VALUES, period))
        return max(peaks)

    def _scale(self, source: np.ndarray, rows: slice, out: np.ndarray) -> None:
        flat, is_float = out.reshape(len(out), -1), out.dtype.kind == "f"
        # Looked for first, since `out` may be the source.
        finite = np.isfinite(source, out=self._scratch("finite", source.shape, bool)) if is_float else None
        values = self._kernel(source, rows, flat)
        if out.dtype in OPENCV_DEPTHS:
            if self._ceilings is not None:
                np.minimum(flat, self._ceilings, out=flat)
            return
        if finite is None:
            np.rint(values, out=values)
        elif not finite.all():
            values.reshape(source.shape)[~(finite if source.ndim == 2 else finite.all(axis=-1))] = 0
        values.clip(0, self._ceiling, out=values)
        if values is not flat:
            flat[...] = values


def _by_matrix(frame: Frame, gains: np.ndarray) -> _Kernel:
    matrix = np.column_stack([np.diag(gains), -gains * frame.site_blacks])
    matrix[0, 1] = 0 if frame.pixels.dtype.kind == "f" else _OFF_DIAGONAL

    def scale(source: np.ndarray, _: slice, out: np.ndarray) -> np.ndarray:
        cv2.transform(source, matrix, out.reshape(source.shape))
        return out

    return scale


def _by_floats(frame: Frame, gains: np.ndarray, field: GainField | None) -> _Kernel:
    working, scratch = working_dtype(frame), Scratch()
    factors = _strip_tiles(frame, gains.astype(working)) if field is None else GainRows(field, gains.astype(working))
    blacks = _blacks(frame, working)

    def scale(source: np.ndarray, rows: slice, out: np.ndarray) -> np.ndarray:
        values = out if out.dtype == working else scratch("values", out.shape, working)
        values.reshape(source.shape)[...] = source
        if frame.highest_black:
            values -= blacks(rows)
        if out.dtype not in OPENCV_DEPTHS:
            return np.multiply(values, factors(rows), out=values)
        cv2.multiply(values, factors(rows), out, dtype=OPENCV_DEPTHS[out.dtype])
        return out

    return scale


def _blacks(frame: Frame, dtype: np.dtype) -> Callable[[slice], Any]:
    """For a strip: one number if all sites share it, else an array."""
    if not isinstance(frame.black_level, np.ndarray):
        return lambda _: frame.highest_black
    return _strip_tiles(frame, frame.site_blacks.astype(dtype))


def _tiled(frame: Frame, by_site: np.ndarray) -> np.ndarray:
    """One period of whole rows."""
    period = by_site.reshape((1, 3) if frame.cfa is None else frame.cfa.shape)
    row_values = frame.shape[1] * (3 if frame.cfa is None else 1)
    return np.tile(period, row_values // len(period[0]) + 1)[:, :row_values]


def _strip_tiles(frame: Frame, by_site: np.ndarray) -> Callable[[slice], np.ndarray]:
    """Values for whole strips: NumPy is slow to broadcast along an axis of 2 or 3, and OpenCV does not."""
    tallest = period = _tiled(frame, by_site)

    def tile(rows: slice) -> np.ndarray:
        nonlocal tallest
        held, top = tallest, rows.start % len(period)
        if (bottom := top + rows.stop - rows.start) > len(held):
            held = tallest = np.tile(period, (bottom // len(period) + 2, 1))
        return held[top:bottom]

    return tile
