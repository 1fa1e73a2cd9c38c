"""The one pass over a linear frame's pixels: black off, gains on, and a ceiling."""

from itertools import repeat

import cv2
import numpy as np

from cc_sdk.frames import ResolvedFrame
from cc_sdk.frames.gain_field import GainField
from cc_sdk.frames.sampling import working_dtype
from cc_sdk.runtime.strips import strips

# Too small to move a code, but it takes OpenCV from its scalar loop for diagonal matrices to its vector one.
_OFF_DIAGONAL = 2e-7
_OPENCV_DEPTHS = {np.dtype(np.uint8): cv2.CV_8U, np.dtype(np.uint16): cv2.CV_16U}
# Float strips of this many values stay in the second-level cache.
_FLOAT_STRIP_VALUES = 2**17


def scale_pixels(
    frame: ResolvedFrame, gains: np.ndarray, field: GainField | None, ceiling: float, out: np.ndarray
) -> None:
    """Write (pixel - black) * gain, from 0 to `ceiling`. `gains` are by site, and `field` multiplies them."""
    if field is None and frame.cfa is None and out.dtype in _OPENCV_DEPTHS and out.flags.c_contiguous:
        _scale_by_matrix(frame, gains, ceiling, out)
    else:
        _scale_by_strips(frame, gains, field, ceiling, out)


def _scale_by_matrix(frame: ResolvedFrame, gains: np.ndarray, ceiling: float, out: np.ndarray) -> None:
    matrix = np.column_stack([np.diag(gains), -gains * frame.site_blacks])
    matrix[0, 1] = _OFF_DIAGONAL
    if round(ceiling) >= frame.dtype_white:
        cv2.transform(frame.linear_pixels, matrix, out)
        return
    for rows in strips(out):
        strip = out[rows]
        cv2.transform(frame.linear_pixels[rows], matrix, strip)
        cv2.threshold(strip, round(ceiling), 0, cv2.THRESH_TRUNC, strip)


def _scale_by_strips(
    frame: ResolvedFrame, gains: np.ndarray, field: GainField | None, ceiling: float, out: np.ndarray
) -> None:
    dtype, period = working_dtype(frame), (1, 1, 3) if frame.cfa is None else frame.cfa.shape
    parts = strips(out, period[0], _FLOAT_STRIP_VALUES)
    height = parts[0].stop
    # Whole strips of factors: NumPy is slow to broadcast along an axis of 2 or 3.
    rows, columns = np.ogrid[:height, : out.shape[1]]
    blacks, even_gains = (
        values.astype(dtype).reshape(period)[rows % period[0], columns % period[1]].reshape(height, -1)
        for values in (frame.site_blacks, gains)
    )
    depth = _OPENCV_DEPTHS.get(out.dtype) if out.flags.c_contiguous else None
    if out.dtype.kind != "f":
        # The largest 64-bit integers round up as floats, and would wrap.
        ceiling = min(ceiling, frame.dtype_white * (1 - 1e-15))
    buffer = np.empty_like(blacks)
    all_factors = repeat(even_gains) if field is None else field.strips(height, gains.astype(dtype))
    for part, factors in zip(parts, all_factors, strict=False):
        source = frame.linear_pixels[part]
        values = buffer[: len(source)]
        values.reshape(source.shape)[...] = source
        values -= blacks[: len(source)]
        if depth is not None:
            target = out[part].reshape(values.shape)
            cv2.multiply(values, factors[: len(source)], target, dtype=depth)
            if round(ceiling) < frame.dtype_white:
                cv2.threshold(target, round(ceiling), 0, cv2.THRESH_TRUNC, target)
            continue
        values *= factors[: len(source)]
        values = values.reshape(source.shape)
        if out.dtype.kind != "f":
            np.rint(values, out=values)
        elif not (finite := np.isfinite(source)).all():
            values[~(finite if frame.cfa is not None else finite.all(axis=-1))] = 0
        out[part] = values.clip(0, ceiling, out=values)
