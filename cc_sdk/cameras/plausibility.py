"""Catches colour matrices that no sensor has, and names the likely slip."""

from functools import cache

import numpy as np

from cc_sdk.cameras.colorimetry import D65_KELVIN, D65_XYZ, adaptation, table, white_xyz
from cc_sdk.cameras.reference import REFERENCE_MATRICES
from cc_sdk.color import SRGB_TO_XYZ, angle_deg
from cc_sdk.errors import CCError

# Daylight's R/G and B/G. Over 99 % of the cameras in LibRaw's table lie inside, as do sensors that balance on the chip.
_RED_RANGE, _BLUE_RANGE = (0.18, 1.25), (0.35, 1.45)
_NEUTRAL_DEG = 0.3
_MOST_CONDITION = 1000
# A placeholder's other entries are this near to zero, and a matrix for balanced RGB has row sums this near alike.
_DIAGONAL_WITHIN, _SAME_ROW_SUMS = 0.01, 0.005
# Distances from the typical sensor, in standard deviations: as far as any real matrix lies, and as phones' lie.
_MAX_DISTANCE, _NEAR = 32.0, 12.0
# Undoing a slip must bring the matrices nearer by a share of the distance that is left, within these limits. A sensor
# with little cross-talk is far from typical both ways round, and which way is nearer then says little.
_MARGIN_SHARE, _LEAST_MARGIN, _MOST_MARGIN = 0.7, 1.6, 3.8
_OFF_DIAGONAL = ~np.eye(3, dtype=bool)


def features(xyz_to_camera: np.ndarray) -> np.ndarray:
    """Eight numbers that do not depend on scale: daylight's log-chroma, and the white-balanced cross-talk."""
    daylight = xyz_to_camera @ D65_XYZ
    balanced = xyz_to_camera / daylight[:, None]
    return np.concatenate([np.log(daylight[[0, 2]] / daylight[1]), balanced[_OFF_DIAGONAL]])


def check_invertible(matrix: np.ndarray, name: str) -> None:
    if not matrix.any():
        raise _refusal(name, "all zeros", matrix)
    if np.linalg.cond(matrix, "fro") > _MOST_CONDITION:
        raise _refusal(name, "singular", matrix)


def check_stated_matrices(kelvin: np.ndarray, xyz_to_camera: np.ndarray) -> None:
    """For (N, 3, 3) matrices that someone wrote down, and so may have written the wrong way round."""
    for matrix in xyz_to_camera:
        check_invertible(matrix, "xyz_to_camera")
        if np.abs(matrix[_OFF_DIAGONAL]).max() <= _DIAGONAL_WITHIN * abs(matrix[1, 1]):
            raise _refusal("xyz_to_camera", "diagonal like the identity, so a placeholder", matrix)
        if np.allclose(matrix.sum(axis=1), matrix[1].sum(), rtol=_SAME_ROW_SUMS, atol=0):
            raise _refusal("xyz_to_camera", "for white-balanced RGB, since its rows all have the same sum", matrix)
    slips = {
        "transposed: its rows must be the camera's R, G and B": lambda matrix: matrix.T,
        "inverted: it maps camera RGB to XYZ": np.linalg.inv,
        "in blue, green, red order": np.flipud,
    }
    distances = _distances(kelvin, xyz_to_camera)
    # The matrices share their evidence, but each may also be wrong alone, which takes more to believe.
    alone = [(slice(i, i + 1), _MOST_MARGIN) for i in range(len(distances))]
    for group, least_margin in [(slice(None), _LEAST_MARGIN), *alone]:
        for slip, undo in slips.items():
            undone = _distances(kelvin[group], np.array([undo(matrix) for matrix in xyz_to_camera[group]]))
            margin = np.clip(_MARGIN_SHARE * undone.sum(), least_margin, _MOST_MARGIN)
            if undone.max() < _NEAR and (distances[group] - undone).sum() > margin:
                raise _refusal("xyz_to_camera", slip, xyz_to_camera[group][0])
    for light, matrix, distance in zip(kelvin, xyz_to_camera, distances, strict=True):
        if distance > _MAX_DISTANCE or not _has_rgb_channels(_in_daylight(matrix, light)):
            check_daylight(_in_daylight(matrix, light) @ D65_XYZ)
            raise _refusal("xyz_to_camera", "unlike any sensor's", matrix)


