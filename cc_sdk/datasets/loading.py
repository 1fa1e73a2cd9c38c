"""The one way in: recognise a layout and read it."""

from pathlib import Path

from cc_sdk.datasets.scenes import Scenes
from cc_sdk.datasets.thumbnails import read_thumbnails
from cc_sdk.files import PathLike


def load_scenes(path: PathLike, size: tuple[int, int] = (64, 64)) -> Scenes:
    """The labelled images under `path`, at `size` (height, width)."""
    return read_thumbnails(Path(path), size)
