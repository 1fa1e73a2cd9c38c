"""A DNG's opcode lists (DNG specification, chapter 7): lens-shading maps and curves that its pixels still need."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.shading.gain_field import Axis, GainField, GainGrid
from cc_sdk.frames.shading.gain_rows import GainRows
from cc_sdk.frames.shading.maps import refuse_impossible_gains
from cc_sdk.frames.strips import strips

_FIX_VIGNETTE_RADIAL, _MAP_POLYNOMIAL, _GAIN_MAP = 3, 8, 9
# Warps, bad-pixel repairs and TrimBounds.
_KEEP_COLOR = (1, 2, 4, 5, 6, 14)
_NOT_APPLIED = {7: "MapTable", 10: "DeltaPerRow", 11: "DeltaPerColumn", 12: "ScalePerRow", 13: "ScalePerColumn"}
_OPTIONAL_FLAG = 1
_MOST_DEGREE = 8
# Each may cost a pass over the pixels. Cameras write up to six.
_MOST_OPCODES = 256
_VIGNETTE_NODES = 65
_STRIP_PERIODS = 16


class Area(NamedTuple):
    """The pixels and planes that an opcode changes."""

    rows: range
    columns: range
    planes: range


class Polynomial(NamedTuple):
    area: Area
    is_demosaiced: bool
    coefficients: np.ndarray


class GainMap(NamedTuple):
    area: Area
    is_demosaiced: bool
    gains: np.ndarray
    """(rows, columns, planes). Further planes of the image take the last."""
    first: np.ndarray
    spacing: np.ndarray
    """Like `first`, down and across, in pixels."""


Opcode = Polynomial | GainMap


def parse_opcodes(data: bytes | None, number: int, shape: tuple[int, ...], with_maps: bool = True) -> list[Opcode]:
    """The opcodes of list 1, 2 or 3 that are to be applied to an image of this shape. Refuses any that we cannot."""
    opcodes: list[Opcode] = []
    try:
        for code, flags, body in _records(bytes(data)) if data else ():
            if code in (_FIX_VIGNETTE_RADIAL, _GAIN_MAP) and not with_maps:
                continue
            if parse := _PARSERS.get(code):
                opcodes.append(parse(body, np.array(shape[:2]), number == 3))
            elif code not in _KEEP_COLOR and not flags & _OPTIONAL_FLAG:
                raise CCError(
                    f"The DNG needs the opcode {_NOT_APPLIED.get(code, f'number {code}')} of its OpcodeList{number}, "
                    "which is not applied here, and its colours would be wrong without it. Save it as a linear DNG."
                )
            if len(opcodes) > _MOST_OPCODES:
                raise CCError(f"An opcode list may hold up to {_MOST_OPCODES} maps. Received: more, in list {number}.")
    except (struct.error, ValueError) as error:
        raise CCError(f"The DNG's OpcodeList{number} is damaged: {error}.") from error
    return opcodes


def apply_opcodes(values: np.ndarray, opcodes: Sequence[Opcode], planes: np.ndarray, top: float) -> None:
    """Change (H, W, channels) float32 values in place, within 0 to `top`. `planes` is `GainField.site_planes`."""
    for opcode in opcodes:
        if isinstance(opcode, Polynomial):
            _map_polynomial(values, opcode, planes, top)
            continue
        gain_rows = GainRows(gain_field([opcode], values.shape[:2], planes), np.ones(planes.size, np.float32))
        for rows in strips(slice(0, len(values)), _STRIP_PERIODS * len(planes)):
            strip = values[rows]
            np.minimum(strip * gain_rows(rows).reshape(strip.shape), top, out=strip)


def gain_field(
    maps: Sequence[GainMap], shape: tuple[int, ...], planes: np.ndarray, corner: tuple[int, int] = (0, 0)
) -> GainField:
    """For a frame of this shape, cut from the maps' image at `corner`."""
    grids: list[GainGrid] = []
    for grid in (_grid(each, shape, planes, corner) for each in maps):
        # A phone writes one map for each position in the pattern. Together they are one grid.
        if grids and grids[-1][1:] == grid[1:] and (_is_unchanged(grids[-1]) | _is_unchanged(grid)).all():
            grid = grid._replace(gains=grid.gains * grids.pop().gains)
        grids.append(grid)
    return GainField(tuple(grids), (shape[0], shape[1]), planes)