def check_camera_to_srgb(matrix: np.ndarray) -> None:
    check_invertible(matrix, "ccm")
    if np.allclose(matrix, np.eye(3), atol=0.01):
        raise _refusal("ccm", "the identity, a placeholder", matrix)
    rows_off, columns_off = (np.abs(matrix.sum(axis=axis) - 1).max() for axis in (1, 0))
    if rows_off > 0.01 and columns_off < rows_off / 10:
        raise _refusal("ccm", "transposed: its rows must sum to 1, not its columns", matrix)
    if rows_off > 0.1 or (matrix.argmax(axis=1) != range(3)).any():
        raise _refusal("ccm", "not from white-balanced RGB to sRGB, whose rows sum to 1", matrix)


def check_daylight(daylight: np.ndarray) -> None:
    """`daylight` is the camera RGB that a calibration gives for a white under D65."""
    if not _in_range(daylight) or angle_deg(daylight, np.ones(3)) < _NEUTRAL_DEG:
        shown = daylight / (abs(daylight[1]) or 1)
        raise CCError(
            f"The calibration puts daylight where no sensor does: R/G is {_RED_RANGE[0]} to {_RED_RANGE[1]}, B/G is "
            f"{_BLUE_RANGE[0]} to {_BLUE_RANGE[1]}, and raw daylight is not neutral. Received: daylight="
            f"{shown.round(3).tolist()}. It must describe raw RGB, before white balance and any colour matrix."
        )


def _has_rgb_channels(xyz_to_camera: np.ndarray) -> bool:
    """Whether, after white balance, each of sRGB's primaries is strongest in the channel of its own name."""
    primaries = xyz_to_camera @ SRGB_TO_XYZ
    return bool(((primaries / primaries.sum(axis=1, keepdims=True)).argmax(axis=0) == range(3)).all())


def _in_range(daylight: np.ndarray) -> bool:
    red, green, blue = daylight
    return (
        _RED_RANGE[0] * green < red < _RED_RANGE[1] * green and _BLUE_RANGE[0] * green < blue < _BLUE_RANGE[1] * green
    )


def _in_daylight(xyz_to_camera: np.ndarray, kelvin: float) -> np.ndarray:
    """The matrix for D65 that balances to the same colours, with its white moved as the reference sensor's moves."""
    gains = REFERENCE_MATRICES.white_at(D65_KELVIN) / REFERENCE_MATRICES.white_at(kelvin)
    return gains[:, None] * xyz_to_camera @ adaptation(D65_XYZ, white_xyz(kelvin))


def _distances(kelvin: np.ndarray, xyz_to_camera: np.ndarray) -> np.ndarray:
    """A phone's tungsten matrix is made from its ISP's gains for that light, and need hold under no other."""
    pairs = zip(xyz_to_camera, kelvin, strict=True)
    return np.array([min(_distance(matrix), _distance(_in_daylight(matrix, light))) for matrix, light in pairs])


def _distance(xyz_to_camera: np.ndarray) -> float:
    """The Mahalanobis distance from measured sensors."""
    if not _in_range(xyz_to_camera @ D65_XYZ):
        return np.inf
    return float(np.linalg.norm(sensor_whitening() @ (features(xyz_to_camera) - table("sensor_mean"))))


@cache
def sensor_whitening() -> np.ndarray:
    """The 8 x 8 that takes `features`, less their mean, to independent standard deviations."""
    return np.linalg.inv(np.linalg.cholesky(table("sensor_covariance")))


def _refusal(name: str, fault: str, matrix: np.ndarray) -> CCError:
    return CCError(
        f"The colour matrix is {fault}. Received: {name}={matrix.round(4).tolist()}. "
        "Correct it, or describe the camera another way, such as with a colour chart."
    )
