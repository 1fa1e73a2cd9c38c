"""cc-sdk train"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from cc_sdk.cli.frame_options import reading_options
from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.datasets import Scenes, load_scenes
from cc_sdk.datasets.store import locate
from cc_sdk.datasets.training_split import split_as_before_0_4, split_for_training

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_DATA = click.Path(path_type=Path, readable=False)
_EARLIER_SPLIT = "This run keeps the split of an earlier release, so `evaluate --split validation` is no fair test."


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
@click.option(
    "--hold-out",
    type=float,
    metavar="FRACTION",
    help="Set this share aside, and report its error. These scenes are those of `evaluate --split validation` with "
    "this --validation-fraction.",
)
@click.option("--camera", help="The profile for data from one camera. [default: those that the data names]")
@click.option("--without-camera", "left_out", multiple=True, help="Leave this camera's scenes out altogether.")
@click.option("--from", "start_from", metavar="MODEL", help="Fine-tune a shipped model or a .keras file.")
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

    RECIPE is a shipped model's name, a TOML file, or the folder of a run, which keeps its recipe.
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

    arguments = load(data), load(validation) if validation else None, hold_out, left_out
    split = split_for_training(*arguments)

    from cc_sdk.training.run import NETWORK_FILE, has_other_scenes, train_network
    from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs

    if has_other_scenes(output, split.training, split.validation):
        earlier = split_as_before_0_4(*arguments)
        if not has_other_scenes(output, earlier.training, earlier.validation):
            click.echo(f"Note: {_EARLIER_SPLIT}", err=True)
            split = earlier
    training, chooser, held_out = split
    holding = "" if held_out is None else f", holding out {len(held_out)}"
    click.echo(f"Training on {len(training)} images, validating on {len(chooser)}{holding}.", err=True)
    pictures = [read_photograph(path) for path in split_photographs(photographs)[0]] if photographs else []
    after, before = train_network(recipe, training, chooser, output, held_out, bfloat16, pictures)
    for name, error in after.items():
        start = f" (before fine-tuning: {before[name]:.2f})" if before else ""
        click.echo(f"Mean error ({name}): {error:.2f} deg{start}")
    click.echo(f"Wrote {output / NETWORK_FILE}")
