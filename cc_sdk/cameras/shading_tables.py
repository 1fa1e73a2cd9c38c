"""The lens-shading tables of a Raspberry Pi tuning file, read as libcamera's rpi/alsc.cpp reads them."""

import base64
import zlib
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from cc_sdk.cameras.values import finite_array, positive_colors, read_only
from cc_sdk.errors import CCError

ZONES = {"pisp": (32, 32), "bcm2835": (12, 16)}
"""Rows and columns of the tables and the statistics, by a tuning file's `target`."""
_COLOR_TABLES = {"red": "calibrations_Cr", "blue": "calibrations_Cb"}
_REMEMBERED_MODES = 8
# Tuning files give three decimals, and ISPs have tables of at most 32 x 32.
_PACKED_UNITS, _MOST_PACKED_CELLS = 10_000, 128 * 128


@dataclass(frozen=True)
class SensorMode:
    """The part of the sensor that a frame shows. The default is all of it, binned or not, with no flip.

    `crop` is (x, y, width, height) in the pixels of a sensor of `sensor_size` (width, height): in Picamera2, a mode's
    `crop_limits` and the property `PixelArraySize`. The flips are those of the configuration's `Transform`.

    Examples:
        >>> import cc_sdk
        >>> mode = cc_sdk.SensorMode(crop=(680, 692, 1920, 1080), sensor_size=(3280, 2464), hflip=True)
        >>> cc_sdk.read_frame("examples/sample.dng", sensor_mode=mode).sensor_mode.hflip
        True
    """

    crop: tuple[float, float, float, float] | None = None
    sensor_size: tuple[float, float] | None = None
    hflip: bool = False
    vflip: bool = False

    def __post_init__(self) -> None:
        if self.sensor_size is not None:
            size = positive_colors(self.sensor_size, "sensor_size", (2,))
            object.__setattr__(self, "sensor_size", tuple(size.tolist()))
        if self.crop is None:
            return
        crop = finite_array(self.crop, "crop", (4,))
        if self.sensor_size is None or crop.min() < 0 or not crop[2:].all() or (crop[:2] + crop[2:] > size).any():
            raise CCError(
                "A crop is (x, y, width, height) inside a sensor of sensor_size (width, height). "
                f"Received: crop={self.crop}, sensor_size={self.sensor_size}."
            )
        object.__setattr__(self, "crop", tuple(crop.tolist()))

    def positions(self, axis: int, shares: np.ndarray) -> np.ndarray:
        """From shares of the frame's width (axis 0) or height (1) to shares of the sensor's."""
        if self.crop is not None and self.sensor_size is not None:
            shares = (self.crop[axis] + shares * self.crop[axis + 2]) / self.sensor_size[axis]
        return 1 - shares if (self.hflip, self.vflip)[axis] else shares


@dataclass(frozen=True, eq=False)
class ShadingTables:
    """A tuning file's lens shading: gains at the centres of cells that tile the whole sensor.

    They are read as libcamera reads them. The grid is 32 x 32 on a Pi 5 and 16 x 12 on earlier models, and gains are
    constant beyond the outer centres. `calibrations_Cr` and `_Cb` are interpolated linearly in kelvin, and never
    extrapolated. The tables are flipped before they are cropped. Each colour table is divided by its smallest cell in
    the crop, then multiplied by `luminance_lut`, or by the curve for `corner_strength`. The ISP's adaptive correction,
    which changes a cell by up to 5 %, is left out.
    """

    kelvin: np.ndarray
    colors: np.ndarray
    """(N, rows, columns, 2): red's and blue's gains over green's, at any scale, for each of the rising `kelvin`."""
    luminance: np.ndarray
    """(rows, columns), for all three channels."""
    _by_mode: dict[SensorMode, tuple[np.ndarray, ...]] = field(default_factory=dict, repr=False)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """From a profile's `shading`."""
        luminance = positive_colors(_unpacked(stored["luminance"]), "luminance", (None, None))
        given = [_by_temperature(stored[color], name, luminance.shape) for color, name in _COLOR_TABLES.items()]
        kelvin = np.union1d(given[0][0], given[1][0])
        colors = [np.stack([_blend(each, *color) for color in given], axis=-1) for each in kelvin]
        return cls(read_only(kelvin), read_only(np.array(colors)), read_only(luminance))

    def gains(self, kelvin: float, mode: SensorMode | None = None) -> np.ndarray:
        """The (rows, columns, 3) float32 map for a light of this temperature, as `Frame` takes one.

        It corrects colour as the ISP does, so white-balance gains for the corrected frame also suit the ISP. It removes
        all vignetting, whereas the ISP removes only the share `luminance_strength`.
        """
        at_centres, at_nodes, luminance = self._resampled(mode or SensorMode())
        # libcamera scales each colour's table so that its least cell within the crop is 1.
        least = _blend(kelvin, self.kelvin, at_centres).min(axis=(1, 2), keepdims=True)
        red, blue = _blend(kelvin, self.kelvin, at_nodes) / least * luminance
        return np.stack([red, luminance, blue], axis=-1)

    def colors_at(self, kelvin: np.ndarray, mode: SensorMode | None, shares: list[np.ndarray]) -> np.ndarray:
        """(len(kelvin), 2, rows, columns): red's and blue's gains, at any scale, at shares of the height and width."""
        planes = _sample(self.colors.transpose(0, 3, 1, 2), mode or SensorMode(), shares)
        return np.array([_blend(each, self.kelvin, planes) for each in kelvin])

    def _resampled(self, mode: SensorMode) -> tuple[np.ndarray, ...]:
        """The colour planes at the frame's cell centres; then they and the luminance at every half cell."""
        if (found := self._by_mode.get(mode)) is None:
            planes, shape = self.colors.transpose(0, 3, 1, 2), self.luminance.shape
            centres = [(np.arange(cells) + 0.5) / cells for cells in shape]
            nodes = [np.linspace(0, 1, 2 * cells + 1) for cells in shape]
            found = _sample(planes, mode, centres), _sample(planes, mode, nodes), _sample(self.luminance, mode, nodes)
            if len(self._by_mode) >= _REMEMBERED_MODES:
                self._by_mode.clear()
            self._by_mode[mode] = found
        return found


