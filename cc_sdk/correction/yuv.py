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
        out = np.empty_like(source.buffer)
    elif not _suits(out, source.buffer):
        received = f"shape={out.shape}, dtype={out.dtype}" if isinstance(out, np.ndarray) else type(out).__name__
        raise CCError(
            f"out must be a writable, contiguous uint8 array of {source.buffer.size} bytes, as the YUV frame's buffer "
            f"is. Received: {received}."
        )
    target = source.in_buffer(out)
    is_padded = out.size > sum(plane.size for plane in (source.luma, *source.chroma))
    if is_padded or _is_neutral(light) or np.may_share_memory(out, source.buffer):
        # NumPy skips a copy onto itself.
        np.copyto(out.reshape(-1), source.buffer.reshape(-1))
        source = target
    write_corrected(frame, light, source, target)
    return out


def write_corrected(frame: Frame, light: Estimate | LightMap, pixels: YuvPixels, target: YuvPixels) -> None:
    """`pixels` are the frame's own, or a copy of them. `target` has their layout, and may be them."""
    if target is pixels and _is_neutral(light):
        return
    height, width = pixels.chroma[0].shape[:2]
    rgb, steps = _SCRATCH("rgb", (height, width, 3), np.uint8), pixels.chroma_steps
    small = Frame(rgb, black_level=frame.black_level, white_level=frame.white_level, encoding="srgb")
    writer = photograph_correction(frame, light).writer(small, rgb.dtype)

    def correct_rows(rows: slice) -> None:
        luma_rows = slice(steps[0] * rows.start, steps[0] * rows.stop)
        luma, chroma = _SCRATCH.readable("luma", pixels.luma[luma_rows]), [plane[rows] for plane in pixels.chroma]
        shape = rgb[rows].shape
        before, after, first, second = _SCRATCH("planes", (4, *shape[:2]), np.uint8)
        yuv, corrected = _SCRATCH("colors", (2, *shape), np.uint8)
        cv2.resize(luma, shape[1::-1], before, interpolation=cv2.INTER_AREA)
        planes = cv2.split(chroma[0], [first, second]) if len(chroma) == 1 else chroma
        cv2.transform(cv2.merge([before, *planes], yuv), pixels.to_rgb, rgb[rows])
        writer.write(rows, corrected)
        cv2.split(cv2.transform(corrected, pixels.from_rgb, yuv), [after, first, second])
        if len(chroma) == 1:
            cv2.merge([first, second], target.chroma[0][rows])
        else:
            target.chroma[0][rows], target.chroma[1][rows] = first, second
        # Bytes have no sign, so the change is split into a rise and a fall. Interleaved luma is changed in its copy.
        stored = target.luma[luma_rows]
        changed = stored if stored.strides[1] == 1 else luma
        _apply(cv2.add, luma, cv2.subtract(after, before, first), steps, changed)
        _apply(cv2.subtract, changed, cv2.subtract(before, after, first), steps, changed)
        np.copyto(stored, changed)

    in_strips(correct_rows, rgb.shape, writer.strip_height)


def _apply(
    operation: Callable[..., object], luma: np.ndarray, change: np.ndarray, steps: tuple[int, int], out: np.ndarray
) -> None:
    """Each value of `change` is for a block of pixels. This takes a third of the time of enlarging it."""
    if steps[1] == 2:
        change = cv2.merge([change, change], _SCRATCH("wide", (*change.shape, 2), np.uint8)).reshape(len(change), -1)
    for first in range(min(steps[0], len(luma))):
        rows = luma[first :: steps[0]]
        operation(rows, change[: len(rows), : rows.shape[1]], out[first :: steps[0]])


def _is_neutral(light: Estimate | LightMap) -> bool:
    return not np.ptp(light.rgb, axis=-1).any()


def _suits(out: object, buffer: np.ndarray) -> bool:
    if not isinstance(out, np.ndarray):
        return False
    return out.dtype == np.uint8 and out.size == buffer.size and out.flags.writeable and out.flags.c_contiguous
