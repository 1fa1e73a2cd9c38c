"""A camera's colorimetry as DNG describes it: `xyz_to_camera` at some temperatures, blended between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras.colorimetry import (
    D50_KELVIN,
    D65_XYZ,
    adaptation,
    blend_by_temperature,
    nearest_on_locus,
    temperature_to_xyz,
    white_xyz,
)
from cc_sdk.cameras.values import finite_array, read_only
from cc_sdk.color import SRGB_TO_XYZ, unit_length

# Adapting to a strongly coloured light would wreck the matrix to sRGB, so it adapts to the nearest ordinary one.
_WARMEST_ADAPTED_KELVIN, _COOLEST_ADAPTED_KELVIN = 2300, 25000


@dataclass(frozen=True, eq=False)
class ColorMatrices:
    """`xyz_to_camera` is (N, 3, 3), one for each of the rising temperatures in `kelvin`."""

    kelvin: np.ndarray
    xyz_to_camera: np.ndarray

    @classmethod
    def of(cls, by_kelvin: Mapping[float, ArrayLike]) -> Self:
        kelvin = sorted(by_kelvin)
        matrices = finite_array([by_kelvin[k] for k in kelvin], "xyz_to_camera", (None, 3, 3))
        return cls(read_only(np.array(kelvin, dtype=np.float64)), read_only(matrices))

    def normalized(self) -> Self:
        """On one scale, which blending needs. It is the DNG SDK's: the largest channel of a D50 white is 1."""
        peaks = np.abs(self.xyz_to_camera @ white_xyz(D50_KELVIN)).max(axis=1)
        return type(self)(self.kelvin, read_only((self.xyz_to_camera / peaks[:, None, None]).round(8)))

    def at(self, kelvin: float) -> np.ndarray:
        return blend_by_temperature(kelvin, self.kelvin, self.xyz_to_camera)

    def white_at(self, kelvin: float) -> np.ndarray:
        return unit_length(self.at(kelvin) @ white_xyz(kelvin))

    def light_at(self, kelvin: float, duv: float) -> np.ndarray:
        """The inverse of `locate`. Far from white, a channel can be under zero."""
        return unit_length(self.at(kelvin) @ temperature_to_xyz(kelvin, duv))

    def locate(self, illuminant: np.ndarray) -> tuple[float, float]:
        """The kelvin of the nearest black body and the Duv, however far that is."""
        return nearest_on_locus(np.linalg.solve(self.for_light(illuminant), illuminant))

    def for_light(self, illuminant: np.ndarray) -> np.ndarray:
        """The matrix whose temperature is that of the light it makes of `illuminant` (DNG specification, chapter 6)."""
        mired, rate, last_step = 200.0, 1.0, 0.0
        for _ in range(30):
            step = 1e6 / nearest_on_locus(np.linalg.solve(self.at(1e6 / mired), illuminant))[0] - mired
            # Measured matrices can change fast enough for the plain iteration to swing.
            rate *= 0.5 if step * last_step < -0.5 * last_step**2 else 1
            mired, last_step = mired + rate * step, step
            if abs(step) < 0.01:
                break
        return self.at(1e6 / mired)

    def camera_to_srgb(self, illuminant: np.ndarray) -> np.ndarray:
        return self.camera_to_srgb_at(self.locate(illuminant)[0])

    def camera_to_srgb_at(self, kelvin: float) -> np.ndarray:
        light_xyz = white_xyz(min(max(kelvin, _WARMEST_ADAPTED_KELVIN), _COOLEST_ADAPTED_KELVIN))
        srgb_to_camera = self.at(kelvin) @ adaptation(D65_XYZ, light_xyz) @ SRGB_TO_XYZ
        # Rows are normalised before inverting. The other order keeps greys right and gets every colour wrong.
        return np.linalg.inv(srgb_to_camera / srgb_to_camera.sum(axis=1, keepdims=True))
