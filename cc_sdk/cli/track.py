"""cc-sdk estimate --track: a Tracker over a recording, as a table and a plot."""

import csv
import io
import json
import math
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import click
import numpy as np

from cc_sdk.cameras.plot import plot_format
from cc_sdk.cli.batch import list_files, progress
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.tracking.tracker import Tracker
from cc_sdk.files import Inputs, partial_beside, write_streamed, write_together
from cc_sdk.frames import Frame
from cc_sdk.frames.readers.reading import naming_errors
from cc_sdk.frames.readers.sequences import by_number, count_frames, is_numbered_series, read_frames
from cc_sdk.frames.readers.video_files import is_video, opened_video

Row = dict[str, Any]
_TimedFrame = tuple[Path, Frame, float]
_PLOT_ENDING = "-plot.png"
_DECIMALS = {"time_s": 4, "cct_kelvin": 0, "expected_error_deg": 2}
_PANELS = {"red_gain": ("red gain", "#c0392b"), "blue_gain": ("blue gain", "#1f6fb4"), "cct_kelvin": ("kelvin", "k")}


def list_recording(paths: Sequence[Path], reading: dict[str, Any], recursive: bool) -> list[Path]:
    """The files as they were named, but for a folder's and a numbered series, which a shell sorts as 1, 10, 2."""
    files = []
    for path in by_number(paths) if is_numbered_series(paths) else paths:
        found = by_number(list(list_files([path], reading, recursive)))
        files += [file for file in found if file == path or not file.name.endswith(_PLOT_ENDING)]
    if not files:
        raise CCError(f"No frames in {', '.join(map(str, paths))}.")
    if len(files) > 1 and any(map(is_video, files)):
        raise CCError("A video is a recording by itself, so --track takes one at a time.")
    return files


