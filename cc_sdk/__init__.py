"""Auto white balance for any camera."""

from cc_sdk.cameras import Camera, SensorMode, least_squares_conversion
from cc_sdk.correction.rendering import render
from cc_sdk.correction.von_kries import apply_von_kries, white_balance
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator, estimate_illuminant
from cc_sdk.estimation.light_map import LightMap
from cc_sdk.estimation.light_map_estimator import estimate_light_map
from cc_sdk.estimation.tracking.tracker import Tracker
from cc_sdk.frames import Frame, make_thumbnail, read_frame, read_shading, unpack_mipi
from cc_sdk.modelfile import export_model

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
