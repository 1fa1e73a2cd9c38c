"""What `estimate` and `balance` do with several files: list them, go through them, and report on each."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from cc_sdk.cli.quiet import standard_error_hidden
from cc_sdk.errors import CCError, memory_message
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.frames import HEADERLESS_SUFFIXES, IMAGE_SUFFIXES, Frame
from cc_sdk.frames.readers.video_files import VIDEO_SUFFIXES
from cc_sdk.packages import needing_packages

# These lie beside pictures and are none. Any other file that is left out is named.
_COMPANION_SUFFIXES = frozenset({
    ".aae", ".csv", ".db", ".dop", ".html", ".icc", ".ini", ".json", ".log", ".md", ".onnx", ".pp3", ".py", ".tflite",
    ".toml", ".tsv", ".txt", ".xml", ".xmp", ".yaml", ".yml",
})  # fmt: skip

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Files at a time. [default: one for each core, up to 8]"
)
_CRASH = "The process ended while at this file. It may be damaged, or too large for the memory."


class Task(NamedTuple):
    path: Path
    target: Path | None = None
    partial: Path | None = None
    """Where the target is written until it is whole."""


class Report(NamedTuple):
    line: str | None
    """None if the file failed."""
    remarks: list[str]
    """For standard error."""
    is_short_of_memory: bool = False


Work = Callable[[Task], Report]
"""A command's work on one file. It must be picklable."""


def list_files(
    paths: Sequence[Path], reading: dict[str, Any], recursive: bool, output: Path | None = None
) -> dict[Path, Path]:
    """Each file to read, and its place in a mirror of the folders. What a folder holds besides is named in a note.

    A search does not enter `output`, so a second run does not balance the first one's results.
    """
    suffixes = IMAGE_SUFFIXES | (HEADERLESS_SUFFIXES if reading["size"] else {".raw"})
    skipped_folder = output and os.path.realpath(output)
    files: dict[Path, Path] = {}
    folders = {path for path in paths if os.path.isdir(path)}  # noqa: PTH112
    for path in paths:
        if path not in folders:
            files.setdefault(path, Path(path.name))
            continue
        mirror = Path(path.resolve().name if recursive and len(folders) > 1 else "")
        for file in _search(path, suffixes, recursive, skipped_folder):
            files.setdefault(file, mirror / file.relative_to(path))
    if not files:
        where, hint = ("in", "") if recursive else ("directly in", " For subfolders, pass --recursive.")
        raise CCError(f"No images {where} {', '.join(map(str, paths))}.{hint}")
    return files


def _search(top: Path, suffixes: frozenset[str], recursive: bool, skipped_folder: object) -> Iterator[Path]:
    waiting, seen = [top], {os.path.realpath(top), skipped_folder}
    while waiting:
        folder = waiting.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if folder == top:
                raise CCError(f"{folder}: {error.strerror}.") from error
            click.echo(f"Note: {folder}: left out. {error.strerror}.", err=True)
            continue
        subfolders = []
        for entry in entries:
            path, suffix, is_hidden = folder / entry.name, Path(entry.name).suffix.lower(), entry.name.startswith(".")
            reason = None
            if os.path.isdir(path):  # noqa: PTH112
                if not is_hidden and (real := os.path.realpath(path)) not in seen:
                    seen.add(real)
                    subfolders += [path] if recursive else []
                    reason = None if recursive else "For subfolders, pass --recursive."
            elif is_hidden:
                # macOS puts a ._ file beside each of its own on other systems' disks.
                reason = "It is hidden." if suffix in suffixes and not entry.name.startswith("._") else None
            elif suffix in suffixes and (os.path.isfile(path) or not os.path.exists(path)):  # noqa: PTH110, PTH113
                yield path
            elif suffix in HEADERLESS_SUFFIXES:
                reason = "For a headerless file, pass --size and its layout."
            elif suffix in VIDEO_SUFFIXES:
                reason = "A video is read only when it is named."
            elif suffix not in _COMPANION_SUFFIXES:
                reason = "Files of this type are not read."
            if reason:
                click.echo(f"Note: {path}: left out. {reason}", err=True)
        waiting += reversed(subfolders)


def for_each_file(work: Work, tasks: Sequence[Task], jobs: int | None) -> None:
    """A bad file is reported, the rest go on, and the exit code is 1. Messages come in the order of the files."""
    failed = False
    with (
        closing(_reports(partial(_guarded, work), tasks, jobs)) as reports,
        progress(zip(tasks, reports, strict=True), len(tasks), "file") as (shown, paused),
    ):
        for task, report in shown:
            report = report or Report(None, [f"Error: {task.path}: {_CRASH}"])
            failed |= report.line is None
            with paused():
                for remark in report.remarks:
                    click.echo(remark, err=True)
                if report.line:
                    click.echo(report.line)
    if failed:
        raise click.exceptions.Exit(1)


@contextmanager
def progress(items: Iterable[Any], total: int | None, unit: str) -> Iterator[tuple[Iterable[Any], Callable[[], Any]]]:
    """The items behind a bar, if there is a terminal to show it, and a context in which to print."""
    if total in (0, 1) or not (sys.stderr and sys.stderr.isatty()):
        yield items, nullcontext
        return
    from tqdm import tqdm

    # Its monitor is a thread, which a process that forks should not have.
    tqdm.monitor_interval = 0
    with tqdm(items, total=total, unit=unit, leave=False, miniters=1) as bar:
        yield bar, tqdm.external_write_mode


def _reports(work: Work, tasks: Sequence[Task], jobs: int | None) -> Generator[Report | None, None, None]:
    if len(tasks) == 1:
        yield work(tasks[0])
        return
    from cc_sdk.cli.workers import in_processes

    yield from in_processes(work, tasks, jobs, lambda report: report.is_short_of_memory, _remove_partial)


def _remove_partial(task: Task) -> None:
    if task.partial:
        with suppress(OSError):
            task.partial.unlink()


def _guarded(work: Work, task: Task) -> Report:
    try:
        # LibRaw, libpng, tifffile and Pillow print their own lines about a damaged file before they raise.
        with standard_error_hidden(), needing_packages("This file"):
            return work(task)
    except Exception as error:
        shortage = None if isinstance(error, CCError) else memory_message(error)
        cause = " ".join(str(error).split()) if isinstance(error, CCError) else shortage
        if cause is None:
            raise
        named = cause if cause.startswith(f"{task.path}:") else f"{task.path}: {cause}"
        return Report(None, [f"Error: {named}"], shortage is not None)


def camera_notes(path: Path, frame: Frame, estimate: Estimate, estimator: Estimator) -> list[str]:
    reason = estimate.camera is None and (estimator.camera_problem or frame.camera_problem)
    return [f"Note: {path}: no camera profile was used. {reason}"] if reason else []


def describe(estimate: Estimate) -> str:
    """An estimate on one line."""
    parts = ["rgb {:.4f} {:.4f} {:.4f}".format(*estimate.rgb), "gains {:.3f} {:.3f} {:.3f}".format(*estimate.gains)]
    if estimate.fallback:
        parts.append(f"FALLBACK: {estimate.fallback}")
    else:
        if estimate.cct_kelvin is not None:
            parts.append(f"{estimate.cct_kelvin:.0f} K, Duv {estimate.duv:+.4f}")
        if estimate.expected_error_deg is not None:
            parts.append(f"expected error {estimate.expected_error_deg:.1f} deg")
    return ", ".join(parts) + f" ({estimate.model})"
