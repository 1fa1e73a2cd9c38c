"""cc-sdk evaluate"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click
import numpy as np

from cc_sdk.cameras import CameraLike
from cc_sdk.cli.frame_options import reading_options
from cc_sdk.datasets import (
    Scenes,
    check_no_leak,
    holds_thumbnails,
    load_scenes,
    scene_cameras,
    split_fold,
    split_validation,
)
from cc_sdk.datasets.store import locate
from cc_sdk.errors import CCError
from cc_sdk.evaluation import evaluate, format_table, input_size, results_as_dict, write_report
from cc_sdk.evaluation.formatting import METRICS
from cc_sdk.evaluation.running import baked_camera

_SPLITS = ("all", "training", "validation", "test")


@click.command()
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "-m",
    "--model",
    "models",
    multiple=True,
    help="A shipped model, a classical method, an exported file, or a CSV file of your predictions with the columns "
    "image, r, g and b. Repeat it to compare. [default: the model that suits each camera]",
)
@click.option("--camera", help="The profile for a data set from one camera. [default: those that the set names]")
@click.option("--no-camera", is_flag=True, help="Give the models no profile.")
@click.option("--only-camera", "cameras", multiple=True, help="Keep only this camera's scenes. May be repeated.")
@click.option("--subset", "subsets", multiple=True, help="Keep only this subset, such as field. May be repeated.")
@click.option("--fold", type=int, help="Keep only this standard fold, from 1.")
@click.option("--split", type=click.Choice(_SPLITS, case_sensitive=False), default="all", show_default=True)
@click.option("--validation-fraction", "fraction", default=0.1, show_default=True, help="For --split.")
@click.option("--split-seed", "seed", default=0, show_default=True, help="For --split.")
@click.option("--metric", type=click.Choice(METRICS, case_sensitive=False), default="recovery", help="For the table.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON with both metrics in place of the table.")
@click.option("--per-image", is_flag=True, help="Print that JSON with each image's result in it.")
@click.option("--report", type=click.Path(path_type=Path), metavar="OUT.html", help="Also write a one-file report.")
@reading_options
def command(
    data: Sequence[Path],
    models: Sequence[str],
    camera: str | None,
    no_camera: bool,
    cameras: Sequence[str],
    subsets: Sequence[str],
    fold: int | None,
    split: str,
    fraction: float,
    seed: int,
    metric: str,
    as_json: bool,
    per_image: bool,
    report: Path | None,
    **reading: Any,
) -> None:
    """Measure angular errors on labelled images, per camera and overall.

    DATA is a folder of images with a CSV of labels, a folder or .npz file of thumbnails, or a public data set:
    its folder, or a name from `cc-sdk data list`, such as nus.
    """
    if camera and no_camera:
        raise CCError(f"Give --camera or --no-camera, not both. Received: camera={camera}.")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise CCError(f"A report's name ends in .html. Received: report={report}.")
    paths = {locate(path).resolve(): path for path in data}.values()
    reading["frame_size"] = reading.pop("size")

    @cache
    def scenes_at(size: tuple[int, int] | None, profile: CameraLike | None) -> Scenes:
        scenes = Scenes.join([load_scenes(path, size, profile, **reading) for path in paths])
        scenes = _take_split(scenes, split, fraction, seed)
        if fold is not None:
            _, scenes = split_fold(scenes, fold)
        return _keep(_keep(scenes, "cameras", cameras), "subsets", subsets)

    def scenes_for(model: str | None, size: tuple[int, int]) -> Scenes:
        scenes = scenes_at(None if as_stored else size, camera)
        if as_stored or len(set(scenes.cameras)) > 1 or any(scene_cameras(scenes).values()):
            return scenes
        # An exported file's own camera shades a mosaic, as it does in an estimate.
        baked = baked_camera(model)
        return scenes_at(size, baked) if baked and baked.shading else scenes

    # Shrinking twice would blur what a model sees: files go straight to its size, and thumbnails stay as they are.
    as_stored = all(map(holds_thumbnails, paths))
    sizes = {model: input_size(model) for model in list[str | None](models) or [None]}
    evaluations = [evaluate(scenes_for(m, size), m, not no_camera) for m, size in sizes.items()]
    if as_json or per_image:
        click.echo(json.dumps(results_as_dict(evaluations, per_image)))
    else:
        click.echo(format_table(evaluations, metric))
    if report:
        parts = [" and ".join(path.absolute().name for path in paths), *subsets]
        parts += [f"{split} split"] * (split != "all") + [f"fold {fold}"] * bool(fold) + ["no profiles"] * no_camera
        write_report(evaluations, report, f"White balance on {', '.join(parts)}")
        click.echo(f"Wrote {report}", err=True)


def _take_split(scenes: Scenes, split: str, fraction: float, seed: int) -> Scenes:
    if split == "all":
        return scenes
    if split == "test":
        others, held_out = scenes.select(scenes.subsets != "test"), _keep(scenes, "subsets", ["test"])
    else:
        others, held_out = split_validation(scenes, fraction, seed)
    check_no_leak(others, held_out)
    return others if split == "training" else held_out


def _keep(scenes: Scenes, column: str, wanted: Sequence[str]) -> Scenes:
    values = np.char.lower(getattr(scenes, column))
    for name in wanted:
        if name.lower() not in values:
            known = ", ".join(filter(None, dict.fromkeys(getattr(scenes, column)))) or "none"
            raise CCError(f"The {column} of these scenes are: {known}. Received: {name}.")
    return scenes.select(np.isin(values, [name.lower() for name in wanted])) if wanted else scenes
