"""Full-size work goes strip by strip, so that intermediate values stay small and in the cache."""

import numpy as np

_STRIP_VALUES = 2**18


def strips(image: np.ndarray, row_multiple: int = 1, values: int = _STRIP_VALUES) -> list[slice]:
    """Runs of rows that cover `image`, of about this many values each."""
    height = max(min(values // image[0].size, len(image)) // row_multiple, 1) * row_multiple
    return [slice(top, top + height) for top in range(0, len(image), height)]
