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
    tent = np.array([1.0, 2, 1] if len(cfa) == 2 else [1.0, 8, 16, 8, 1])
    rgb = np.empty((*mosaic.shape, 3), mosaic.dtype)
    for color in range(3):
        known = colors == color
        total, weight = (
            cv2.sepFilter2D(plane, -1, tent, tent) for plane in (np.where(known, values, 0), known.astype(values.dtype))
        )
        plane = np.where(known, values, total / np.maximum(weight, 1))
        rgb[..., color] = plane if mosaic.dtype.kind == "f" else np.rint(plane)
    return rgb
