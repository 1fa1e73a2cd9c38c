"""White balance for YUV frames, in their own layout.

Chroma has a half or a quarter of the pixels, so the photograph's correction runs at that size, on the mean colour of
the pixels that share their chroma. They then all get the change in luma that it makes, which keeps their detail.
"""

from collections.abc import Callable

import cv2
import numpy as np

from cc_sdk.correction.writers import photograph_correction
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import LightMap
from cc_sdk.frames import Frame
from cc_sdk.frames.buffers.yuv import YuvPixels
from cc_sdk.frames.strips import Scratch, in_strips

# Kept from frame to frame, since fresh memory of this size costs as much as the work on it.
_SCRATCH = Scratch()


def corrected_buffer(frame: Frame, light: Estimate | LightMap, out: np.ndarray | None) -> np.ndarray:
    """A copy of a YUV frame's buffer with the light divided out. `out` may be that buffer."""
    source = frame.pixels
    if out is None:
        out = source.buffer.copy()
    elif not _suits(out, source.buffer):
        received = f"shape={out.shape}, dtype={out.dtype}" if isinstance(out, np.ndarray) else type(out).__name__
        raise CCError(
            f"out must be a writable, contiguous uint8 array of {source.buffer.size} bytes, as the YUV frame's buffer "
            f"is. Received: {received}."
        )
    elif out.ctypes.data != source.buffer.ctypes.data:
        np.copyto(out.reshape(-1), source.buffer.reshape(-1))
    correct_in_place(frame, light, source.in_buffer(out))
    return out


def correct_in_place(frame: Frame, light: Estimate | LightMap, pixels: YuvPixels) -> None:
    """`pixels` are the frame's own, or a copy of them."""
    if np.ptp(light.rgb, axis=-1).max() == 0:
        return
    height, width = pixels.chroma[0].shape[:2]
    rgb, steps = _SCRATCH("rgb", (height, width, 3), np.uint8), pixels.chroma_steps
    small = Frame(rgb, black_level=frame.black_level, white_level=frame.white_level, encoding="srgb")
    writer = photograph_correction(frame, light).writer(small, rgb.dtype)

    def correct_rows(rows: slice) -> None:
        stored = pixels.luma[steps[0] * rows.start : steps[0] * rows.stop]
        luma, chroma = _SCRATCH.readable("luma", stored), [plane[rows] for plane in pixels.chroma]
        shape = rgb[rows].shape
        before, after, first, second = _SCRATCH("planes", (4, *shape[:2]), np.uint8)
        yuv, corrected = _SCRATCH("colors", (2, *shape), np.uint8)
        cv2.resize(luma, shape[1::-1], before, interpolation=cv2.INTER_AREA)
        planes = cv2.split(chroma[0], [first, second]) if len(chroma) == 1 else chroma
        cv2.transform(cv2.merge([before, *planes], yuv), pixels.to_rgb, rgb[rows])
        writer.write(rows, corrected)
        cv2.split(cv2.transform(corrected, pixels.from_rgb, yuv), [after, first, second])
        if len(chroma) == 1:
            cv2.merge([first, second], chroma[0])
        else:
            chroma[0][...], chroma[1][...] = first, second
        # Bytes have no sign, so the change is split into a rise and a fall.
        _apply(cv2.add, luma, cv2.subtract(after, before, first), steps)
        _apply(cv2.subtract, luma, cv2.subtract(before, after, first), steps)
        if luma is not stored:
            np.copyto(stored, luma)

    in_strips(correct_rows, rgb.shape, writer.strip_height)


def _apply(operation: Callable[..., object], luma: np.ndarray, change: np.ndarray, steps: tuple[int, int]) -> None:
    """Each value of `change` is for a block of pixels. This takes a third of the time of enlarging it."""
    if steps[1] == 2:
        change = cv2.merge([change, change], _SCRATCH("wide", (*change.shape, 2), np.uint8)).reshape(len(change), -1)
    for first in range(min(steps[0], len(luma))):
        rows = luma[first :: steps[0]]
        operation(rows, change[: len(rows), : rows.shape[1]], rows)


def _suits(out: object, buffer: np.ndarray) -> bool:
    is_bytes = isinstance(out, np.ndarray) and out.dtype == np.uint8 and out.size == buffer.size
    return is_bytes and out.flags.writeable and out.flags.c_contiguous
