"""The rule that keeps a photograph's highlights white."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

# A channel that was one code under white may end up this many under it. It divides 255 and 65535.
_STEEPEST = 3


def lowest_highlight(gain: float) -> float:
    """The share of white under which `keep_highlights_white` leaves a channel with this gain alone."""
    return (_STEEPEST - 1) / (_STEEPEST - gain)


def first_highlight_code(table: np.ndarray) -> int:
    """The lowest 8-bit code that `keep_highlights_white` may raise, given each code's new value."""
    return int(np.argmax(255 - _STEEPEST * (255 - np.arange(256)) > table))


def keep_highlights_white(before: Mapping[int, np.ndarray], after: Sequence[np.ndarray], spare: np.ndarray) -> None:
    """Change the three planes of sRGB codes `after` in place. `before` has the old codes of each darkened channel.

    A channel that was clipped, or nearly so, may really have been brighter. So it stays near white, though it never
    rises above the pixel's brightest channel. Green may then rise by as much, up to the lower of red and blue, so that
    no highlight is left pink. `spare` is room for three more planes.
    """
    if not before:
        return
    first, green, last = after
    is_float = green.dtype.kind == "f"
    start = (1 if is_float else np.iinfo(green.dtype).max) * (_STEEPEST - 1) / _STEEPEST
    brightest, largest_rise, rise = spare
    cv2.max(cv2.max(first, green, brightest), last, brightest)
    for place, (channel, old) in enumerate(before.items()):
        own_rise, new = rise if place else largest_rise, after[channel]
        own_rise.fill(start)
        # OpenCV's integers stop at 0 by themselves.
        np.multiply(cv2.subtract(old, own_rise, own_rise), _STEEPEST, out=own_rise)
        cv2.subtract(own_rise, new, own_rise)
        if is_float:
            own_rise.clip(0, 1, out=own_rise)
        cv2.min(cv2.add(new, own_rise, new), brightest, new)
        if place:
            cv2.max(largest_rise, own_rise, largest_rise)
    cv2.min(cv2.add(green, largest_rise, rise), cv2.min(first, last, brightest), rise)
    cv2.max(green, rise, green)
