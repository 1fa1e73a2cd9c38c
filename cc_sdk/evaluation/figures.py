"""The report's pictures, as PNG bytes. They hold no user's text: that stays in the page, where it is escaped."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.color import linear_to_srgb

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart, and then some darker ones.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255", "#999933", "#332288")
_PREVIEW_SIDE = 192


def method_style(index: int) -> tuple[str, str]:
    """A colour and a line style, in words that Matplotlib and CSS share."""
    return _COLORS[index % len(_COLORS)], ("solid", "dashed", "dotted")[index // len(_COLORS) % 3]


def error_curves(errors_per_method: Sequence[np.ndarray], metric: str) -> bytes:
    """For each method, the share of images whose error is at most x."""
    axes = _axes(5.4, 3.8, f"{metric} error (degrees)", "images at or under this error (%)")
    for index, errors in enumerate(errors_per_method):
        color, line = method_style(index)
        axes.step(
            np.r_[0, np.sort(errors), 180],
            np.r_[np.linspace(0, 100, len(errors) + 1), 100],
            where="post",
            color=color,
            linestyle=line,
        )
    axes.set(xlim=(0, max(1, *(1.05 * np.percentile(errors, 99) for errors in errors_per_method))), ylim=(0, 101))
    return _png(axes)


def chromaticity_plots(labels: np.ndarray, estimates_per_method: Sequence[np.ndarray]) -> list[bytes]:
    """A plot per method, all on one scale, with a line from each label to its estimate."""
    from matplotlib.collections import LineCollection

    truth, *methods = (rgb[:, [0, 2]] / rgb.sum(axis=1, keepdims=True) for rgb in (labels, *estimates_per_method))
    everything = np.concatenate([truth, *methods])
    low, high = everything.min(axis=0) - 0.01, everything.max(axis=0) + 0.01
    dot = float(np.clip(2000 / len(truth), 3, 20))
    plots = []
    for index, estimates in enumerate(methods):
        axes, (color, _) = _axes(3.6, 3.4, "R / (R + G + B)", "B / (R + G + B)"), method_style(index)
        links = list(np.stack([truth, estimates], axis=1))
        axes.add_collection(LineCollection(links, colors=color, linewidths=0.4, alpha=0.3, zorder=1))
        axes.scatter(estimates[:, 0], estimates[:, 1], s=dot, c=color, linewidths=0, alpha=0.7, label="estimate")
        axes.scatter(truth[:, 0], truth[:, 1], s=dot, c="#444444", marker="x", linewidths=0.5, label="label")
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.legend(loc="upper right", frameon=False, markerscale=(20 / dot) ** 0.5)
        plots.append(_png(axes))
    return plots


def previews(image: np.ndarray, estimate: np.ndarray, label: np.ndarray, camera: Camera | None) -> list[bytes]:
    """A scene as it came in, corrected by the estimate and corrected by the label, each exposed to be seen."""
    image = image.astype(np.float32)
    if (scale := _PREVIEW_SIDE / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return [_picture(linear) for linear in (image, _correct(image, estimate, camera), _correct(image, label, camera))]


def _correct(image: np.ndarray, light: np.ndarray, camera: Camera | None) -> np.ndarray:
    balanced = np.minimum(image * (light.max() / light), image.max())  # One clip level keeps highlights neutral.
    return balanced if camera is None else balanced @ camera.camera_to_srgb(light).T


def _picture(linear: np.ndarray) -> bytes:
    white = np.percentile(linear.max(axis=-1), 98) or 1
    return cv2.imencode(".png", np.rint(255 * linear_to_srgb(linear / white))[..., ::-1].astype(np.uint8))[1].tobytes()


def _axes(width: float, height: float, across: str, up: str) -> "Axes":
    from matplotlib.figure import Figure

    axes = Figure((width, height), dpi=160, layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _png(axes: "Axes") -> bytes:
    axes.figure.canvas.print_figure(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()
