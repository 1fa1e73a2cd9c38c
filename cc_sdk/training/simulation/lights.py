"""Lights that the labelled scenes lack: real lamps' spectra through real sensors, and saturated stage lights."""

from functools import cache
from pathlib import Path

import numpy as np

LAMPS_FILE = Path(__file__).with_name("lamps.npz")
_LAMP_CANDIDATES = 3
# In log chroma from the scene's own light. The nearer end is beyond any white lamp's tint.
_COLORED_LIGHT_DISTANCE = (0.7, 2.6)
# A sensor's filters overlap, so even one LED leaves this much in the weakest channel.
_LEAST_CHANNEL = 0.03
_SENSOR_SPREAD = 0.05


@cache
def _lamp_matrices() -> np.ndarray:
    with np.load(LAMPS_FILE) as stored:
        return stored["balanced_to_lit"].astype(np.float64)


def random_lamps(rng: np.random.Generator, log_lights: np.ndarray) -> np.ndarray:
    """(N, 3, 3) from balanced colours to the reference space under a lamp: of a few, the nearest to each light."""
    candidates = _lamp_matrices()[rng.integers(len(_lamp_matrices()), size=(len(log_lights), _LAMP_CANDIDATES))]
    nearest = np.linalg.norm(np.log(candidates.sum(axis=3)) - log_lights[:, None], axis=-1).argmin(axis=1)
    return candidates[np.arange(len(log_lights)), nearest]


def colored_lights(rng: np.random.Generator, count: int) -> np.ndarray:
    """(count, 3, 3) that turn a white light into a saturated one of any hue, as some sensor sees it."""
    hue = rng.uniform(0, 2 * np.pi, (count, 1)) + np.arange(3) * 2 * np.pi / 3
    log_gains = np.cos(hue) * rng.uniform(*_COLORED_LIGHT_DISTANCE, (count, 1)) / np.sqrt(2)
    gains = np.maximum(np.exp(log_gains - log_gains.max(axis=1, keepdims=True)), _LEAST_CHANNEL)
    sensors = np.eye(3) + rng.normal(0, _SENSOR_SPREAD, (count, 3, 3))
    return np.linalg.solve(sensors, gains[:, :, None] * sensors)
