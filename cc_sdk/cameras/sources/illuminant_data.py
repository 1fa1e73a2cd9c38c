"""DNG 1.6's IlluminantData tags, which describe a calibration light by its chromaticity or its spectrum."""

import struct

import numpy as np

from cc_sdk.cameras.colorimetry import table, xyz_to_temperature
from cc_sdk.errors import CCError

_CHROMATICITY, _SPECTRUM = 0, 1


def illuminant_data_kelvin(content: bytes, byte_order: str) -> float:
    """The light's correlated colour temperature. `byte_order` is the file's, "<" or ">"."""
    try:
        with np.errstate(all="raise"):
            kelvin, _ = xyz_to_temperature(_xyz(content, byte_order))
    except (struct.error, ValueError, FloatingPointError):
        kelvin = None
    if kelvin is None:
        raise CCError(
            "IlluminantData must give the chromaticity or the spectrum of a white light. "
            f"Received: {len(content)} bytes that start with {content[:18].hex(' ')}."
        )
    return float(round(kelvin))


def _xyz(content: bytes, byte_order: str) -> np.ndarray:
    (kind,) = struct.unpack_from(f"{byte_order}H", content)
    if kind == _CHROMATICITY:
        x, y = _rationals(content, byte_order, 2, count=2)
        return np.array([x, y, 1 - x - y])
    if kind != _SPECTRUM:
        raise ValueError(kind)
    (samples,) = struct.unpack_from(f"{byte_order}I", content, 2)
    values = _rationals(content, byte_order, 6, count=2 + samples)
    wavelengths_nm, power = values[0] + values[1] * np.arange(samples), values[2:]
    # Each table entry is the mean of five 1 nm samples, so that a lamp's narrow lines are not missed.
    return np.interp(table("wavelengths_nm")[:, None] + np.arange(-2, 3), wavelengths_nm, power).mean(1) @ table(
        "observer"
    )


def _rationals(content: bytes, byte_order: str, offset: int, count: int) -> np.ndarray:
    terms = np.frombuffer(content, f"{byte_order}u4", 2 * count, offset)
    return terms[::2] / terms[1::2]