def track(
    files: Sequence[Path],
    tracker: Tracker,
    reading: dict[str, Any],
    inputs: Inputs,
    *,
    fps: float,
    table: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """The table goes to standard output if it has no file, and the plot beside the table if it has none."""
    if not 0.001 <= fps <= 100_000:
        raise CCError(f"--fps is from 0.001 to 100000. Received: {fps:g}.")
    if table and table.suffix.lower() not in ((".jsonl", ".json") if as_json else (".csv",)):
        raise CCError(f"The table is a .csv file, or .jsonl with --json. Received: output={table}.")
    plot = plot or (table and table.with_name(table.stem + _PLOT_ENDING))
    file_format = plot_format(plot) if plot else None
    for output in filter(None, (table, plot)):
        inputs.refuse_to_overwrite(output)

    # The table waits on disk, so that a long recording takes little memory and a failed run prints no rows.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogateescape", newline="") as text:
        with _timed_frames(files, reading, fps) as (frames, total), progress(frames, total, "frame") as (shown, _):
            columns = _write_rows(_rows(shown, tracker), text, as_json)
        picture = {plot: _plot(columns, file_format)} if plot else {}
        text.seek(0)

        def write_both(file: BinaryIO) -> None:
            file.writelines(cast(BinaryIO, text.buffer))
            write_together(picture)

        if table:
            write_streamed(table, partial_beside(table), write_both, may_replace=True)
        else:
            write_together(picture)
            for line in text:
                click.echo(line, nl=False)
    written = " and ".join(map(str, filter(None, (table, plot)))) or "no plot; for one, pass --plot or --output"
    count, converged = len(columns["time_s"]), round(sum(columns["converged"]))
    length_s = columns["time_s"][-1] * count / (count - 1) if count > 1 else 1 / fps
    click.echo(f"Converged on {converged} of {count} frames ({length_s:.1f} s). Wrote {written}.", err=not table)


@contextmanager
def _timed_frames(
    files: Sequence[Path], reading: dict[str, Any], fps: float
) -> Iterator[tuple[Iterator[_TimedFrame], int | None]]:
    """The frames, and about how many they are. A video has times of its own."""
    if is_video(path := files[0]):
        with naming_errors(path), opened_video(path) as video:
            yield ((path, each.frame, each.time_s) for each in video.frames()), video.frame_count
        return
    total = sum(count_frames(path, **reading) for path in files)
    frames = ((path, frame) for path in files for frame in read_frames(path, **reading))
    yield ((path, frame, index / fps) for index, (path, frame) in enumerate(frames)), total


def _rows(frames: Iterable[_TimedFrame], tracker: Tracker) -> Iterator[Row]:
    for index, (path, frame, time_s) in enumerate(frames):
        try:
            estimate = tracker.update(frame, time_s)
        except CCError as error:
            raise CCError(f"{'' if is_video(path) else f'{path}, '}frame {index}: {error}") from error
        if index == 0 and estimate.camera is None and (why := tracker.estimator.camera_problem or frame.camera_problem):
            click.echo(f"Note: no camera profile was used. {why}", err=True)
        unfiltered = None if estimate.fallback else tracker.unfiltered
        yield {
            "frame": index,
            "time_s": time_s,
            **_light(estimate),
            "converged": tracker.converged,
            **{f"unfiltered_{name}": value for name, value in _light(unfiltered).items()},
            "expected_error_deg": unfiltered and unfiltered.expected_error_deg,
            "fallback": estimate.fallback,
            "file": str(path),
        }


def _light(estimate: Estimate | None) -> Row:
    values = [None] * 4 if estimate is None else [*estimate.gains[::2].tolist(), estimate.cct_kelvin, estimate.duv]
    return dict(zip(("red_gain", "blue_gain", "cct_kelvin", "duv"), values, strict=True))


def _write_rows(rows: Iterable[Row], text: IO[str], as_json: bool) -> dict[str, Sequence[float]]:
    """Returns the columns that are plotted, with NaN for an empty cell."""
    names = ("time_s", "converged", "fallback", *_PANELS, *(f"unfiltered_{name}" for name in _PANELS))
    columns, writer = {name: array("f") for name in names}, csv.writer(text, lineterminator="\n")
    for row in rows:
        if as_json:
            text.write(json.dumps(row) + "\n")
        else:
            writer.writerows([list(row)] * (row["frame"] == 0) + [[_cell(*each) for each in row.items()]])
        for name, column in columns.items():
            value = bool(row[name]) if name == "fallback" else row[name]
            column.append(math.nan if value is None else value)
    return dict(columns)


def _cell(name: str, value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:z.{_DECIMALS.get(name.removeprefix('unfiltered_'), 5)}f}"
    # A spreadsheet would take such a name for a formula.
    if name == "file" and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"./{value}"
    return int(value) if isinstance(value, bool) else value


def _plot(columns: dict[str, Sequence[float]], file_format: str | None) -> bytes:
    from matplotlib.figure import Figure

    def column(name: str) -> np.ndarray:
        return np.asarray(columns[name])

    panels = {name: style for name, style in _PANELS.items() if np.isfinite(column(name)).any()}
    time_s, has_no_signal = column("time_s"), column("fallback") == 1
    bands = {"not converged": (column("converged") == 0, "#f6e3a8"), "no signal": (has_no_signal, "0.85")}
    figure = Figure(figsize=(10, 0.6 + 2 * len(panels)), layout="constrained")
    all_axes = figure.subplots(len(panels), sharex=True)
    for axes, (name, (label, color)) in zip(all_axes, panels.items(), strict=True):
        axes.plot(time_s, column(f"unfiltered_{name}"), ".", color="0.55", markersize=3, label="unfiltered")
        axes.plot(time_s, column(name), color=color, label="tracked")
        for band, (inside, shade) in bands.items():
            if inside.any():
                style = {"color": shade, "linewidth": 0, "step": "mid", "zorder": 0, "label": band}
                axes.fill_between(time_s, 0, inside, transform=axes.get_xaxis_transform(), **style)
        axes.set_ylabel(label)
        axes.ticklabel_format(useOffset=False)
        axes.grid(alpha=0.25)
    all_axes[-1].set_xlabel("seconds")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=4, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=110)
    return picture.getvalue()
