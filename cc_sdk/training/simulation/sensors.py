"""Simulated sensors, for weights that are given no camera."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT
from cc_sdk.training.simulation.simulated_photographs import balanced_to_srgb

SENSORS_FILE = Path(__file__).with_name("sensors.json")
_GAIN_SPREAD = 0.05
# Users also bring odd sensors, and linear data that a converter has already balanced for daylight.
_ODD_SHARE, _ODD_GAIN_SPREAD = 0.08, 0.25
_DEVELOPED_SHARE = 0.04


@cache
def _measured() -> np.ndarray:
    return np.array(list(json.loads(SENSORS_FILE.read_text())["reference_to_camera"].values()))


def random_sensors(rng: np.random.Generator, count: int) -> np.ndarray:
    """(count, 3, 3) `reference_to_camera` matrices: blends of two measured sensors, with other channel gains."""
    first, second = _measured()[rng.integers(len(_measured()), size=(2, count))]
    sensors = first + rng.uniform(-0.1, 0.5, (count, 1, 1)) * (second - first)
    sensors[rng.random(count) < _DEVELOPED_SHARE] = balanced_to_srgb() / REFERENCE_DAYLIGHT
    spread = np.where(rng.random((count, 1, 1)) < _ODD_SHARE, _ODD_GAIN_SPREAD, _GAIN_SPREAD)
    return sensors * rng.lognormal(0, spread, (count, 3, 1))
