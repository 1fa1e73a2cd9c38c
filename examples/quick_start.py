"""Estimate the light in a raw file, and save a white-balanced picture."""

from pathlib import Path

from PIL import Image

import cc_sdk

frame = cc_sdk.read_frame(Path(__file__).with_name("sample.dng"))
estimate = cc_sdk.estimate_illuminant(frame)
print(f"gains {estimate.gains.round(3)}, {estimate.cct_kelvin:.0f} K, by {estimate.model}")

Image.fromarray(cc_sdk.render(frame, estimate)).save("balanced.jpg")
