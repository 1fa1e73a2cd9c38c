"""The calibration inside a raw file or a DCP profile: its DNG tags, or else LibRaw's matrix for that model."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from cc_sdk.cameras.colorimetry import D65_XYZ
from cc_sdk.cameras.sources.dng_tags import DngTags, first_directory
from cc_sdk.cameras.sources.illuminant_data import illuminant_data_kelvin
from cc_sdk.cameras.sources.stated_matrices import has_matrices, stated_calibration
from cc_sdk.cameras.values import Calibration, finite_array, positive_colors
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError

_CALIBRATION_TAGS = (
    *(f"{name}{number}" for name in ("ColorMatrix", "CameraCalibration", "CalibrationIlluminant") for number in "123"),
    "AnalogBalance",
    "CameraCalibrationSignature",
    "ProfileCalibrationSignature",
)
_ILLUMINANT_DATA_CODES, _OTHER_LIGHT = {"1": 52533, "2": 52534, "3": 52535}, 255
# TIFF and its kin, Canon's CR3, Fujifilm, Minolta and Sigma. LibRaw would guess any other file's camera from its size.
_RAW_SIGNATURE = re.compile(rb"II[*RU\x1aI]|MM[\0OM]|....ftyp|FUJIFILM|\0MRM|FOVb", re.DOTALL)
_LIBCAMERA_WRITERS = re.compile("raspberry|pidng|picamera|rpicam|libcamera|qcam", re.IGNORECASE)
# A raw sensor sees no real light this near to neutral.
_NEUTRAL_DEG = 5.0


def read_raw_file(path: Path) -> tuple[str, Calibration]:
    """The camera's name and its calibration."""
    with _expecting_no_pixels(), path.open("rb") as file, first_directory(file) as tags:
        return camera_name(tags) or path.stem, sensor_calibration(tags, file)[0]


@contextmanager
def _expecting_no_pixels() -> Iterator[None]:
    """A DCP profile is a TIFF directory with no image, which tifffile logs as damage."""

    def is_about_something_else(record: logging.LogRecord) -> bool:
        return "missing data" not in record.getMessage()

    logger = logging.getLogger("tifffile")
    logger.addFilter(is_about_something_else)
    try:
        yield
    finally:
        logger.removeFilter(is_about_something_else)


def camera_name(tags: DngTags | None) -> str:
    """Empty if the file gives none."""
    return str((tags and (tags.value("UniqueCameraModel") or tags.value("Model"))) or "").strip()


def sensor_calibration(
    tags: DngTags | None, file: BinaryIO, libraw: Any = None
) -> tuple[Calibration, np.ndarray | None]:
    """What holds for all of the camera's frames, and any white-balance gains that are in this file's pixels alone.

    `libraw` is rawpy's view of the file, where the caller has one open.
    """
    stated = {name: tags.value(name) for name in _CALIBRATION_TAGS if tags and name in tags}
    if tags is None or not has_matrices(stated):
        return stated_calibration({"ColorMatrix1": _libraw_matrix(libraw) if libraw else _opened_matrix(file)}), None
    calibration = stated_calibration(stated, _kelvin_of_described_lights(tags))
    if len(calibration["matrices"]) == 1:
        _refuse_shot_matrix(tags, calibration["matrices"][0]["xyz_to_camera"])
    balance = positive_colors(calibration.get("analog_balance", np.ones(3)), "analog_balance")
    if not _is_the_shots(balance, tags, calibration):
        return calibration, None
    del calibration["analog_balance"]
    return calibration, balance


def _kelvin_of_described_lights(tags: DngTags) -> dict[str, float]:
    """The temperatures of the calibration lights that have no EXIF code, by the number of their matrix."""
    return {
        number: illuminant_data_kelvin(bytes(tags.page.tags[code].value), tags.page.parent.byteorder)
        for number, code in _ILLUMINANT_DATA_CODES.items()
        if code in tags.page.tags and tags.value(f"CalibrationIlluminant{number}") == _OTHER_LIGHT
    }


def _is_the_shots(balance: np.ndarray, tags: DngTags, calibration: Calibration) -> bool:
    """Whether AnalogBalance made the shot's light neutral. Otherwise it is a fixed gain, and part of the camera."""
    if np.ptp(balance) == 0:
        return False
    if "AsShotNeutral" in tags:
        lights = [finite_array(tags.numbers("AsShotNeutral"), "AsShotNeutral", (3,))]
    elif "AsShotWhiteXY" in tags:
        x, y = finite_array(tags.numbers("AsShotWhiteXY"), "AsShotWhiteXY", (2,))
        lights = [balance * (entry["xyz_to_camera"] @ [x, y, 1 - x - y]) for entry in calibration["matrices"]]
    else:
        return False
    return bool(np.any(lights) and angle_deg(lights, np.ones(3)).min() < _NEUTRAL_DEG)


def _refuse_shot_matrix(tags: DngTags, xyz_to_camera: np.ndarray) -> None:
    """libcamera's DNG writers fold each shot's gains into the matrix, which then calls that shot's light D65."""
    if "AsShotNeutral" not in tags or not is_written_by_libcamera(tags):
        return
    neutral, daylight = finite_array(tags.numbers("AsShotNeutral"), "AsShotNeutral", (3,)), xyz_to_camera @ D65_XYZ
    if neutral.any() and daylight.any() and angle_deg(daylight, neutral) < 0.1:
        raise CCError(
            "The colour matrix was made from this shot's own white balance, so it does not tell where daylight is. "
            f"Received: daylight=AsShotNeutral={neutral.round(3).tolist()}. Use the sensor's tuning file as the camera."
        )


def is_written_by_libcamera(tags: DngTags) -> bool:
    """These writers store the sensor's values as they are."""
    return bool(_LIBCAMERA_WRITERS.search(f"{tags.value('Make')} {tags.value('Software')}"))


def _opened_matrix(file: BinaryIO) -> np.ndarray:
    import rawpy

    file.seek(0)
    if not _RAW_SIGNATURE.match(file.read(8)):
        raise CCError("A calibration is UTF-8 text or a camera raw file with a header. This file is neither.")
    file.seek(0)
    try:
        with rawpy.imread(file) as raw:
            return _libraw_matrix(raw)
    except (rawpy.LibRawError, rawpy.NotSupportedError, OSError) as error:
        raise CCError(
            "The file is damaged or of an unknown kind: it has no matrix tags, and LibRaw cannot read it."
        ) from error


def _libraw_matrix(raw: Any) -> np.ndarray:
    xyz_to_camera = raw.rgb_xyz_matrix.astype(np.float64).round(6)
    if raw.num_colors == 1:
        raise CCError("A monochrome sensor has no white balance. Received: colors=1.")
    if xyz_to_camera[3].any():
        raise CCError("The sensor must have red, green and blue filters. Received: colors=4.")
    if not xyz_to_camera.any():
        raise CCError("The file has no colour matrix, and LibRaw has none for its camera. Use another calibration.")
    return xyz_to_camera[:3]
