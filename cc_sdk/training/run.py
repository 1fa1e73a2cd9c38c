"""From a recipe and labelled scenes to a saved network: what `cc-sdk train` does."""

from collections.abc import Sequence
from dataclasses import replace as with_fields
from pathlib import Path

import keras
import numpy as np
from msgspec.structs import replace

from cc_sdk.datasets import Scenes, check_no_leak, scene_cameras
from cc_sdk.datasets.labels import refuse_problems
from cc_sdk.datasets.readers.intel_tau import is_intel_tau
from cc_sdk.errors import CCError
from cc_sdk.frames import Frame, make_thumbnail
from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.networks.chromanet.color_features import ColorFeatures
from cc_sdk.networks.chromanet.ensemble import Views
from cc_sdk.networks.chromanet.photograph import UndoRendering
from cc_sdk.networks.saving import load_network, save_network
from cc_sdk.networks.stored.chromanet_conv import ChromaFeatures
from cc_sdk.networks.stored.point_features import PointFeatures
from cc_sdk.training.checkpoint import CHECKPOINT_FILE, Checkpoint
from cc_sdk.training.loop import scenes_digest, train
from cc_sdk.training.method import Method, scene_errors_deg
from cc_sdk.training.recipe import Recipe
from cc_sdk.training.registry import method_for
from cc_sdk.training.working_scenes import WorkingScenes

NETWORK_FILE = "network.keras"
# Each, by a layer that gives it away.
_CHROMANETS = {
    "chromanet_photo": UndoRendering,
    "chromanet": ColorFeatures,
    "chromanet_views": Views,
    "chromanet_points": PointFeatures,
    "chromanet_conv": ChromaFeatures,
}
# The mean error of fewer scenes says less about the next frame's than the network's own guess does.
_FEWEST_TO_CALIBRATE = 20
_INTEL_TAU, _INTEL_TAU_LICENCE = "INTEL-TAU (Laakom, Raitoharju, Nikkanen, Iosifidis and Gabbouj)", "CC BY-SA 4.0"


def train_network(
    recipe: Recipe,
    training: Scenes,
    validation: Scenes,
    folder: Path,
    held_out: Scenes | None = None,
    bfloat16: bool = False,
    photographs: Sequence[np.ndarray] = (),
) -> tuple[dict[str, float], dict[str, float]]:
    """Write `folder/network.keras`, named after the folder.

    Returns its mean errors in degrees by set and camera, and those of the starting weights if it was fine-tuned.
    """
    if (folder / NETWORK_FILE).exists() and not (folder / CHECKPOINT_FILE).exists():
        raise CCError(
            f"A run replaces no network but its own. Received: {folder}, with {NETWORK_FILE} and no checkpoint in it. "
            "Train into another folder."
        )
    measured = {"validation": validation} | ({} if held_out is None else {"held out": held_out})
    for other in measured.values():
        check_no_leak(training, other)
    if held_out is not None:
        check_no_leak(validation, held_out)
    recipe = replace(recipe, space=_space_for(recipe, [training, *measured.values()]))
    start = None
    if recipe.start_from is not None:
        starting_network, start = load_network(recipe.start_from)
        recipe = _for_starting_weights(recipe, starting_network, start, folder / CHECKPOINT_FILE)
    record = ModelRecord(folder.resolve().name, recipe.space, *_provenance(training, len(photographs), start))
    method = method_for(recipe.architecture)
    record = method.describe(record)
    working = {name: method.prepare_validation(recipe, _working(recipe, scenes)) for name, scenes in measured.items()}

    learned_from = with_fields(_working(recipe, training), photographs=photographs)
    run = train(recipe, learned_from, {"validation": working["validation"]}, folder, bfloat16)
    network = run.network("validation")
    if len(validation) >= _FEWEST_TO_CALIBRATE:
        method.calibrate(network, recipe, working["validation"])
    save_network(network, record, folder / NETWORK_FILE)

    if held_out is not None and recipe.space != "srgb" and method.errors_deg is scene_errors_deg:
        working["held out"] = _working(recipe, _as_estimated(held_out, network))
    after = _mean_errors(method, network, working)
    if start is None:
        return after, {}
    network.set_weights(starting_network.get_weights())
    return after, _mean_errors(method, network, working)


def has_other_scenes(folder: Path, training: Scenes, validation: Scenes) -> bool:
    """Whether `folder` holds a run that was begun on other scenes than these."""
    if not (folder / CHECKPOINT_FILE).exists():
        return False
    checkpoint = Checkpoint.load(folder / CHECKPOINT_FILE)
    recipe, run = checkpoint.recipe, checkpoint.run
    if recipe.space != _space_for(recipe, [training, validation]):
        return True
    chooser = method_for(recipe.architecture).prepare_validation(recipe, _working(recipe, validation))
    return (run["training"], run["validation"]) != (
        scenes_digest(_working(recipe, training)),
        {"validation": scenes_digest(chooser)},
    )


