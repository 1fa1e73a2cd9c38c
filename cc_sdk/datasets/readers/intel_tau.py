"""INTEL-TAU (Laakom et al., 2021): `CAMERA/SUBSET/NAME.tiff`, each with its label in `NAME.wp`."""

import re
from pathlib import Path, PurePath, PureWindowsPath

from cc_sdk.datasets.folder import Folder, read_lines, read_numbers, reading
from cc_sdk.datasets.labels import LabelledImage
from cc_sdk.errors import CCError

LABELS = "*.wp"

_IDENTITY = re.compile(
    r".*(?P<camera>5dsr|d810|imx135).*(?P<subset>field_?3_?cam|field|lab_printouts|lab_realscene).*?(?P<number>\d+)"
)
_NAME = re.compile(r"(c_5dsr|n_d810|s_imx135)_\w*(field|lab)\w*_\d+")
_CAMERAS = {"5dsr": "canon_5dsr", "d810": "nikon_d810", "imx135": "sony_imx135"}
_FOLD_LISTS = "*filelist_subset[0-9][0-9].txt"


def read_intel_tau(folder: Folder) -> list[LabelledImage]:
    """The whole set, or the folder of one camera or subset."""
    folds = _read_folds(folder)
    files = folder.matching(LABELS) + folder.matching("*.tiff") + folder.matching("*.plain16")
    return [_read_image(stem, folds) for stem in dict.fromkeys(file.with_suffix("") for file in files)]


def is_intel_tau(name: str) -> bool:
    """Whether an image has one of this set's names."""
    return _NAME.fullmatch(name.lower()) is not None


def place_of(name: str, subset: str) -> str:
    """Which images show the same thing. All three cameras took `field3cam`, number for number.

    The lab subsets repeat a few scenes under several lights, in an order that differs, so each counts as one place.
    """
    if subset == "field3cam":
        return f"field3cam_{name.rpartition('_')[2].zfill(3)}"
    return subset if subset in ("lab_printouts", "lab_realscene") else ""


def _read_image(stem: Path, folds: dict[tuple[str, str, int], int]) -> LabelledImage:
    camera, subset, _ = identity = _identify(stem)
    label = [number for line in read_numbers(stem.with_suffix(".wp")) for number in line]
    mosaic, tiff = stem.with_suffix(".plain16"), stem.with_suffix(".tiff")
    is_mosaic = mosaic.exists() and not tiff.exists()
    return LabelledImage(
        mosaic if is_mosaic else tiff,
        stem.name,
        [label[0], 1, label[1]] if len(label) == 2 else label,  # The raw release gives R/G and B/G.
        camera,
        subset=subset,
        fold=folds.get(identity, 0),
        place=place_of(stem.name, subset),
        black_level=None if is_mosaic else 0,
        white_level=None if is_mosaic else 65535,
    )


def _identify(stem: PurePath) -> tuple[str, str, int]:
    """Camera, subset and number, from the name or else the folders. The fold lists pad numbers differently."""
    match = _IDENTITY.fullmatch("/".join(stem.parts[-3:]).lower())
    if not match:
        raise CCError(f"INTEL-TAU's files are named like C_5DSR_field_025. Received: path={stem}.")
    subset = "field3cam" if "3" in match["subset"] else match["subset"]
    return _CAMERAS[match["camera"]], subset, int(match["number"])


def _read_folds(folder: Folder) -> dict[tuple[str, str, int], int]:
    root = folder.root.resolve()
    above = [file for parent in root.parents[:2] for file in parent.glob(f"splits/{_FOLD_LISTS}")]
    folds = {}
    for file in folder.matching(_FOLD_LISTS) or above:
        with reading(file):
            for line in read_lines(file):
                folds[_identify(PureWindowsPath(line).with_suffix(""))] = int(file.stem[-2:])
    return folds
