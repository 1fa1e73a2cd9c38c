"""Model inputs for tests: simulated ones, and real ones from the public data."""

import cv2
import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.modelfile import load_model
from cc_sdk.modelfile.zoo import zoo_folder

FAR_CAMERA = "sony_imx135"
CHROMANETS = ("chromanet", "chromanet_uncalibrated", "chromanet_srgb", "chromanet_pi")


def camera_for(name):
    """A camera far from the reference, for each zoo network that takes one."""
    return None if load_model(zoo_folder(name) / "model.tflite").record.space == "srgb" else Camera.load(FAR_CAMERA)


def simulated_thumbnails(model, count=6):
    """Smooth colour fields under tinted daylight, with a masked corner and a colour that the 3x3 takes below zero."""
    random = np.random.default_rng(1)
    coarse = random.uniform(0.05, 0.9, (count, 9, 9, 1)) * random.uniform(0.5, 1, (count, 9, 9, 3))
    images = np.array([cv2.resize(image, model.input_size[::-1]) for image in coarse])
    images *= model.daylight_white * random.uniform(0.75, 1.25, (count, 1, 1, 3))
    images[:, :6, :6], images[:, -3:, -3:] = 0, (0.6, 0.02, 0.01)
    return images.astype(np.float32)


def real_thumbnails(model, real_data, count):
    """Scenes from the phone sensor; for a model of finished photographs, balanced and taken to linear sRGB."""
    with np.load(real_data / "thumbnails" / "intel_tau" / f"{FAR_CAMERA}.npz") as archive:
        chosen = np.linspace(0, len(archive["names"]) - 1, count).astype(int)
        images, lights = archive["images"][chosen].astype(np.float32), archive["illuminants"][chosen]
    if model.record.space == "srgb":
        to_srgb = np.array([Camera.load(FAR_CAMERA).camera_to_srgb(light) / light for light in lights], np.float32)
        images = np.maximum(np.einsum("nij,nhwj->nhwi", to_srgb, images), 0)
        images /= images.max(axis=(1, 2, 3), keepdims=True)
    return np.array([cv2.resize(image, model.input_size[::-1], interpolation=cv2.INTER_AREA) for image in images])


def estimates(model, thumbnails):
    return np.array([model.run(thumbnail)[0] for thumbnail in thumbnails])
