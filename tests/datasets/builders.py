"""Small images and sets for the readers' tests."""

import cv2
import numpy as np

from cc_sdk.color import angle_deg
from cc_sdk.datasets import Scenes

LIGHT = (0.5, 1.0, 0.8)
CHART = (0.9, 0.1, 0.1)


def write_grey_scene(path, light=LIGHT, black=0, top=3000, shape=(40, 60), chart=None, clipped=None, seed=0):
    """Greys under `light` as a 16-bit file, with a red chart and a blown patch where the slices say."""
    pixels = np.random.default_rng(seed).uniform(0.2, 0.9, (*shape, 1)) * light
    if chart is not None:
        pixels[chart] = CHART
    pixels = black + pixels * (top - black)
    if clipped is not None:
        pixels[clipped[0]] = clipped[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), np.rint(pixels[..., ::-1]).astype(np.uint16))


def assert_only_greys_are_left(scenes):
    """Fails for a wrong black level, channel order or label order, and for a chart or a blown patch left in."""
    for image, label in zip(scenes.images, scenes.illuminants, strict=True):
        usable = image.any(axis=-1)
        assert usable.mean() > 0.6
        assert angle_deg(image[usable], label).max() < 0.3


def numbered_scenes(count, camera="a", subset="", places=None, seed=0):
    return Scenes(
        np.random.default_rng(seed).random((count, 4, 4, 3)).astype(np.float16),
        np.full((count, 3), 3**-0.5, np.float32),
        np.array([f"{camera}_{number}" for number in range(count)]),
        np.full(count, camera),
        np.full(count, subset),
        np.arange(count) % 3 + 1,
        np.array(places or [], str),
    )
