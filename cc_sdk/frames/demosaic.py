"""A white-balanced mosaic to RGB."""

import cv2
import numpy as np

# OpenCV names a pattern by the second and third pixels of its second row.
_OPENCV_CODES = {
    (0, 1, 1, 2): cv2.COLOR_BayerBG2RGB_EA,
    (1, 0, 2, 1): cv2.COLOR_BayerGB2RGB_EA,
    (1, 2, 0, 1): cv2.COLOR_BayerGR2RGB_EA,
    (2, 1, 1, 0): cv2.COLOR_BayerRG2RGB_EA,
}


def demosaic(mosaic: np.ndarray, cfa: np.ndarray) -> np.ndarray:
    """(H, W) to (H, W, 3) of the same dtype, for any colour filter array."""
    code = _OPENCV_CODES.get(tuple(cfa.flat))
    if code is not None and mosaic.dtype in (np.uint8, np.uint16) and min(mosaic.shape) > 2:
        return cv2.cvtColor(mosaic, code)
    values = mosaic.astype(np.float32 if np.can_cast(mosaic.dtype, np.float32) else np.float64)
    colors = np.tile(cfa.astype(np.uint8), np.array(mosaic.shape) // cfa.shape + 1)[: len(mosaic), : mosaic.shape[1]]
    has_blocks = ((cfa == 0) & (np.roll(cfa, 1, axis=1) == 0)).any()
    tent = (
        np.bartlett(2 * len(cfa) + 1)[1:-1] * len(cfa) if len(cfa) == 2 or has_blocks else np.array([1.0, 8, 16, 8, 1])
    )
    planes = [_local_mean(values, colors == color, tent) for color in range(3)]
    # Blocks leave each colour blurred. What a pixel has over its own colour's blur is detail that all three share.
    detail, top = (values - np.choose(colors, planes), values.max()) if has_blocks else (None, None)
    rgb = np.empty((*mosaic.shape, 3), mosaic.dtype)
    for color, plane in enumerate(planes):
        plane = np.where(colors == color, values, plane) if detail is None else (plane + detail).clip(0, top)
        rgb[..., color] = plane if mosaic.dtype.kind == "f" else np.rint(plane)
    return rgb


def _local_mean(values: np.ndarray, known: np.ndarray, tent: np.ndarray) -> np.ndarray:
    total, weight = (
        cv2.sepFilter2D(plane, -1, tent, tent) for plane in (np.where(known, values, 0), known.astype(values.dtype))
    )
    return total / np.maximum(weight, 1)
