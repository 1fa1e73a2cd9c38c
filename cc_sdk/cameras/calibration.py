"""A calibration is the JSON data that a profile keeps of its source. This module turns each kind into observations."""

from collections.abc import Callable

import numpy as np

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import D65_KELVIN, D65_XYZ
from cc_sdk.cameras.fit import FIT_KELVIN, Observations, simulate_surfaces
from cc_sdk.cameras.grey_trim import trim
from cc_sdk.cameras.lights import parse_light
from cc_sdk.cameras.plausibility import check_daylight, check_stated_matrices
from cc_sdk.cameras.reference import REFERENCE_MATRICES
from cc_sdk.cameras.sources.chart import observe_charts
from cc_sdk.cameras.sources.spectra import observe_sensitivities
from cc_sdk.cameras.sources.tuning import Tuning
from cc_sdk.cameras.values import Calibration, matrix_3x3, positive_colors, well_formed
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError

# A measured `camera_to_srgb` is at least 0.4 from the identity in some entry.
_NO_CROSS_TALK = 0.1
# If a sensor did have sRGB's primaries, its matrices would agree on daylight more closely than this.
_OTHER_SENSOR_DEG = 3.0


def observe(calibration: Calibration) -> Observations:
    """What the camera and the reference make of the same surfaces. Refuses a calibration that no sensor has."""
    try:
        with well_formed("The calibration"):
            if (kind := calibration["kind"]) not in _KINDS:
                raise CCError(f"A calibration is one of {', '.join(_KINDS)}. Received: kind={kind!r}.")
            observations = _KINDS[kind](calibration)
            # The stored pixels may have any gains in them, so daylight is judged without those.
            balance = positive_colors(calibration.get("analog_balance", np.ones(3)), "analog_balance")
            balance *= positive_colors(calibration.get("unit_ratios", np.ones(3)), "unit_ratios")
            observations = observations.scaled(lambda _: balance)
            if "grey_readings" in calibration:
                observations = trim(observations, calibration["grey_readings"])
    except np.linalg.LinAlgError as error:
        raise CCError(
            "The calibration is singular: its three channels do not tell colours apart, as with a monochrome sensor."
        ) from error
    check_daylight(observations.color_matrices.white_at(D65_KELVIN) / balance)
    return observations


def _observe_color_matrices(calibration: Calibration) -> Observations:
    entries = calibration["matrices"]
    by_kelvin = {parse_light(e["kelvin"]).kelvin: matrix_3x3(e["xyz_to_camera"], "xyz_to_camera") for e in entries}
    if not entries or len(by_kelvin) < len(entries):
        lights = [entry["kelvin"] for entry in entries]
        raise CCError(f"There must be one colour matrix for each light, and at least one. Received: lights={lights}.")
    check_stated_matrices(np.array(list(by_kelvin)), np.array(list(by_kelvin.values())))
    matrices = ColorMatrices.of(by_kelvin).normalized()
    return _observe_matrices(_with_reference_colors(matrices) if _states_only_whites(matrices) else matrices)


def _states_only_whites(matrices: ColorMatrices) -> bool:
    """Many Qualcomm phones state sRGB's primaries under each light's gains. No one sensor has two such matrices."""
    if len(matrices.kelvin) < 2 or angle_deg(*matrices.xyz_to_camera[[0, -1]] @ D65_XYZ) < _OTHER_SENSOR_DEG:
        return False
    return all(np.allclose(matrices.camera_to_srgb_at(k), np.eye(3), atol=_NO_CROSS_TALK) for k in matrices.kelvin)


def _with_reference_colors(matrices: ColorMatrices) -> ColorMatrices:
    gains = {kelvin: matrices.white_at(kelvin) / REFERENCE_MATRICES.white_at(kelvin) for kelvin in matrices.kelvin}
    return ColorMatrices.of({k: gain[:, None] * REFERENCE_MATRICES.at(k) for k, gain in gains.items()}).normalized()


def _observe_matrices(matrices: ColorMatrices) -> Observations:
    # Past its first and last light the camera's matrix is held, so the reference's is too: their errors then cancel.
    held = np.unique(np.clip(REFERENCE_MATRICES.kelvin, matrices.kelvin[0], matrices.kelvin[-1]))
    reference = ColorMatrices.of({kelvin: REFERENCE_MATRICES.at(kelvin) for kelvin in held})
    return Observations(FIT_KELVIN, simulate_surfaces(matrices), simulate_surfaces(reference), matrices)


_KINDS: dict[str, Callable[[Calibration], Observations]] = {
    "color_matrices": _observe_color_matrices,
    "sensitivities": observe_sensitivities,
    "chart": observe_charts,
    "libcamera": lambda calibration: _observe_matrices(Tuning.from_calibration(calibration).color_matrices()),
}
