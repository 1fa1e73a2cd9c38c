"""cc-sdk estimate"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from cc_sdk.cli.batch import Report, Task, camera_notes, describe, for_each_file, jobs_option, list_files
from cc_sdk.cli.control_options import control_options
from cc_sdk.cli.frame_options import frame_options, refuse_options_for_video
from cc_sdk.cli.light_options import LightSource, pick_option
from cc_sdk.cli.track import list_recording, track
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.picking import Box
from cc_sdk.estimation.tracking.tracker import Tracker
from cc_sdk.files import Inputs
from cc_sdk.frames import read_frame
from cc_sdk.frames.readers.video_files import is_video

_TRACK_OPTIONS = ("fps", "speed", "every", "output", "plot")


@click.command(context_settings={"token_normalize_func": str.lower})
@frame_options
@control_options
@pick_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
@jobs_option
@click.option("--track", "is_tracked", is_flag=True, help="Follow the light through a video, a dump or files.")
@click.option("--fps", default=30.0, show_default=True, help="With --track: frames per second, for all but a video.")
@click.option("--speed", default=1.0, show_default=True, help="With --track: 2 settles twice as fast.")
@click.option("--every", default=1, show_default=True, metavar="N", help="With --track: look at each N-th frame.")
@click.option("-o", "--output", type=Path, metavar="NAME.csv", help="With --track: the table. [default: printed]")
@click.option("--plot", type=Path, metavar="FILE", help="With --track: .png, .svg or .pdf. [default: NAME-plot.png]")
def command(
    files: tuple[Path, ...],
    recursive: bool,
    camera: str | None,
    model: str | None,
    estimator: Estimator,
    pick: Box | None,
    as_json: bool,
    jobs: int | None,
    is_tracked: bool,
    fps: float,
    speed: float,
    every: int,
    output: Path | None,
    plot: Path | None,
    **reading: Any,
) -> None:
    """Estimate the colour of the light in files or folders, or track it through a recording."""
    if is_tracked:
        if pick or estimator.controls.kelvin:
            raise CCError(f"{'--pick' if pick else '--kelvin'} sets the light by hand, so there is nothing to --track.")
        if jobs:
            raise CCError("A recording's frames are tracked in turn, so --jobs does not go with --track.")
        tracker, recording = Tracker(estimator, every, speed), list_recording(files, reading, recursive)
        if is_video(recording[0]):
            refuse_options_for_video([*reading, "fps"])
        inputs = Inputs([*recording, *filter(None, (camera, model))])
        track(recording, tracker, reading, inputs, fps=fps, table=output, plot=plot, as_json=as_json)
        return
    for name in _TRACK_OPTIONS:
        if click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise CCError(f"--{name} goes with --track.")
    tasks = [Task(path) for path in list_files(files, reading, recursive)]
    for_each_file(partial(_estimate, LightSource(estimator, pick), reading, as_json), tasks, jobs)


def _estimate(lights: LightSource, reading: dict[str, Any], as_json: bool, task: Task) -> Report:
    path, frame = task.path, lights.estimator.resolve(read_frame(task.path, **reading))
    estimate = lights(frame)
    line = json.dumps({"file": str(path), **estimate.to_dict()}) if as_json else f"{path}: {describe(estimate)}"
    return Report(line, camera_notes(path, frame, estimate, lights.estimator))
