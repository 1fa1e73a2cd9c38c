"""How chromanet is built from a recipe, fed and calibrated."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

import keras
import numpy as np
from msgspec import Meta

from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.networks.chromanet.ensemble import build_chromanet_views, members_of
from cc_sdk.networks.chromanet.network import build_chromanet
from cc_sdk.networks.chromanet.photograph import build_chromanet_photo, in_typical_camera
from cc_sdk.networks.stored.chromanet_conv import build_chromanet_conv
from cc_sdk.networks.stored.chromanet_points import build_chromanet_points
from cc_sdk.training.augmentation import Augmentation, Augmenter
from cc_sdk.training.batches import draw_batch, draw_mixed_batch
from cc_sdk.training.losses import Objective
from cc_sdk.training.method import Method, Task, predict_scenes
from cc_sdk.training.photographs.pictures import Photographer, Photographs, draw_photographs
from cc_sdk.training.recipe import Count, NonNegative, Options, Recipe, Stage, read_options
from cc_sdk.training.working_scenes import WorkingScenes

# The average INTEL-TAU light in the reference space, which is also typical of other sensors.
_TYPICAL_RAW_LIGHT = (0.5, 1.0, 0.53)
_RENDERINGS_PER_SCENE = 3
_UNCHANGED_SCENES = Augmentation(
    paste=0,
    paint=0,
    skylight=0,
    single_color=0,
    contrast=0,
    light_transfer=0,
    light_mixing=0,
    degradation=0,
    close_up_photographs=0,
    daylight_mixing=0,
    lamps=0,
    real_photographs=0,
)


class Network(Options, frozen=True, kw_only=True):
    """The `[network]` table of a recipe for any of the chromanet architectures."""

    side: Annotated[int, Meta(ge=16, multiple_of=8)] = 48
    """The input's height and width."""
    widths: tuple[Count, Count, Count] = (32, 64, 64)
    """The number of channels for each block of 2 x 2 pixels, for each cell, and for the global context."""
    texture: bool = True
    """False leaves only each block's own colour as its features."""
    members: Count = 1
    """For `chromanet_views`: the number of networks in the ensemble. Each has its own loss."""
    unseen_error_deg: NonNegative = 0.0
    """An allowance for an unseen camera's profile, added in quadrature to each validation error. With 20 or more
    validation scenes, the expected error is calibrated to the mean of the results."""


def _build(builder: Callable[..., keras.Model], recipe: Recipe, dtype: str) -> keras.Model:
    options = read_options(recipe.network, Network, "network")
    typical_light = (1.0, 1.0, 1.0) if recipe.space == "srgb" else _TYPICAL_RAW_LIGHT
    return builder(options.side, options.widths, typical_light, options.texture, dtype)


def _build_views(recipe: Recipe, dtype: str) -> keras.Model:
    count = read_options(recipe.network, Network, "network").members
    return build_chromanet_views([_build(build_chromanet, recipe, dtype) for _ in range(count)])


def _task(network: keras.Model, recipe: Recipe, stage: Stage, scenes: WorkingScenes) -> Task:
    options = read_options(recipe.augmentation, Augmentation, "augmentation")
    if members := members_of(network):
        # Each learns by itself, from single views.
        view = keras.Input(members[0].input_shape[1:])
        network = keras.Model(view, {member.name: member(view) for member in members})
    augmenter = Augmenter(scenes, options, recipe.space, network.input_shape[1])
    agreement = options.agreement if stage.name == "steady" else 0.0
    draw = partial(draw_batch, augmenter)
    if options.undescribed_photographs and recipe.space == "any":
        draw = partial(draw_mixed_batch, augmenter, Photographer(scenes, Photographs(), augmenter.side))
    return Task(network, partial(draw, stage.batch_size, bool(agreement)), agreement)


def _prepare_validation(recipe: Recipe, scenes: WorkingScenes) -> WorkingScenes:
    """Weights for any sensor, or for photographs, are validated on fixed simulations of those."""
    if recipe.space not in ("any", "srgb") or scenes.scenes.finished:
        return scenes
    augmenter = Augmenter(
        scenes, _UNCHANGED_SCENES, recipe.space, read_options(recipe.network, Network, "network").side
    )
    rng = np.random.default_rng(0)
    indices = np.tile(np.arange(len(scenes)), _RENDERINGS_PER_SCENE)
    parts = [augmenter.render(rng, part) for part in np.array_split(indices, -(-len(indices) // 64))]
    images, labels = (np.concatenate(column) for column in zip(*parts, strict=True))
    return WorkingScenes(replace(scenes.scenes.select(indices), images=images, illuminants=labels), {})


def _build_photo(recipe: Recipe, dtype: str) -> keras.Model:
    options = read_options(recipe.network, Network, "network")
    return build_chromanet_photo(options.side, options.widths, dtype)


def _photo_task(network: keras.Model, recipe: Recipe, stage: Stage, scenes: WorkingScenes) -> Task:
    options = read_options(recipe.augmentation, Photographs, "augmentation")
    photographer = Photographer(scenes, options, network.input_shape[1])
    objective = Objective(network, options.agreement * bool(options.jpeg), in_typical_camera)
    return Task(network, partial(draw_photographs, photographer, stage.batch_size), objective=objective)


def _photograph_validation(recipe: Recipe, scenes: WorkingScenes) -> WorkingScenes:
    if scenes.scenes.finished:
        return scenes
    photographer = Photographer(scenes, Photographs(), read_options(recipe.network, Network, "network").side)
    rng, indices = np.random.default_rng(0), np.tile(np.arange(len(scenes)), _RENDERINGS_PER_SCENE)
    pictures = [photographer.picture_of(rng, index) for index in indices]
    images = np.array([photographer.thumbnail(picture.codes) for picture in pictures])
    labels = np.array([picture.mid_grey for picture in pictures], np.float32)
    return WorkingScenes(replace(scenes.scenes.select(indices), images=images, illuminants=labels), {})


def _calibrate(network: keras.Model, recipe: Recipe, validation: WorkingScenes) -> None:
    """Scale the expected error to the validation scenes' mean error, and what an unseen camera adds to it."""
    outputs = predict_scenes(network, validation)
    unseen = read_options(recipe.network, Network, "network").unseen_error_deg
    true_mean = np.hypot(validation.error_in_camera_deg(outputs["illuminant"]), unseen).mean()
    for member in members_of(network) or [network]:
        scale = member.get_layer("expected_error").scale
        scale.assign(scale * float(true_mean / outputs["expected_error_deg"].mean()))


CHROMANET = Method(partial(_build, build_chromanet), _task, _prepare_validation, _calibrate)
CHROMANET_VIEWS = replace(CHROMANET, build=_build_views)
CHROMANET_POINTS = replace(CHROMANET, build=partial(_build, build_chromanet_points))
CHROMANET_CONV = replace(CHROMANET, build=partial(_build, build_chromanet_conv))
CHROMANET_PHOTO = Method(
    _build_photo, _photo_task, _photograph_validation, _calibrate, describe=ModelRecord.seeing_clipped
)
