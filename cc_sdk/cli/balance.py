"""cc-sdk balance"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from cc_sdk.cli.frame_options import describe, for_each_estimate, frame_options, list_files
from cc_sdk.errors import CCError
from cc_sdk.files import refuse_to_overwrite, write_whole
from cc_sdk.frames import Frame
from cc_sdk.frames.writing import LINEAR_SUFFIXES, PICTURE_SUFFIXES, encode_linear, encode_picture
from cc_sdk.runtime import Estimate, Estimator
from cc_sdk.runtime.rendering import render, render_linear, render_unbalanced


@click.command(context_settings={"token_normalize_func": str.lower})
@frame_options
@click.option("-o", "--output", required=True, help="A file, or a folder for several inputs.")
@click.option("--linear", is_flag=True, help="Write linear data, with no colour matrix or curve: .tif, .png or .npy.")
@click.option("--side-by-side", is_flag=True, help="Put before on the left and after on the right.")
@click.option("--format", "file_type", metavar="TYPE", help="For a folder. [default: jpg; png for PNGs; tif if linear]")
@click.option("--overwrite", is_flag=True, help="Replace other files in the output folder. Never an input.")
def command(
    files: tuple[Path, ...],
    camera: str | None,
    model: str | None,
    output: str,
    linear: bool,
    side_by_side: bool,
    file_type: str | None,
    overwrite: bool,
    **reading: Any,
) -> None:
    """White-balance files or folders into sRGB pictures."""
    if linear and side_by_side:
        raise CCError("--side-by-side makes a picture to look at, so it does not go with --linear.")
    sources = list(dict.fromkeys(list_files(files, reading)))
    is_folder = _is_folder(output, several=len(files) > 1 or sources != list(files))
    targets = _folder_targets(sources, Path(output), file_type, linear) if is_folder else {sources[0]: Path(output)}
    allowed = LINEAR_SUFFIXES if linear else PICTURE_SUFFIXES
    for target in targets.values():
        if target.suffix.lower() not in allowed:
            kind = "Linear data are" if linear else "A picture is"
            raise CCError(f"{kind} written as {', '.join(allowed)}. Received: output={target}.")

    def balance(source: Path, frame: Frame, estimate: Estimate) -> str:
        target = targets[source]
        refuse_to_overwrite(target, [*sources, *filter(None, (camera, model))])
        content = _encode(frame, estimate, target.suffix.lower(), linear, side_by_side)
        # The user did not type this name, and it may be the camera's own JPEG beside the raw file.
        if is_folder and not overwrite and target.is_file() and target.read_bytes() != content:
            raise CCError(f"{target} already exists. Choose another folder, or pass --overwrite.")
        write_whole(target, content)
        return f"{source} -> {target}: {describe(estimate)}"

    for_each_estimate(sources, Estimator(model, camera), reading, balance)


def _is_folder(output: str, several: bool) -> bool:
    path = Path(output)
    if output.endswith(("/", os.sep)) or not path.suffix or path.is_dir():
        return True
    if several and path.suffix.lower() in PICTURE_SUFFIXES + LINEAR_SUFFIXES:
        raise CCError(f"Several files, or a folder, are written to a folder. Received: output={output}.")
    return several


def _folder_targets(sources: Sequence[Path], folder: Path, file_type: str | None, linear: bool) -> dict[Path, Path]:
    """One output per source, under its own name, with a number where names would collide in any letter case."""
    targets, taken = {}, set()
    for source in sources:
        usual = "tif" if linear else "png" if source.suffix.lower() == ".png" else "jpg"
        suffix = (file_type or usual).lower().lstrip(".")
        name, number = f"{source.stem}.{suffix}", 1
        while name.casefold() in taken:
            number += 1
            name = f"{source.stem}-{number}.{suffix}"
        taken.add(name.casefold())
        targets[source] = folder / name
    return targets


def _encode(frame: Frame, estimate: Estimate, suffix: str, linear: bool, side_by_side: bool) -> bytes:
    if linear:
        return encode_linear(render_linear(frame, estimate), suffix)
    picture = render(frame, estimate)
    if side_by_side:
        picture = np.hstack([render_unbalanced(frame, estimate), picture])
    # A photograph keeps its primaries; raw data have been converted to sRGB.
    is_photograph = estimate.reading is not None and estimate.reading.encoding == "srgb"
    return encode_picture(picture, suffix, frame.icc_profile if is_photograph else None)
