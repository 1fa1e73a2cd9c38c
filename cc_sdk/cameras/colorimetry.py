"""CIE colorimetry with no camera in it: the tables, colour temperature and chromatic adaptation."""

from functools import cache
from pathlib import Path

import numpy as np

from cc_sdk.cameras.values import read_only
from cc_sdk.color import SRGB_TO_XYZ

A_KELVIN = 2856.0
D50_KELVIN = 5003.0
D65_KELVIN = 6504.0
D65_XYZ = SRGB_TO_XYZ.sum(axis=1)
# CIE 15: a correlated colour temperature means nothing further than this from the Planckian locus.
_MAX_DUV = 0.05
# DNG specification, chapter 6.
XYZ_TO_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


@cache
def table(name: str) -> np.ndarray:
    """One of the arrays that scripts/make_camera_tables.py writes."""
    with np.load(Path(__file__).with_name("tables.npz")) as tables:
        values = tables[name]
    return read_only(values.astype(np.float64) if values.dtype.kind == "f" else values)


def blend_by_temperature(kelvin: float, known_kelvin: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interpolate along the first axis, linearly in 1 / kelvin, holding the end values. `known_kelvin` rises."""
    position = np.interp(-1 / kelvin, -1 / known_kelvin, np.arange(len(known_kelvin)))
    below = int(position)
    return values[below] + (position - below) * (values[min(below + 1, len(values) - 1)] - values[below])


def white_xyz(kelvin: float) -> np.ndarray:
    """The XYZ (Y = 1) of a black body up to 4000 K and of CIE daylight from 5000 K, blended between as in CIE 224."""
    u, v = (np.interp(1e6 / kelvin, table("planck_mired"), column) for column in table("planck_uv").T)
    planck = np.array([3 * u, 2 * v]) / (2 * u - 8 * v + 4)
    # The daylight locus of CIE 15.
    cubic = (-4.6070, 2.9678, 0.09911, 0.244063) if kelvin <= 7000 else (-2.0064, 1.9018, 0.24748, 0.237040)
    x = np.polyval(cubic, 1000 / kelvin)
    daylight = np.array([x, -3 * x * x + 2.87 * x - 0.275])
    x, y = planck + min(max(kelvin / 1000 - 4, 0), 1) * (daylight - planck)
    return np.array([x, y, 1 - x - y]) / y


def nearest_on_locus(xyz: np.ndarray) -> tuple[float, float]:
    """The temperature of the nearest black body in CIE 1960 uv, and the distance to it (positive towards green)."""
    offsets = np.array([4 * xyz[0], 6 * xyz[1]]) / max(xyz @ [1, 15, 3], 1e-12) - table("planck_uv")
    tangents = planck_tangents()
    nearest = int(np.einsum("ij,ij->i", offsets, offsets).argmin())
    # Robertson's method: interpolate between the isotemperature lines on either side.
    near = slice(max(nearest - 1, 0), nearest + 2)
    along = -np.einsum("ij,ij->i", offsets[near], tangents[near])
    across = tangents[near, 0] * offsets[near, 1] - tangents[near, 1] * offsets[near, 0]
    return 1e6 / float(np.interp(0, along, table("planck_mired")[near])), float(np.interp(0, along, across))


def planck_at(mired: float) -> tuple[np.ndarray, np.ndarray]:
    """A black body's CIE 1960 uv, and the unit direction of rising mired there."""
    known = table("planck_mired")
    u, v, du, dv = (np.interp(mired, known, column) for column in (*table("planck_uv").T, *planck_tangents().T))
    return np.array([u, v]), np.array([du, dv])


def temperature_to_xyz(kelvin: float, duv: float) -> np.ndarray:
    """The inverse of `nearest_on_locus`, at any scale."""
    uv, (du, dv) = planck_at(1e6 / kelvin)
    u, v = uv + duv * np.array([-dv, du])
    return np.array([3 * u, 2 * v, 4 - u - 10 * v])


def xyz_to_temperature(xyz: np.ndarray) -> tuple[float, float] | tuple[None, None]:
    """Correlated colour temperature in kelvin and Duv, or Nones for a colour that has none."""
    kelvin, duv = nearest_on_locus(xyz)
    mired = table("planck_mired")
    return (kelvin, duv) if abs(duv) <= _MAX_DUV and 1e6 / mired[-1] < kelvin < 1e6 / mired[0] else (None, None)


def adaptation(source_white_xyz: np.ndarray, target_white_xyz: np.ndarray) -> np.ndarray:
    """The linear Bradford transform from XYZ under one white to XYZ under another."""
    gains = (XYZ_TO_BRADFORD @ target_white_xyz) / (XYZ_TO_BRADFORD @ source_white_xyz)
    return np.linalg.solve(XYZ_TO_BRADFORD, gains[:, None] * XYZ_TO_BRADFORD)


@cache
def planck_tangents() -> np.ndarray:
    """The unit direction of rising mired at each point of the table planck_uv."""
    steps = np.gradient(table("planck_uv"), axis=0)
    return steps / np.linalg.norm(steps, axis=1, keepdims=True)
