"""Running a model, or a user's own method, over labelled scenes."""

import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera
from cc_sdk.color import linear_to_srgb, unit_length
from cc_sdk.datasets import Scenes, scene_cameras
from cc_sdk.datasets.labels import refuse_problems
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.evaluation.metrics import recovery_error, reproduction_error
from cc_sdk.evaluation.predictions import TABLE_SUFFIXES, read_predictions
from cc_sdk.files import PathLike
from cc_sdk.modelfile import LoadedModel, load_model
from cc_sdk.modelfile.zoo import choose_model, file_name, zoo_folder
from cc_sdk.packages import needing_packages
from cc_sdk.runtime import classical

Method = Callable[[np.ndarray], ArrayLike]


@dataclass(frozen=True)
class Evaluation:
    """One model's results. Every array has one entry per scene."""

    model: str
    """The name under which tables and reports show the results."""
    scenes: Scenes
    estimates: np.ndarray
    """(N, 3) camera RGB of unit length."""
    expected_errors: np.ndarray
    """The model's own prediction of its error in degrees, or NaN if it makes none."""
    weights: np.ndarray
    """The name of the weights that ran. By default it depends on whether the camera has a profile."""
    fallbacks: np.ndarray
    """True where the scene gave no usable signal. These scenes count like any other."""

    @cached_property
    def errors(self) -> np.ndarray:
        """Recovery errors in degrees."""
        return recovery_error(self.estimates, self.scenes.illuminants)

    @cached_property
    def reproduction_errors(self) -> np.ndarray:
        """Reproduction errors in degrees."""
        return reproduction_error(self.estimates, self.scenes.illuminants)


@needing_packages("An evaluation")
def evaluate(
    scenes: Scenes, model: PathLike | Method | None = None, use_profiles: bool = True, *, name: str | None = None
) -> Evaluation:
    """Estimate the light of every scene, with one of our models or with your own method.

    Args:
        scenes: Labelled images, from `load_scenes`.
        model: The name of a shipped model or a classical method, an exported file, or None for the default. These run
            as `Estimator(model, camera)` does. For your own method, give a function or the path of a CSV file. The
            function gets one (H, W, 3) float32 image of linear RGB, with the black level subtracted and masked pixels
            at 0, and returns the light's RGB at any scale. The CSV file has the columns `image`, `r`, `g` and `b`.
        use_profiles: False gives our models no camera profile. A file that was exported without one never gets one.
        name: What the tables and the report call the results. By default it is the model's, function's or file's name.

    Examples:
        >>> from cc_sdk.datasets import load_scenes
        >>> from cc_sdk.evaluation import evaluate, input_size
        >>> scenes = load_scenes("examples/dataset", input_size("chromanet"))
        >>> evaluate(scenes, "chromanet").errors.shape
        (24,)
        >>> evaluate(scenes, lambda image: image.max(axis=(0, 1)), name="brightest").model
        'brightest'
    """
    if not len(scenes):
        raise CCError("An evaluation needs at least one scene. Received: none.")
    if callable(model):
        name = name or getattr(model, "__name__", type(model).__name__)
        return _given(scenes, name, [model(image.astype(np.float32)) for image, _ in _with_progress(scenes, name)])
    if model is not None and _is_table(model):
        return _given(scenes, name or str(model), list(read_predictions(Path(model), scenes)))
    evaluation = _estimated(scenes, model, use_profiles)
    return replace(evaluation, model=name) if name else evaluation


def _given(scenes: Scenes, name: str, answers: Sequence[Any]) -> Evaluation:
    lights = list(map(_as_light, answers))
    problems = [
        f"{scene} got {reprlib.repr(answer)}"
        for scene, answer, light in zip(scenes.names, answers, lights, strict=True)
        if light is None
    ]
    refuse_problems(f"An estimate by {name} must be three finite numbers, none negative and not all 0.", problems, "")
    count = len(scenes)
    estimates = unit_length(np.array(lights))
    return Evaluation(name, scenes, estimates, np.full(count, np.nan), np.full(count, name), np.zeros(count, bool))


def _as_light(answer: Any) -> np.ndarray | None:
    try:
        rgb = np.asarray(answer, np.float64).reshape(3)
    except (TypeError, ValueError):
        return None
    return rgb if np.isfinite(rgb).all() and rgb.min() >= 0 and rgb.any() else None


def _with_progress(scenes: Scenes, label: str) -> Iterable[tuple[np.ndarray, str]]:
    from tqdm import tqdm

    pairs = zip(scenes.images, scenes.cameras, strict=True)
    return tqdm(pairs, label, len(scenes), unit="image", disable=None, delay=1, leave=False)


def _is_table(model: PathLike) -> bool:
    return Path(model).suffix.lower() in TABLE_SUFFIXES


def _estimated(scenes: Scenes, model: PathLike | None, use_profiles: bool) -> Evaluation:
    exported = _exported(model)
    takes_camera = exported is None or exported.camera is not None
    cameras = scene_cameras(scenes) if use_profiles and takes_camera else {}
    estimators: dict[str, Estimator] = {}
    results = []
    for image, name in _with_progress(scenes, str(model or "")):
        try:
            if name not in estimators:
                estimators[name] = Estimator(model, cameras.get(name))
            results.append(_estimate(estimators[name], image, scenes.finished))
        except CCError as error:
            raise CCError(f"Cannot evaluate the scenes of camera '{name}'. {error}") from error
    weights = [result.model for result in results]
    return Evaluation(
        str(model) if exported else " + ".join(dict.fromkeys(weights)),
        scenes,
        np.array([result.rgb for result in results]),
        np.array([result.expected_error_deg for result in results], float),
        np.array(weights),
        np.array([result.fallback is not None for result in results]),
    )


def baked_camera(model: PathLike | None) -> Camera | None:
    """The camera of a model that is an exported file."""
    return exported.camera if (exported := _exported(model)) else None


def _exported(model: PathLike | None) -> LoadedModel | None:
    is_named = model is None or str(model).lower() in classical.METHODS or _is_table(model) or zoo_folder(model)
    return None if is_named else load_model(str(model), None)


def input_size(model: PathLike | Method | None = None) -> tuple[int, int]:
    """The (height, width) that `model` takes. Image files loaded at this size reach it just as a user's frames do.

    For a function or a CSV file it is that of the classical methods, but they work at any size.
    """
    if callable(model) or str(model).lower() in classical.METHODS or (model and _is_table(model)):
        return classical.THUMBNAIL_SIZE
    # The default weight sets share one architecture.
    name = choose_model(model, has_camera=True)
    folder = zoo_folder(name)
    return load_model(folder / file_name("tflite") if folder else name, None).input_size


def _estimate(estimator: Estimator, image: np.ndarray, finished: bool) -> Estimate:
    image = image.astype(np.float32)
    return estimator(linear_to_srgb(image), encoding="srgb") if finished else estimator(image, 0, encoding="linear")
