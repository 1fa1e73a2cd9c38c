"""The least-squares colour conversion of Aytekin, Nikkanen and Gabbouj (2017), as published."""

import os

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras.camera import Camera, CameraLike
from cc_sdk.cameras.colorimetry import table
from cc_sdk.cameras.sources.spectra import resample
from cc_sdk.cameras.values import finite_array
from cc_sdk.errors import CCError

_EQUAL_ENERGY_KELVIN = 5455


def least_squares_conversion(source: ArrayLike | CameraLike, target: ArrayLike | CameraLike) -> np.ndarray:
    """Fit the 3x3 matrix from `source` to `target`, for column vectors: the transpose of `pinv(source) @ target`.

    Give two (N, 3) arrays of responses to the same surfaces, or two cameras. For cameras, the surfaces are the 99
    samples of CIE 224 under equal-energy white. The responses come from spectral sensitivities, or else from matrices.

    Examples:
        >>> import cc_sdk
        >>> source = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]
        >>> target = [[2, 0, 0], [0, 1, 0], [0, 0, 3], [2, 1, 3]]
        >>> cc_sdk.least_squares_conversion(source, target).diagonal().round(3).tolist()
        [2.0, 1.0, 3.0]
    """
    source_rgb, target_rgb = _responses(source, "source"), _responses(target, "target")
    if len(source_rgb) != len(target_rgb):
        raise CCError(f"Both need a row for each surface. Received: {len(source_rgb)} and {len(target_rgb)} rows.")
    return (np.linalg.pinv(source_rgb) @ target_rgb).T


def _responses(given: ArrayLike | CameraLike, name: str) -> np.ndarray:
    if isinstance(given, Camera | str | os.PathLike):
        camera = Camera.load(given)
        if (calibration := camera.calibration).get("kind") == "sensitivities":
            curves = resample(calibration["wavelengths_nm"], calibration["rgb"]) * calibration.get("unit_ratios", 1)
        else:
            curves = table("observer") @ camera.color_matrices.at(_EQUAL_ENERGY_KELVIN).T
        return table("surfaces")[1:] @ curves / curves[:, 1].sum()
    responses = finite_array(given, name, (None, 3))
    if (rank := np.linalg.matrix_rank(responses)) < 3:
        raise CCError(f"The responses must span three dimensions. Received: {name} of rank {rank}. Add other colours.")
    return responses
