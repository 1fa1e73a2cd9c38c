"""Holding scenes out without leaking them."""

import hashlib
import math
from collections import defaultdict

import numpy as np

from cc_sdk.datasets.labels import natural_order, refuse_problems
from cc_sdk.datasets.scenes import Scenes
from cc_sdk.errors import CCError

# Neighbouring numbers often show one place, so validation takes runs of up to this many.
_RUN_LENGTH = 25


def split_validation(scenes: Scenes, fraction: float = 0.1, seed: int = 0) -> tuple[Scenes, Scenes]:
    """Split the scenes into (training, validation).

    Images with neighbouring numbers often show the same scene, so validation takes blocks of up to 25 consecutive names
    from each camera and subset. Images of one scene stay on one side. The result depends only on the names, so it is
    the same on every machine.

    If the data set has a subset "validation", that is used as it is. A subset "test" goes to neither side. Of
    INTEL-TAU, the `field3cam` scenes that all three cameras share stay together, and the lab scenes go to training.

    Examples:
        >>> from cc_sdk.datasets import check_no_leak, load_scenes, split_validation
        >>> training, validation = split_validation(load_scenes("examples/dataset"), fraction=0.25)
        >>> check_no_leak(training, validation)
        >>> len(training), len(validation)
        (18, 6)
    """
    held_out = validation_mask(scenes, fraction, seed)
    return scenes.select((scenes.subsets != "test") & ~held_out), scenes.select(held_out)


def validation_mask(scenes: Scenes, fraction: float = 0.1, seed: int = 0) -> np.ndarray:
    """True for the validation scenes of `split_validation`."""
    if not 0 < fraction < 1:
        raise CCError(f"The validation fraction lies between 0 and 1. Received: fraction={fraction}.")
    usable, held_out = scenes.subsets != "test", scenes.subsets == "validation"
    if not held_out.any():
        held_out = usable & _validation_runs(scenes, fraction, seed)
    training = usable & ~held_out
    if not training.any() or not held_out.any():
        raise CCError(
            "A split needs scenes on both sides, so at least two different ones from one camera outside any test "
            f"subset. Received: training={training.sum()}, validation={held_out.sum()}. Add images."
        )
    return held_out


def split_fold(scenes: Scenes, fold: int) -> tuple[Scenes, Scenes]:
    """Split into (the other folds, this fold) by the data set's own folds, which count from 1."""
    folds = np.unique(scenes.folds[scenes.folds > 0]).tolist()
    if fold not in folds:
        raise CCError(f"The data set's folds are: {', '.join(map(str, folds)) or 'none'}. Received: fold={fold}.")
    return scenes.select(scenes.folds != fold), scenes.select(scenes.folds == fold)


def check_no_leak(training: Scenes, held_out: Scenes, allow_same_place: bool = False) -> None:
    """Raise an error that names the images, if both sets have the same pixels or the same entry in `places`.

    It does not find a copy that was edited or compressed again.
    """
    images = {_digest(image): name for image, name in zip(training.images, training.names, strict=True) if image.any()}
    places = {} if allow_same_place else dict(zip(training.places, training.names, strict=True))
    leaks = []
    for image, name, place in zip(held_out.images, held_out.names, held_out.places, strict=True):
        if (twin := images.get(_digest(image))) is not None:
            leaks.append(f"{name} is the training image {twin}")
        elif place and place in places:
            leaks.append(f"{name} shows the scene '{place}', as the training image {places[place]} does")
    refuse_problems("An image must not lie on both sides of a split.", leaks, "Remove it from one side.")


def _digest(image: np.ndarray) -> bytes:
    return hashlib.sha256(image.tobytes()).digest()


def _validation_runs(scenes: Scenes, fraction: float, seed: int) -> np.ndarray:
    held_out = np.zeros(len(scenes), bool)
    for (camera, subset), members in _sequences(scenes).items():
        # Without subsets the cameras' runs line up, since equal numbers there often show one scene.
        label = "/".join(filter(None, (camera, subset))) if subset else ""
        for key in _pick_runs(sorted(members, key=natural_order), fraction, f"{seed}/{label}"):
            held_out[members[key]] = True
    return held_out


def _sequences(scenes: Scenes) -> dict[tuple[str, str], dict[str, list[int]]]:
    """Indices by (camera, subset), then by name. A place stands for all its images, whatever their camera."""
    sequences: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    subset_of_place = dict(sorted(zip(scenes.places, scenes.subsets, strict=True)))
    for index, place in enumerate(scenes.places):
        sequence = ("", subset_of_place[place]) if place else (scenes.cameras[index], scenes.subsets[index])
        sequences[sequence][place or scenes.names[index]].append(index)
    return sequences


def _pick_runs(ordered: list[str], fraction: float, seed: str) -> list[str]:
    """One run from each of a few equal stretches. A hash places it, since NumPy may change its random streams."""
    runs = math.ceil(fraction * len(ordered) / _RUN_LENGTH)
    picked: list[str] = []
    for run in range(runs):
        stretch = ordered[run * len(ordered) // runs : (run + 1) * len(ordered) // runs]
        length = min(max(round(fraction * len(stretch)), 1), len(stretch) - 1)
        start = int(hashlib.sha256(f"{seed}/{run}".encode()).hexdigest(), 16) % (len(stretch) - length + 1)
        picked += stretch[start : start + length]
    return picked
