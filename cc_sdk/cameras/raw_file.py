"""The calibration inside a raw file: a DNG's tags, or else LibRaw's matrix for that model."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras.colorimetry import D65_XYZ
from cc_sdk.cameras.stated_matrices import has_matrices, stated_calibration
from cc_sdk.cameras.values import Calibration, finite_array
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError

# DNG specification, chapter 4.
_TAG_NAMES = {
    271: "Make",
    272: "Model",
    305: "Software",
    50708: "UniqueCameraModel",
    50721: "ColorMatrix1",
    50722: "ColorMatrix2",
    50723: "CameraCalibration1",
    50724: "CameraCalibration2",
    50727: "AnalogBalance",
    50728: "AsShotNeutral",
    50778: "CalibrationIlluminant1",
    50779: "CalibrationIlluminant2",
    50931: "CameraCalibrationSignature",
    50932: "ProfileCalibrationSignature",
    52529: "CalibrationIlluminant3",
    52530: "CameraCalibration3",
    52531: "ColorMatrix3",
}
_RATIONAL_TYPES = (5, 10)
# TIFF and its kin, Canon's CR3, Fujifilm, Minolta and Sigma. LibRaw would guess any other file's camera from its size.
_RAW_SIGNATURE = re.compile(rb"II[*RU\x1aI]|MM[\0OM]|....ftyp|FUJIFILM|\0MRM|FOVb", re.DOTALL)
_LIBCAMERA_WRITERS = re.compile("raspberry|pidng|picamera|rpicam|libcamera|qcam", re.IGNORECASE)


def read_raw_file(path: Path) -> tuple[str, Calibration]:
    """The camera's name and its calibration."""
    tags = _read_tags(path)
    name = str(tags.get("UniqueCameraModel") or tags.get("Model") or "").strip() or path.stem
    if not has_matrices(tags):
        return name, stated_calibration({"ColorMatrix1": _libraw_matrix(path)})
    calibration = stated_calibration(tags)
    if len(calibration["matrices"]) == 1:
        _refuse_shot_matrix(tags, calibration["matrices"][0]["xyz_to_camera"])
    return name, calibration


def _read_tags(path: Path) -> dict[str, Any]:
    """The first directory's tags, with rationals divided out. Empty for a file that is not a TIFF."""
    import tifffile

    try:
        with tifffile.TiffFile(path) as tiff, np.errstate(all="ignore"):
            return {
                name: np.divide(tag.value[::2], tag.value[1::2]) if tag.dtype in _RATIONAL_TYPES else tag.value
                for tag in tiff.pages.first.tags
                if (name := _TAG_NAMES.get(tag.code))
            }
    except Exception:  # tifffile raises all kinds on other formats. LibRaw then has its say.
        return {}


def _refuse_shot_matrix(tags: dict[str, Any], xyz_to_camera: np.ndarray) -> None:
    """libcamera's DNG writers fold each shot's gains into the matrix, which then calls that shot's light D65."""
    if "AsShotNeutral" not in tags or not _LIBCAMERA_WRITERS.search(f"{tags.get('Make')} {tags.get('Software')}"):
        return
    neutral, daylight = finite_array(tags["AsShotNeutral"], "AsShotNeutral", (3,)), xyz_to_camera @ D65_XYZ
    if neutral.any() and daylight.any() and angle_deg(daylight, neutral) < 0.1:
        raise CCError(
            "The colour matrix was made from this shot's own white balance, so it does not tell where daylight is. "
            f"Received: daylight=AsShotNeutral={neutral.round(3).tolist()}. Use the sensor's tuning file as the camera."
        )


def _libraw_matrix(path: Path) -> np.ndarray:
    import rawpy

    try:
        with path.open("rb") as file:
            if not _RAW_SIGNATURE.match(file.read(8)):
                raise CCError("A calibration is UTF-8 text or a camera raw file with a header. This file is neither.")
            file.seek(0)
            with rawpy.imread(file) as raw:
                xyz_to_camera, colors = raw.rgb_xyz_matrix.astype(np.float64).round(6), raw.num_colors
    except (rawpy.LibRawError, rawpy.NotSupportedError, OSError) as error:
        raise CCError(
            "The file is damaged or of an unknown kind: it has no matrix tags, and LibRaw cannot read it."
        ) from error
    if colors == 1:
        raise CCError("A monochrome sensor has no white balance. Received: colors=1.")
    if xyz_to_camera[3].any():
        raise CCError("The sensor must have red, green and blue filters. Received: colors=4.")
    if not xyz_to_camera.any():
        raise CCError("The file has no colour matrix, and LibRaw has none for its camera. Use another calibration.")
    return xyz_to_camera[:3]