def _records(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Opcode lists are big-endian in every file."""
    end = 4
    for _ in range(*struct.unpack_from(">I", data)):
        code, _version, flags, size = struct.unpack_from(">4I", data, end)
        start, end = end + 16, end + 16 + size
        yield code, flags, data[start:end]


def _area(body: bytes, shape: np.ndarray) -> Area:
    top, left, bottom, right, plane, planes, row_pitch, column_pitch = struct.unpack_from(">2i6I", body)
    if top >= bottom or left >= right:
        # An empty rectangle stands for the whole image.
        top, left, (bottom, right) = top % max(row_pitch, 1), left % max(column_pitch, 1), shape.tolist()
    return Area(range(top, bottom, row_pitch), range(left, right, column_pitch), range(plane, plane + planes))


def _polynomial(body: bytes, shape: np.ndarray, is_demosaiced: bool) -> Polynomial:
    (degree,) = struct.unpack_from(">I", body, 32)
    coefficients = np.frombuffer(body, ">f8", degree + 1, 36)
    if degree > _MOST_DEGREE or not np.isfinite(coefficients).all():
        raise ValueError(f"a MapPolynomial has up to {_MOST_DEGREE + 1} finite coefficients")
    return Polynomial(_area(body, shape), is_demosaiced, coefficients)


def _gain_map(body: bytes, shape: np.ndarray, is_demosaiced: bool) -> GainMap:
    rows, columns, *geometry, planes = struct.unpack_from(">2I4dI", body, 32)
    gains = np.frombuffer(body, ">f4", offset=76).reshape(rows, columns, planes).astype(np.float32)
    refuse_impossible_gains(gains)
    spacing, origin = np.where(np.array([rows, columns]) > 1, np.reshape(geometry, (2, 2)), 1)
    if not (np.isfinite([spacing, origin]).all() and spacing.min() > 0):
        raise ValueError("a GainMap's spacing is above zero")
    # Its coordinates run from 0 to 1 between the image's outer edges, whatever its area is.
    return GainMap(_area(body, shape), is_demosaiced, gains, origin * shape - 0.5, spacing * shape)


def _vignette(body: bytes, shape: np.ndarray, is_demosaiced: bool) -> GainMap:
    """A polynomial in the squared distance from the optical centre, which is 1 at the farthest corner."""
    *terms, centre_x, centre_y = struct.unpack(">7d", body)
    shares = np.linspace(0, 1, _VIGNETTE_NODES)
    squared = np.add.outer(((shares - centre_y) * shape[0]) ** 2, ((shares - centre_x) * shape[1]) ** 2)
    gains = np.polynomial.polynomial.polyval(squared / squared.max(), [1, *terms]).astype(np.float32)
    refuse_impossible_gains(gains)
    area = Area(range(shape[0]), range(shape[1]), range(3))
    return GainMap(area, is_demosaiced, gains[..., None], np.full(2, -0.5), shape / (_VIGNETTE_NODES - 1))


_PARSERS: dict[int, Callable[..., Opcode]] = {
    _FIX_VIGNETTE_RADIAL: _vignette,
    _MAP_POLYNOMIAL: _polynomial,
    _GAIN_MAP: _gain_map,
}


def _image_planes(opcode: Opcode, planes: np.ndarray) -> np.ndarray:
    """The plane that an opcode takes each site for. A mosaic is one plane, until the third list sees it as RGB."""
    return (planes + 1) // 2 if opcode.is_demosaiced or planes.shape[2] == 3 else np.zeros_like(planes)


def _map_polynomial(values: np.ndarray, opcode: Polynomial, planes: np.ndarray, top: float) -> None:
    for (y, x, channel), plane in np.ndenumerate(_image_planes(opcode, planes)):
        if int(plane) in opcode.area.planes:
            rows, columns = map(_common, opcode.area, (y, x), planes.shape)
            stored = values[rows, columns, channel]
            mapped = np.zeros(stored.shape, np.float32)
            for coefficient in opcode.coefficients[::-1].tolist():
                mapped *= stored
                mapped += coefficient
            stored[...] = mapped.clip(0, top, out=mapped)


def _common(pixels: range, phase: int, period: int) -> slice:
    """Those of `pixels` that lie in the image, at this phase of the pattern."""
    inside = pixels[max(-(pixels.start // pixels.step), 0) :]
    start = next((pixel for pixel in inside[:period] if pixel % period == phase), None)
    return slice(0) if start is None else slice(start, pixels.stop, int(np.lcm(pixels.step, period)))


def _grid(gain_map: GainMap, shape: tuple[int, ...], planes: np.ndarray, corner: tuple[int, int]) -> GainGrid:
    (rows, in_rows), (columns, in_columns) = (
        _axis(gain_map, axis, corner[axis], shape[axis], planes.shape[axis]) for axis in (0, 1)
    )
    image_planes, area = _image_planes(gain_map, planes), gain_map.area
    is_changed = (area.planes.start <= image_planes) & (image_planes < area.planes.stop)
    is_changed &= in_rows[:, None, None] & in_columns[:, None]
    gains = np.moveaxis(gain_map.gains, -1, 0).take(image_planes.ravel(), axis=0, mode="clip")
    gains[~is_changed.ravel()] = 1
    if rows.covered is not None or columns.covered is not None:
        gains = np.pad(gains, ((0, 0), (0, 1), (0, 1)), constant_values=1)
    return GainGrid(gains, rows, columns)


def _axis(gain_map: GainMap, axis: int, offset: int, length: int, period: int) -> tuple[Axis, np.ndarray]:
    """The axis within the frame, and the phases of the pattern that it may change."""
    stated = gain_map.area[axis]
    covered = range(stated.start - offset, stated.stop - offset, stated.step)
    follows_pattern = period % covered.step == 0
    phases = (np.arange(period) - covered.start) % (covered.step if follows_pattern else 1) == 0
    is_whole = follows_pattern and covered.start < covered.step and covered.stop >= length
    first, spacing = float(gain_map.first[axis]) - offset, float(gain_map.spacing[axis])
    return Axis(gain_map.gains.shape[axis], first, spacing, None if is_whole else covered), phases


def _is_unchanged(grid: GainGrid) -> np.ndarray:
    return (grid.gains == 1).all(axis=(1, 2))
