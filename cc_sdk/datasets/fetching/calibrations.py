"""The sets that describe cameras: colour matrices and tuning files, and spectra."""

import io
import json
import tomllib
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from cc_sdk.datasets.catalogue import DNGLAB, EILAT, INTEL_TUT, LIBCAMERA, RAWTOACES, SFU
from cc_sdk.datasets.fetching.parts import Built, Open, as_csv, licence_file
from cc_sdk.datasets.folder import read_mat

_TUNING_FILES = {
    "pisp": ("imx219", "imx477", "imx708"),
    "vc4": ("imx219", "imx296", "imx296_mono", "imx378", "imx477_v1", "imx708_noir", "ov5647"),
}
# Each camera's file in dnglab. For the two with none here, COLOR Lab Eilat has Adobe's pair.
_MATRICES = {
    "Canon EOS 5DS R": "canon/5dsr",
    "Nikon D810": "nikon/d810",
    "Canon EOS 5D": "canon/5d",
    "Canon EOS-1Ds": None,
    "Canon EOS-1D": None,
    "Canon EOS 550D": "canon/550d",
    "Canon EOS-1Ds Mark III": "canon/1dsm3",
    "Canon EOS 600D": "canon/600d",
    "Fujifilm X-M1": "fuji/x-m1",
    "Nikon D5200": "nikon/d5200",
    "Olympus E-PL6": "olympus/e-pl6",
    "Panasonic DMC-GX1": "panasonic/gx1",
    "Samsung NX2000": "samsung/nx2000",
    "Sony SLT-A57": "sony/a57",
    "Nikon D40": "nikon/d40",
}
_EXIF_A, _EXIF_D65 = 17, 21
_INTEL_TUT = {"canon_eos_5dsr": "canon5dsr", "nikon_d810": "nikond810", "sony_imx135": "sonyimx135"}
_PHONES = (
    *(f"Samsung_Galaxy-{model}_Tominaga_etal_2021" for model in ("S20", "S7-Edge", "S9")),
    *(f"iPhone_{model}_Tominaga_etal_2021" for model in ("8", "10", "11", "12-Pro-Max")),
    "Samsung_Galaxy-S8_Burggraaff_etal_2019",
)
_RAWTOACES = ("camera/*.json", "training/training_spectral.json", "illuminant/iso7589_stutung_380_780_5.json")
_HEADER = ("wavelength_nm", "r", "g", "b")
_SFU_NM = range(380, 781, 4)


def calibration(open_source: Open) -> Built:
    libcamera = open_source(LIBCAMERA)
    paths = {
        f"libcamera/{isp}/{name}.json": f"src/ipa/rpi/{isp}/data/{name}.json"
        for isp, names in _TUNING_FILES.items()
        for name in names
    }
    files = dict(zip(paths, libcamera.read(list(paths.values())), strict=True))
    matrices = {camera: _matrices(open_source, camera) for camera in _MATRICES}
    files["dng_color_matrices.json"] = json.dumps(matrices, indent=1).encode()
    files |= licence_file(libcamera, "LICENSES/BSD-2-Clause.txt", "libcamera/LICENSE")
    return Built(files, len(paths) + len(matrices))


def spectral(open_source: Open) -> Built:
    curves = open_source(INTEL_TUT).load([f"resources/sr_{name}.mat" for name in _INTEL_TUT.values()], _sensitivities)
    files = {f"intel_tut/{name}.csv": table for name, table in zip(_INTEL_TUT, curves, strict=True)}
    for name, table in zip(
        _PHONES, open_source(EILAT).read([f"data/ground-truths/{name}.csv" for name in _PHONES]), strict=True
    ):
        files[f"phones/{name}.csv"] = as_csv([_HEADER]) + table.partition(b"\n")[2]
    rawtoaces = open_source(RAWTOACES)
    paths = [path for pattern in _RAWTOACES for path in rawtoaces.matching(f"data/{pattern}")]
    for path, content in zip(paths, rawtoaces.read(paths), strict=True):
        files[f"rawtoaces/{PurePosixPath(path).relative_to('data')}"] = content
    [files["sfu/reflectances.csv"]] = open_source(SFU).load(["data/reflect_db.reflect"], _reflectances)
    return Built(files | licence_file(rawtoaces, "LICENSE*", "rawtoaces/LICENSE"), len(files))


def _matrices(open_source: Open, camera: str) -> dict[str, Any]:
    if name := _MATRICES[camera]:
        source, paths = DNGLAB, [f"rawler/data/cameras/{name}.toml"]
        [pair] = open_source(source).load(paths, _dnglab_pair)
    else:
        source, paths = EILAT, [f"data/color-matrices/{camera.replace(' ', '-')}-cm{n}.csv" for n in (1, 2)]
        pair = open_source(source).load(paths, lambda content: np.loadtxt(content.splitlines(), delimiter=","))
    under_a, under_d65 = (matrix.tolist() for matrix in pair)
    return {
        "illuminant1": _EXIF_A,
        "color_matrix1": under_a,
        "illuminant2": _EXIF_D65,
        "color_matrix2": under_d65,
        "source": f"{source} {' and '.join(paths)}",
    }


def _dnglab_pair(content: bytes) -> list[np.ndarray]:
    by_light = tomllib.loads(content.decode())["cameras"]["color_matrix"]
    return [np.reshape(by_light[light], (3, 3)) for light in ("A", "D65")]


def _sensitivities(content: bytes) -> bytes:
    """The file's `data` has a row for each wavelength: nanometres, then G, R, B and G in per cent."""
    nanometres, green, red, blue, other_green = read_mat(io.BytesIO(content))["data"].T
    rows = zip(nanometres, red / 100, (green + other_green) / 200, blue / 100, strict=True)
    return as_csv([_HEADER, *((f"{nm:g}", *(f"{value:.6f}" for value in rgb)) for nm, *rgb in rows)])


def _reflectances(content: bytes) -> bytes:
    surfaces = np.loadtxt(content.splitlines()).reshape(-1, len(_SFU_NM))
    return as_csv([_SFU_NM, *([f"{value:g}" for value in surface] for surface in surfaces.tolist())])
