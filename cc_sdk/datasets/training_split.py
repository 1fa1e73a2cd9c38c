"""Which scenes train a network, which choose its weights, and which are held out to measure it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cc_sdk.datasets.scenes import Scenes
from cc_sdk.datasets.splits import split_validation, validation_mask
from cc_sdk.errors import CCError


class TrainingSplit(NamedTuple):
    training: Scenes
    validation: Scenes
    held_out: Scenes | None


def split_for_training(
    scenes: Scenes, given: Scenes | None, hold_out: float | None, left_out: Sequence[str]
) -> TrainingSplit:
    """`given` are validation scenes from elsewhere, and `left_out` the names of cameras to do without.

    The held-out scenes are those that `cc-sdk evaluate --split validation` takes at that fraction. Those that it takes
    by default are not trained on either, but choose the weights. Scenes marked as "test" have no role.
    """
    cameras = np.unique([name for part in (scenes, given) if part is not None for name in part.cameras])
    if unknown := {camera.lower() for camera in left_out} - set(np.char.lower(cameras)):
        raise CCError(f"The data's cameras are {', '.join(cameras)}. Received: {sorted(unknown)}.")
    usable, is_marked = _usable(scenes, left_out), scenes.subsets == "validation"
    held, chosen = np.zeros(len(scenes), bool), usable & is_marked
    if hold_out is not None:
        held[~is_marked] = validation_mask(scenes.select(~is_marked), hold_out)
    if given is None and not chosen.any():
        usual = validation_mask(scenes) & usable
        chosen = usual & ~held
        if chosen.sum() <= usual.sum() / 2:
            rest = usable & ~held & ~chosen
            chosen[rest] = validation_mask(scenes.select(rest))
    training = scenes.select(usable & ~held & ~chosen)
    validation = scenes.select(chosen) if given is None else given.select(_usable(given, left_out))
    held_out = None if hold_out is None else scenes.select(held & usable)
    if not all(len(part) for part in (training, validation, held_out) if part is not None):
        raise CCError(
            "Training needs scenes to learn from, to validate on and, if asked, to hold out, outside any test subset. "
            f"Received: training={len(training)}, validation={len(validation)}, held out={len(held_out or ())}."
        )
    return TrainingSplit(training, validation, held_out)


def split_as_before_0_4(
    scenes: Scenes, given: Scenes | None, hold_out: float | None, left_out: Sequence[str]
) -> TrainingSplit:
    """The split that a stored run needs to resume, if an earlier release began it."""
    scenes, held_out = scenes.select(_usable(scenes, left_out)), None
    is_marked = scenes.subsets == "validation"
    training, validation = scenes.select(~is_marked), scenes.select(is_marked)
    if hold_out is not None:
        training, held_out = split_validation(training, hold_out, seed=1)
    if given is not None:
        validation = given.select(_usable(given, left_out))
    elif not is_marked.any():
        training, validation = split_validation(training)
    return TrainingSplit(training, validation, held_out)


def _usable(scenes: Scenes, left_out: Sequence[str]) -> np.ndarray:
    return ~np.isin(np.char.lower(scenes.cameras), [name.lower() for name in left_out]) & (scenes.subsets != "test")
