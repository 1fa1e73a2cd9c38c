"""A camera's whites beside the reference camera's, before and after the 3x3."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras.camera import Camera
from cc_sdk.cameras.reference import REFERENCE_MATRICES
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, write_whole

_LOCUS_KELVIN = 1e6 / np.linspace(100, 420, 65)
_MARKED_KELVIN = (2500, 3000, 4000, 5000, 6500, 10000)
_FORMATS = ("png", "svg", "pdf")


def plot_format(path: PathLike) -> str:
    if (file_format := Path(path).suffix[1:].lower()) not in _FORMATS:
        raise CCError(f"A plot's name must end in one of {', '.join(_FORMATS)}. Received: {path}.")
    return file_format


def plot_locus(camera: Camera, path: PathLike, whites: np.ndarray) -> None:
    """Write the picture. `whites` is (N, 3): labelled lights in the camera's RGB, possibly none."""
    file_format = plot_format(path)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.8), layout="constrained")
    figure.suptitle(f"Whites of {camera.name}, from black body to daylight", parse_math=False)
    before, after = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, title, matrix in (
        (before, "Camera RGB", np.eye(3)),
        (after, "After the 3x3", camera.camera_to_reference),
    ):
        if len(whites):
            size = 24 if len(whites) < 50 else 6
            axes.scatter(*_chroma(whites @ matrix.T), s=size, c="#d95f02", alpha=0.6, lw=0, label="labelled whites")
        _draw_locus(axes, REFERENCE_MATRICES.white_at, np.eye(3), color="#555555", linestyle="--", label="reference")
        _draw_locus(axes, camera.white_at, matrix, color="#1f6fb4", label="this camera")
        for kelvin in _MARKED_KELVIN:
            at = _chroma(matrix @ camera.white_at(kelvin))
            axes.annotate(
                f"{kelvin} K", at, (-6, -10), textcoords="offset points", ha="right", fontsize=8, color="#1f6fb4"
            )
        axes.set(title=title, xlabel="R / G")
        axes.margins(0.18, 0.08)
        axes.grid(alpha=0.25)
    before.set_ylabel("B / G")
    after.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=110)
    write_whole(path, picture.getvalue())


def _chroma(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return rgb[..., 0] / rgb[..., 1], rgb[..., 2] / rgb[..., 1]


def _draw_locus(axes: Any, white_at: Any, matrix: np.ndarray, **style: str) -> None:
    line, marks = (np.array([matrix @ white_at(k) for k in kelvin]) for kelvin in (_LOCUS_KELVIN, _MARKED_KELVIN))
    axes.plot(*_chroma(line), **style)
    axes.plot(*_chroma(marks), "o", markersize=4, color=style["color"])
