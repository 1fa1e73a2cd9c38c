"""cc-sdk balance"""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import click

from cc_sdk.cli.balanced_files import Balanced, Output, balanced_file, light_for
from cc_sdk.cli.balanced_video import WRITTEN_VIDEOS, VideoBalancer
from cc_sdk.cli.batch import Report, Task, camera_notes, describe, for_each_file, jobs_option, list_files
from cc_sdk.cli.control_options import control_options
from cc_sdk.cli.frame_options import frame_options, refuse_options_for_video
from cc_sdk.cli.light_options import LightSource, pick_option
from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import option_name
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.light_map import LightMap, checked_share
from cc_sdk.estimation.light_map_estimator import map_estimator
from cc_sdk.estimation.picking import Box
from cc_sdk.files import Inputs, partial_beside, write_streamed
from cc_sdk.frames import IMAGE_SUFFIXES
from cc_sdk.frames.readers.reading import read_source
from cc_sdk.frames.readers.video_files import VIDEO_SUFFIXES, is_video
from cc_sdk.pictures.dng_copy import has_preview
from cc_sdk.pictures.file_types import HEIC, WRITTEN_TYPES
from cc_sdk.pictures.linear_files import LINEAR_SUFFIXES

_ONLY_FOR_STILLS = ("same", "linear", "local", "side_by_side", "bit_depth")


@click.command(context_settings={"token_normalize_func": str.lower})
@frame_options
@control_options
@click.option("-o", "--output", required=True, help="A file, or a folder for several inputs.")
@click.option("--amount", default=1.0, metavar="0..1", help="The share of the cast to take out. [default: 1]")
@pick_option
@click.option("--same", is_flag=True, help="One light for all files, as a panorama or a burst needs.")
@click.option("--like", type=Path, metavar="FILE", help="Use the light of this shot, or of its --pick.")
@click.option("--speed", default=1.0, help="For a video: 0.1 follows a change of light over a second. [default: 1]")
@click.option("--linear", is_flag=True, help="Write linear data, with no colour matrix or curve: .tif, .png or .npy.")
@click.option("--local", is_flag=True, help="Balance each place for its own light, as a lamp and a window need.")
@click.option("--strength", type=float, metavar="0..1", help="With --local: 0 is one light for all. [default: 1]")
@click.option(
    "--side-by-side", is_flag=True, help="Before and after. With --local, also one light for all, and the map."
)
@click.option(
    "--format", "file_type", metavar="TYPE", help="For a folder. [default: a picture's own; jpg for raw files]"
)
@click.option("--bit-depth", type=click.Choice([8, 16]), help="[default: a photograph's own; 8 for raw data]")
@click.option("--strip-metadata", is_flag=True, help="Leave out dates, positions, names, previews and the like.")
@click.option("--overwrite", is_flag=True, help="Replace a different file of the output's name. Never an input.")
@jobs_option
def command(
    files: tuple[Path, ...],
    recursive: bool,
    camera: str | None,
    model: str | None,
    estimator: Estimator,
    output: str,
    amount: float,
    pick: Box | None,
    same: bool,
    like: Path | None,
    speed: float,
    linear: bool,
    local: bool,
    strength: float | None,
    side_by_side: bool,
    file_type: str | None,
    bit_depth: int | None,
    strip_metadata: bool,
    overwrite: bool,
    jobs: int | None,
    **reading: Any,
) -> None:
    """White-balance photographs and videos, develop raw files, or copy a DNG with a new white balance."""
    if same and like:
        raise CCError("--like gives all files the same light already, so it does not go with --same.")
    for_one_light = [
        *estimator.controls.names,
        *(name for name, given in (("pick", pick), ("same", same), ("like", like)) if given),
    ]
    strength, amount = _local_strength(local, strength, for_one_light), checked_share(amount, "amount")
    wanted = Output("", linear, side_by_side, bit_depth, strip_metadata, strength, amount)
    lights = LightSource(map_estimator(model, camera) if local else estimator, pick)
    chosen_suffix = file_type and f".{file_type.lower().lstrip('.')}"
    places = list_files(files, reading, recursive, Path(output))
    if _is_folder(output, several=len(files) > 1 or list(places) != list(files)):
        targets = _folder_targets(places, Path(output), chosen_suffix, wanted)
    else:
        targets = dict.fromkeys(places, Path(output))
    videos = {path: targets.pop(path) for path in places if is_video(path)}
    for target in targets.values():
        _check(replace(wanted, suffix=target.suffix.lower()), target)
    if videos:
        refuse_options_for_video([*_ONLY_FOR_STILLS, *reading, "flip", "sensor_size", "sensor_crop"])
        if pick and not like:
            raise CCError("Things move in a video. To take its light from a grey in a still, add --like FILE.")
    elif speed != 1:
        raise CCError("--speed goes with a video.")
    inputs = Inputs([*places, *(path for path in (camera, model, like) if path)])
    if like or same:
        lights = lights.like(like, reading) if like else lights.same(list(places), reading, jobs)
    balance_video = VideoBalancer(lights, amount, speed, strip_metadata, inputs, overwrite)
    are_done = [balance_video(path, target) for path, target in videos.items()]
    if tasks := [Task(path, target, partial_beside(target)) for path, target in targets.items()]:
        for_each_file(_FileBalancer(lights, reading, wanted, inputs, overwrite), tasks, jobs)
    if not all(are_done):
        raise click.exceptions.Exit(1)


