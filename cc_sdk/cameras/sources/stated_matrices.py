"""Colour matrices as DNG tags and Android's camera characteristics state them, which is the same way."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from cc_sdk.cameras.colorimetry import A_KELVIN, D65_KELVIN
from cc_sdk.cameras.values import Calibration, matrix_3x3
from cc_sdk.errors import CCError

# EXIF LightSource codes and Android's names. Temperatures follow the DNG SDK, but are the CIE's for CIE lights.
_EXIF_LIGHTS = (
    (1, "daylight", 5503),
    (2, "fluorescent", 4150),
    (3, "tungsten", A_KELVIN),
    (4, "flash", 5503),
    (9, "fineweather", 5503),
    (10, "cloudyweather", D65_KELVIN),
    (11, "shade", 7504),
    (12, "daylightfluorescent", 6400),
    (13, "daywhitefluorescent", 5050),
    (14, "coolwhitefluorescent", 4150),
    (15, "whitefluorescent", 3525),
    (16, "warmwhitefluorescent", 2925),
    (17, "standarda", A_KELVIN),
    (18, "standardb", 5503),
    (19, "standardc", D65_KELVIN),
    (20, "d55", 5503),
    (21, "d65", D65_KELVIN),
    (22, "d75", 7504),
    (23, "d50", 5003),
    (24, "isostudiotungsten", 3200),
)
_LIGHT_KELVIN = {str(key): kelvin for code, name, kelvin in _EXIF_LIGHTS for key in (code, name)}
_LIGHT_KELVIN |= {"a": A_KELVIN, "standardlighta": A_KELVIN}
_UNKNOWN_LIGHTS = ("0", "255", "unknown", "other")
_DNG_NAMES = {
    "colortransform": "colormatrix",
    "calibrationtransform": "cameracalibration",
    "referenceilluminant": "calibrationilluminant",
    "illuminant": "calibrationilluminant",
}
_MONOCHROME_FILTERS = ("5", "6", "mono", "nir")


def describes_a_sensor(fields: Mapping[str, Any]) -> bool:
    return any(key.lower().startswith("android.sensor.") for key in fields) or has_matrices(fields)


def has_matrices(fields: Mapping[str, Any]) -> bool:
    return any(re.fullmatch(r"colormatrix[123]", key) for key in _by_dng_name(fields))


def stated_calibration(fields: Mapping[str, Any], described_kelvin: Mapping[str, float] | None = None) -> Calibration:
    """From values by their DNG or Android names, such as ColorMatrix1 or android.sensor.colorTransform1.

    `described_kelvin` gives the temperatures of lights that have no EXIF code, by the number of their matrix.
    """
    tags = _by_dng_name(fields)
    if _plain(tags.get("infocolorfilterarrangement")) in _MONOCHROME_FILTERS:
        raise CCError("A monochrome sensor has no white balance. Received: colorFilterArrangement=MONO or NIR.")
    if not has_matrices(fields):
        raise CCError(
            "The camera has no android.sensor.colorTransform1, which only colour cameras with raw output list. "
            "Describe it with a DNG or a colour chart, or give no camera: the uncalibrated weights then run."
        )
    is_for_this_profile = tags.get("cameracalibrationsignature", "") == tags.get("profilecalibrationsignature", "")
    stated = {n: _matrix(tags, f"ColorMatrix{n}") for n in "123" if f"colormatrix{n}" in tags}
    # Some phones fill a matrix that they do not have with zeros.
    stated = {number: matrix for number, matrix in stated.items() if matrix.any()} or stated
    by_kelvin: dict[float | None, np.ndarray] = {}
    for number, matrix in stated.items():
        if is_for_this_profile and f"cameracalibration{number}" in tags:
            unit = _matrix(tags, f"CameraCalibration{number}")
            matrix = unit @ matrix if unit.any() else matrix
        kelvin = (described_kelvin or {}).get(number) or _kelvin(tags.get(f"calibrationilluminant{number}", 0))
        by_kelvin.setdefault(kelvin, matrix)
    # A matrix with no stated light is, in practice, LibRaw's for D65.
    known = {kelvin: matrix for kelvin, matrix in by_kelvin.items() if kelvin} or {D65_KELVIN: by_kelvin[None]}
    matrices = [{"kelvin": kelvin, "xyz_to_camera": known[kelvin]} for kelvin in sorted(known)]
    balance = {"analog_balance": _numbers(tags["analogbalance"], 3)} if "analogbalance" in tags else {}
    return {"kind": "color_matrices", "matrices": matrices, **balance}


def _plain(text: object) -> str:
    return re.sub(r"[\W_]", "", str(text)).lower()


def _by_dng_name(fields: Mapping[str, Any]) -> dict[str, Any]:
    tags = {}
    for key, value in fields.items():
        name = _plain(key).removeprefix("androidsensor")
        if value is not None:
            tags[_DNG_NAMES[name[:-1]] + name[-1] if name[:-1] in _DNG_NAMES else name] = value
    return tags


def _kelvin(light: object) -> float | None:
    light = light[0] if isinstance(light, list) and len(light) == 1 else light
    name = _plain(f"{light:g}" if isinstance(light, float) else light)
    if name not in _LIGHT_KELVIN and name not in _UNKNOWN_LIGHTS:
        raise CCError(f"A calibration illuminant is an EXIF code, such as 17 for A or 21 for D65. Received: {light!r}.")
    return _LIGHT_KELVIN.get(name)


def _matrix(tags: Mapping[str, Any], name: str) -> np.ndarray:
    return matrix_3x3(_numbers(tags[name.lower()], 9), name)


def _numbers(value: Any, count: int) -> Any:
    """Divides out rationals in any of their forms. Twice `count` terms are numerators and denominators in turn."""
    if not isinstance(value, str | list):
        return value
    terms = _terms(value)
    return list(map(_ratio, terms[::2], terms[1::2])) if len(terms) == 2 * count else terms


def _terms(value: Any) -> list[Any]:
    """Flattens lists, and splits the text that dumpsys, ExifTool and Java's toString write."""
    if isinstance(value, list):
        return [term for item in value for term in _terms(item)]
    if isinstance(value, dict) and {"numerator", "denominator"} <= value.keys():
        return [_ratio(value["numerator"], value["denominator"])]
    if not isinstance(value, str):
        return [value]
    terms = re.sub(r"[\[\](),]|ColorSpaceTransform", " ", re.sub(r"\s*/\s*", "/", value)).split()
    return [_ratio(*term.split("/", 1)) if "/" in term else term for term in terms]


def _ratio(numerator: Any, denominator: Any) -> float:
    try:
        return float(numerator) / float(denominator)
    except (TypeError, ValueError, ArithmeticError):
        return np.nan
