"""A user's folder of images with a CSV of labels. docs/datasets.md lists the columns."""

import re
import unicodedata
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np

from cc_sdk.cameras import Camera, builtin_names
from cc_sdk.color import srgb_to_linear
from cc_sdk.csv_files import Table, read_table
from cc_sdk.datasets.labels import LabelledImage, Target
from cc_sdk.errors import CCError
from cc_sdk.frames import HEADERLESS_SUFFIXES, IMAGE_SUFFIXES

_IMAGE_HEADINGS = ("image", "file", "file name", "image name", "path", "image path", "name")
_CHART_HEADINGS = ("chart_x", "chart_y", "chart_width", "chart_height")
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("val", "valid", "validation"), "validation")
_SUFFIXES = IMAGE_SUFFIXES | HEADERLESS_SUFFIXES


def read_label_table(path: Path) -> list[LabelledImage]:
    """Paths in the table are relative to its folder."""
    table, names, illuminants = read_lights(path)
    finder = _ImageFinder(path.parent)
    cameras = _cameras(table)
    columns = {
        "path": map(finder.find, names),
        "name": names,
        "illuminant": illuminants.tolist(),
        "camera": [name for name, _ in cameras],
        "profile": [profile for _, profile in cameras],
        "subset": _subsets(table),
        "fold": _folds(table),
        "place": _one_spelling(_text(table, "scene")),
        "black_level": _numbers(table, "black_level", "black"),
        "white_level": _numbers(table, "white_level", "white"),
        "target": _charts(table),
        "mask": [finder.find(name) if name else None for name in _text(table, "mask")],
    }
    return [LabelledImage(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def read_lights(path: Path) -> tuple[Table, list[str], np.ndarray]:
    """A table with a light for each image, the images' names, and the lights as (N, 3) RGB."""
    table = read_table(path)
    if not table.header and table.width == 4:
        table = replace(table, header=["image", "r", "g", "b"])
    names = [name.replace("\\", "/") for name in table.text(table.column(*_IMAGE_HEADINGS))]
    if "" in names:
        raise CCError(
            f"Every row names an image. Received: none in line {table.line_numbers[names.index('')]} of {path}."
        )
    return table, names, _illuminants(table)


class _ImageFinder:
    """Finds a file beside the table or in `images/`, in any letter case and with or without its suffix."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listing = cache(_list_by_name)

    def find(self, name: str) -> Path:
        """The file, or else a path that does not exist."""
        written = self._folder / name.replace("\\", "/")
        if written.is_file():
            return written
        for folders in ((), ("images",)):
            found = [self._folder]
            for part in (*folders, *PureWindowsPath(name).parts):
                found = [path for parent in found for path in self._listing(parent).get(_folded(part), [])]
            if len(found := [path for path in found if path.is_file()]) > 1:
                raise CCError(f"A name must fit one file. Received: {name}, which fits {found[0]} and {found[1]}.")
            if found:
                return found[0]
        return written


def _list_by_name(folder: Path) -> dict[str, list[Path]]:
    listing: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        for name in (path.name, path.stem) if path.suffix.lower() in _SUFFIXES else (path.name,):
            listing.setdefault(_folded(name), []).append(path)
    return listing


def _illuminants(table: Table) -> np.ndarray:
    if table.find("srgb_r") is not None:
        codes = table.numbers([table.column(f"srgb_{channel}") for channel in "rgb"])
        if codes.size and not 1 < codes.max() <= 255:
            raise CCError(
                f"srgb_r, srgb_g and srgb_b run from 0 to 255. Received: up to {codes.max():g} in {table.path}."
            )
        return srgb_to_linear(codes / 255)
    if table.find("r", "red") is None and table.find("r/g") is not None:
        return np.insert(table.numbers([table.column("r/g"), table.column("b/g")]), 1, 1, axis=1)
    headings = [(c[0], c, f"illuminant_{c[0]}") for c in ("red", "green", "blue")]
    return table.numbers([table.column(*names) for names in headings])


def _cameras(table: Table) -> list[tuple[str, Camera | None]]:
    cells = _one_spelling(_text(table, "camera"))
    cameras = {cell: _camera(cell, table.path.parent) for cell in set(cells)}
    return [cameras[cell] for cell in cells]


def _camera(cell: str, folder: Path) -> tuple[str, Camera | None]:
    """A calibration file, a built-in name, or any other name for a camera without a profile."""
    path = folder / cell.replace("\\", "/")
    if path.suffix.lower() in {".json", ".csv", ".txt", *IMAGE_SUFFIXES} and cell:
        return path.stem, Camera.load(path)
    builtins = {name.replace("_", ""): name for name in builtin_names()}
    return builtins.get(re.sub(r"[\W_]", "", cell.lower()), cell), None


def _subsets(table: Table) -> list[str]:
    if table.find("split") is None:
        return [_SPLITS.get(cell.lower(), cell) for cell in _one_spelling(_text(table, "subset"))]
    for cell, line in zip(cells := _text(table, "split"), table.line_numbers, strict=True):
        if cell.lower() not in _SPLITS:
            raise CCError(f"A split is train, validation or test. Received: {cell!r} in line {line} of {table.path}.")
    return [_SPLITS[cell.lower()] for cell in cells]


def _folds(table: Table) -> list[int]:
    for fold, line in zip(folds := _numbers(table, "fold"), table.line_numbers, strict=True):
        if fold is not None and not (fold.is_integer() and 1 <= fold <= 1e6):
            raise CCError(f"Folds are whole numbers from 1. Received: fold={fold:g} in line {line} of {table.path}.")
    return [int(fold or 0) for fold in folds]


def _charts(table: Table) -> list[Target | None]:
    charts: list[Target | None] = []
    for line, *box in zip(table.line_numbers, *(_numbers(table, name) for name in _CHART_HEADINGS), strict=True):
        if box == [None] * 4:
            charts.append(None)
        elif None in box or min(box[2:]) < 1:
            raise CCError(
                f"A chart needs {', '.join(_CHART_HEADINGS)}, in pixels. "
                f"Received: {box} in line {line} of {table.path}."
            )
        else:
            left, top, width, height = box
            charts.append(Target.box(left, top, left + width - 1, top + height - 1))
    return charts


def _text(table: Table, *headings: str) -> list[str]:
    column = table.find(*headings)
    return [""] * len(table.rows) if column is None else table.text(column)


def _folded(text: str) -> str:
    """One spelling of a name, whatever its letter case and however its accents are stored: macOS splits them off."""
    return unicodedata.normalize("NFKC", text).casefold()


def _one_spelling(cells: list[str]) -> list[str]:
    first: dict[str, str] = {}
    return [first.setdefault(_folded(cell), cell) for cell in cells]


def _numbers(table: Table, *headings: str) -> list[float | None]:
    """An optional column, with None for empty cells."""
    filled = [row for row, cell in enumerate(_text(table, *headings)) if cell]
    if not filled:
        return [None] * len(table.rows)
    part = replace(table, rows=[table.rows[i] for i in filled], line_numbers=[table.line_numbers[i] for i in filled])
    by_row = dict(zip(filled, part.numbers([table.column(*headings)]).ravel().tolist(), strict=True))
    return [by_row.get(row) for row in range(len(table.rows))]
