"""Short synthetic clips, and an estimator whose answers a test decides."""

from dataclasses import replace

import numpy as np

from cc_sdk import Estimator, Frame, Tracker
from tests.frames.scenes import LIGHT, codes, scene

DAY, TUNGSTEN = np.array([0.45, 1, 0.75]), np.array([0.85, 1, 0.35])


def room(seed=0):
    """Surfaces that are grey on average, so that Gray World finds the light."""
    surfaces = scene(seed=seed) / LIGHT + 0.02
    return 0.12 * surfaces / surfaces.mean(axis=(0, 1))


def with_shirt(surfaces, share):
    """A plain red object that covers this share of the width."""
    covered = surfaces.copy()
    covered[:, : round(share * surfaces.shape[1])] = (0.3, 0.08, 0.06)
    return covered


def filmed(pictures, noise=0.002, camera=None):
    """Ten-bit frames of linear pictures."""
    rng = np.random.default_rng(0)
    for picture in pictures:
        pixels = codes(picture + noise * rng.standard_normal(picture.shape, np.float32))
        yield Frame(pixels, black_level=64, white_level=1023, camera=camera)


class Scripted(Estimator):
    """Gray World, with an expected error to set and a count of its calls."""

    def __init__(self, error_deg=2.0):
        super().__init__("gray_world")
        self.error_deg, self.calls = error_deg, 0

    def __call__(self, img, **options):
        self.calls += 1
        return replace(super().__call__(img, **options), expected_error_deg=self.error_deg)


def follow(pictures, fps=None, tracker=None, noise=0.002):
    """The tracked light of each picture."""
    tracker = tracker or Tracker(Scripted())
    frames = enumerate(filmed(pictures, noise))
    return np.array([tracker.update(frame, fps and 100 + index / fps).rgb for index, frame in frames])
