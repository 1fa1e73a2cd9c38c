"""Gains that vary over a frame: coarse grids, interpolated bilinearly only where they are needed."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from cc_sdk.frames.patterns import block_side

# Interpolation is a product with a banded matrix. Pieces this narrow skip its zeros, and keep BLAS on one thread.
_NODES_PER_PIECE = 10
# A lens's fall-off is smooth, so a map of this many samples a side follows it to a tenth of a percent.
_MAP_SAMPLES = 65
# Enough for the usual samples of any frame.
_MOST_KEPT_GAINS = 2**20


class Axis(NamedTuple):
    """Where a grid's nodes lie along one side of the frame, in pixels. Past the outer ones their gain holds."""

    nodes: int
    first: float
    spacing: float
    covered: range | None = None
    """The pixels that the grid applies to, if not all. The others take the node after the last."""

    @classmethod
    def on_corners(cls, nodes: int, length: int) -> "Axis":
        """The outer nodes sit on the outer pixels."""
        return cls(nodes, 0, max(length - 1, 1) / max(nodes - 1, 1))

    @classmethod
    def of_cells(cls, nodes: int, length: int) -> "Axis":
        """The nodes are the centres of cells that tile the frame."""
        return cls(nodes, (length / nodes - 1) / 2, length / nodes)

    def positions(self, pixels: range) -> np.ndarray:
        """Where these pixels lie, counted in nodes."""
        at = np.arange(pixels.start, pixels.stop, pixels.step)
        position = np.clip((at - self.first) / self.spacing, 0, self.nodes - 1)
        if (covered := self.covered) is not None:
            is_outside = (at < covered.start) | (at >= covered.stop) | ((at - covered.start) % covered.step > 0)
            position[is_outside] = self.nodes
        return position

    def interpolate(self, values: np.ndarray, pixels: range, out: np.ndarray | None = None) -> np.ndarray:
        """From (nodes, N) values to (pixels, N)."""
        if out is None:
            out = np.empty((len(pixels), values.shape[1]), values.dtype)
        for part, nodes, weights in _pieces(self, pixels, -(-len(pixels) * _NODES_PER_PIECE // self.nodes)):
            np.matmul(weights, values[nodes], out=out[part])
        return out


@lru_cache(maxsize=256)
def _pieces(axis: Axis, pixels: range, length: int) -> list[tuple[slice, slice | np.ndarray, np.ndarray]]:
    """For each run of `length` pixels: that run, the nodes that it needs, and their weights."""
    position = axis.positions(pixels)
    pieces = []
    for start in range(0, len(pixels), length):
        run = position[start : start + length]
        nodes = np.union1d(np.floor(run), np.ceil(run)).astype(int)
        weights = np.maximum(1 - np.abs(run[:, None] - nodes), 0).astype(np.float32)
        is_unbroken = nodes[-1] - nodes[0] < len(nodes)
        pieces.append((slice(start, start + length), slice(nodes[0], nodes[-1] + 1) if is_unbroken else nodes, weights))
    return pieces


class GainGrid(NamedTuple):
    """`gains` is (sites, rows, columns) float32. If an axis has `covered`, a last row and column of ones follow."""

    gains: np.ndarray
    rows: Axis
    columns: Axis

    def at(self, site: int, rows: range, columns: range, out: np.ndarray | None = None) -> np.ndarray:
        return self.rows.interpolate(self.columns.interpolate(self.gains[site].T, columns).T, rows, out)

    def moved(self, pixels: float) -> "GainGrid":
        """With its nodes that much further down and right."""
        return GainGrid(self.gains, *(axis._replace(first=axis.first + pixels) for axis in (self.rows, self.columns)))


@dataclass(frozen=True, eq=False)
class GainField:
    """The product of some grids, on a frame of this shape. A site is a position in the pattern, or a stored channel."""

    grids: tuple[GainGrid, ...]
    shape: tuple[int, int]
    site_planes: np.ndarray
    """(period rows, period columns, channels): the plane of a four-plane map that each site reads."""
    block: int = 1
    """The side of the pattern's blocks, if all sites of a block have the same gains."""
    _last_sampled: dict[tuple[range, range], np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def from_map(cls, gains: np.ndarray, shape: tuple[int, int], site_planes: np.ndarray) -> Self:
        """From a (rows, columns, 3 or 4) map whose corner samples sit on the corner pixels."""
        planes = gains.transpose(2, 0, 1)
        if len(planes) == 4 and site_planes.shape[2] == 3:
            planes = np.stack([planes[0], (planes[1] + planes[2]) / 2, planes[3]])
        chosen = site_planes.ravel() if len(planes) == 4 else (site_planes.ravel() + 1) // 2
        rows, columns = map(Axis.on_corners, gains.shape, shape)
        return cls((GainGrid(planes[chosen], rows, columns),), shape, site_planes, block_side(site_planes[..., 0]))

    @classmethod
    def from_cells(cls, gains: np.ndarray, shape: tuple[int, int], site_planes: np.ndarray) -> Self:
        """From (rows, columns, 3) gains at the centres of cells that tile the frame."""
        planes = gains.transpose(2, 0, 1)[(site_planes.ravel() + 1) // 2].astype(np.float32)
        return cls((GainGrid(planes, *map(Axis.of_cells, gains.shape, shape)),), shape, site_planes)

    def times(self, other: "GainField | None") -> "GainField":
        """With another field of the same frame, if there is one."""
        return self if other is None else GainField(self.grids + other.grids, self.shape, self.site_planes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """As a (rows, columns, 4) map, which suits the same view at any size and in any pattern."""
        by_site = np.ones((self.site_planes.size, _MAP_SAMPLES, _MAP_SAMPLES), np.float32)
        for site, (y, x, _) in enumerate(np.ndindex(self.site_planes.shape)):
            rows, columns = (range(*each) for each in zip((y, x), self.shape, self.site_planes.shape, strict=False))
            for grid in self.grids:
                across = _at_even_shares(grid.columns.interpolate(grid.gains[site].T, columns), columns, self.shape[1])
                by_site[site] *= _at_even_shares(grid.rows.interpolate(across.T, rows), rows, self.shape[0])
        planes = self.site_planes.ravel()
        sites = [planes == plane if plane in planes else np.isin(planes, (1, 2)) for plane in range(4)]
        return np.stack([by_site[each].mean(axis=0) for each in sites], axis=-1).astype(dtype or np.float32)

    def least(self) -> np.ndarray:
        """For each site, a gain that it nowhere falls below."""
        return np.prod([grid.gains.min(axis=(1, 2)) for grid in self.grids], axis=0)

    def at_periods(self, rows: range, columns: range) -> np.ndarray:
        """(sites, rows, columns): each site's gain, or that at each `block`'s centre, in the periods starting here."""
        if (gains := self._last_sampled.get((rows, columns))) is not None:
            return gains
        sites = np.arange(self.site_planes.size).reshape(self.site_planes.shape)[:: self.block, :: self.block]
        first, *others = (grid.moved(-(self.block - 1) / 2) for grid in self.grids) if self.block > 1 else self.grids
        gains = np.empty((sites.size, len(rows), len(columns)), np.float32)
        for plane, ((y, x, _), site) in zip(gains, np.ndenumerate(sites), strict=True):
            place = _shifted(rows, y * self.block), _shifted(columns, x * self.block)
            first.at(int(site), *place, out=plane)
            for grid in others:
                plane *= grid.at(int(site), *place)
        self._last_sampled.clear()
        if gains.size <= _MOST_KEPT_GAINS:
            self._last_sampled[rows, columns] = gains
        return gains


def _shifted(pixels: range, by: int) -> range:
    return range(pixels.start + by, pixels.stop + by, pixels.step)


def _at_even_shares(values: np.ndarray, pixels: range, length: int) -> np.ndarray:
    """From values at these pixels to the samples of a map."""
    step = max(length - 1, 1) / (_MAP_SAMPLES - 1)
    return Axis(len(pixels), pixels.start / step, pixels.step / step).interpolate(values, range(_MAP_SAMPLES))
