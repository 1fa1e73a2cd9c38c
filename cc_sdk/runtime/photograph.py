"""White balance for finished photographs: gains in linear light, at the picture's own brightness."""

from functools import cache

import cv2
import numpy as np

from cc_sdk.color import SRGB_TO_XYZ, linear_to_srgb, srgb_to_linear
from cc_sdk.frames import Frame, make_thumbnail
from cc_sdk.runtime.strips import strips

# In linear light; code 240 of 255. From here up, a channel is taken to be more and more surely clipped.
_SHOULDER = 0.87
_TABLE_TOP = 65535


def correct_photograph(frame: Frame, illuminant: np.ndarray, out: np.ndarray) -> None:
    """Write the corrected, sRGB-encoded picture to `out`. Alpha is kept."""
    mean = make_thumbnail(frame, (8, 8)).pixels.mean(axis=(0, 1))
    luminance = SRGB_TO_XYZ[1] * (mean if mean.any() else illuminant)
    gains = (luminance.sum() / (luminance / illuminant).sum() / illuminant)[frame.site_colors]
    for rows in strips(out):
        linear = _decode(frame, frame.pixels[rows, :, :3])
        out[rows, :, :3] = _encode(_keep_highlights(linear, cv2.transform(linear, np.diag(gains))), frame)
    out[..., 3:] = frame.pixels[..., 3:]


def _keep_highlights(linear: np.ndarray, scaled: np.ndarray) -> np.ndarray:
    """A clipped channel was really brighter, so it is not darkened below the others. That keeps white white."""
    brightest = cv2.merge([np.maximum.reduce(cv2.split(scaled))] * 3)
    lost = np.maximum(np.minimum(linear, brightest) - scaled, 0)
    return scaled + lost * np.maximum((linear - _SHOULDER) / (1 - _SHOULDER), 0)


def _decode(frame: Frame, encoded: np.ndarray) -> np.ndarray:
    blacks = frame.site_blacks
    if encoded.dtype == np.uint8:
        table = srgb_to_linear((np.arange(256)[:, None, None] - blacks) / frame.span)
        return cv2.LUT(encoded, table.astype(np.float32))
    encoded = np.where(np.isfinite(encoded).all(axis=-1, keepdims=True), encoded, 0)
    return srgb_to_linear((encoded - blacks) / frame.span)


def _encode(linear: np.ndarray, frame: Frame) -> np.ndarray:
    if frame.pixels.dtype == np.uint8:
        return _byte_table().take((linear.clip(0, 1) * _TABLE_TOP + 0.5).astype(np.uint16))
    encoded = linear_to_srgb(linear) * frame.dtype_white
    return encoded if frame.pixels.dtype.kind == "f" else np.rint(encoded)


@cache
def _byte_table() -> np.ndarray:
    return np.rint(255 * linear_to_srgb(np.linspace(0, 1, _TABLE_TOP + 1))).astype(np.uint8)
