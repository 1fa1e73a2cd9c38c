"""Cube+ (Banić, Koščević and Lončarić), and Cube++ with its small version SimpleCube++ (Ershov et al., 2020)."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from cc_sdk.cameras import Camera
from cc_sdk.csv_files import Table, read_table
from cc_sdk.datasets.folder import Folder, read_numbers
from cc_sdk.datasets.labels import LabelledImage, Target, refuse_problems
from cc_sdk.errors import CCError
from cc_sdk.text_files import read_text

CUBE_PLUS_LABELS = "cube+_gt.txt"
CUBE_PLUS_PLUS_LABELS = "gt.csv"

_BLACK = 2048
# Saturation varies from image to image, so no white level is stated and each image's own clip point is found.
_CUBE_PLUS_CORNER = Target.box(2050, 1050, 2600, 1731, of=(2601, 1732))
# 700 wide and 1000 high. SimpleCube++ is a quarter of the size, and has this corner blanked already.
_CUBE_PLUS_PLUS_CORNER = Target.box(1892, 728, 2591, 1727, of=(2592, 1728))


def read_cube_plus(folder: Folder) -> list[LabelledImage]:
    """Line N of the labels is for `N.PNG`."""
    labels = read_numbers(folder.file(CUBE_PLUS_LABELS))
    numbered = [path for path in folder.matching("*.png") if path.stem.isdecimal()]
    if numbered and (last := max(int(path.stem) for path in numbered)) > len(labels):
        raise CCError(f"{CUBE_PLUS_LABELS} has a line per image. Received: lines={len(labels)} and {last}.PNG.")
    return [
        _cube_image(folder.file(f"{number}.png"), label, _CUBE_PLUS_CORNER) for number, label in enumerate(labels, 1)
    ]


def is_cube_plus_plus(labels: Path) -> bool:
    """Whether a table has that set's name, folder and ids, since users call their own tables `gt.csv` too."""
    if labels.name.lower() != CUBE_PLUS_PLUS_LABELS or not (labels.parent / "PNG").is_dir():
        return False
    return re.search(r'^"?\d\d_\d{4}[",;]', read_text(labels), re.MULTILINE) is not None


def read_cube_plus_plus(folder: Folder) -> list[LabelledImage]:
    """Cube++'s images that have a single light, or SimpleCube++ with `train` and `test` as its subsets."""
    images = []
    for path in folder.matching(CUBE_PLUS_PLUS_LABELS):
        table, pictures = read_table(path), Folder(path.parent / "PNG")
        is_simple = table.find("mean_r") is None
        if not is_simple:
            table = _with_one_light(table)
        labels = table.numbers([table.column(channel if is_simple else f"mean_{channel}") for channel in "rgb"])
        subset = part if (part := path.absolute().parent.name.lower()) in ("train", "test") else ""
        for name, label in zip(table.text(table.column("image")), labels.tolist(), strict=True):
            image = _cube_image(pictures.file(f"{name}.png"), label, None if is_simple else _CUBE_PLUS_PLUS_CORNER)
            images.append(replace(image, subset=subset))
    repeats = [f"{name} is listed {n} times" for name, n in Counter(image.name for image in images).items() if n > 1]
    refuse_problems("Cube++ and SimpleCube++ show the same scenes.", repeats, "Give the folder of one of them.")
    return images


def _with_one_light(table: Table) -> Table:
    kept = [row for row, cell in enumerate(table.text(table.column("mean_r"))) if cell.lower() not in ("", "nan")]
    return replace(table, rows=[table.rows[i] for i in kept], line_numbers=[table.line_numbers[i] for i in kept])


def _cube_image(path: Path, label: list[float], cube: Target | None) -> LabelledImage:
    return LabelledImage(path, path.stem, label, "canon_550d", _canon_550d(), black_level=_BLACK, target=cube)


@cache
def _canon_550d() -> Camera:
    """From its DNG colour matrices. Part of Cube++ comes from the 600D, whose sensor is much alike."""
    xyz_to_camera = {
        2856: [[0.7755, -0.2449, -0.0349], [-0.3106, 1.0222, 0.3362], [-0.0156, 0.0986, 0.6409]],
        6504: [[0.6941, -0.1164, -0.0857], [-0.3825, 1.1597, 0.2534], [-0.0416, 0.1540, 0.6039]],
    }
    return Camera.from_color_matrices(xyz_to_camera, "canon_550d")
