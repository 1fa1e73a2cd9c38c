"""Auto white balance for any camera."""

from cc_sdk.cameras import Camera, SensorMode, least_squares_conversion
from cc_sdk.errors import CCError
from cc_sdk.frames import Frame, make_thumbnail, read_frame, read_shading, unpack_mipi
from cc_sdk.modelfile import export_model
from cc_sdk.runtime import (
    Estimate,
    Estimator,
    LightMap,
    Tracker,
    apply_von_kries,
    estimate_illuminant,
    estimate_light_map,
    render,
    white_balance,
)

__all__ = [
    "CCError",
    "Camera",
    "Estimate",
    "Estimator",
    "Frame",
    "LightMap",
    "SensorMode",
    "Tracker",
    "apply_von_kries",
    "estimate_illuminant",
    "estimate_light_map",
    "export_model",
    "least_squares_conversion",
    "make_thumbnail",
    "read_frame",
    "read_shading",
    "render",
    "unpack_mipi",
    "white_balance",
]
