"""The training, validation and test scenes of k-fold cross-validation and the three protocols of Aytekin et al."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from cc_sdk.cameras import least_squares_conversion
from cc_sdk.datasets import Scenes, scene_cameras, split_validation
from cc_sdk.datasets.labels import natural_order
from cc_sdk.errors import CCError
from cc_sdk.training.working_scenes import WorkingScenes

_CAMERAS = {"Canon": "canon_5dsr", "Nikon": "nikon_d810", "phone": "sony_imx135"}
_COMMON_FIELD = ("field3cam",)
_COMMON = ("field3cam", "lab_printouts", "lab_realscene")
_FIELD_2 = ("field",)
_VALIDATION_FRACTION = 0.15


@dataclass(frozen=True)
class Trial:
    """Scenes to test on. Trials that share a column of the table and `converted` are pooled."""

    columns: tuple[str, ...]
    converted: bool
    validation: str
    """The validation set that chooses the weights."""
    scenes: WorkingScenes


@dataclass(frozen=True)
class Split:
    """One training and the trials that it serves."""

    name: str
    training: WorkingScenes
    validations: Mapping[str, WorkingScenes]
    trials: tuple[Trial, ...]


def cross_validation(scenes: Scenes, folds: int | None = None) -> list[Split]:
    """The data set's own folds, or `folds` new ones. Cameras are mixed as they are, as in both papers."""
    numbers = scenes.folds if folds is None else _new_folds(scenes, folds)
    if len(np.unique(numbers)) < 2 or not numbers.all():
        raise CCError("Cross-validation needs a fold for each image. Received: scenes without one. Give --folds K.")
    splits = []
    for fold in np.unique(numbers):
        rest, test = scenes.select(numbers != fold), scenes.select(numbers == fold)
        training, validation = (WorkingScenes(part, {}) for part in split_validation(rest, _VALIDATION_FRACTION))
        trial = Trial(("all folds",), False, "validation", WorkingScenes(test, {}))
        splits.append(Split(f"fold-{fold}", training, {"validation": validation}, (trial,)))
    return splits


def protocol_1(scenes: Scenes) -> list[Split]:
    """Train on one camera, validate on a second and test on the third, all on the same scenes.

    Other cameras are converted into the training camera's RGB, so one training serves two folds, both ways.
    """
    splits = []
    for trained in _CAMERAS:
        views = {
            _label(camera, converted): _view(scenes, [camera], _COMMON, trained if converted else None)
            for camera in _CAMERAS
            for converted in (False, True)
            if camera != trained
        }
        trials = tuple(
            Trial(
                (f"{trained} → {tested}", "all"), converted, _label(other, converted), views[_label(tested, converted)]
            )
            for tested, other in permutations(camera for camera in _CAMERAS if camera != trained)
            for converted in (False, True)
        )
        splits.append(Split(trained.lower(), _view(scenes, [trained], _COMMON), views, trials))
    return splits


def protocol_2(scenes: Scenes) -> list[Split]:
    """Train on the Nikon and the phone, validate on the Canon's view of those scenes, and test on its other scenes."""
    validation, test = _view(scenes, ["Canon"], _COMMON), _view(scenes, ["Canon"], _FIELD_2)
    return [
        Split(
            "converted" if converted else "unconverted",
            _view(scenes, ["Nikon", "phone"], _COMMON, "Canon" if converted else None),
            {"Canon": validation},
            (Trial(("Canon field 2",), converted, "Canon", test),),
        )
        for converted in (False, True)
    ]


def protocol_3(scenes: Scenes) -> list[Split]:
    """Train and validate on the Canon's own field scenes, and test on the common scenes in each camera."""
    parts = split_validation(_view(scenes, ["Canon"], _FIELD_2).scenes, _VALIDATION_FRACTION)
    training, validation = (WorkingScenes(part, {}) for part in parts)
    trials = tuple(
        Trial(
            (f"{camera} {kind}",), converted, "Canon", _view(scenes, [camera], subsets, "Canon" if converted else None)
        )
        for kind, subsets in (("field", _COMMON_FIELD), ("common", _COMMON))
        for camera in _CAMERAS
        for converted in (False, True)
    )
    return [Split("canon", training, {"Canon": validation}, trials)]


def _label(camera: str, converted: bool) -> str:
    return f"{camera} converted" if converted else camera


def _view(scenes: Scenes, cameras: Iterable[str], subsets: tuple[str, ...], into: str | None = None) -> WorkingScenes:
    """Some cameras' subsets, in their own RGB or converted `into` another camera's."""
    names = [_CAMERAS[camera] for camera in cameras]
    chosen = scenes.select(np.isin(scenes.cameras, names) & np.isin(scenes.subsets, subsets))
    if missing := [name for name in names if name not in chosen.cameras]:
        raise CCError(
            "The protocols need INTEL-TAU's three cameras and its subsets. "
            f"Received: no {' or '.join(subsets)} scenes from {missing[0]}."
        )
    if into is None:
        return WorkingScenes(chosen, {})
    profiles = {name: scene_cameras(scenes).get(name) or name for name in _CAMERAS.values()}
    target = profiles[_CAMERAS[into]]
    return WorkingScenes(chosen, {name: least_squares_conversion(profiles[name], target) for name in names})


def _new_folds(scenes: Scenes, count: int) -> np.ndarray:
    """Each camera's scenes in `count` stretches of neighbouring names. Images of one place share a fold."""
    folds = np.zeros(len(scenes), int)
    for camera in np.unique(scenes.cameras):
        members = sorted(np.flatnonzero(scenes.cameras == camera), key=lambda i: natural_order(scenes.names[i]))
        folds[members] = 1 + np.arange(len(members)) * count // len(members)
    fold_of_place = dict(zip(scenes.places, folds, strict=True))
    folds = np.array(
        [fold_of_place[place] if place else fold for place, fold in zip(scenes.places, folds, strict=True)]
    )
    if len(np.unique(folds)) != count or count < 2:
        raise CCError(
            f"Cross-validation takes from 2 folds to one for each of a camera's scenes. Received: folds={count}."
        )
    return folds
