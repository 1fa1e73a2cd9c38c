"""The light at each place of a frame, and the gains that take it out."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.color import angle_deg, linear_to_srgb, unit_length
from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import floored
from cc_sdk.estimation.estimate import Estimate, checked_illuminant
from cc_sdk.frames import Frame
from cc_sdk.frames.mipi import require_positive_integers
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.shading.maps import site_planes
from cc_sdk.pictures.orientation import upright_view

_MOST_NODES = 1025
# The network's own estimate is float32, and its flat map matches that no better.
FLAT_DEG = 0.01
# From this spread upwards a map stands by itself. Below, it leans more and more on the one estimate.
CLEARLY_MIXED_DEG = 4.0
_PICTURE_SIDE, _WALL = 256, 0.36


class IspGrid(NamedTuple):
    """A light map as an ISP can apply it: each pixel gets `gains` times its place in `grid`."""

    gains: np.ndarray
    """(3,) white-balance gains, with green at 1."""
    grid: np.ndarray
    """(rows, columns, 3) float32 of 1 and more, laid out as a lens-shading map. Green is 1 everywhere."""


@dataclass(frozen=True, eq=False, repr=False)
class LightMap:
    """The colour of the light across a frame. `np.asarray(lights)` is `rgb`.

    `estimate_light_map` makes one, or you may wrap a map of your own, of any size. It applies to a resized frame,
    but not to a crop. A correction interpolates its gains bilinearly between the cells' centres, on top of any shading.
    In raw data green is left as it is, and in a photograph a grey keeps its luminance.

    Examples:
        >>> import cc_sdk
        >>> estimate = cc_sdk.estimate_illuminant("examples/sample.dng")
        >>> lights = cc_sdk.LightMap([[(0.8, 1, 0.4), (0.5, 1, 0.7)]], estimate)  # A lamp, then a window.
        >>> lights.is_flat, lights.with_strength(0).is_flat
        (False, True)
    """

    rgb: np.ndarray
    """(h, w, 3) linear RGB of unit length, in the input's colour space. The cells tile the frame evenly."""
    estimate: Estimate
    """The global estimate, which is one light for the whole frame."""
    frame_shape: tuple[int, int] | None = None
    """The height and width of the frame that it was made from, as that is stored."""

    def __post_init__(self) -> None:
        try:
            rgb = np.asarray(self.rgb, np.float64)
        except (TypeError, ValueError):
            rgb = np.empty(0)
        if rgb.shape[2:] != (3,) or not rgb.size or not 0 < 1e-6 * rgb.max() < rgb.min():
            raise CCError(f"A light map is (h, w, 3) finite numbers above zero. Received: shape={rgb.shape}.")
        if not isinstance(self.estimate, Estimate):
            raise CCError(f"A light map needs the frame's Estimate. Received: {type(self.estimate).__name__}.")
        rgb = unit_length(floored(rgb / rgb.max()))
        rgb.flags.writeable = False
        object.__setattr__(self, "rgb", rgb)

    def __repr__(self) -> str:
        return f"LightMap(shape={self.rgb.shape}, spread_deg={self.spread_deg:.1f}, estimate={self.estimate!r})"

    def _repr_png_(self) -> bytes:
        """For notebooks: a grey wall under these lights, balanced for the global estimate."""
        wall = self.rgb / self.estimate.rgb
        codes = np.rint(255 * linear_to_srgb(_WALL * wall / wall.mean(axis=-1, keepdims=True))).astype(np.uint8)
        shape = np.array(self.frame_shape or codes.shape[:2])
        height, width = np.ceil(shape * _PICTURE_SIDE / shape.max()).astype(int).tolist()
        return cv2.imencode(".png", cv2.resize(codes[..., ::-1], (width, height)))[1].tobytes()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.rgb, dtype=dtype, copy=copy)

    @property
    def fallback(self) -> str | None:
        """None, or why the frame gave no usable signal. The map is then flat."""
        return self.estimate.fallback

    @property
    def spread_deg(self) -> float:
        """Twice the cells' RMS angle from their mean: for two lights that halve a frame, the angle between them."""
        return spread_deg(self.rgb)

    @property
    def is_flat(self) -> bool:
        """Whether every cell has the global estimate."""
        return bool(np.abs(self.rgb - self.estimate.rgb).max() < 1e-9)

    def with_strength(self, strength: float) -> Self:
        """A blend between the global estimate, at a strength of 0, and the whole map, at 1."""
        return replace(
            self, rgb=self.estimate.rgb * (self.rgb / self.estimate.rgb) ** checked_share(strength, "strength")
        )

    def upright(self, orientation: int) -> Self:
        """The map for the frame after it has been turned upright according to this EXIF orientation."""
        shape = self.frame_shape and upright_view(np.broadcast_to(0, self.frame_shape), orientation).shape
        return replace(self, rgb=upright_view(self.rgb, orientation), frame_shape=shape)

    def to_isp_grid(self, rows: int | None = None, columns: int | None = None) -> IspGrid:
        """The map as white-balance gains and a shading table of this size. Multiply that by the lens's own table.

        By default the table has a node at every half cell, which keeps all detail. A coarser one averages the cells
        around each node.
        """
        self.estimate.to_as_shot_neutral()  # It refuses a photograph's light.
        height, width = self.rgb.shape[:2]
        rows, columns = 2 * height + 1 if rows is None else rows, 2 * width + 1 if columns is None else columns
        require_positive_integers(rows=rows, columns=columns)
        if not 2 <= min(rows, columns) <= max(rows, columns) <= _MOST_NODES:
            raise CCError(f"A grid has 2 to {_MOST_NODES} nodes a side. Received: rows={rows}, columns={columns}.")
        by_color = _node_weights(rows, height) @ self.gains.transpose(2, 0, 1) @ _node_weights(columns, width).T
        least = by_color.min(axis=(1, 2))
        return IspGrid(least / least[1], np.ascontiguousarray(by_color.transpose(1, 2, 0) / least, np.float32))

    @property
    def gains(self) -> np.ndarray:
        """(h, w, 3) the reciprocal of `rgb`, with green at 1."""
        return self.rgb[..., 1:2] / self.rgb


