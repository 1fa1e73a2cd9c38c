"""Cameras described by a ColorChecker's 24 patches under known lights."""

import numpy as np

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import D65_KELVIN, table
from cc_sdk.cameras.fit import Observations, fit_angles, fit_xyz_to_camera
from cc_sdk.cameras.lights import parse_light
from cc_sdk.cameras.values import Calibration, finite_array
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError

# The white patch is left out of everything: it is yellowish, and the first to clip.
_COLORS, _GREYS, _LIGHT_GREYS = slice(0, 18), slice(19, 24), slice(19, 22)
_MAX_RAMP_ERROR = 0.1
_MAX_GREY_SPREAD_DEG, _MAX_WHITE_RESIDUAL_DEG, _MAX_PATCH_RESIDUAL_DEG, _MAX_MEAN_RESIDUAL_DEG = 3, 3, 15, 5
# Daylight's R/B. Sensors lie between 0.35 and 1; tungsten multiplies it by 3.
_DAYLIGHT_RED_TO_BLUE = (0.28, 1.15)


def observe_charts(calibration: Calibration) -> Observations:
    names = [chart["light"] for chart in calibration["charts"]]
    lights = [parse_light(name) for name in names]
    if not lights or len(set(lights)) < len(lights):
        raise CCError(f"There must be one chart for each light, and at least one. Received: lights={names}.")
    camera, reference, by_kelvin = [], [], {}
    for chart, light in zip(calibration["charts"], lights, strict=True):
        seen = light.look_up("reference_chart")
        patches = _without_offset(finite_array(chart["rgb"], "rgb", (24, 3)), seen, chart["light"])
        camera.append(_white_first(patches))
        reference.append(_white_first(seen))
        _check_patches(camera[-1], reference[-1], chart["light"])
        xyz = (light.look_up("lights") * table("chart")) @ table("observer")
        by_kelvin[light.kelvin] = fit_xyz_to_camera(_white_first(xyz), camera[-1])
    kelvin = np.array([light.kelvin for light in lights])
    observations = Observations(kelvin, np.array(camera), np.array(reference), ColorMatrices.of(by_kelvin))
    _check_lights(observations, names)
    return observations


def _white_first(patches: np.ndarray) -> np.ndarray:
    return np.vstack([patches[_LIGHT_GREYS].sum(axis=0), patches[_COLORS], patches[_LIGHT_GREYS]])


def _without_offset(patches: np.ndarray, reference: np.ndarray, light: str) -> np.ndarray:
    """Takes off flare and any black level, as the grey ramp shows them, and checks that the ramp is then linear."""
    ramps = zip(reference[_GREYS].T, patches[_GREYS].T, strict=True)
    slope, offset = np.array([np.polyfit(known, measured, 1, w=known**-0.5) for known, measured in ramps]).T
    patches = patches - offset
    expected = slope * reference[_GREYS]
    if (
        slope.min() <= 1e-6 * np.abs(offset / reference.max()).max()
        or np.abs(patches[_GREYS] - expected).max() > _MAX_RAMP_ERROR * expected.max()
        or np.abs(patches[_LIGHT_GREYS] / expected[:3] - 1).max() > _MAX_RAMP_ERROR
        or angle_deg(patches[_LIGHT_GREYS], patches[_LIGHT_GREYS].sum(axis=0)).max() > _MAX_GREY_SPREAD_DEG
    ):
        raise CCError(
            "Patches 19 to 24 must be the greys from white to black, linear, unclipped and evenly lit. "
            f"Received: green={(patches + offset)[18:, 1].round(4).tolist()} under light={light}. "
            "Give raw values with no gamma, row by row from dark skin."
        )
    return patches


def _check_patches(camera: np.ndarray, reference: np.ndarray, light: str) -> None:
    angles = angle_deg(camera @ fit_angles(camera[None], reference[None]).T, reference)[1:19]
    if angles.max() > _MAX_PATCH_RESIDUAL_DEG or angles.mean() > _MAX_MEAN_RESIDUAL_DEG:
        raise CCError(
            "The patches must be a ColorChecker's, row by row from dark skin to black. "
            f"Received: patch {angles.argmax() + 1} under light={light} is {angles.max():.0f} degrees from its colour."
        )


def _check_lights(observations: Observations, names: list[str]) -> None:
    white_residual = observations.residual_deg(fit_angles(observations.camera, observations.reference))[0]
    red, _, blue = observations.color_matrices.white_at(D65_KELVIN)
    greys = observations.camera[:, 0]
    if angle_deg(greys, np.ones(3)).min() < 1.5:
        raise CCError("Patch values must be raw, before white balance. Received: greys that are neutral already.")
    lowest, highest = _DAYLIGHT_RED_TO_BLUE
    if white_residual > _MAX_WHITE_RESIDUAL_DEG or not lowest * blue < red < highest * blue:
        raise CCError(
            f"The greys do not suit the stated lights. Received: lights={names}, greys="
            f"{(greys / greys[:, 1:2]).round(2).tolist()}. Check the lights, and that the columns are red, green, blue."
        )
