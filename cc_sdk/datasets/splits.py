"""Holding scenes out without leaking them."""

import hashlib
import math
import re

import numpy as np

from cc_sdk.datasets.scenes import Scenes
from cc_sdk.errors import CCError

# Neighbouring numbers often show one place, so validation takes runs of up to this many.
_RUN_LENGTH = 25


def split_validation(scenes: Scenes, fraction: float = 0.1, seed: int = 0) -> tuple[Scenes, Scenes]:
    """Split into (training, validation), holding out runs of neighbouring names from each camera and subset."""
    if not 0 < fraction < 1:
        raise CCError(f"The validation fraction must lie between 0 and 1. Received: fraction={fraction}.")
    shared = scenes.subsets == "field3cam"
    sequences = np.where(shared, "field3cam", np.char.add(np.char.add(scenes.cameras, "/"), scenes.subsets))
    keys = np.array([name.rsplit("_")[-1] if same else name for name, same in zip(scenes.names, shared, strict=True)])
    held_out = np.zeros(len(scenes), bool)
    for sequence in np.unique(sequences[~np.isin(scenes.subsets, ["lab_printouts", "lab_realscene"])]):
        members = sequences == sequence
        ordered = sorted(set(keys[members]), key=natural_order)
        held_out |= members & np.isin(keys, _pick_runs(ordered, fraction, f"{seed}/{sequence}"))
    return scenes.select(~held_out), scenes.select(held_out)


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]


def _pick_runs(ordered: list[str], fraction: float, seed: str) -> list[str]:
    """One run from each of a few equal stretches. A hash places it, since NumPy may change its random streams."""
    runs = math.ceil(fraction * len(ordered) / _RUN_LENGTH)
    picked: list[str] = []
    for run in range(runs):
        stretch = ordered[run * len(ordered) // runs : (run + 1) * len(ordered) // runs]
        length = round(fraction * len(stretch))
        start = int(hashlib.sha256(f"{seed}/{run}".encode()).hexdigest(), 16) % (len(stretch) - length + 1)
        picked += stretch[start : start + length]
    return picked