Light = np.ndarray | LightMap
"""What a correction takes out: one colour of unit length, or a map that is not flat."""


def global_estimate(light: Estimate | LightMap) -> Estimate:
    return light.estimate if isinstance(light, LightMap) else light


def checked_light(light: Estimate | LightMap | ArrayLike) -> Light:
    if not isinstance(light, LightMap):
        return checked_illuminant(light)
    return light.estimate.rgb if light.is_flat else light


def checked_share(value: float, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise CCError(f"{name} is from 0 to 1. Received: {name}={value!r}.")
    return float(value)


def refuse_turned_frame(lights: LightMap, shape: tuple[int, int]) -> None:
    """A map fits the same view at any size. Many readers turn a picture upright, and then it does not."""
    height, width = lights.frame_shape or shape
    if (height - width) * (shape[0] - shape[1]) < 0:
        raise CCError(
            f"A light map fits its frame as that was stored, with shape {lights.frame_shape}. "
            f"Received: shape={shape}, which is turned. Estimate the map from this image."
        )


def cell_field(gains: np.ndarray, frame: Frame) -> GainField:
    """A map's (h, w, 3) gains, laid over a frame."""
    return GainField.from_cells(gains, frame.shape, site_planes(frame.cfa, frame.site_colors))


def spread_deg(lights: np.ndarray) -> float:
    return float(2 * np.sqrt(np.mean(angle_deg(lights, lights.mean(axis=(0, 1))) ** 2)))


def _node_weights(nodes: int, cells: int) -> np.ndarray:
    """(nodes, cells). A node is a weighted mean of the cells up to the next one, so a coarse table misses none."""
    places = np.clip(np.linspace(0, cells, nodes) - 0.5, 0, cells - 1)
    weights = np.maximum(1 - np.abs(np.arange(cells) - places[:, None]) / max(cells / (nodes - 1), 1), 0)
    return weights / weights.sum(axis=1, keepdims=True)