def _as_estimated(scenes: Scenes, network: keras.Model) -> Scenes:
    """The scenes as an `Estimator` shrinks them. Training's quicker way blends masked pixels in."""
    frames = (
        Frame(image.astype(np.float32), black_level=0, encoding="linear", check_pixels=False) for image in scenes.images
    )
    return with_fields(
        scenes, images=np.array([make_thumbnail(each, network.input_shape[1:3]).pixels for each in frames])
    )


def _mean_errors(method: Method, network: keras.Model, working: dict[str, WorkingScenes]) -> dict[str, float]:
    means = {}
    for name, scenes in working.items():
        errors, cameras = method.errors_deg(network, scenes), scenes.scenes.cameras
        means[name] = float(errors.mean())
        if len(each := np.unique(cameras)) > 1:
            means |= {f"{name}, {camera}": float(errors[cameras == camera].mean()) for camera in each}
    return means


def _space_for(recipe: Recipe, parts: list[Scenes]) -> str:
    """The recipe's colour space if the data can be taken there; else the data's own."""
    if len({scenes.finished for scenes in parts}) > 1:
        raise CCError("Training and validation scenes must be all linear or all finished photographs.")
    if parts[0].finished:
        return "srgb"
    if recipe.space == "srgb" and recipe.architecture not in _CHROMANETS:
        raise CCError(f"Only chromanet renders raw scenes to photographs. Received: {recipe.architecture}.")
    if recipe.space != "srgb" and recipe.architecture == "chromanet_photo":
        raise CCError(f'chromanet_photo is for photographs, and needs space="srgb". Received: space={recipe.space}.')
    cameras = {name: camera for scenes in parts for name, camera in scene_cameras(scenes).items()}
    unknown = [name for name, camera in cameras.items() if camera is None]
    if recipe.space == "native" or not unknown:
        return recipe.space
    if len(cameras) == 1 and recipe.space != "srgb":
        return "native"
    raise CCError(
        f"Each camera needs a profile, to bring its images into one colour space. Received: none for {unknown}. "
        "Name profiles in the camera column or with --camera, or take the images as they are with --set space=native."
    )


def _working(recipe: Recipe, scenes: Scenes) -> WorkingScenes:
    if recipe.space == "native" or scenes.finished:
        return WorkingScenes(scenes, {})
    for camera in scene_cameras(scenes).values():
        if camera and camera.problem:
            raise CCError(camera.problem)
    working = WorkingScenes.in_reference_space(scenes)
    refuse_problems(
        "A label must be a light that its camera's profile can convert.",
        [f"{name} converts to a negative colour" for name in scenes.names[working.illuminants.min(axis=1) <= 0]],
        "Check these labels and the profile, or take the images as they are with --set space=native.",
    )
    return working


def _for_starting_weights(recipe: Recipe, network: keras.Model, start: ModelRecord, checkpoint: Path) -> Recipe:
    """A chromanet recipe fine-tunes any of the trunks: the one that its weights have."""
    if recipe.architecture not in _CHROMANETS:
        return recipe
    is_for_photographs = recipe.space == "srgb"
    if (start.space == "srgb") != is_for_photographs:
        kind, remedy = ("finished photographs", "chromanet_srgb") if is_for_photographs else ("raw images", "chromanet")
        raise CCError(
            f"Fine-tuning for {kind} starts from weights for {kind}. "
            f"Received: start_from={recipe.start_from}. Use --from {remedy}."
        )
    kinds = {type(layer) for layer in network.layers}
    found = next((name for name, kind in _CHROMANETS.items() if kind in kinds), recipe.architecture)
    architecture = Checkpoint.load(checkpoint).recipe.architecture if checkpoint.exists() else found
    if (architecture == "chromanet_photo") != (recipe.architecture == "chromanet_photo"):
        # Its options mean nothing to the other architectures, nor theirs to it.
        recipe = replace(recipe, network={}, augmentation={})
    return replace(recipe, architecture=architecture)


def _provenance(scenes: Scenes, photograph_count: int, start: ModelRecord | None) -> tuple[str, str]:
    """The training data and the licence that the weights take from it."""
    public = sum(map(is_intel_tau, scenes.names))
    other = len(scenes) - public
    parts = {_INTEL_TAU: public, f"{other} images given by the user": other}
    parts[f"{photograph_count} unlabelled photographs"] = photograph_count
    data = " and ".join(part for part, count in parts.items() if count)
    licence = _INTEL_TAU_LICENCE if public else start.licence if start else "not stated"
    return f"{start.training_data}, then {data}" if start and start.training_data != data else data, licence
