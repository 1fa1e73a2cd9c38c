"""cc-sdk train"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from cc_sdk.cli.frame_options import reading_options
from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.datasets import Scenes, load_scenes, split_validation
from cc_sdk.datasets.store import locate
from cc_sdk.errors import CCError

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_DATA = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("recipe_source", metavar="RECIPE")
@click.option(
    "--data", multiple=True, required=True, type=_DATA, help="Labelled images, or a set's name. May be repeated."
)
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The run's folder."
)
@click.option("--validation", multiple=True, type=_DATA, help="Chooses the weights. [default: a tenth of the data]")
@click.option(
    "--photographs",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda context, option, path: path and _FOLDER.convert(locate(path, ["photographs"]), option, context),
    help="A folder of unlabelled sRGB pictures for chromanet, or the set `photographs`. One in four is kept aside.",
)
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
    photographs: Path | None,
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

    RECIPE is a zoo model's name, a TOML file, or the folder of a run, which keeps its recipe.
    """
    require_train_extra("Training")
    from cc_sdk.training.recipe import with_overrides
    from cc_sdk.training.recipe_choice import choose_recipe

    recipe = choose_recipe(recipe_source, start_from, overrides)
    changes = [f"stages.{place}.steps={steps}" for place in range(len(recipe.stages)) if steps]
    recipe = with_overrides(recipe, [*changes, *([] if seed is None else [f"seed={seed}"]), *overrides])
    reading["frame_size"] = reading.pop("size")

    def load(paths: Sequence[Path]) -> Scenes:
        return Scenes.join([load_scenes(path, recipe.image_size, camera, **reading) for path in paths])

    training, chooser, held_out = _split(load(data), load(validation) if validation else None, hold_out, left_out)
    click.echo(f"Training on {len(training)} images, validating on {len(chooser)}.", err=True)

    from cc_sdk.training.run import NETWORK_FILE, train_network
    from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs

    pictures = [read_photograph(path) for path in split_photographs(photographs)[0]] if photographs else []
    for name, error in train_network(recipe, training, chooser, output, held_out, bfloat16, pictures).items():
        click.echo(f"Mean error ({name}): {error:.2f} deg")
    click.echo(f"Wrote {output / NETWORK_FILE}")


def _split(
    scenes: Scenes, given: Scenes | None, hold_out: float | None, left_out: Sequence[str]
) -> tuple[Scenes, Scenes, Scenes | None]:
    """(training, validation, held out). Rows marked validation or test are never trained on, and test never chooses."""
    cameras = np.unique([name for part in (scenes, given) if part is not None for name in part.cameras])
    unwanted = [camera.lower() for camera in left_out]
    if unknown := set(unwanted) - set(np.char.lower(cameras)):
        raise CCError(f"The data's cameras are {', '.join(cameras)}. Received: {sorted(unknown)}.")

    def usable(part: Scenes) -> Scenes:
        return part.select(~np.isin(np.char.lower(part.cameras), unwanted) & (part.subsets != "test"))

    scenes, held_out = usable(scenes), None
    is_marked = scenes.subsets == "validation"
    training, chooser = scenes.select(~is_marked), scenes.select(is_marked) if given is None else usable(given)
    if hold_out is not None:
        training, held_out = split_validation(training, hold_out, seed=1)
    if given is None and not is_marked.any():
        training, chooser = split_validation(training)
    if not (len(training) and len(chooser)):
        raise CCError(
            "Training needs scenes to learn from and scenes to validate on, outside any test subset. "
            f"Received: training={len(training)}, validation={len(chooser)}."
        )
    return training, chooser, held_out