def stated_shading(alsc: dict[str, Any], target: object) -> dict[str, Any] | None:
    """A profile's `shading` from a tuning file's rpi.alsc block, or None if that holds no table."""
    if not alsc.keys() & {"luminance_lut", "corner_strength", *_COLOR_TABLES.values()}:
        return None
    shape = zones_of(target)
    if "corner_strength" in alsc:
        luminance = _cosine_falloff(alsc["corner_strength"], alsc.get("asymmetry", 1), shape)
    else:
        luminance = _table(alsc.get("luminance_lut", np.ones(shape).ravel()), "luminance_lut", shape)
    stored: dict[str, Any] = {"luminance": luminance.tolist()}
    for color, name in _COLOR_TABLES.items():
        stored[color] = [
            {"kelvin": entry["ct"], "gains": _table(entry["table"], name, shape).tolist()}
            for entry in alsc.get(name, [])
        ]
    return stored


def packed_shading(stored: dict[str, Any]) -> dict[str, Any]:
    """A profile's `shading` in a fifth of the space. A table that would not come back exactly stays as it is.

    Exported models store it so. A table of up to four decimals becomes its `shape` and `steps`: its values in
    ten-thousandths, differenced down and across, as little-endian int32, through zlib and base64.
    """
    colors = {color: [each | {"gains": _packed(each["gains"])} for each in stored[color]] for color in _COLOR_TABLES}
    return {"luminance": _packed(stored["luminance"]), **colors}


def _packed(table: Any) -> Any:
    gains = np.asarray(_unpacked(table))
    units = np.rint(gains * _PACKED_UNITS)
    if units.size > _MOST_PACKED_CELLS or units.max() >= 2**29 or (units / _PACKED_UNITS != gains).any():
        return table
    # A lens's gains are smooth, so little is left of them in their steps along both axes.
    steps = np.diff(np.diff(units, axis=0, prepend=0), axis=1, prepend=0).astype("<i4")
    return {"shape": list(steps.shape), "steps": base64.b64encode(zlib.compress(steps.tobytes(), 9)).decode()}


def _unpacked(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(table["steps"]), 4 * _MOST_PACKED_CELLS)
        return np.frombuffer(data, "<i4").reshape(table["shape"]).cumsum(axis=0).cumsum(axis=1) / _PACKED_UNITS
    except (ValueError, zlib.error) as error:
        raise CCError(f"A packed shading table is damaged: {error}.") from error


def zones_of(target: object) -> tuple[int, int]:
    if str(target) not in ZONES:
        raise CCError(f"A tuning file's target is {' or '.join(ZONES)}. Received: target={target!r}.")
    return ZONES[str(target)]


def _table(values: object, name: str, shape: tuple[int, int]) -> np.ndarray:
    return positive_colors(values, f"rpi.alsc's {name}", (shape[0] * shape[1],)).reshape(shape)


def _cosine_falloff(corner_strength: object, asymmetry: object, shape: tuple[int, int]) -> np.ndarray:
    """libcamera's stand-in for a measured luminance table."""
    strength, stretch = positive_colors([corner_strength, asymmetry], "corner_strength and asymmetry", (2,))
    y, x = np.meshgrid(*(np.arange(cells) - cells / 2 + 0.5 for cells in shape), indexing="ij")
    radius_squared = ((x * stretch) ** 2 + y**2) / (shape[0] * shape[1] / 4 * (1 + stretch**2))
    return ((1 + (np.sqrt(strength) - 1) * radius_squared) ** 2).round(4)


def _by_temperature(entries: list[dict[str, Any]], name: str, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    if not entries:
        return np.ones(1), np.ones((1, *shape))
    kelvin = positive_colors([entry["kelvin"] for entry in entries], f"the temperatures in {name}", (None,))
    if (np.diff(kelvin) <= 0).any():
        raise CCError(f"The temperatures in {name} must rise. Received: kelvin={kelvin.tolist()}.")
    return kelvin, positive_colors([_unpacked(entry["gains"]) for entry in entries], name, (None, *shape))


def _blend(kelvin: float, table_kelvin: np.ndarray, tables: np.ndarray) -> np.ndarray:
    """Linear in kelvin, holding the ends."""
    index, share = divmod(float(np.interp(kelvin, table_kelvin, range(len(tables)))), 1)
    lower = tables[int(index)]
    return lower + share * (tables[int(index) + 1] - lower) if share else lower


def _sample(tables: np.ndarray, mode: SensorMode, shares: list[np.ndarray]) -> np.ndarray:
    """Bilinear over the last two axes, at shares of the frame's height and width. The outer half cell is flat."""
    down, across = (
        np.array([np.interp(mode.positions(axis, at) * cells - 0.5, range(cells), unit) for unit in np.eye(cells)])
        for axis, at, cells in zip((1, 0), shares, tables.shape[-2:], strict=True)
    )
    return (down.T @ tables @ across).astype(np.float32)
