"""Another method's estimates, from a table with a row for each image."""

import unicodedata
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

import numpy as np

from cc_sdk.datasets import Scenes
from cc_sdk.datasets.assembly import UNKNOWN_CAMERA
from cc_sdk.datasets.labels import refuse_problems
from cc_sdk.datasets.readers.label_table import read_lights
from cc_sdk.frames import HEADERLESS_SUFFIXES, IMAGE_SUFFIXES

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def read_predictions(path: Path, scenes: Scenes) -> np.ndarray:
    """Each scene's estimate, as (N, 3). Rows for other images are ignored, so one table serves every split.

    A row fits a scene if its name is the same, or else if one of the two names lacks only the other's first folders.
    A row that names a camera fits only that camera's scenes.
    """
    table, names, lights = read_lights(path)
    column = table.find("camera")
    cameras = list(map(_letters, table.text(column))) if column is not None else [""] * len(names)
    keys, by_file = list(map(_parts, names)), defaultdict(list)
    for row, key in enumerate(keys):
        by_file[key[-1:]].append(row)
    chosen, problems = [], []
    for name, camera in zip(scenes.names.tolist(), scenes.cameras.tolist(), strict=True):
        key = _parts(name)
        rows = [row for row in by_file[key[-1:]] if all(map(str.__eq__, keys[row][::-1], key[::-1]))]
        if (own := _letters(camera)) != UNKNOWN_CAMERA:
            rows = [row for row in rows if cameras[row] == own] or [row for row in rows if not cameras[row]]
        rows = [row for row in rows if names[row] == name] or [row for row in rows if keys[row] == key] or rows
        chosen += rows[:1]
        if len(rows) != 1:
            lines = " and ".join(str(table.line_numbers[row]) for row in rows)
            of_camera = f" for camera {camera}" * any(cameras)
            problems.append(f"{name} fits lines {lines}" if rows else f"{name} has no row{of_camera}")
    problems += [f"{names[row]} fits {count} images" for row, count in Counter(chosen).items() if count > 1]
    remedy = "Name the images as the data set does, with a camera column where names repeat."
    refuse_problems(f"Every image needs one row of its own in {path}.", problems, remedy)
    return lights[chosen]


def _letters(camera: str) -> str:
    """The same for "Nikon D810", nikon_d810 and, as a table of labels may have it, cameras/nikon_d810.json."""
    path = PurePosixPath(unicodedata.normalize("NFC", camera).casefold())
    is_file = path.suffix in {".json", *TABLE_SUFFIXES, *IMAGE_SUFFIXES}
    return "".join(filter(str.isalnum, path.stem if is_file else str(path)))


def _parts(name: str) -> tuple[str, ...]:
    """Without letter case and suffix, and without the leading zeros that a spreadsheet drops from a number."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).casefold())
    parts = path.with_suffix("").parts if path.suffix in IMAGE_SUFFIXES | HEADERLESS_SUFFIXES else path.parts
    return tuple(str(int(part)) if part.isdecimal() else part for part in parts)
