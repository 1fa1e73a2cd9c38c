"""What the training loop needs to know about an architecture."""

from collections.abc import Callable
from dataclasses import dataclass

import keras
import numpy as np

from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.training.recipe import Recipe, Stage
from cc_sdk.training.working_scenes import WorkingScenes

# 32 thumbnails at a time, but one full-size image, whose patches alone take gigabytes.
_PIXELS_PER_BATCH = 32 * 64 * 64


@dataclass(frozen=True)
class Task:
    """One stage's learning problem."""

    model: keras.Model
    """The network, or a model that shares its weights, such as its patch estimator."""
    draw_batch: Callable[[np.random.Generator], tuple[np.ndarray, ...]]
    """Inputs for `model`, unit-length labels and perhaps their weights. It keeps no state, so a resumed run repeats."""
    agreement: float = 0.0
    """If not 0, a batch ends with unlabelled twins of its first frames, and this weighs how far they disagree."""
    objective: keras.Model | None = None
    """A model with a loss of its own, where the labels are not one light for each frame."""


def predict(network: keras.Model, images: np.ndarray) -> dict[str, np.ndarray]:
    """A network's outputs by name."""
    outputs = network.predict_on_batch(images)
    return outputs if isinstance(outputs, dict) else {"illuminant": outputs}


def predict_scenes(network: keras.Model, scenes: WorkingScenes) -> dict[str, np.ndarray]:
    """A network's outputs for whole scenes, a few at a time."""
    size = network.input_shape[1:3]
    per_batch = max(_PIXELS_PER_BATCH // (size[0] * size[1]), 1)
    batches = np.array_split(np.arange(len(scenes)), -(-len(scenes) // per_batch))
    parts = [predict(network, scenes.images(batch, size)) for batch in batches]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def scene_errors_deg(network: keras.Model, scenes: WorkingScenes) -> np.ndarray:
    """A network's recovery error on each scene, in the scene's own camera RGB."""
    return scenes.error_in_camera_deg(predict_scenes(network, scenes)["illuminant"])


@dataclass(frozen=True)
class Method:
    """An architecture and the way it is trained."""

    build: Callable[[Recipe, str], keras.Model]
    """The network for a recipe. The second argument is the Keras dtype policy of its heavy layers."""
    task: Callable[[keras.Model, Recipe, Stage, WorkingScenes], Task]
    prepare_validation: Callable[[Recipe, WorkingScenes], WorkingScenes] = lambda recipe, scenes: scenes
    calibrate: Callable[[keras.Model, Recipe, WorkingScenes], None] = lambda network, recipe, validation: None
    """Adjusts the trained network on validation scenes."""
    errors_deg: Callable[[keras.Model, WorkingScenes], np.ndarray] = scene_errors_deg
    """Each scene's error, whose mean chooses the weights."""
    describe: Callable[[ModelRecord], ModelRecord] = lambda record: record
    """Adds to a record what only the architecture knows, such as its input or the data that it brings along."""
