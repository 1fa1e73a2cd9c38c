"""From a frame's samples to the cells of a thumbnail."""

import numpy as np

from cc_sdk.color import srgb_to_linear
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.lookup import decoding_table, look_up
from cc_sdk.frames.strips import OPENCV_DEPTHS, Scratch
from cc_sdk.frames.thumbnail.area_average import area_average

# Each thread keeps a working array up to this size. The allocator would hand it back to the system after every
# estimate, and the page faults of getting it again would double an estimate's time.
_MOST_KEPT_SAMPLES = 2**18
_scratch = Scratch()


def cell_means(
    rgb: np.ndarray, usable: np.ndarray, size: tuple[int, int], marked: np.ndarray | None = None
) -> np.ndarray:
    """From (3, h, w) samples to (3, *size) means of the usable ones, by area. Empty and negative cells are 0.

    With `marked`, a fourth plane has the share of those samples that are marked.
    """
    scratch = _scratch if usable.size <= _MOST_KEPT_SAMPLES else Scratch()
    weighted = scratch("weighted", (4 if marked is None else 5, *usable.shape), rgb.dtype)
    weighted[-1] = usable
    np.multiply(rgb, weighted[-1], out=weighted[:3])
    if marked is not None:
        weighted[3] = marked & usable
    sums = area_average(weighted, size)
    return np.maximum(sums[:-1] / np.maximum(sums[-1], 1e-6), 0)


def in_linear_srgb(
    frame: Frame, codes: np.ndarray, usable: np.ndarray, keep_clipped: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A photograph's (3, h, w) samples as its sRGB copy would have them, and which of them are still usable."""
    space, dtype = frame.color_space, frame.pixels.dtype
    if dtype in OPENCV_DEPTHS and not frame.highest_black:
        table = decoding_table(space, dtype, 0.0, frame.span)
        rgb = look_up(table, codes.astype(dtype, order="C"), np.empty(codes.shape, table.dtype))
    else:
        rgb = space.to_linear(codes / frame.span)
    if space.to_srgb is not None:
        rgb = np.maximum(np.einsum("rc,chw->rhw", space.to_srgb.astype(rgb.dtype), rgb), 0)
    if keep_clipped:
        return rgb if space.is_srgb else np.minimum(rgb, space.peak), usable
    if space.to_srgb is None:
        return rgb, usable
    inside = usable & (rgb.max(axis=0) < space.peak * srgb_to_linear(np.array(CLIP_MARGIN)))
    return rgb, inside if inside.any() else usable
