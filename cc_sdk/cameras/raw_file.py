"""The calibration inside a raw file: a DNG's tags, or else LibRaw's matrix for that model."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras.colorimetry import D65_KELVIN
from cc_sdk.cameras.lights import EXIF_LIGHT_KELVIN
from cc_sdk.cameras.values import Calibration, finite_array, matrix_3x3
from cc_sdk.color import SRGB_TO_XYZ, angle_deg
from cc_sdk.errors import CCError

# DNG specification, chapter 4: ColorMatrix, CameraCalibration and CalibrationIlluminant, numbers 1 to 3.
_LIGHT_TAGS = ((50721, 50723, 50778), (50722, 50724, 50779), (52531, 52530, 52529))
_MAKE, _MODEL, _SOFTWARE, _UNIQUE_MODEL = 271, 272, 305, 50708
_ANALOG_BALANCE, _AS_SHOT_NEUTRAL, _CAMERA_SIGNATURE, _PROFILE_SIGNATURE = 50727, 50728, 50931, 50932
_WANTED = {*np.ravel(_LIGHT_TAGS), _MAKE, _MODEL, _SOFTWARE, _UNIQUE_MODEL}
_WANTED |= {_ANALOG_BALANCE, _AS_SHOT_NEUTRAL, _CAMERA_SIGNATURE, _PROFILE_SIGNATURE}
_RATIONAL_TYPES = (5, 10)
_LIBCAMERA_WRITERS = re.compile("raspberry|pidng|picamera|rpicam|libcamera|qcam", re.IGNORECASE)


def read_raw_file(path: Path) -> tuple[str, Calibration]:
    """The camera's name and its calibration."""
    tags = _read_tags(path)
    name = str(tags.get(_UNIQUE_MODEL) or tags.get(_MODEL) or "").strip() or path.stem
    if any(matrix_tag in tags for matrix_tag, _, _ in _LIGHT_TAGS):
        return name, _dng_calibration(tags)
    return name, {"kind": "color_matrices", "matrices": [{"kelvin": D65_KELVIN, "xyz_to_camera": _libraw_matrix(path)}]}


def _read_tags(path: Path) -> dict[int, Any]:
    """The first directory's tags, with rationals divided out. Empty for a file that is not a TIFF."""
    import tifffile

    try:
        with tifffile.TiffFile(path) as tiff, np.errstate(all="ignore"):
            return {
                tag.code: np.divide(tag.value[::2], tag.value[1::2]) if tag.dtype in _RATIONAL_TYPES else tag.value
                for tag in tiff.pages.first.tags
                if tag.code in _WANTED
            }
    except Exception:  # tifffile raises all kinds on other formats. LibRaw then has its say.
        return {}


def _dng_calibration(tags: dict[int, Any]) -> Calibration:
    is_for_this_profile = tags.get(_CAMERA_SIGNATURE, "") == tags.get(_PROFILE_SIGNATURE, "")
    by_kelvin: dict[float | None, np.ndarray] = {}
    for number, (matrix_tag, calibration_tag, light_tag) in enumerate(_LIGHT_TAGS, 1):
        if matrix_tag in tags:
            matrix = matrix_3x3(tags[matrix_tag], f"ColorMatrix{number}")
            if is_for_this_profile and calibration_tag in tags:
                matrix = matrix_3x3(tags[calibration_tag], f"CameraCalibration{number}") @ matrix
            code = int(finite_array(tags.get(light_tag, 0), f"CalibrationIlluminant{number}", ()))
            by_kelvin.setdefault(EXIF_LIGHT_KELVIN.get(code), matrix)
    if len(by_kelvin) == 1:
        _refuse_shot_matrix(tags, *by_kelvin.values())
    # A matrix with no stated light is, in practice, LibRaw's for D65.
    known = {kelvin: matrix for kelvin, matrix in by_kelvin.items() if kelvin} or {D65_KELVIN: by_kelvin[None]}
    calibration: Calibration = {
        "kind": "color_matrices",
        "matrices": [{"kelvin": kelvin, "xyz_to_camera": known[kelvin]} for kelvin in sorted(known)],
    }
    if _ANALOG_BALANCE in tags:
        calibration["analog_balance"] = tags[_ANALOG_BALANCE]
    return calibration


def _refuse_shot_matrix(tags: dict[int, Any], xyz_to_camera: np.ndarray) -> None:
    """libcamera's DNG writers fold each shot's gains into the matrix, which then calls that shot's light D65."""
    if _AS_SHOT_NEUTRAL not in tags or not _LIBCAMERA_WRITERS.search(f"{tags.get(_MAKE)} {tags.get(_SOFTWARE)}"):
        return
    neutral = finite_array(tags[_AS_SHOT_NEUTRAL], "AsShotNeutral", (3,))
    daylight = xyz_to_camera @ SRGB_TO_XYZ.sum(axis=1)
    if neutral.any() and daylight.any() and angle_deg(daylight, neutral) < 0.1:
        raise CCError(
            "The colour matrix was made from this shot's own white balance, so it does not tell where daylight is. "
            f"Received: daylight=AsShotNeutral={neutral.round(3).tolist()}. Give the sensor's tuning file as the camera."
        )


def _libraw_matrix(path: Path) -> np.ndarray:
    import rawpy

    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            xyz_to_camera, colors = raw.rgb_xyz_matrix.astype(np.float64).round(6), raw.num_colors
    except (rawpy.LibRawError, rawpy.NotSupportedError, OSError) as error:
        raise CCError(
            f"The file is damaged, or is not a camera raw file or UTF-8 text. Received: {type(error).__name__}."
        ) from error
    if colors == 1:
        raise CCError("A monochrome sensor has no white balance. Received: colors=1.")
    if xyz_to_camera[3].any():
        raise CCError("The sensor must have red, green and blue filters. Received: colors=4.")
    if not xyz_to_camera.any():
        raise CCError("The file has no colour matrix, and LibRaw has none for its camera. Use another calibration.")
    return xyz_to_camera[:3]
