"""NUS-8 (Cheng, Prasad and Brown, 2014): per camera, `PNG/CAMERA_0001.PNG` and so on, and `CAMERA_gt.mat`."""

from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.datasets.folder import Folder, read_mat, reading
from cc_sdk.datasets.labels import LabelledImage, Target

LABELS = "*_gt.mat"

_CAMERAS = {
    "canon1dsmkiii": "canon_1ds_mark3",
    "canon600d": "canon_600d",
    "fujifilmxm1": "fujifilm_xm1",
    "nikond5200": "nikon_d5200",
    "olympusepl6": "olympus_epl6",
    "panasonicgx1": "panasonic_gx1",
    "samsungnx2000": "samsung_nx2000",
    "sonya57": "sony_a57",
}


def read_nus(folder: Folder) -> list[LabelledImage]:
    """Every camera whose ground truth is in the folder."""
    splits = _read_splits(folder.file("cv_metadata.mat"))
    images = []
    for path in folder.matching(LABELS):
        camera = path.name.lower().removesuffix("_gt.mat")
        with reading(path):
            truth = read_mat(path)
            levels = {"black_level": float(truth["darkness_level"]), "white_level": float(truth["saturation_level"])}
            names = [Path(name.strip()).stem for name in np.atleast_1d(truth["all_image_names"])]
            labels = np.reshape(truth["groundtruth_illuminants"], (-1, 3)).tolist()
            charts = (np.reshape(truth["CC_coords"], (-1, 4)) - 1.0).tolist()  # MATLAB counts from 1.
            for name, label, (top, bottom, left, right) in zip(names, labels, charts, strict=True):
                facts = {"target": Target.box(left, top, right, bottom), **levels, **splits.get(name.lower(), {})}
                images.append(
                    LabelledImage(folder.file(f"{name}.png"), name, label, _CAMERAS.get(camera, camera), **facts)
                )
    return images


def _read_splits(path: Path) -> dict[str, dict[str, Any]]:
    """The authors give no folds. Those in common use, and which images share a scene, are in google/ffcc's file."""
    if not path.exists():
        return {}
    with reading(path):
        return {
            Path(row["filename"]).stem.lower(): {"fold": int(row["cv_fold"]), "place": f"nus_{int(row['scene_idx'])}"}
            for rows in read_mat(path)["cv_metadata"].values()
            for row in rows
        }
