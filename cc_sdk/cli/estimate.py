"""cc-sdk estimate"""

import json
from pathlib import Path
from typing import Any

import click

from cc_sdk.cli.frame_options import describe, for_each_estimate, frame_options, list_files
from cc_sdk.frames import Frame
from cc_sdk.runtime import Estimate, Estimator


@click.command(context_settings={"token_normalize_func": str.lower})
@frame_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
def command(files: tuple[Path, ...], camera: str | None, model: str | None, as_json: bool, **reading: Any) -> None:
    """Estimate the colour of the light in files or folders."""

    def line(path: Path, _frame: Frame, estimate: Estimate) -> str:
        return json.dumps({"file": str(path), **estimate.to_dict()}) if as_json else f"{path}: {describe(estimate)}"

    for_each_estimate(list_files(files, reading), Estimator(model, camera), reading, line)
