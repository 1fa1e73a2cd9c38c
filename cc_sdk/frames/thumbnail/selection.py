"""The part of a frame that a mask selects."""

import numpy as np

from cc_sdk.frames.frame import Frame
from cc_sdk.frames.thumbnail.sampling import Samples

_SMALL_SELECTION = 0.1


def box_of_small_selection(frame: Frame, samples: Samples, mask: np.ndarray) -> tuple[slice, slice] | None:
    """The box around what the mask selects, if that is as little as a grey card, which few samples would hit."""
    # The samples rule out most masks without a pass over every pixel.
    may_be_small = np.mean(samples.is_unmasked) < 2 * _SMALL_SELECTION
    if not (may_be_small and 0 < np.count_nonzero(mask) < _SMALL_SELECTION * mask.size):
        return None
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return frame.window(rows[0], columns[0], rows[-1] + 1, columns[-1] + 1)
