"""The thumbnail layout: `DATASET/CAMERA.npz`, with subsets and folds in an `index.csv` beside the data sets."""

import csv
from pathlib import Path

import cv2
import numpy as np

from cc_sdk.datasets.scenes import Scenes


def read_thumbnails(path: Path, size: tuple[int, int]) -> Scenes:
    """One camera's file, or all the files under a folder."""
    files = [path] if path.is_file() else sorted(path.rglob("*.npz"))
    return Scenes.join([_read_camera(file, size) for file in files])


def _read_camera(file: Path, size: tuple[int, int]) -> Scenes:
    with np.load(file) as arrays:
        images, illuminants, names = arrays["images"], arrays["illuminants"], arrays["names"]
    if images.shape[1:3] != size:
        images = np.stack([cv2.resize(i.astype(np.float32), size[::-1], interpolation=cv2.INTER_AREA) for i in images])
    index = file.resolve().parent.parent / "index.csv"
    rows = {row["name"]: row for row in csv.DictReader(index.read_text().splitlines())} if index.exists() else {}
    subsets = np.array([rows.get(name, {}).get("subset", "") for name in names])
    folds = np.array([int(rows.get(name, {}).get("fold") or 0) for name in names])
    return Scenes(images.astype(np.float16), illuminants, names, np.full(len(names), file.stem), subsets, folds)
