"""Whether 16-bit words have their bytes the wrong way round. export/src/check_levels.c mirrors it."""

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame

_ROWS, _COLUMNS = 8, 96
# Between random words, one step in six shrinks this much when the bytes are swapped. Most must.
_TIMES_SMOOTHER = 4
# A drawing repeats a few steps, which may shrink by chance.
_FEWEST_LOW_BYTES = 16


def refuse_swapped_bytes(frame: Frame) -> None:
    """Raise if neighbours of one colour are much more alike with their bytes swapped."""
    pixels = frame.pixels
    if not isinstance(pixels, np.ndarray) or pixels.dtype.kind == "f" or pixels.dtype.itemsize != 2:
        return
    (height, width), period = frame.shape, 1 if frame.cfa is None else frame.cfa.shape[1]
    step, left = max(height // _ROWS, 1) | 1, max(width - _COLUMNS, 0) // 2
    words = pixels[step // 2 :: step, left : left + _COLUMNS].astype(np.uint16)
    if words.max(initial=0) >> 8 < _FEWEST_LOW_BYTES - 1:
        return
    stated, swapped = (abs(w[:, period:].astype(np.int32) - w[:, :-period]) for w in (words, words.byteswap()))
    if 2 * np.count_nonzero(stated > _TIMES_SMOOTHER * swapped) <= np.count_nonzero(stated):
        return
    # Eight bits shifted to the top of the word are also smoother when swapped, but have no low byte.
    if (words & 255).any() and len(np.unique(words >> 8)) >= _FEWEST_LOW_BYTES:
        raise CCError(
            "The bytes of each 16-bit word seem to be swapped: the picture is smooth only in the other byte order. "
            'For big-endian words pass byte_order="big" (--byte-order big), or read the array with the dtype ">u2". '
            "If the order is right, pass check_pixels=False (--no-pixel-checks)."
        )
