"""Labelled scenes whose right answer is known."""

import numpy as np

from cc_sdk.color import unit_length
from cc_sdk.datasets import Scenes
from cc_sdk.training.working_scenes import WorkingScenes


def grey_scenes(count, seed=0):
    """Grey textures, each with a masked corner, under lights along a line from warm to cool."""
    rng = np.random.default_rng(seed)
    warmth = rng.uniform(-0.5, 0.5, (count, 1))
    lights = unit_length(np.exp(warmth * [1, 0, -1]) * [0.55, 1, 0.55]).astype(np.float32)
    images = (rng.uniform(0.1, 1, (count, 64, 64, 1)) * lights[:, None, None]).astype(np.float16)
    images[:, :30, :30] = 0
    text = np.full(count, "")
    return WorkingScenes(Scenes(images, lights, np.arange(count).astype(str), text, text, np.zeros(count, int)), {})
