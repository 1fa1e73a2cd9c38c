"""Cameras described by their spectral sensitivities."""

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import table
from cc_sdk.cameras.fit import FIT_KELVIN, FIT_LIGHTS, Observations, fit_xyz_to_camera, surface_responses
from cc_sdk.cameras.lights import parse_light
from cc_sdk.cameras.values import Calibration, finite_array
from cc_sdk.errors import CCError

_MUST_COVER_NM = (420, 680)
_MAX_STEP_NM = 50
# Of each channel's peak. With an infrared filter the 63 cameras measured stay under 0.05.
_MAX_INFRARED = 0.3
# Resampling shaves a little off a peak. Measured sensors' peaks are over 20 % apart.
_SAME_PEAK = 0.02


def observe_sensitivities(calibration: Calibration) -> Observations:
    camera = surface_responses(resample(calibration["wavelengths_nm"], calibration["rgb"]))
    reference = np.array([light.look_up("reference_surfaces") for light in FIT_LIGHTS])
    views = zip(FIT_LIGHTS, surface_responses(table("observer")), camera, strict=True)
    matrices = ColorMatrices.of({light.kelvin: fit_xyz_to_camera(xyz, rgb) for light, xyz, rgb in views})
    return Observations(FIT_KELVIN, camera, reference, matrices)


def lacks_channel_gains(calibration: Calibration) -> bool:
    """Whether each curve seems to have been scaled on its own, with no grey under a known light to make up for it."""
    if "rgb" not in calibration or any(reading["light"] for reading in calibration.get("grey_readings", [])):
        return False
    peaks = finite_array(calibration["rgb"], "rgb", (None, 3)).max(axis=0)
    return bool(np.ptp(peaks) < _SAME_PEAK * peaks.max())


def simulate_chart(wavelengths_nm: ArrayLike, rgb: ArrayLike, light: float | str) -> np.ndarray:
    """The (24, 3) ColorChecker values that a sensor would record, the largest being 1."""
    patches = (parse_light(light).look_up("lights") * table("chart")) @ resample(wavelengths_nm, rgb)
    return patches / patches.max()


def resample(wavelengths_nm: ArrayLike, rgb: ArrayLike) -> np.ndarray:
    """Checked sensitivities at the tables' wavelengths, with a peak near 1."""
    wavelengths = finite_array(wavelengths_nm, "wavelengths_nm", (None,))
    curves = finite_array(rgb, "rgb", (len(wavelengths), 3))
    order = wavelengths.argsort()
    wavelengths, curves = wavelengths[order], curves[order]
    _check_wavelengths(wavelengths)
    _check_curves(wavelengths, curves)
    # Each table entry is the mean of five 1 nm samples, so that finely sampled noise averages out.
    fine = table("wavelengths_nm")[:, None] + (np.arange(-2, 3) if np.diff(wavelengths).min() < 4 else np.zeros(1))
    return np.stack([np.interp(fine, wavelengths, curve).mean(axis=1) for curve in curves.T / curves.max()], axis=1)


def _check_wavelengths(wavelengths: np.ndarray) -> None:
    first, last = _MUST_COVER_NM
    steps = np.diff(wavelengths)
    visible = (wavelengths[1:] > first) & (wavelengths[:-1] < last)
    if wavelengths[0] > first or wavelengths[-1] < last or steps[visible].max() > _MAX_STEP_NM:
        raise CCError(
            f"Sensitivities must cover {first} to {last} nm in steps of at most {_MAX_STEP_NM}. "
            f"Received: {len(wavelengths)} wavelengths from {wavelengths[0]:g} to {wavelengths[-1]:g}."
        )
    if steps.min() == 0:
        raise CCError(f"Each wavelength must appear once. Received: {wavelengths[steps.argmin()]:g} nm twice.")


def _check_curves(wavelengths: np.ndarray, curves: np.ndarray) -> None:
    peaks = curves.max(axis=0)
    if peaks.min() <= 0 or (curves.min(axis=0) < -0.1 * peaks).any():
        raise CCError(
            "Sensitivities must be linear, not logarithmic, with some signal in each channel. "
            f"Received: minima={curves.min(axis=0).tolist()}, peaks={peaks.tolist()}."
        )
    even = np.stack([np.interp(np.arange(400, 701), wavelengths, curve) for curve in curves.T], axis=1).clip(1e-30)
    red, green, blue = np.arange(400, 701) @ even / even.sum(axis=0)
    if not red - 10 > green > blue + 10:
        raise CCError(
            "Sensitivities must be a colour sensor's, in red, green, blue order. "
            f"Received: channels centred on {red:.0f}, {green:.0f} and {blue:.0f} nm."
        )
    if (infrared := (curves[wavelengths >= min(wavelengths[-1], 700)] / peaks).max()) > _MAX_INFRARED:
        raise CCError(
            f"Sensitivities must include the infrared-cut filter. Received: {infrared:.0%} of the peak at the red end. "
            "Multiply a data sheet's curves by the filter's transmission; a camera with no filter needs no profile."
        )
