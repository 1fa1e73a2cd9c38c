"""The fixed names and constants of an exported graph."""

from dataclasses import dataclass

import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT, Camera
from cc_sdk.color import unit_length

INPUT_NAME = "image"
# A model has the first one, two or three.
OUTPUT_NAMES = ("illuminant", "expected_error_deg", "light_map")
# The smallest channel of an illuminant before its last scaling, so that dividing by it is always safe.
CHANNEL_FLOOR = 1e-3
# The expected error for an all-zero input: about the angle between daylight and tungsten.
NO_SIGNAL_ERROR_DEG = 20.0
# Smaller constants stay float32 in a float16 file: they save nothing, and the camera's must be exact.
SMALLEST_HALVED_CONSTANT = 256


@dataclass(frozen=True)
class CameraConstants:
    """The 21 numbers that make a graph one camera's."""

    camera_to_network: np.ndarray
    network_to_camera: np.ndarray
    daylight_white: np.ndarray

    @classmethod
    def of(cls, space: str, camera: Camera | None) -> "CameraConstants":
        """The constants for a network trained in `space`. Only the reference space converts colours."""
        if camera is None:
            return cls(np.eye(3), np.eye(3), unit_length(np.ones(3)) if space == "srgb" else REFERENCE_DAYLIGHT)
        if space == "reference":
            return cls(camera.camera_to_reference, camera.reference_to_camera, camera.daylight_white)
        return cls(np.eye(3), np.eye(3), camera.daylight_white)

    def by_tensor_name(self) -> dict[str, bytes]:
        """Each constant as both formats store it: little-endian float32, one matrix row after another."""
        tensors = {
            "ccm/kernel": self.camera_to_network,
            "ccm_inverse/kernel": self.network_to_camera,
            "daylight_white": self.daylight_white,
        }
        return {name: np.asarray(values, "<f4").tobytes() for name, values in tensors.items()}
