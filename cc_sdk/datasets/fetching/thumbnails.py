"""INTEL-TAU, NUS-8 and Gehler-Shi at 64 x 64, from one .npy for each scene and one for its label."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np

from cc_sdk.color import unit_length
from cc_sdk.datasets.catalogue import DMCC, FOLDS, PCC
from cc_sdk.datasets.fetching.git import Repository
from cc_sdk.datasets.fetching.parts import Built, Open, as_npz, to_nine_bits
from cc_sdk.errors import CCError

# Each camera's scenes, under dataset/. The D5200's folder also holds a ninth camera, which is no part of NUS-8.
_INTEL_TAU = {"canon_5dsr": "TAU_C_5DSR/*", "nikon_d810": "TAU_N_D810/*", "sony_imx135": "TAU_S_IMX135/*"}
_GEHLER_SHI = {"canon_1ds": "CC2018/*_8D5U*", "canon_5d": "CC2018/*_IMG_*"}
_NUS = {
    "canon_1ds_mark3": "NUS-C1/*",
    "canon_600d": "NUS-Canon600D/*",
    "fujifilm_xm1": "NUS-Fuji/*",
    "nikon_d5200": "NUS-NikonD5200/NikonD5200_*",
    "olympus_epl6": "NUS-Olympus/*",
    "panasonic_gx1": "NUS-Panasonic/*",
    "samsung_nx2000": "NUS-Samsung/*",
    "sony_a57": "NUS-Sony/*",
}
_SUBSET_AND_NUMBER = re.compile(r".*_(field3cam|field|lab_printouts|lab_realscene)_(\d+)")


def intel_tau(open_source: Open) -> Built:
    names = _names(repository := open_source(DMCC), _INTEL_TAU)
    names = {camera: [name for name in each if not _is_left_out(name)] for camera, each in names.items()}
    return _build("intel_tau", repository, _INTEL_TAU, names, lambda name: f"{_subset_and_number(name)[0]},")


def nus(open_source: Open) -> Built:
    fold_of, repository = _folds(open_source(FOLDS), "data/nus/splits/*/fold?.txt"), open_source(DMCC)
    return _build("nus", repository, _NUS, _names(repository, _NUS), lambda name: f",{fold_of(name)}")


def gehler_shi(open_source: Open) -> Built:
    fold_of, repository = _folds(open_source(FOLDS), "data/shi_gehler/splits/fold?.txt"), open_source(PCC)
    names = _names(repository, _GEHLER_SHI)
    return _build("gehler_shi", repository, _GEHLER_SHI, names, lambda name: f",{fold_of(name.partition('_')[2])}")


def _subset_and_number(name: str) -> tuple[str, int]:
    if not (match := _SUBSET_AND_NUMBER.fullmatch(name)):
        raise CCError(f"INTEL-TAU's scenes are named like C_5DSR_field_025. Received: {name}.")
    return match[1], int(match[2])


def _is_left_out(name: str) -> bool:
    """No shipped model is trained on these. They are whole runs, since neighbouring numbers often show one place."""
    subset, number = _subset_and_number(name)
    return subset == "field" and (number // 25 % 6 == 0 or ("IMX135" in name and number <= 30))


def _names(repository: Repository, cameras: Mapping[str, str]) -> dict[str, list[str]]:
    patterns = {camera: f"dataset/{each.replace('/', '/numpy_data/')}.npy" for camera, each in cameras.items()}
    return {camera: [PurePosixPath(p).stem for p in repository.matching(each)] for camera, each in patterns.items()}


def _folds(repository: Repository, pattern: str) -> Callable[[str], str]:
    """Each line of foldN.txt starts with an image's file name."""
    paths = repository.matching(pattern)
    lists = repository.load(paths, lambda content: re.findall(r"^(\w+)\.", content.decode(), re.MULTILINE))
    folds = {name: PurePosixPath(path).stem[-1] for path, names in zip(paths, lists, strict=True) for name in names}

    def fold_of(name: str) -> str:
        if name not in folds:
            raise CCError(f"{repository.source} gives {name} no fold.")
        return folds[name]

    return fold_of


def _build(
    dataset: str,
    repository: Repository,
    cameras: Mapping[str, str],
    names: Mapping[str, Sequence[str]],
    subset_and_fold: Callable[[str], str],
) -> Built:
    index = [f"{dataset},{camera},{name},{subset_and_fold(name)}" for camera in cameras for name in names[camera]]
    folders = {camera: f"dataset/{pattern.partition('/')[0]}" for camera, pattern in cameras.items()}
    scenes = [(camera, name) for camera in cameras for name in names[camera]]
    # All cameras at once, so that the progress shown is the whole set's.
    labels = repository.load([f"{folders[camera]}/numpy_labels/{name}.npy" for camera, name in scenes], _label)
    images = repository.load([f"{folders[camera]}/numpy_data/{name}.npy" for camera, name in scenes], _image)
    files, start = {}, 0
    for camera in filter(names.get, cameras):
        own = slice(start, start := start + len(names[camera]))
        files[f"{camera}.npz"] = as_npz(images=images[own], names=names[camera], illuminants=labels[own])
    return Built(files, len(index), index)


def _image(content: bytes) -> np.ndarray:
    image = _numbers(content)
    if image.shape != (64, 64, 3):
        raise ValueError(f"its shape is {image.shape}")
    return to_nine_bits(image.clip(0) / image.max())


def _label(content: bytes) -> np.ndarray:
    return unit_length(_numbers(content).astype(float).reshape(3)).astype(np.float32)


def _numbers(content: bytes) -> np.ndarray:
    values = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if not (np.isfinite(values).all() and values.max() > 0):
        raise ValueError("its values are not finite, or all zero")
    return values
