"""What each fault of a real pipeline adds to chromanet's mean error on unseen cameras.

Usage: python benchmarks/robustness.py
"""

import cv2
import numpy as np
from unseen import print_table, unseen_sets

import cc_sdk
from cc_sdk.color import angle_deg

rng = np.random.default_rng(0)


def resized(width, height, interpolation=cv2.INTER_AREA):
    return lambda image: cv2.resize(image, (width, height), interpolation=interpolation)


def tilted(image):
    return cv2.warpAffine(image, cv2.getRotationMatrix2D((31.5, 31.5), 30, 1), (64, 64), flags=cv2.INTER_NEAREST)


def noisy(image, electrons=1000, read_noise=2):
    return (rng.poisson(image * electrons) + rng.normal(0, read_noise, image.shape)) * (image > 0) / electrons


def smoothed(image, sigma=0.7):
    """Masked pixels stay out, as they do when the runtime averages a frame."""
    present = (image > 0).astype(np.float32)
    sums, weights = (cv2.GaussianBlur(each.astype(np.float32), (0, 0), sigma) for each in (image, present))
    return sums / np.maximum(weights, 1e-6) * present


def sparsely_sampled(image):
    """The noise that sampling a finely textured 12 MP frame leaves in a thumbnail, as in sampling.py."""
    smooth = smoothed(resized(48, 48)(image), 0.5)
    return smooth * np.exp(rng.normal(0, 0.09, (48, 48, 1)) + rng.normal(0, 0.03, (48, 48, 3)))


def black_shifted(codes):
    return lambda image: np.maximum(image + codes / 1023, 0) * (image > 0)


def third_clipped(image):
    return np.minimum(image / np.quantile(image.max(axis=-1), 2 / 3), 1)


def third_blown_out(image):
    return np.where((np.arange(64) < 64 / 3)[:, None, None], 1, image * 0.95)


def third_masked(image):
    return image * (np.arange(64) >= 64 / 3)[:, None]


def two_degrees_off(light):
    """Gains that turn a light by 2 degrees in a random direction, as a sensor unlike its profile does."""
    sideways = np.cross(light, rng.normal(size=3))
    return 1 + np.tan(np.radians(2)) * sideways / np.linalg.norm(sideways) / light


FAULTS = {
    "smooth, like an area-averaged frame (blur of 0.7 pixels)": smoothed,
    "the same, with the masked chart's rim smeared": lambda image: cv2.GaussianBlur(image, (0, 0), 0.7),
    "the noise of sparse sampling: 9 % in brightness, 3 % per channel": sparsely_sampled,
    "point-sampled to 48 x 48": resized(48, 48, cv2.INTER_NEAREST_EXACT),
    "32 x 32 zones": resized(32, 32),
    "16 x 12 zones": resized(16, 12),
    "a quarter turn": np.rot90,
    "turned by 30 degrees": tilted,
    "squeezed to 16:9": resized(64, 36),
    "noise: 1,000 electrons per pixel at the peak, read noise 2": noisy,
    "a black level that is 2 too low, in 10-bit data": black_shifted(2),
    "a black level that is 2 too high": black_shifted(-2),
    "the top third clipped, as a sky is": third_blown_out,
    "the brightest third clipped": third_clipped,
    "a third masked": third_masked,
}


def mean_error(scenes, fault=lambda image: image, sensor_gains=np.ones_like):
    estimators = {name: cc_sdk.Estimator("chromanet", name) for name in set(scenes.cameras)}
    errors = []
    for name, image, light in zip(scenes.cameras, scenes.images, scenes.illuminants, strict=True):
        gains, white = sensor_gains(light), 1 if fault in (third_clipped, third_blown_out) else None
        estimate = estimators[name](fault(image.astype(np.float32) * gains), black_level=0, white_level=white)
        errors.append(angle_deg(estimate, light * gains))
    return np.mean(errors)


sets = unseen_sets((64, 64))
clean = np.array([mean_error(scenes) for scenes in sets.values()])
cases = {name: {"fault": fault} for name, fault in FAULTS.items()}
cases["a profile 2 degrees off"] = {"sensor_gains": two_degrees_off}
costs = {name: [mean_error(scenes, **case) for scenes in sets.values()] - clean for name, case in cases.items()}
print_table(["Input", *sets], [[name, *(f"{cost:+.2f}" for cost in each)] for name, each in costs.items()])
