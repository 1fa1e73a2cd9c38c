"""How chromanet_pi is built and fed. It starts as a copy of chromanet that ignores lux."""

from dataclasses import replace
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from cc_sdk.datasets.store import locate
from cc_sdk.errors import CCError
from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.networks.chromanet.color_features import ColorFeatures
from cc_sdk.networks.chromanet.zones import build_chromanet_pi, with_lux_input
from cc_sdk.networks.saving import load_network
from cc_sdk.training.chromanet import CHROMANET, Network
from cc_sdk.training.losses import Objective
from cc_sdk.training.method import Task
from cc_sdk.training.raspberry_pi.batches import ZoneBatches, Zones
from cc_sdk.training.raspberry_pi.frames import load_frames
from cc_sdk.training.recipe import Recipe, Stage, read_options
from cc_sdk.training.working_scenes import WorkingScenes

# Along the curve of whites in the reference space, which puts both kinds of label on one scale.
_RADIANS_PER_MIRED = 0.0018
_FRAMES = "the frames of raspberrypi/awb_nn (Raspberry Pi, BSD-3-Clause)"


class ZoneObjective(Objective):
    """chromanet's loss on the scenes, and the error in mired on the frames that follow them."""

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        scenes, frames = y["lights"].shape[0], y["offset"].shape[0]
        scene_loss = super().compute_loss(x, y["lights"], y_pred)
        lights = y_pred["illuminant"][scenes:]
        mired = ops.sum(lights * y["offset"], axis=-1) / ops.sum(lights * y["green"], axis=-1)
        mired = ops.minimum(ops.maximum(mired, y["limits"][:, 0]), y["limits"][:, 1])
        return (scenes * scene_loss + _RADIANS_PER_MIRED * ops.sum(ops.abs(mired))) / (scenes + frames)


def _build(recipe: Recipe, dtype: str) -> keras.Model:
    options, (source, _) = read_options(recipe.network, Network, "network"), load_network("chromanet")
    if (recipe.space, options.widths, options.texture) != ("reference", Network().widths, True):
        raise CCError(
            "chromanet_pi has chromanet's layers, and needs scenes from cameras with profiles. "
            f"Received: space={recipe.space}, network={recipe.network}."
        )
    red, green, blue = next(layer.typical_light for layer in source.layers if isinstance(layer, ColorFeatures))
    network = build_chromanet_pi(options.side, options.widths, (red, green, blue), dtype)
    for layer in network.layers:
        learned = source.get_layer(layer.name).get_weights() if layer.weights else []
        for weight, values in zip(layer.weights, learned, strict=True):
            extended = np.zeros(weight.shape, np.float32)
            extended[tuple(map(slice, np.shape(values)))] = values
            weight.assign(extended)
    return network


def _task(network: keras.Model, recipe: Recipe, stage: Stage, scenes: WorkingScenes) -> Task:
    options = read_options(recipe.augmentation, Zones, "augmentation")
    frames = load_frames(locate(options.frames, ["raspberry_pi"]))
    batches, model = ZoneBatches(scenes, frames, options, network.input_shape[1]), with_lux_input(network)
    return Task(model, partial(batches.draw, stage.batch_size), objective=ZoneObjective(model, 0))  # type: ignore[arg-type]


def _describe(record: ModelRecord) -> ModelRecord:
    start = load_network("chromanet")[1]
    data = record.training_data
    if _FRAMES not in data:
        earlier = "" if data.startswith(start.training_data) else f"{start.training_data}, then "
        data = f"{earlier}{data} and {_FRAMES}"
    return replace(record, training_data=data, licence=start.licence)


CHROMANET_PI = replace(CHROMANET, build=_build, task=_task, describe=_describe)
