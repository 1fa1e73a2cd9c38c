"""White-balance gains that are already in a file's pixels. They belong to that shot, and not to the sensor."""

import numpy as np

from cc_sdk.cameras.camera import Camera, with_channel_gains


def with_balance(camera: Camera, balance: np.ndarray) -> Camera:
    """The same sensor, seen through these gains in place of any that it had."""
    beyond = balance / np.array(camera.calibration.get("analog_balance", 1), float)
    beyond /= beyond[1]
    if np.allclose(beyond, 1):
        return camera
    return with_channel_gains(camera, beyond, camera.calibration | {"analog_balance": balance})
