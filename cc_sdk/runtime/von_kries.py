"""White balance by one gain per channel (von Kries)."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import CameraLike
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.frames import Frame, ImageLike, as_frame, read_if_path
from cc_sdk.frames.black import refuse_black_left_in
from cc_sdk.frames.clipping import clip_level, clip_level_of_small_highlights
from cc_sdk.frames.demosaic import demosaic
from cc_sdk.frames.sampling import sample_frame, working_dtype
from cc_sdk.runtime.estimate import Estimate, Reading, checked_illuminant
from cc_sdk.runtime.estimator import estimate_illuminant
from cc_sdk.runtime.photograph import correct_photograph
from cc_sdk.runtime.strips import strips

_SAMPLES_PER_AXIS = 96
# Too small to move a code, but it takes OpenCV from its scalar loop for diagonal matrices to its vector one.
_OFF_DIAGONAL = 2e-7


def apply_von_kries(
    img: ImageLike,
    estimate: Estimate | ArrayLike,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    out: np.ndarray | None = None,
    *,
    encoding: str | None = None,
    channel_order: str | None = None,
) -> np.ndarray:
    """Divide out a light, given as an Estimate or as linear R, G, B. A mosaic comes back demosaiced.

    The result has the input's dtype and channel order, black at 0 and a stated white at the dtype's maximum (1 for
    floats). Clipped highlights stay neutral. `encoding` and `channel_order` default to those of the Estimate's frame.
    """
    illuminant = checked_illuminant(estimate)
    reading = estimate.reading if isinstance(estimate, Estimate) else None
    img = read_if_path(img)
    if channel_order is None:
        channel_order = reading.channel_order if reading and not isinstance(img, Frame) else "rgb"
    default_encoding = reading.encoding if reading else None
    frame = as_frame(img, black_level, white_level, encoding, channel_order, default_encoding=default_encoding)
    if reading and encoding is None:
        _refuse_other_color_space(frame, reading)
    out = _output_array(frame, out)
    if frame.encoding == "srgb":
        correct_photograph(frame, illuminant, out)
        return out

    frame = frame if isinstance(frame.pixels, np.ndarray) else replace(frame, pixels=frame.pixels[:, :])
    samples = sample_frame(frame, per_axis=_SAMPLES_PER_AXIS)
    # An estimate made without a black level has been through this check, or is a Tracker's in mid-stream.
    if reading is None or reading.had_black_level:
        refuse_black_left_in(frame, samples)
    level = clip_level(frame, samples)
    if level == frame.span:
        level = clip_level_of_small_highlights(frame, samples)
    scale = frame.dtype_white / frame.span if frame.span else 1.0
    if level is None:
        level = float(np.finfo(out.dtype).max) if out.dtype.kind == "f" else frame.dtype_white - frame.highest_black
    gains = (scale * illuminant.max() / illuminant)[frame.site_colors]

    if frame.cfa is not None:
        mosaic = np.empty(frame.shape, out.dtype)
        _scale_with_numpy(frame, gains, level * scale, mosaic)
        out[...] = demosaic(mosaic, frame.cfa)
    elif out.dtype in (np.uint8, np.uint16) and out.flags.c_contiguous:
        _scale_with_opencv(frame, gains, level * scale, out)
    else:
        _scale_with_numpy(frame, gains, level * scale, out)
    return out


def white_balance(
    img: ImageLike,
    camera: CameraLike | None = None,
    model: PathLike | None = None,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    mask: ArrayLike | None = None,
    encoding: str | None = None,
    channel_order: str = "rgb",
    out: np.ndarray | None = None,
) -> np.ndarray:
    """`estimate_illuminant`, then `apply_von_kries`."""
    img = read_if_path(img)
    estimate = estimate_illuminant(img, camera, model, black_level, white_level, mask, encoding, channel_order)
    return apply_von_kries(img, estimate, black_level, white_level, out, encoding=encoding)


def _refuse_other_color_space(frame: Frame, reading: Reading) -> None:
    """The light of a raw file would turn the JPEG beside it magenta, and the JPEG's would leave the raw file green."""
    is_raw = frame.cfa is not None or frame.camera is not None
    if (frame.encoding == "srgb") if reading.encoding == "linear" else is_raw:
        raise CCError(
            "An estimate holds only in its own colour space, so raw data and a finished photograph cannot share one. "
            f"Received: an estimate made with encoding={reading.encoding!r}. Estimate from this image."
        )


def _output_array(frame: Frame, out: np.ndarray | None) -> np.ndarray:
    shape, dtype = (*frame.shape, 3) if frame.cfa is not None else frame.pixels.shape, frame.pixels.dtype
    if out is None:
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != dtype or not out.flags.writeable:
        received = f"shape={out.shape}, dtype={out.dtype}" if isinstance(out, np.ndarray) else type(out).__name__
        raise CCError(f"out must be a writable {dtype} array of shape {shape}. Received: {received}.")
    return out


def _scale_with_opencv(frame: Frame, gains: np.ndarray, ceiling: float, out: np.ndarray) -> None:
    matrix = np.column_stack([np.diag(gains), -gains * frame.site_blacks])
    matrix[0, 1] = _OFF_DIAGONAL
    if round(ceiling) >= frame.dtype_white:
        cv2.transform(frame.pixels, matrix, out)
        return
    for rows in strips(out):
        strip = out[rows]
        cv2.transform(frame.pixels[rows], matrix, strip)
        cv2.threshold(strip, round(ceiling), 0, cv2.THRESH_TRUNC, strip)


def _scale_with_numpy(frame: Frame, gains: np.ndarray, ceiling: float, out: np.ndarray) -> None:
    dtype = working_dtype(frame)
    period = (1, 1, 3) if frame.cfa is None else frame.cfa.shape
    parts = strips(out, period[0])
    # Whole strips of factors: NumPy is slow to broadcast along an axis of 2 or 3.
    rows, columns = np.ogrid[: len(out[parts[0]]), : out.shape[1]]
    blacks, gains = (
        values.astype(dtype).reshape(period)[rows % period[0], columns % period[1]]
        for values in (frame.site_blacks, gains)
    )
    if out.dtype.kind != "f":
        # The largest 64-bit integers round up as floats, and would wrap.
        ceiling = min(ceiling, frame.dtype_white * (1 - 1e-15))
    for part in parts:
        source = frame.pixels[part]
        values = (source - blacks[: len(source)]) * gains[: len(source)]
        if out.dtype.kind != "f":
            np.rint(values, out=values)
        elif not (finite := np.isfinite(source)).all():
            values[~(finite if frame.cfa is not None else finite.all(axis=-1))] = 0
        out[part] = values.clip(0, ceiling, out=values)
