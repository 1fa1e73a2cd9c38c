"""Where a frame really clips, which is often under its stated white level."""

import math
from dataclasses import replace

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.strips import Scratch, in_strips, strip_height
from cc_sdk.frames.thumbnail.sampling import Samples, sample_frame

LOWEST_CLIP = 0.75
"""Sensors clip above this share of their stated white. A plateau further down is part of the scene."""
# Some files state a white that their data pass, but never by this factor. Each bit of a wrong shift gives 2.
_FAR_ABOVE_WHITE = 2.5
# This share of the samples may be hot pixels.
_OUTLIER_SHARE = 0.001
# With fewer codes than this, any one code looks like a plateau.
_FEWEST_CODES = 128

# Noise and column gains spread a clip level by this share. It is compared with the samples down to _SHOULDER.
_PLATEAU_WIDTH, _SHOULDER = 0.01, 0.95
# Fewer samples meet by chance. And nothing passes a clip level, so there are this many on it for each one above.
_FEWEST_ON_PLATEAU, _ON_PLATEAU_PER_ABOVE = 4, 10
# Channels clip this close to each other and to a stated white. No raw light is so nearly neutral.
_NEARLY_EQUAL = 0.92
# Under a clipped channel the weakest one varies by this share, and this many times more than the clipped one.
_LEAST_VARIATION, _TIMES_STEADIER = 0.005, 4
# It varies smoothly. Flat surfaces instead put most samples in a few of these bins, however far apart.
_SHADES, _FEW_SHADES, _FLAT_SHARE = 256, 3, 0.75
# Converters stop a few codes short of 2^N - 1.
_FULL_SCALE = 0.998

# A small highlight is judged in a box of this reach.
_SPOT_REACH = 28


def clip_level(frame: Frame, samples: Samples) -> float | None:
    """The level above black at which the frame clips: a plateau under the stated white, else that white, else None."""
    span, top = frame.span, samples.top
    is_integer, lowest = frame.pixels.dtype.kind != "f", _lowest_clip(frame, top)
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
    """`clip_level` around the whitest of the brightest spots, which may lie between the samples."""
    span = frame.span or np.inf
    if frame.encoding == "srgb" or (1 + _PLATEAU_WIDTH) * samples.top >= span:
        return frame.span
    # A white spot in a mosaic is at least two rows high.
    step = 1 if frame.cfa is None else 2
    row_peaks = _row_peaks(frame, step) - frame.highest_black
    top = float(row_peaks.max())
    if not _lowest_clip(frame, top) < top < span:
        return frame.span
    near_top = (1 - _PLATEAU_WIDTH) * top
    row, column = _whitest_spot(frame, step * np.flatnonzero(row_peaks >= near_top), near_top)
    box = frame.window(row - _SPOT_REACH, column - _SPOT_REACH, row + _SPOT_REACH, column + _SPOT_REACH)
    spot = replace(frame, pixels=frame.pixels[box])
    level = clip_level(spot, sample_frame(spot))
    # Nothing passes a clip level.
    return level if level is not None and level >= _NEARLY_EQUAL * top else frame.span


def _lowest_clip(frame: Frame, top: float) -> float:
    """Twelve bits in a 16-bit file clip at 4095, however far above that the stated white is."""
    is_full_scale = frame.pixels.dtype.kind != "f" and top > 0 and math.log2(top + frame.highest_black + 1).is_integer()
    return 0 if is_full_scale else LOWEST_CLIP * (frame.span or 0)


def _row_peaks(frame: Frame, step: int) -> np.ndarray:
    """The largest value in every `step`th row, or 0 for one that is not finite."""
    peaks, scratch = np.empty(math.ceil(frame.shape[0] / step)), Scratch()

    def search(rows: slice) -> None:
        strip = scratch.readable("strip", frame.pixels[step * rows.start : step * rows.stop : step, :])
        peaks[rows] = np.fmax.reduce(strip.reshape(len(strip), -1), axis=1)

    shape = len(peaks), *frame.pixels.shape[1:]
    in_strips(search, shape, strip_height(shape))
    return np.nan_to_num(peaks, posinf=0)


