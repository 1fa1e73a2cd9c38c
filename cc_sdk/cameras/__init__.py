"""Cameras: calibrations in, and one 3x3 into the reference space out."""

from cc_sdk.cameras.camera import Camera, CameraLike
from cc_sdk.cameras.least_squares import least_squares_conversion
from cc_sdk.cameras.reference import REFERENCE_CAMERA, REFERENCE_DAYLIGHT, REFERENCE_SPACE
from cc_sdk.cameras.shading_tables import SensorMode, ShadingTables
from cc_sdk.cameras.sources.loading import builtin_names
from cc_sdk.cameras.sources.tuning import Tuning, read_tuning, tuning_blocks

__all__ = [
    "REFERENCE_CAMERA",
    "REFERENCE_DAYLIGHT",
    "REFERENCE_SPACE",
    "Camera",
    "CameraLike",
    "SensorMode",
    "ShadingTables",
    "Tuning",
    "builtin_names",
    "least_squares_conversion",
    "read_tuning",
    "tuning_blocks",
]
