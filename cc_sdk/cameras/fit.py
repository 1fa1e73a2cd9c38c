"""Fitting a 3x3 between two cameras' views of the same surfaces."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import A_KELVIN, D65_KELVIN, table
from cc_sdk.cameras.lights import Light
from cc_sdk.color import angle_deg, unit_length

FIT_KELVIN = np.array([2856.0, 3400, 4000, 5003, 5700, 6504, 7504])
FIT_LIGHTS = tuple(Light(kelvin) for kelvin in FIT_KELVIN)
_FIT_ROUNDS = 3


@dataclass(frozen=True)
class Observations:
    """What every kind of calibration comes down to.

    `camera` and `reference` are (lights, surfaces, 3): the two cameras' RGB for the same things, at any exposure.
    The first surface is the white, and `kelvin` gives each light's temperature.
    """

    kelvin: np.ndarray
    camera: np.ndarray
    reference: np.ndarray
    color_matrices: ColorMatrices

    def scaled(self, gains_at: Callable[[float], np.ndarray]) -> "Observations":
        """The same camera with a gain on each channel, which may vary with the temperature between A and D65."""
        knots = {*self.color_matrices.kelvin}
        if (gains_at(A_KELVIN) != gains_at(D65_KELVIN)).any():
            knots |= {A_KELVIN, D65_KELVIN}
        matrices = ColorMatrices.of({k: gains_at(k)[:, None] * self.color_matrices.at(k) for k in knots})
        camera = self.camera * np.array([gains_at(kelvin) for kelvin in self.kelvin])[:, None]
        return Observations(self.kelvin, camera, self.reference, matrices)

    def residual_deg(self, camera_to_reference: np.ndarray) -> tuple[float, float]:
        """The mean angle left between the two cameras, for the whites and for the other surfaces."""
        angles = angle_deg(self.camera @ camera_to_reference.T, self.reference)
        return float(angles[:, 0].mean()), float(angles[:, 1:].mean())


def surface_responses(sensitivities: np.ndarray) -> np.ndarray:
    """The (lights, surfaces, 3) responses to a white and the 99 samples of CIE 224, under `FIT_LIGHTS`."""
    return np.array([(light.look_up("lights") * table("surfaces")) @ sensitivities for light in FIT_LIGHTS])


def simulate_surfaces(matrices: ColorMatrices) -> np.ndarray:
    """`surface_responses` for a camera known only by its matrices."""
    xyz = surface_responses(table("observer"))
    return np.array([colors @ matrices.at(light.kelvin).T for colors, light in zip(xyz, FIT_LIGHTS, strict=True)])


def fit_angles(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 3x3, up to scale, with the least squared angles from `source` to `target`, both (lights, surfaces, 3).

    Each light's white, the first surface, counts as much as all its other surfaces together.
    """
    weights = np.ones(source.shape[:2])
    weights[:, 0] = np.sqrt(source.shape[1] - 1)
    source, target = unit_length(source.reshape(-1, 3)), unit_length(target.reshape(-1, 3))
    across_target = np.eye(3) - target[:, :, None] * target[:, None, :]
    matrix = start = np.linalg.lstsq(source, target)[0].T
    # The sine of the angle is linear in the matrix once each mapped colour's length is held fixed.
    for _ in range(_FIT_ROUNDS):
        scaled = source * (weights.ravel() / np.linalg.norm(source @ matrix.T, axis=1))[:, None]
        design = (across_target[..., None] * scaled[:, None, None, :]).reshape(-1, 9)
        best = np.linalg.eigh(design.T @ design)[1][:, 0].reshape(3, 3)
        matrix = best if (best * matrix).sum() > 0 else -best
    # Where the whites and the colours disagree, the iteration can collapse onto a singular matrix.
    return min(matrix, start, key=lambda fit: np.sum((weights.ravel() * angle_deg(source @ fit.T, target)) ** 2))


def fit_xyz_to_camera(xyz: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """The least-squares `xyz_to_camera` for (surfaces, 3) colours under one light, exact for the first, the white."""
    xyz, rgb = xyz / xyz[0, 1], rgb / rgb[0, 1]
    matrix = np.linalg.lstsq(rgb, xyz)[0].T
    # The smallest change, as the surfaces see it, that makes the white exact.
    direction = np.linalg.solve(rgb.T @ rgb, rgb[0])
    return np.linalg.inv(matrix + np.outer(xyz[0] - matrix @ rgb[0], direction) / (direction @ rgb[0]))
