"""cc-sdk train"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from cc_sdk.cli.frame_options import reading_options
from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.datasets import Scenes, load_scenes, split_validation
from cc_sdk.errors import CCError

_DATA = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("recipe_source", metavar="RECIPE")
@click.option("--data", multiple=True, required=True, type=_DATA, help="Labelled images. May be repeated.")
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The run's folder."
)
@click.option("--validation", multiple=True, type=_DATA, help="Chooses the weights. [default: a tenth of the data]")
@click.option("--hold-out", type=float, metavar="FRACTION", help="Set this share aside first, and report its error.")
@click.option("--camera", help="The profile for data from one camera. [default: those that the data names]")
@click.option("--without-camera", "left_out", multiple=True, help="Leave this camera's scenes out altogether.")
@click.option("--from", "start_from", metavar="MODEL", help="Fine-tune a zoo model or a .keras file.")
@click.option("--steps", type=click.IntRange(1), help="Steps in each stage. [default: the recipe's]")
@click.option("--seed", type=click.IntRange(0), help="[default: the recipe's]")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Such as augmentation.paste=0.")
@click.option("--bfloat16", is_flag=True, help="Faster on processors with bfloat16 arithmetic, and far slower without.")
@reading_options
def command(
    recipe_source: str,
    data: Sequence[Path],
    output: Path,
    validation: Sequence[Path],
    hold_out: float | None,
    camera: str | None,
    left_out: Sequence[str],
    start_from: str | None,
    steps: int | None,
    seed: int | None,
    overrides: Sequence[str],
    bfloat16: bool,
    **reading: Any,
) -> None:
    """Train a network into OUTPUT/network.keras. Run the same command again to resume.

    RECIPE is a zoo model's name or a TOML file.
    """
    require_train_extra("Training")
    from cc_sdk.training.recipe import for_fine_tuning, load_recipe, with_overrides

    recipe = load_recipe(recipe_source)
    if start_from:
        recipe = for_fine_tuning(recipe, start_from)
    changes = [f"stages.{place}.steps={steps}" for place in range(len(recipe.stages)) if steps]
    recipe = with_overrides(recipe, [*changes, *([] if seed is None else [f"seed={seed}"]), *overrides])
    reading["frame_size"] = reading.pop("size")

    def load(paths: Sequence[Path]) -> Scenes:
        return Scenes.join([load_scenes(path, recipe.image_size, camera, **reading) for path in paths])

    scenes, held_out = _without(load(data), left_out), None
    if hold_out is not None:
        scenes, held_out = split_validation(scenes, hold_out, seed=1)
    if validation:
        training, chooser = scenes.select(scenes.subsets != "test"), load(validation)
    else:
        training, chooser = split_validation(scenes)
    click.echo(f"Training on {len(training)} images, validating on {len(chooser)}.", err=True)

    from cc_sdk.training.run import NETWORK_FILE, train_network

    for name, error in train_network(recipe, training, chooser, output, held_out, bfloat16).items():
        click.echo(f"Mean error ({name}): {error:.2f} deg")
    click.echo(f"Wrote {output / NETWORK_FILE}")


def _without(scenes: Scenes, cameras: Sequence[str]) -> Scenes:
    names, unwanted = np.char.lower(scenes.cameras), [camera.lower() for camera in cameras]
    if unknown := set(unwanted) - set(names):
        raise CCError(f"The data's cameras are {', '.join(np.unique(scenes.cameras))}. Received: {sorted(unknown)}.")
    return scenes.select(~np.isin(names, unwanted)) if unwanted else scenes
