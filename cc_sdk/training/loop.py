"""The training loop that every architecture shares."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from tqdm import tqdm

from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.modelfile.zoo import zoo_folder
from cc_sdk.networks.saving import load_network
from cc_sdk.training.checkpoint import CHECKPOINT_FILE, Checkpoint
from cc_sdk.training.losses import Objective
from cc_sdk.training.method import Task
from cc_sdk.training.optimizers import make_optimizer
from cc_sdk.training.recipe import Recipe, Stage, as_table
from cc_sdk.training.registry import method_for
from cc_sdk.training.working_scenes import WorkingScenes

_PIXELS = "pixels or labels"
# Releases make slightly different thumbnails of the same files, and a run is to resume in a later one.
_THUMBNAILS_DIFFER_DEG = 0.02


@dataclass(frozen=True)
class TrainedRun:
    """A finished run."""

    recipe: Recipe
    checkpoint: Checkpoint

    def network(self, validation: str, stage: str | None = None) -> keras.Model:
        """The float32 network that did best on one validation set, in one stage (by default the last)."""
        network = method_for(self.recipe.architecture).build(self.recipe, "float32")
        network.set_weights(self.checkpoint.arrays[_best_key(stage or self.recipe.stages[-1].name, validation)])
        return network


def train(
    recipe: Recipe,
    training: WorkingScenes,
    validations: Mapping[str, WorkingScenes],
    folder: Path,
    bfloat16: bool = False,
) -> TrainedRun:
    """Run a recipe's stages, going on from the checkpoint in `folder` if there is one.

    The best weights are kept for each stage and each validation set. `bfloat16` is faster on processors that have it.
    """
    if not len(training) or not all(len(scenes) for scenes in validations.values()):
        sizes = {"training": len(training)} | {name: len(scenes) for name, scenes in validations.items()}
        raise CCError(f"Training needs scenes to learn from and scenes to validate on. Received: {sizes}.")
    path = folder / CHECKPOINT_FILE
    checkpoint = _open_checkpoint(path, _describe_run(recipe, training, validations))
    method = method_for(recipe.architecture)
    keras.utils.set_random_seed(recipe.seed)
    network = method.build(recipe, "mixed_bfloat16" if bfloat16 else "float32")
    if "weights" in checkpoint.arrays:
        network.set_weights(checkpoint.arrays["weights"])
    elif recipe.start_from:
        _copy_weights(recipe.start_from, network)
    for stage in recipe.stages[checkpoint.stage :]:
        task = method.task(network, recipe, stage, training)
        if recipe.start_from and checkpoint.step == 0:
            # The starting weights compete too, so that fine-tuning cannot end worse than it began.
            _record(checkpoint, stage, None, _mean_errors(recipe, network, validations), network.get_weights())
        _run_stage(recipe, stage, network, task, validations, checkpoint, path)
        # With several validation sets, starting from one's best would leak it into the others' results.
        if len(validations) == 1:
            network.set_weights(checkpoint.arrays[_best_key(stage.name, *validations)])
        checkpoint.stage, checkpoint.step = checkpoint.stage + 1, 0
        checkpoint.arrays |= {"weights": network.get_weights(), "optimizer": []}
        checkpoint.save(path)
    return TrainedRun(recipe, checkpoint)


def _run_stage(
    recipe: Recipe,
    stage: Stage,
    network: keras.Model,
    task: Task,
    validations: Mapping[str, WorkingScenes],
    checkpoint: Checkpoint,
    path: Path,
) -> None:
    objective, optimizer = task.objective or Objective(task.model, task.agreement), make_optimizer(stage)
    objective.compile(optimizer, jit_compile=keras.backend.backend() == "jax")
    optimizer.build(objective.trainable_variables)
    if checkpoint.step:
        optimizer.set_weights(checkpoint.arrays["optimizer"])
    with tqdm(desc=f"{recipe.name} {stage.name}", total=stage.steps, initial=checkpoint.step, mininterval=1) as bar:
        while checkpoint.step < stage.steps and not _has_stalled(checkpoint, stage):
            losses = []
            for step in range(checkpoint.step, min(checkpoint.step + stage.validate_every, stage.steps)):
                rng = np.random.default_rng([recipe.seed, checkpoint.stage, step])
                objective.reset_metrics()
                losses.append(float(objective.train_on_batch(*task.draw_batch(rng))))
                bar.update()
            errors = _mean_errors(recipe, network, validations)
            if not np.isfinite([*losses, *errors.values()]).all():
                raise CCError(f"Training diverged by step {step + 1}. Lower learning_rate={stage.learning_rate}.")
            checkpoint.step = step + 1
            _record(checkpoint, stage, float(np.mean(losses)), errors, network.get_weights())
            checkpoint.arrays["optimizer"] = [keras.ops.convert_to_numpy(v) for v in optimizer.variables]
            checkpoint.save(path)
            bar.set_postfix({name: f"{error:.2f}°" for name, error in errors.items()})


def _mean_errors(recipe: Recipe, network: keras.Model, validations: Mapping[str, WorkingScenes]) -> dict[str, float]:
    errors_deg = method_for(recipe.architecture).errors_deg
    return {name: float(errors_deg(network, scenes).mean()) for name, scenes in validations.items()}


def _record(
    checkpoint: Checkpoint, stage: Stage, loss: float | None, errors: dict[str, float], weights: list[np.ndarray]
) -> None:
    checkpoint.history.append({"stage": stage.name, "step": checkpoint.step, "loss": loss, "errors_deg": errors})
    checkpoint.arrays["weights"] = weights
    for name, waited in _validations_since_best(checkpoint, stage).items():
        if waited == 0 or stage.keep == "last":
            checkpoint.arrays[_best_key(stage.name, name)] = weights


def _validations_since_best(checkpoint: Checkpoint, stage: Stage) -> dict[str, int]:
    newest_first = [entry["errors_deg"] for entry in reversed(checkpoint.history) if entry["stage"] == stage.name]
    names = newest_first[0] if newest_first else ()
    return {name: int(np.argmin([errors[name] for errors in newest_first])) for name in names}


def _has_stalled(checkpoint: Checkpoint, stage: Stage) -> bool:
    waited = min(_validations_since_best(checkpoint, stage).values(), default=0)
    return stage.patience is not None and waited >= stage.patience


def _best_key(stage: str, validation: str) -> str:
    return f"best/{stage}/{validation}"


def _copy_weights(source: str, network: keras.Model) -> None:
    weights = load_network(source)[0].get_weights()
    if [array.shape for array in weights] != [array.shape for array in network.get_weights()]:
        own_recipe = source if zoo_folder(source) else "ITS_RUN_FOLDER"
        raise CCError(
            f"Fine-tuning needs the recipe's own architecture and sizes. Received: start_from={source}, which has "
            f"others. Use its own recipe, with the network unchanged: cc-sdk train {own_recipe} --from {source}"
        )
    network.set_weights(weights)


def _describe_run(recipe: Recipe, training: WorkingScenes, validations: Mapping[str, WorkingScenes]) -> dict[str, Any]:
    digests = {name: scenes_digest(scenes) for name, scenes in validations.items()}
    run: dict[str, Any] = {"recipe": as_table(recipe), "training": scenes_digest(training), "validation": digests}
    if training.photographs:
        run["photographs"] = [
            len(training.photographs),
            round(float(np.mean([p.mean() for p in training.photographs]))),
        ]
    if recipe.start_from and not zoo_folder(recipe.start_from):
        # By content, since a path is one machine's and its file can change.
        weights = b"".join(array.tobytes() for array in load_network(recipe.start_from)[0].get_weights())
        run["recipe"]["start_from"] = hashlib.sha256(weights).hexdigest()[:16]
    return run | {_PIXELS: [_gray_world_error(scenes) for scenes in (training, *validations.values())]}


def _gray_world_error(working: WorkingScenes) -> float:
    """It moves with levels, masks and labels, and unlike a hash not with the last digits of a resized image."""
    colors = [image.mean(axis=(0, 1), dtype=float) + 1e-9 for image in working.scenes.images]
    return round(float(angle_deg(colors, working.scenes.illuminants).mean()), 3)


def scenes_digest(working: WorkingScenes) -> str:
    # Rounded, since the last digits of a fitted matrix differ between machines.
    content = [working.scenes.names.tolist(), np.round(working.illuminants.mean(axis=0, dtype=float), 4).tolist()]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _is_same(part: str, stored: Any, given: Any) -> bool:
    if part == _PIXELS and np.shape(stored) == np.shape(given):
        return np.allclose(stored, given, rtol=0, atol=_THUMBNAILS_DIFFER_DEG)
    return stored == given


def _open_checkpoint(path: Path, run: dict[str, Any]) -> Checkpoint:
    if not path.exists():
        return Checkpoint(run)
    checkpoint = Checkpoint.load(path)
    if changed := [part for part in run if not _is_same(part, checkpoint.run.get(part), run[part])]:
        raise CCError(
            f"A run resumes only with the recipe and data that it began with. Received: {path.parent}, whose "
            f"{' and '.join(changed)} differ. Train into another folder, or give this one as the recipe."
        )
    return checkpoint
