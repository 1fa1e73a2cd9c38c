"""The Color Checker set of Gehler et al. (2008), as reprocessed by Shi and Funt (2010), with their ground truth."""

from pathlib import Path

import numpy as np

from cc_sdk.datasets.folder import Folder, read_mat, read_numbers, reading
from cc_sdk.datasets.labels import LabelledImage, Target
from cc_sdk.errors import CCError

# As distributed, the name has two dots before the suffix. Many copies have one.
LABELS = "real_illum_568.*mat"

# Black and white levels as in google/ffcc. The file name tells the camera.
_CANON_5D, _CANON_1DS = ("canon_5d", 129, 3692), ("canon_1ds", 0, 3692)


def read_gehler_shi(folder: Folder) -> list[LabelledImage]:
    """The labels have no names: they follow the sorted file names, so the set must be complete."""
    with reading(labels_file := folder.file(folder.matching(LABELS)[0].name)):
        labels = np.reshape(read_mat(labels_file)["real_rgb"], (-1, 3)).tolist()
    # The chart files name the images too, so that a missing image is named and shifts no label.
    charts = [path.name[: -len("_macbeth.txt")] for path in folder.matching("*_macbeth.txt")]
    names = sorted({name.upper(): name for name in charts + [p.stem for p in folder.matching("*.png")]}.items())
    if len(names) != len(labels):
        raise CCError(
            f"{labels_file.name} labels the PNG files in order, so it needs them all and no others. "
            f"Received: labels={len(labels)}, images={len(names)}."
        )
    images = []
    for (upper, name), label, fold in zip(names, labels, _read_folds(folder, len(labels)), strict=True):
        camera, black, white = _CANON_5D if upper.startswith("IMG") else _CANON_1DS
        path, chart = folder.file(f"{name}.png"), _read_chart(folder.file(f"{name}_macbeth.txt"))
        images.append(
            LabelledImage(path, name, label, camera, fold=fold, black_level=black, white_level=white, target=chart)
        )
    return images


def _read_chart(path: Path) -> Target:
    with reading(path):
        size, first, second, third, fourth = np.array(read_numbers(path)[:5]).reshape(5, 2).tolist()
        return Target([first, second, fourth, third], size)


def _read_folds(folder: Folder, count: int) -> list[int]:
    folds = np.zeros(count, int)
    if (path := folder.file("threefoldCVsplit.mat")).exists():
        with reading(path):
            for fold, members in enumerate(read_mat(path)["te_split"], 1):
                folds[np.asarray(members, int) - 1] = fold
    return folds.tolist()
