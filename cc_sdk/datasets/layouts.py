"""The one way in: recognise a layout and read it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras import Camera, CameraLike
from cc_sdk.datasets.assembly import assemble_scenes
from cc_sdk.datasets.catalogue import LABELLED
from cc_sdk.datasets.folder import Folder, reading
from cc_sdk.datasets.label_check import check_labels_fit
from cc_sdk.datasets.labels import LabelledImage
from cc_sdk.datasets.readers import cube, gehler_shi, gray_ball, intel_tau, nus
from cc_sdk.datasets.readers.label_table import read_label_table
from cc_sdk.datasets.readers.thumbnails import INDEX, is_foreign, read_thumbnails
from cc_sdk.datasets.scenes import Scenes
from cc_sdk.datasets.store import locate
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.packages import needing_packages

_Reader = Callable[[Folder], list[LabelledImage]]

# Each public set is known by its label files.
_PUBLIC_SETS: dict[str, _Reader] = {
    intel_tau.LABELS: intel_tau.read_intel_tau,
    gehler_shi.LABELS: gehler_shi.read_gehler_shi,
    nus.LABELS: nus.read_nus,
    cube.CUBE_PLUS_LABELS: cube.read_cube_plus,
    cube.CUBE_PLUS_PLUS_LABELS: cube.read_cube_plus_plus,
    gray_ball.LIST: gray_ball.read_gray_ball,
}
_USUAL_SIZE = (64, 64)
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_FRAME_OPTIONS = (
    "black_level", "white_level", "encoding", "pattern", "frame_size", "bits", "packed", "stride_bytes", "byte_order",
    "curve", "shading", "sensor_mode", "balanced", "check_pixels", "pixel_format", "yuv_matrix", "full_range",
)  # fmt: skip


@needing_packages("Loading this data set")
def load_scenes(
    path: PathLike, size: tuple[int, int] | None = None, camera: CameraLike | None = None, **frame_options: Any
) -> Scenes:
    """Load labelled images from any of the layouts in docs/datasets.md.

    Args:
        path: A folder, a CSV file of labels, a .npz file of thumbnails, or the name of a fetched set, such as "nus".
        size: The (height, width) to shrink the images to. By default, thumbnails keep their size and image files are
            shrunk to 64 x 64.
        camera: The camera profile, for a set from one camera.
        **frame_options: Options of `read_frame`, such as `black_level`. They override what the set states. A
            headerless file's (width, height) is called `frame_size` here.

    Examples:
        >>> from cc_sdk.datasets import load_scenes
        >>> scenes = load_scenes("examples/dataset", size=(64, 64))
        >>> len(scenes), scenes.images[0].shape
        (24, (64, 64, 3))
    """
    if size is not None and (np.shape(size) != (2,) or np.asarray(size).dtype.kind not in "iu" or min(size) < 1):
        raise CCError(f"size is (height, width) in pixels. Received: size={size!r}.")
    size = None if size is None else (int(size[0]), int(size[1]))
    if unknown := set(frame_options) - set(_FRAME_OPTIONS):
        raise CCError(f"The frame options are {', '.join(_FRAME_OPTIONS)}. Received: {', '.join(sorted(unknown))}.")
    profile = None if camera is None else Camera.load(camera)
    options = {name: value for name, value in frame_options.items() if value is not None}
    if not options.get("packed"):
        options.pop("packed", None)
    if "frame_size" in options:
        options["size"] = options.pop("frame_size")
    try:
        scenes = _read_scenes(locate(path), size, profile, options)
    except OSError as error:
        raise CCError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    check_labels_fit(scenes)
    return scenes


def holds_thumbnails(path: PathLike) -> bool:
    """Whether a data set is stored at working size already."""
    with reading(Path(path)):
        return bool(_thumbnail_files(locate(path)))


def _read_scenes(path: Path, size: tuple[int, int] | None, profile: Camera | None, options: dict[str, Any]) -> Scenes:
    if not (archives := _thumbnail_files(path)):
        return assemble_scenes(_with_camera(_read_labels(path), profile), size or _USUAL_SIZE, options)
    if options:
        raise CCError(f"Thumbnails are linear with black at 0, and take no frame options. Received: {options}.")
    if profile is not None:
        _require_one_camera({archive.stem for archive in archives})
    return Scenes.join([read_thumbnails(archive, size, profile) for archive in archives])


def _thumbnail_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.suffix.lower() == ".npz" else []
    return [] if _tables_in(path) else [file for file in Folder(path).matching("*.npz") if not is_foreign(file)]


def _read_labels(path: Path) -> list[LabelledImage]:
    if not path.exists():
        raise CCError(f"The data set must exist, or be one of {', '.join(LABELLED)}. Received: path={path}.")
    if path.is_file():
        if path.suffix.lower() not in _TABLE_SUFFIXES:
            raise CCError(f"A data set is a folder, a CSV of labels or a .npz of thumbnails. Received: path={path}.")
        is_cube = path.name.lower() == cube.CUBE_PLUS_LABELS or cube.is_cube_plus_plus(path)
        return _read_labels(path.parent) if is_cube else read_label_table(path)

    tables = _tables_in(path)
    if usual := [table for table in tables if table.stem.lower() == "labels"]:
        tables = usual
    elif public := _public_sets(folder := Folder(path)):
        if len(public) > 1:
            raise CCError(f"Give one data set at a time. Received: {path}, with {' and '.join(public)} in it.")
        return _PUBLIC_SETS[public[0]](folder)
    if len(tables) != 1:
        raise CCError(
            "A data set's folder holds a labels.csv, .npz thumbnails or one of the public sets. "
            f"Received: {path}, with {', '.join(table.name for table in tables) or 'none of these'}. "
            "Give the path of the table of labels."
        )
    return read_label_table(tables[0])


def _tables_in(folder: Path) -> list[Path]:
    tables = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".csv", ".tsv")]
    tables = [path for path in tables if not path.name.startswith(".")]
    return [] if [path.name for path in tables] == [INDEX] and any(folder.glob("*/*.npz")) else tables


def _public_sets(folder: Folder) -> list[str]:
    found = [labels for labels in _PUBLIC_SETS if folder.matching(labels)]
    if not any(map(cube.is_cube_plus_plus, folder.matching(cube.CUBE_PLUS_PLUS_LABELS))):
        return [labels for labels in found if labels != cube.CUBE_PLUS_PLUS_LABELS]
    return found


def _with_camera(images: list[LabelledImage], profile: Camera | None) -> list[LabelledImage]:
    if profile is None:
        return images
    _require_one_camera({image.camera for image in images})
    return [replace(image, camera=profile.name, profile=profile) for image in images]


def _require_one_camera(names: set[str]) -> None:
    if len(names) > 1:
        raise CCError(
            f"A given camera is for a data set from one camera. Received: cameras={', '.join(sorted(names))}. "
            "Leave it out, and name each image's profile in the camera column."
        )
