"""cc-sdk estimate"""

import json
from pathlib import Path
from typing import Any

import click

from cc_sdk.cli.batch import describe, for_each_estimate, list_files
from cc_sdk.cli.frame_options import frame_options
from cc_sdk.frames import Frame
from cc_sdk.frames.reading import SourceFile
from cc_sdk.runtime import Estimate, Estimator


@click.command(context_settings={"token_normalize_func": str.lower})
@frame_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
def command(
    files: tuple[Path, ...], recursive: bool, camera: str | None, model: str | None, as_json: bool, **reading: Any
) -> None:
    """Estimate the colour of the light in files or folders."""

    def line(path: Path, _source: SourceFile, _frame: Frame, estimate: Estimate) -> tuple[str, None]:
        if as_json:
            return json.dumps({"file": str(path), **estimate.to_dict()}), None
        return f"{path}: {describe(estimate)}", None

    for_each_estimate(list(list_files(files, reading, recursive)), Estimator(model, camera), reading, line)
