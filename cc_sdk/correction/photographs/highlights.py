"""The rule that keeps a photograph's highlights white, and where it has to be applied."""

from functools import reduce

import numpy as np

SHOULDER = 0.87
"""As a share of the brightest linear light; code 240 of 255. From here up, clipping is more and more likely."""
RUN = 64
"""Highlights are few, so they are looked for, and mended, in runs of this many pixels."""


def mended(linear: np.ndarray, scaled: np.ndarray, brightest: np.ndarray, peak: float = 1.0) -> np.ndarray:
    """A clipped channel was really brighter, so gains do not darken it below the pixel's `brightest` scaled one."""
    lost = (np.minimum(linear, brightest) - scaled).clip(0, np.inf)
    lost *= ((linear - SHOULDER * peak) / ((1 - SHOULDER) * peak)).clip(0, 1)
    return np.add(lost, scaled, out=lost)


def runs_with_any(is_bright: np.ndarray) -> np.ndarray | slice | None:
    """From (runs, RUN, ...) flags to an index of the runs that have one set, or of all if most have; else None."""
    words = np.packbits(is_bright).view(np.uint64).reshape(len(is_bright), -1)
    (found,) = (reduce(np.bitwise_or, words.T) != 0).nonzero()
    return None if not len(found) else found if 2 * len(found) < len(words) else slice(None)
