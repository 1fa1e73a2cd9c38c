"""The thumbnail layout: `DATASET/CAMERA.npz`, with subsets and folds in an `index.csv` beside the data sets."""

import csv
from pathlib import Path

import cv2
import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.color import unit_length
from cc_sdk.datasets.folder import reading
from cc_sdk.datasets.labels import label_problems, refuse_problems
from cc_sdk.datasets.readers.intel_tau import place_of
from cc_sdk.datasets.scenes import Scenes
from cc_sdk.errors import CCError

INDEX = "index.csv"


def read_thumbnails(file: Path, size: tuple[int, int] | None, profile: Camera | None = None) -> Scenes:
    """One camera's thumbnails. With no `profile`, the file's name is the camera's."""
    with reading(file), np.load(file) as arrays:
        images, illuminants, names = arrays["images"], arrays["illuminants"], arrays["names"].astype(str)
        _check(file, images, illuminants, names)
        size = size or images.shape[1:3]
        if images.dtype != np.float16 or images.shape[1:3] != size:
            images = np.array([_resize(image, size) for image in images])
    subsets, folds = _read_index(file, names)
    places = np.array([place_of(name, subset) for name, subset in zip(names, subsets, strict=True)])
    cameras = np.full(len(names), profile.name if profile else file.stem)
    labels = unit_length(illuminants).astype(np.float32)
    return Scenes(images, labels, names, cameras, subsets, folds, places, {profile.name: profile} if profile else {})


def is_foreign(file: Path) -> bool:
    """Whether a .npz found in a data set's folder is something else, such as a run's checkpoint."""
    with reading(file), np.load(file) as arrays:
        return not {"images", "illuminants", "names"} & set(arrays.files)


def _check(file: Path, images: np.ndarray, illuminants: np.ndarray, names: np.ndarray) -> None:
    if images.ndim != 4 or images.shape[3] != 3 or not 0 < len(images) == len(illuminants) == len(names):
        raise CCError(
            f"{file} must hold images (N, H, W, 3), illuminants (N, 3) and names (N,). "
            f"Received: images={images.shape}, illuminants={illuminants.shape}, names={names.shape}."
        )
    problems = label_problems(names.tolist(), illuminants)
    problems += [
        f"{n} has NaN or infinite pixels" for n, i in zip(names, images, strict=True) if not np.isfinite(i).all()
    ]
    refuse_problems(f"Every scene in {file} needs finite pixels and a valid label.", problems, "Mend or remove them.")


def _resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    resized = cv2.resize(image.astype(np.float32), size[::-1], interpolation=cv2.INTER_AREA).clip(0)
    return (resized / (resized.max() or 1)).astype(np.float16)


def _read_index(file: Path, names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with reading(index := file.absolute().parent.parent / INDEX):
        lines = index.read_text(encoding="utf-8-sig").splitlines() if index.exists() else []
        by_name = {row["name"]: row for row in csv.DictReader(lines) if row.get("camera") == file.stem}
        rows = [by_name.get(name, {}) for name in names]
        return np.array([row.get("subset", "") for row in rows]), np.array([int(row.get("fold") or 0) for row in rows])