@dataclass(frozen=True)
class _FileBalancer:
    lights: LightSource
    reading: dict[str, Any]
    wanted: Output
    inputs: Inputs
    overwrite: bool

    def __call__(self, task: Task) -> Report:
        path, target, partial = cast(tuple[Path, Path, Path], task)
        balanced, report = self._balanced(path, target)
        write, lost = balanced()
        del balanced
        if not write_streamed(target, partial, write, self.overwrite):
            raise CCError(f"{target} already exists, and is different. Choose another output, or pass --overwrite.")
        notes = [f"Note: {target} does not keep {'; '.join(lost)}."] if lost else []
        return Report(report.line, notes + report.remarks)

    def _balanced(self, path: Path, target: Path) -> tuple[Balanced, Report]:
        """The source is in memory only in here."""
        estimator, output = self.lights.estimator, replace(self.wanted, suffix=target.suffix.lower())
        source = read_source(path, whole=True, **self.reading)
        frame = estimator.resolve(source.frame)
        estimate = self.lights(frame)
        self.inputs.refuse_to_overwrite(target)
        light = light_for(frame, estimate, estimator, output)
        balanced = balanced_file(source, frame, light, self.lights, output)
        spread = f", spread {light.spread_deg:.1f} deg" if isinstance(light, LightMap) else ""
        notes = _old_preview_notes(target, source.raw_content) + camera_notes(path, frame, estimate, estimator)
        return balanced, Report(f"{path} -> {target}: {describe(estimate)}{spread}", notes)


def _local_strength(local: bool, strength: float | None, for_one_light: list[str]) -> float | None:
    if not local:
        if strength is not None:
            raise CCError("--strength goes with --local. To leave some of the cast in, use --amount.")
        return None
    if for_one_light:
        raise CCError(
            f"{option_name(for_one_light[0])} is for one light, so it does not go with --local. "
            "To keep a lamp a little warm, use --strength."
        )
    return 1.0 if strength is None else checked_share(strength, "strength")


def _check(output: Output, target: Path) -> None:
    if output.linear and (output.side_by_side or output.bit_depth == 8):
        raise CCError("--side-by-side and --bit-depth 8 make a picture to look at, so they do not go with --linear.")
    if output.linear and output.suffix not in LINEAR_SUFFIXES:
        raise CCError(f"Linear data are written as {', '.join(LINEAR_SUFFIXES)}. Received: output={target}.")
    if output.suffix == ".dng" and output.local_strength is not None:
        raise CCError("A DNG's white balance is one light, so --local writes a picture or, with --linear, linear data.")
    if output.suffix == ".dng" and output != Output(".dng", amount=output.amount):
        raise CCError("A DNG is copied as it is, so --side-by-side, --bit-depth and --strip-metadata do not apply.")
    if not output.linear and output.suffix not in (*WRITTEN_TYPES, ".dng"):
        usual = dict.fromkeys(file_type.suffixes[0] for file_type in WRITTEN_TYPES.values())
        raise CCError(
            f"A picture is written as {', '.join(usual)}, or a DNG's copy as .dng. Received: output={target}."
        )


def _old_preview_notes(target: Path, dng: bytes | None) -> list[str]:
    note = "differs only in its white balance, so its preview is the old one. Open it in a raw developer."
    return [f"Note: {target} {note}"] if target.suffix.lower() == ".dng" and dng and has_preview(dng) else []


def _is_folder(output: str, several: bool) -> bool:
    path = Path(output)
    if output.endswith(("/", os.sep)) or not path.suffix or path.is_dir():
        return True
    if several and path.suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES:
        raise CCError(f"Several files, or a folder, are written to a folder. Received: output={output}.")
    return several


def _folder_targets(places: Mapping[Path, Path], folder: Path, suffix: str | None, wanted: Output) -> dict[Path, Path]:
    """One output per source, under its own name, with a number where names would collide in any letter case.

    A HEIC leaves the name to the JPEG beside it. No number makes another source's name.
    """
    names = {source: place.with_suffix(suffix or _usual_suffix(source, wanted)) for source, place in places.items()}
    owners: dict[str, Path] = {}
    for source in sorted(names, key=lambda source: source.suffix.lower() in HEIC.suffixes):
        owners.setdefault(str(names[source]).casefold(), source)
    targets, last_numbers = {}, Counter[str]()
    for source, plain in names.items():
        name, key = plain, str(plain).casefold()
        while owners.setdefault(str(name).casefold(), source) != source:
            last_numbers[key] += 1
            name = plain.with_stem(f"{plain.stem}-{last_numbers[key] + 1}")
        targets[source] = folder / name
    return targets


def _usual_suffix(source: Path, wanted: Output) -> str:
    suffix = source.suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        return suffix if suffix in WRITTEN_VIDEOS else ".mkv"
    if wanted.linear:
        return ".tif"
    if suffix in HEIC.suffixes:
        try:
            suffix = HEIC.module.best_suffix(source.read_bytes())
        except Exception:  # It is reported when its turn comes.
            suffix = ".jpg"
    suffix = suffix if suffix in WRITTEN_TYPES else ".jpg"
    return ".tif" if wanted.bit_depth == 16 and "deep" not in WRITTEN_TYPES[suffix].holds else suffix
