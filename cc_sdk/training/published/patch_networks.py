"""Training the multi-resolution CNN and Bianco's: single patches, then their mean, then their median."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import keras
import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.networks.published import bianco_cnn, multires_cnn
from cc_sdk.networks.published.layers import Size
from cc_sdk.networks.published.patches import PATCH_ESTIMATOR, Patches, vote_over_patches
from cc_sdk.training.method import Method, Task
from cc_sdk.training.published.light_transfer import draw_lights
from cc_sdk.training.recipe import Count, Options, Recipe, Share, Stage, read_options
from cc_sdk.training.working_scenes import WorkingScenes

STAGES = ("patch", "mean", "median")


class NetworkOptions(Options, frozen=True, kw_only=True):
    working_size: tuple[Count, Count] | None = None
    """The height and width at which the first patches are cut; by default the recipe's `image_size`."""


class AugmentationOptions(Options, frozen=True, kw_only=True):
    light_transfer: Share = 0.0
    patches_per_image: Count = 1
    """In the patch stage. More than one saves reading when images are large."""


def _build(build: Callable[[Size, Size, str], keras.Model], smallest: int, recipe: Recipe, dtype: str) -> keras.Model:
    size = read_options(recipe.network, NetworkOptions, "network").working_size or recipe.image_size
    if min(size) < smallest:
        raise CCError(f"{recipe.architecture} needs {smallest} pixels a side. Received: network.working_size={size}.")
    if unknown := [stage.name for stage in recipe.stages if stage.name not in STAGES]:
        raise CCError(f"The stages of {recipe.architecture} are {', '.join(STAGES)}. Received: name={unknown[0]!r}.")
    return build(recipe.image_size, size, dtype)


@dataclass(frozen=True)
class _Batches:
    scenes: WorkingScenes
    size: Size
    options: AugmentationOptions

    def images(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        indices = rng.integers(len(self.scenes), size=count)
        labels, gains = draw_lights(rng, self.scenes.illuminants, indices, self.options.light_transfer)
        images = self.scenes.images(indices, self.size)
        return images * gains if self.options.light_transfer else images, labels

    def patches(
        self, count: int, prepare: Callable[[np.ndarray], np.ndarray], grid: Patches, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Patches from anywhere in the levels, each level as often as it occurs at test time."""
        images, labels = self.images(-(-count // self.options.patches_per_image), rng)
        images, owners = prepare(images), np.arange(count) % len(images)
        levels = rng.choice(grid.levels, count, p=np.divide(grid.counts, sum(grid.counts)))
        patches = [_random_patch(rng, images[i], level, grid.side) for i, level in zip(owners, levels, strict=True)]
        return np.array(patches), labels[owners]


def _random_patch(rng: np.random.Generator, image: np.ndarray, level: np.ndarray, side: int) -> np.ndarray:
    """A square of `image` resized to `level`. One that is mostly masked is drawn again, a few times."""
    if level[0] < image.shape[0]:
        image = cv2.resize(image, level[::-1].tolist(), interpolation=cv2.INTER_AREA)
    steps = image.shape[:2] / level
    for _ in range(4):
        top, left = (np.floor(rng.random(2) * (level - side + 1)) + 0.5) * steps - 0.5
        to_image = np.array([[steps[1], 0, left], [0, steps[0], top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(image, to_image, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        if 2 * np.count_nonzero(patch[::4, ::4, 1]) >= (side // 4) ** 2:
            break
    return patch


def _task(network: keras.Model, recipe: Recipe, stage: Stage, scenes: WorkingScenes) -> Task:
    options = read_options(recipe.augmentation, AugmentationOptions, "augmentation")
    batches = _Batches(scenes, recipe.image_size, options)
    estimator, grid = network.get_layer(PATCH_ESTIMATOR), network.get_layer("patches")
    if stage.name == "patch":
        prepare = np.asarray if grid.input is network.input else keras.Model(network.input, grid.input).predict_on_batch
        return Task(estimator, partial(batches.patches, stage.batch_size, prepare, grid))
    model = keras.Model(
        network.input, vote_over_patches(grid.input, Patches(grid.levels, grid.side), estimator, stage.name)
    )
    return Task(model, partial(batches.images, stage.batch_size))


MULTIRES_CNN = Method(partial(_build, multires_cnn.build_multires_cnn, multires_cnn.SMALLEST_SIDE), _task)
BIANCO_CNN = Method(partial(_build, bianco_cnn.build_bianco_cnn, bianco_cnn.PATCH_SIDE), _task)
