"""Training the pooling networks, with light transfer and patch fusion."""

from functools import partial

import keras
import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.networks.published.mixed_pooling import CELL_SIDE, FILTER_SIDE, build_pooling_network
from cc_sdk.training.method import Method, Task, predict_scenes
from cc_sdk.training.published.light_transfer import draw_lights
from cc_sdk.training.recipe import Count, Options, Recipe, Share, Stage, read_options
from cc_sdk.training.working_scenes import WorkingScenes


class NetworkOptions(Options, frozen=True, kw_only=True):
    working_size: tuple[Count, Count] = (120, 180)
    hidden: tuple[Count, Count] = (64, 32)
    patch_cells: tuple[Count, Count] | None = None
    """Turns on patch fusion: the height and width of a patch, in pooling cells of 20 pixels."""


class AugmentationOptions(Options, frozen=True, kw_only=True):
    light_transfer: Share = 0.0


def _build(recipe: Recipe, dtype: str, *, minkowski: bool, filters: bool) -> keras.Model:
    """Always float32: bfloat16 is no faster on so few channels."""
    options = read_options(recipe.network, NetworkOptions, "network")
    needed = np.multiply(options.patch_cells or (1, 1), CELL_SIDE) + (FILTER_SIDE - 1 if filters else 0)
    if (options.working_size < needed).any():
        raise CCError(
            f"A patch must fit in the working image, which takes {needed.tolist()} pixels. "
            f"Received: network.working_size={options.working_size}, network.patch_cells={options.patch_cells}."
        )
    return build_pooling_network(
        recipe.image_size,
        options.working_size,
        minkowski=minkowski,
        filters=filters,
        hidden=options.hidden,
        patch_cells=options.patch_cells,
    )


def _task(network: keras.Model, recipe: Recipe, stage: Stage, scenes: WorkingScenes, *, filters: bool) -> Task:
    share = read_options(recipe.augmentation, AugmentationOptions, "augmentation").light_transfer
    start = network.input if filters else network.get_layer("cells").output
    # Without filters nothing is learned before the pooling, and light transfer commutes with it: pool only once.
    cells = None if filters else predict_scenes(keras.Model(network.input, {"cells": start}), scenes)["cells"]

    def draw_batch(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        # A batch larger than the set repeats scenes, which is of use only under other lights.
        count = stage.batch_size if share else min(stage.batch_size, len(scenes))
        indices = np.resize(rng.permutation(len(scenes)), count)
        labels, gains = draw_lights(rng, scenes.illuminants, indices, share)
        inputs = scenes.images(indices, recipe.image_size) if cells is None else cells[indices]
        return inputs * np.tile(gains, inputs.shape[-1] // 3), labels[:, None]

    # Each patch is fitted to the label by itself; they are fused only at test time.
    return Task(keras.Model(start, network.get_layer("fusion").input), draw_batch)


def _method(*, minkowski: bool, filters: bool) -> Method:
    return Method(partial(_build, minkowski=minkowski, filters=filters), partial(_task, filters=filters))


MAX_POOLING = _method(minkowski=False, filters=False)
MIXED_POOLING = _method(minkowski=True, filters=False)
MIXED_POOLING_CONV = _method(minkowski=True, filters=True)
