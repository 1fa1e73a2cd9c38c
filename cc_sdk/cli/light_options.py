"""Where `estimate` and `balance` get a file's light: from a model, from a picked grey, or from other files."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

import click

from cc_sdk.cli.batch import progress
from cc_sdk.cli.frame_options import parse_box
from cc_sdk.cli.quiet import standard_error_hidden
from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import option_name
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.picking import Box, picked_light
from cc_sdk.estimation.sharing import SharedLight, pooled
from cc_sdk.frames import ResolvedFrame, make_thumbnail, read_frame
from cc_sdk.frames.readers.reading import naming_errors
from cc_sdk.frames.readers.video_files import is_video

pick_option = click.option(
    "--pick", callback=parse_box, metavar="X,Y,W,H", help="This box is grey. In pixels of the upright picture."
)


@dataclass(frozen=True)
class LightSource:
    """Gives the light of each resolved frame. It can be sent to other processes."""

    estimator: Estimator
    pick: Box | None = None
    shared: SharedLight | None = None

    def __post_init__(self) -> None:
        if self.pick and (names := self.estimator.controls.names):
            raise CCError(f"--pick sets the light by hand, so it does not go with {option_name(names[0])}.")

    def __call__(self, frame: ResolvedFrame) -> Estimate:
        if self.shared:
            frame.check()
            # A raw frame with no signal is not to be brightened until its noise shows.
            fallback = make_thumbnail(frame, (1, 1)).fallback if frame.encoding == "linear" else None
            return replace(self.shared.for_frame(frame), fallback=fallback)
        return picked_light(frame, self.pick) if self.pick else self.estimator(frame)

    def like(self, path: Path, reading: dict[str, Any]) -> Self:
        """With the light of this file for every frame."""
        if self.estimator.controls.kelvin:
            raise CCError("--kelvin sets the light by hand, so it does not go with --like.")
        if is_video(path):
            raise CCError(f"--like takes a still picture. Received: {path}, which is a video.")
        return replace(self, shared=pooled([self._light_of(path, reading)]))

    def same(self, paths: Sequence[Path], reading: dict[str, Any], jobs: int | None) -> Self:
        """With the mean light of these files. A file that gives none is named, and left out of the mean."""
        from cc_sdk.cli.workers import in_processes

        work = partial(self._light_or_error, reading=reading)
        results = in_processes(work, paths, jobs, lambda found: isinstance(found, MemoryError), _nothing)
        with closing(cast("Generator", results)), progress(results, len(paths), "file") as (shown, _):
            found = list(shown)
        if not (lights := [each for each in found if isinstance(each, SharedLight)]):
            raise found[0] or CCError(f"{paths[0]}: The file cannot be read, so there is no light to share.")
        for path, each in zip(paths, found, strict=True):
            if not isinstance(each, SharedLight):
                click.echo(f"Note: the shared light does not include {each or path}", err=True)
        return replace(self, shared=pooled(lights))

    def _light_of(self, path: Path, reading: dict[str, Any]) -> SharedLight:
        with standard_error_hidden():
            frame = read_frame(path, **reading)
        with naming_errors(path):
            resolved = self.estimator.resolve(frame)
            return SharedLight.of(str(path), resolved, self(resolved))

    def _light_or_error(self, path: Path, reading: dict[str, Any]) -> SharedLight | CCError | MemoryError:
        try:
            return self._light_of(path, reading)
        except (CCError, MemoryError) as error:
            return error


def _nothing(_path: Path) -> None:
    """Estimating leaves nothing to clean up."""
