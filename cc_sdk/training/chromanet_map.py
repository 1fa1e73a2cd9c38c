"""How the light map's network is built from a recipe, fed and scored."""

from functools import partial
from typing import Any

import cv2
import keras
import numpy as np
from keras import ops

from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.networks.chromanet.light_map import TWO_LIGHTS, build_chromanet_map
from cc_sdk.networks.chromanet.log_chroma import image_mean
from cc_sdk.networks.chromanet.map_finishing import lights_at
from cc_sdk.networks.saving import load_network
from cc_sdk.training.augmentation import Augmenter
from cc_sdk.training.losses import unit_distance
from cc_sdk.training.method import Method, Task
from cc_sdk.training.mixed_scenes import Mixing, mixed_scenes
from cc_sdk.training.recipe import Count, Options, Recipe, Stage, read_options
from cc_sdk.training.working_scenes import WorkingScenes

_VERDICT_WEIGHT = 0.01
# In radians: a scene counts as mixed once its lights lie this far from their mean, on average.
_MIXED_SPREAD = 0.025
_VALIDATION_BATCH = 32


class Network(Options, frozen=True, kw_only=True):
    """A recipe's `[network]` table."""

    estimator: str = "chromanet"
    widths: tuple[Count, Count, Count] = (24, 32, 48)


class MapObjective(keras.Model):
    """The map's mean error over the points that are present, and the verdict on whether the light is mixed."""

    def __init__(self, model: keras.Model) -> None:
        super().__init__()
        self.model = model

    def call(self, inputs: Any, training: bool = False) -> Any:
        return self.model(inputs, training=training)

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        weights = (y_pred["present"] + 0.01) / image_mean(y_pred["present"] + 0.01)
        lights = lights_at(y_pred, y_pred["share"])
        lights = lights * ops.rsqrt(ops.sum(lights * lights, axis=-1, keepdims=True))
        error = ops.mean(unit_distance(y, lights) * weights[..., 0])
        spread = image_mean(unit_distance(y, image_mean(y * weights))[..., None] * weights)
        is_mixed = ops.clip(2 * spread / _MIXED_SPREAD - 1, 0, 1)
        return error + _VERDICT_WEIGHT * ops.mean(ops.binary_crossentropy(is_mixed, y_pred["mixed"], from_logits=True))


def _build(recipe: Recipe, dtype: str) -> keras.Model:
    options = read_options(recipe.network, Network, "network")
    if recipe.space != "reference":
        raise CCError(f"A light map learns from raw scenes with camera profiles. Received: space={recipe.space}.")
    return build_chromanet_map(load_network(options.estimator)[0], options.widths, dtype)


def _batch(augmenter: Augmenter, options: Mixing, size: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    images, lights = mixed_scenes(rng, augmenter, options, rng.choice(len(augmenter.odds), size, p=augmenter.odds))
    halved = cv2.resize(np.concatenate(lights), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    halved = halved / np.sqrt(cv2.transform(halved * halved, np.ones((3, 3))))
    return images, halved.reshape(size, -1, *halved.shape[1:])


def _task(network: keras.Model, recipe: Recipe, stage: Stage, scenes: WorkingScenes) -> Task:
    options = read_options(recipe.augmentation, Mixing, "augmentation")
    augmenter = Augmenter(scenes, options, recipe.space, network.input_shape[1])
    trained = network.get_layer(TWO_LIGHTS)
    return Task(trained, partial(_batch, augmenter, options, stage.batch_size), objective=MapObjective(trained))


def _errors_deg(network: keras.Model, scenes: WorkingScenes) -> np.ndarray:
    """Each scene's mean error per pixel, relit in a way that is the same every time."""
    rng, options, errors = np.random.default_rng(0), Mixing(), []
    augmenter = Augmenter(scenes, options, "reference", network.input_shape[1])
    for indices in np.array_split(np.arange(len(scenes)), -(-len(scenes) // _VALIDATION_BATCH)):
        images, lights = mixed_scenes(rng, augmenter, options, indices)
        angles = angle_deg(network.predict_on_batch(images)["light_map"], lights)
        errors.append(np.average(angles, (1, 2), images.any(axis=-1) + 1e-6))
    return np.concatenate(errors)


CHROMANET_MAP = Method(_build, _task, errors_deg=_errors_deg)
