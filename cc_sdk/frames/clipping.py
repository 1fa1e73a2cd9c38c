"""Where a frame really clips, which is often under its stated white level."""

from dataclasses import replace

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.sampling import Samples, sample_frame

CLIP_MARGIN = 0.98
"""From this share of the clip level upwards a pixel counts as clipped: sensors turn non-linear just below it."""
LOWEST_CLIP = 0.75
"""Sensors clip above this share of their stated white. A plateau further down is part of the scene."""
_FAR_ABOVE_WHITE = 2.5
_OUTLIER_SHARE = 0.001
# With fewer codes than this, any one code looks like a plateau.
_FEWEST_CODES = 128
_SCANNED_VALUES = 6_000_000


def clip_level(frame: Frame, samples: Samples) -> float | None:
    """The level above black at which the frame clips: a plateau under the stated white, else that white, else None."""
    span, top = frame.span, float(samples.peak.max())
    if span is not None and top > _FAR_ABOVE_WHITE * span:
        _refuse_values_far_above_white(frame, samples, span)
    is_integer = frame.pixels.dtype.kind != "f"
    # Twelve bits in a 16-bit file clip at 4095, however far above that the stated white is.
    lowest = 0 if is_integer and np.log2(top + frame.highest_black + 1).is_integer() else LOWEST_CLIP * (span or 0)
    if frame.encoding == "srgb" or (is_integer and top < _FEWEST_CODES) or top <= lowest:
        return span

    if span is not None and np.count_nonzero(samples.peak >= span) > _OUTLIER_SHARE * samples.peak.size:
        return span
    # The second try looks past hot pixels.
    rank = int(samples.peak.size * (1 - _OUTLIER_SHARE))
    for level in (top, float(np.partition(samples.peak, rank, axis=None)[rank])):
        if lowest < level < (span or np.inf) and (found := _plateau(frame, samples, level)):
            return found
    return span


def clip_level_of_small_highlights(frame: Frame, samples: Samples) -> float | None:
    """`clip_level` around the brightest spot, which may be a highlight that fell between the samples."""
    # An odd step reaches both kinds of Bayer row.
    step = frame.pixels.size // _SCANNED_VALUES | 1
    row_peaks = np.fmax.reduce(frame.pixels[::step], axis=tuple(range(1, frame.pixels.ndim)))
    row = int(np.nan_to_num(row_peaks, posinf=0).argmax())
    peak = float(row_peaks[row]) - frame.highest_black
    if not 1.01 * samples.peak.max() < peak < (frame.span or np.inf):
        return frame.span
    column = int(np.argwhere(frame.pixels[row * step] == row_peaks[row])[0, 0])
    box = frame.window(row * step - 24, column - 24, row * step + 32, column + 32)
    spot = replace(frame, pixels=frame.pixels[box])
    return clip_level(spot, sample_frame(spot))


def _plateau(frame: Frame, samples: Samples, level: float) -> float | None:
    """The clip level, if samples pile up at `level` in a way that no flat surface explains."""
    bright = np.flatnonzero(samples.peak >= 0.95 * level)
    peak = samples.peak.ravel()[bright] / level
    on_plateau = np.abs(peak - 1) <= 0.01
    count = np.count_nonzero(on_plateau)
    if count < 10 * np.count_nonzero(peak > 1.01):
        return None
    lowest = np.minimum.reduce([plane.ravel()[bright] for plane in samples.rgb]) / level
    is_plateau = count >= 4 and 2 * count > len(peak)
    equal = lowest[on_plateau].max()
    is_white_spot = 2 * np.count_nonzero(lowest[on_plateau] >= 0.99) > np.count_nonzero(lowest >= 0.95)
    if is_white_spot or (is_plateau and equal >= 0.92):
        # Equal channels are a blown highlight, unless they fill the frame: then only the code tells it from a card.
        is_blown = len(bright) < np.count_nonzero(samples.peak) or _is_full_scale(frame, level)
        return level * min(float(equal), 1) if is_blown else None
    # One channel stands still while another follows the scene.
    return level if is_plateau and lowest[on_plateau].std() > 0.005 + 4 * peak[on_plateau].std() else None


def _is_full_scale(frame: Frame, level: float) -> bool:
    if frame.span is not None:
        return level >= 0.92 * frame.span
    stored = level + frame.highest_black
    full_scale = 1.0 if frame.pixels.dtype.kind == "f" else 2 ** np.ceil(np.log2(stored + 1)) - 1
    return bool(0.998 * full_scale <= stored <= full_scale)


def _refuse_values_far_above_white(frame: Frame, samples: Samples, span: float) -> None:
    if np.mean(samples.peak > _FAR_ABOVE_WHITE * span) > _OUTLIER_SHARE:
        largest = samples.peak.max() + frame.highest_black
        shifted = " A Pi 5 shifts samples to the top of 16 bits: state levels on that scale (--bits 16)."
        raise CCError(
            f"Pixels cannot be several times above the white level. Received: white_level={frame.white_level:g} and "
            f"values up to {largest:g}. Correct white_level (--white-level)."
            + (shifted if frame.pixels.dtype == np.uint16 else "")
        )
