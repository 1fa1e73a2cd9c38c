"""Cameras described by a ColorChecker's 24 patches under known lights."""

import numpy as np

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import table
from cc_sdk.cameras.fit import Observations, fit_xyz_to_camera
from cc_sdk.cameras.lights import parse_light
from cc_sdk.cameras.values import Calibration, positive_colors

# The light greys. The white patch is yellowish and the first to clip; flare tints the dark ones.
_GREYS = slice(19, 22)


def observe_charts(calibration: Calibration) -> Observations:
    lights = [parse_light(chart["light"]) for chart in calibration["charts"]]
    camera = np.array([_white_first(positive_colors(chart["rgb"], "rgb", (24, 3))) for chart in calibration["charts"]])
    reference = np.array([_white_first(light.look_up("reference_chart")) for light in lights])
    xyz = [_white_first((light.look_up("lights") * table("chart")) @ table("observer")) for light in lights]
    views = zip(lights, xyz, camera, strict=True)
    return Observations(camera, reference, ColorMatrices.of({li.kelvin: fit_xyz_to_camera(x, c) for li, x, c in views}))


def _white_first(patches: np.ndarray) -> np.ndarray:
    return np.vstack([patches[_GREYS].sum(axis=0), patches])
