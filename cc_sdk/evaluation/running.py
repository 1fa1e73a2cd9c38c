"""Running the real Estimator over labelled scenes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.color import linear_to_srgb
from cc_sdk.datasets import Scenes, scene_cameras
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.evaluation.metrics import recovery_error, reproduction_error
from cc_sdk.files import PathLike
from cc_sdk.modelfile import LoadedModel, load_model
from cc_sdk.modelfile.zoo import choose_model, file_name, zoo_folder
from cc_sdk.packages import needing_packages
from cc_sdk.runtime import classical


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


@needing_packages("An evaluation")
def evaluate(scenes: Scenes, model: PathLike | None = None, use_profiles: bool = True) -> Evaluation:
    """Estimate every scene as `Estimator(model, camera)` does for a user.

    `model` is a zoo name, a classical method, an exported file, or None for the default. Each scene's camera profile
    is given to it, unless `use_profiles` is False or the file was exported with no camera.

    Examples:
        >>> from cc_sdk.datasets import load_scenes
        >>> from cc_sdk.evaluation import evaluate, input_size
        >>> evaluate(load_scenes("examples/dataset", input_size("chromanet")), "chromanet").errors.shape
        (24,)
    """
    from tqdm import tqdm

    if not len(scenes):
        raise CCError("An evaluation needs at least one scene. Received: none.")
    exported = _exported(model)
    takes_camera = exported is None or exported.camera is not None
    cameras = scene_cameras(scenes) if use_profiles and takes_camera else {}
    estimators: dict[str, Estimator] = {}
    results = []
    pairs = zip(scenes.images, scenes.cameras, strict=True)
    for image, name in tqdm(pairs, str(model or ""), len(scenes), unit="image", disable=None, delay=1, leave=False):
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
    is_named = model is None or str(model).lower() in classical.METHODS or zoo_folder(model)
    return None if is_named else load_model(str(model), None)


def input_size(model: PathLike | None = None) -> tuple[int, int]:
    """The (height, width) that `model` takes. Image files loaded at this size reach it just as a user's frames do."""
    if str(model).lower() in classical.METHODS:
        return classical.THUMBNAIL_SIZE
    # The default weight sets share one architecture.
    name = choose_model(model, has_camera=True)
    folder = zoo_folder(name)
    return load_model(folder / file_name("tflite") if folder else name, None).input_size


def _estimate(estimator: Estimator, image: np.ndarray, finished: bool) -> Estimate:
    image = image.astype(np.float32)
    return estimator(linear_to_srgb(image), encoding="srgb") if finished else estimator(image, 0, encoding="linear")