def _whitest_spot(frame: Frame, rows: np.ndarray, enough: float) -> tuple[int, int]:
    """Where the least of three values side by side is largest. Hot pixels reach the clip level too, but singly."""
    best, place = 0.0, (0, 0)
    for row in rows.tolist():
        values = frame.pixels[row : row + 1, :].ravel()
        least = np.fmax(np.minimum(np.minimum(values[:-2], values[1:-1]), values[2:]), 0)
        if len(least) and least[index := int(least.argmax())] > best:
            best, place = float(least[index]), (row, index * frame.shape[1] // len(values))
        if best - frame.highest_black >= enough:
            break
    return place


def _plateau(frame: Frame, samples: Samples, level: float) -> float | None:
    """The clip level, if samples pile up at `level` in a way that no flat surface explains."""
    bright = np.flatnonzero(samples.peak >= _SHOULDER * level)
    peak = samples.peak.ravel()[bright] / level
    on_plateau = np.abs(peak - 1) <= _PLATEAU_WIDTH
    count = np.count_nonzero(on_plateau)
    if count < _ON_PLATEAU_PER_ABOVE * np.count_nonzero(peak > 1 + _PLATEAU_WIDTH):
        return None
    weakest = np.minimum.reduce([plane.ravel()[bright] for plane in samples.rgb]) / level
    beneath = weakest[on_plateau]
    is_plateau = count >= _FEWEST_ON_PLATEAU and 2 * count > len(peak)
    equal = beneath.max()
    is_white_spot = 2 * np.count_nonzero(beneath >= 1 - _PLATEAU_WIDTH) > np.count_nonzero(weakest >= _SHOULDER)
    if is_white_spot or (is_plateau and equal >= _NEARLY_EQUAL):
        # Equal channels are a blown highlight, unless they fill the frame: then only the code tells it from a card.
        is_blown = len(bright) < np.count_nonzero(samples.peak) or _is_full_scale(frame, level)
        return level * min(float(equal), 1) if is_blown else None
    return level if is_plateau and _follows_the_scene(beneath, peak[on_plateau]) else None


def _follows_the_scene(weakest: np.ndarray, peak: np.ndarray) -> bool:
    """Whether one channel goes on varying while another stands still."""
    if weakest.std() <= _LEAST_VARIATION + _TIMES_STEADIER * peak.std():
        return False
    shades = np.bincount((weakest.clip(0) * _SHADES).astype(int))
    return bool(np.sort(shades)[-_FEW_SHADES:].sum() <= _FLAT_SHARE * len(weakest))


def _is_full_scale(frame: Frame, level: float) -> bool:
    if frame.span is not None:
        return level >= _NEARLY_EQUAL * frame.span
    stored = level + frame.highest_black
    full_scale = 1.0 if frame.pixels.dtype.kind == "f" else 2 ** np.ceil(np.log2(stored + 1)) - 1
    return bool(_FULL_SCALE * full_scale <= stored <= full_scale)


def refuse_values_far_above_white(frame: Frame, samples: Samples) -> None:
    """Raise if more than hot pixels lie several times as far above black as white does."""
    if frame.span is None or samples.top <= _FAR_ABOVE_WHITE * frame.span:
        return
    if np.mean(samples.peak > _FAR_ABOVE_WHITE * frame.span) > _OUTLIER_SHARE:
        largest = samples.top + frame.highest_black
        in_words = (
            " A Pi 5 shifts samples to the top of 16 bits: state levels on that scale (--bits 16). "
            'Big-endian words need byte_order="big" (--byte-order big).'
        )
        raise CCError(
            f"Pixels cannot be several times above the white level. Received: white_level={frame.white_level:g} and "
            f"values up to {largest:g}. Correct white_level (--white-level)."
            + (in_words if frame.pixels.dtype == np.uint16 else "")
        )
