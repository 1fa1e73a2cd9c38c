"""From a sensor's packed RAW10 buffer to the settings of an ISP, without unpacking the frame."""

from pathlib import Path

import numpy as np

import cc_sdk

WIDTH, HEIGHT, STRIDE_BYTES = 512, 384, 640


def capture():
    """Stands in for a camera driver: the sample's 12-bit mosaic as RAW10, with its lowest bits left at zero."""
    mosaic = cc_sdk.read_frame(Path(__file__).with_name("sample.dng")).pixels
    high_bytes = (mosaic >> 4).astype(np.uint8).reshape(HEIGHT, -1, 4)
    return np.pad(high_bytes, ((0, 0), (0, 0), (0, 1))).tobytes()


estimator = cc_sdk.Estimator(camera="canon_5dsr")  # Once, at start-up.

frame = cc_sdk.Frame.from_mipi(capture(), WIDTH, HEIGHT, 10, "RGGB", black_level=64, stride_bytes=STRIDE_BYTES)
estimate = estimator(frame)
if estimate.fallback:
    print(f"Keep the last gains: {estimate.fallback}")
else:
    print("libcamera:", estimate.to_libcamera())
    print("Android:", estimate.to_android())
