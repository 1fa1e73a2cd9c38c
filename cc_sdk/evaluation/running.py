"""Running the real Estimator over labelled scenes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cc_sdk.color import linear_to_srgb
from cc_sdk.datasets import Scenes, scene_cameras
from cc_sdk.errors import CCError
from cc_sdk.evaluation.metrics import recovery_error, reproduction_error
from cc_sdk.files import PathLike
from cc_sdk.modelfile import load_model, zoo_names
from cc_sdk.runtime import Estimate, Estimator, classical


@dataclass(frozen=True)
class Evaluation:
    """One model's results. Every array has one entry per scene."""

    model: str
    """The exported file, or the name of the weights that ran."""
    scenes: Scenes
    estimates: np.ndarray
    """(N, 3) camera RGB of unit length."""
    expected_errors: np.ndarray
    """What the model expected of its own error, in degrees; NaN where it does not say."""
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
        """In degrees."""
        return reproduction_error(self.estimates, self.scenes.illuminants)


def evaluate(scenes: Scenes, model: PathLike | None = None, use_profiles: bool = True) -> Evaluation:
    """Estimate every scene as `Estimator(model, camera)` does for a user.

    `model` is a zoo name, a classical method, an exported file, or None for the default. Each scene's camera profile
    is given to it, unless `use_profiles` is False.
    """
    from tqdm import tqdm

    if not len(scenes):
        raise CCError("An evaluation needs at least one scene. Received: none.")
    cameras = scene_cameras(scenes)
    estimators: dict[str, Estimator] = {}
    results = []
    pairs = zip(scenes.images, scenes.cameras, strict=True)
    for image, name in tqdm(pairs, str(model or ""), len(scenes), unit="image", disable=None, delay=1, leave=False):
        try:
            if name not in estimators:
                estimators[name] = Estimator(model, cameras[name] if use_profiles else None)
            results.append(_estimate(estimators[name], image, scenes.finished))
        except CCError as error:
            raise CCError(f"Cannot evaluate the scenes of camera '{name}'. {error}") from error
    weights = [result.model for result in results]
    return Evaluation(
        str(model) if model and Path(model).suffix else " + ".join(dict.fromkeys(weights)),
        scenes,
        np.array([result.rgb for result in results]),
        np.array([result.expected_error_deg for result in results], float),
        np.array(weights),
        np.array([result.fallback is not None for result in results]),
    )


def working_size(models: Iterable[PathLike | None]) -> tuple[int, int]:
    """The (height, width) to load scenes at, so that none of these models sees less detail than in a real frame."""
    sizes = [classical.THUMBNAIL_SIZE]
    for model in models:
        # The whole zoo takes the classical methods' size.
        if model is not None and str(model).lower() not in (*classical.METHODS, *zoo_names()):
            sizes.append(load_model(model, None).input_size)
    height, width = np.max(sizes, axis=0).tolist()
    return height, width


def _estimate(estimator: Estimator, image: np.ndarray, finished: bool) -> Estimate:
    image = image.astype(np.float32)
    return estimator(linear_to_srgb(image), encoding="srgb") if finished else estimator(image, black_level=0)
