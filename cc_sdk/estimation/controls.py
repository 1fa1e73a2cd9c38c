"""Modes, limits and warmth: they move an estimate along the Planckian locus and across it. The C library mirrors it."""

from dataclasses import dataclass

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.cameras.colorimetry import D65_KELVIN
from cc_sdk.cameras.values import finite_array
from cc_sdk.errors import CCError

Range = tuple[float, float]

MODES: dict[str, Range] = {
    "auto": (2500, 8000),
    "incandescent": (2500, 3000),
    "tungsten": (3000, 3500),
    "fluorescent": (4000, 4700),
    "indoor": (3000, 5000),
    "daylight": (5500, 6500),
    "cloudy": (7000, 8600),
}
"""In the order of libcamera's AwbMode, with the widest of the kelvin ranges that Raspberry Pi's tuning files give."""

LOWEST_KELVIN, HIGHEST_KELVIN, LARGEST_DUV = 1500.0, 25000.0, 0.05
# A limited light lands this far inside its limits, so that rounding never reports it outside them.
INSIDE_MIRED, INSIDE_DUV = 0.05, 2e-5
# Ordinary whites leave the Planckian locus for the daylight locus between these temperatures.
DAYLIGHT_DUV, LAMP_KELVIN, DAYLIGHT_KELVIN = 0.0032, 4000.0, 5000.0
# No channel of a light stays under this share of the largest.
CHANNEL_FLOOR = 0.01
# A very warm light that is also green has no blue left. Its tint is halved, up to this often, until it has some.
TINT_HALVINGS = 6

_ANY_KELVIN, _ANY_DUV = (LOWEST_KELVIN, HIGHEST_KELVIN), (-LARGEST_DUV, LARGEST_DUV)


@dataclass(frozen=True)
class Controls:
    """`mode` says what the light can be, `warmth` how much of it to leave in, and the ranges bound the result.

    `kelvin` and `duv` set the light by hand instead.
    """

    mode: str | None = None
    kelvin_range: Range | None = None
    duv_range: Range | None = None
    warmth: float = 0.0
    kelvin: float | None = None
    duv: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.mode, str | None):
            raise CCError(f"A mode is a name: {', '.join(MODES)}. Received: mode={self.mode!r}.")
        checked = {
            "mode": self.mode and self.mode.strip().lower(),
            "kelvin_range": _checked_kelvin_range(self.kelvin_range),
            "duv_range": _checked_range(self.duv_range, "duv_range", _ANY_DUV),
            "warmth": _checked_number(self.warmth, "warmth", (0, 1)),
            "kelvin": None if self.kelvin is None else _checked_number(self.kelvin, "kelvin", _ANY_KELVIN),
            "duv": None if self.duv is None else _checked_number(self.duv, "duv", _ANY_DUV),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.kelvin is None and self.duv is not None:
            raise CCError("duv (--duv) goes with kelvin. To fix the tint alone, give duv_range equal ends.")
        if self.kelvin is not None and (other := self.names[0]) != "kelvin":
            raise CCError(f"kelvin sets the light by hand, so it does not go with {other} ({option_name(other)}).")

    @property
    def names(self) -> list[str]:
        """Those that are set."""
        return [name for name, value in vars(self).items() if value not in (None, 0)]

    def mode_range(self, camera: Camera | None) -> Range:
        """The mode's kelvin for this camera. Refuses a mode that it lacks, or that `kelvin_range` contradicts."""
        if self.mode is None:
            return _ANY_KELVIN
        modes = modes_of(camera)
        if self.mode not in modes:
            raise CCError(
                f"The modes are {', '.join(modes)}; a tuning file may add its own. Received: mode={self.mode!r}."
            )
        low, high = modes[self.mode]
        if low > high:
            raise CCError(f"A mode's lo is at most its hi. Received: {self.mode} is {low:g} to {high:g} K.")
        if self.kelvin_range and (self.kelvin_range[0] > high or self.kelvin_range[1] < low):
            raise CCError(
                f"The mode {self.mode} is {low:g} to {high:g} K, and kelvin_range must share some of that. "
                f"Received: kelvin_range={self.kelvin_range}."
            )
        return low, high

    def apply(self, rgb: np.ndarray, camera: Camera | None) -> np.ndarray:
        """The light that the controls make of `rgb`: the same array if they leave it alone."""
        if not self.names:
            return rgb
        camera = calibrated(camera, " and ".join(self.names))
        found = mired, duv = _mired_and_duv(rgb, camera)
        if self.mode is not None:
            mired, duv = _inside(mired, duv, self.mode_range(camera), _ANY_DUV)
        if self.warmth and mired > 1e6 / D65_KELVIN:
            cooler = mired + self.warmth * (1e6 / D65_KELVIN - mired)
            mired, duv = cooler, duv + _usual_duv(cooler) - _usual_duv(mired)
        if (mired, duv) == found and not (self.kelvin_range or self.duv_range):
            return rgb
        mired, duv = _inside(mired, duv, self.kelvin_range or _ANY_KELVIN, self.duv_range or _ANY_DUV)
        return rgb if (mired, duv) == found else self._light(mired, duv, camera)

    def manual_light(self, camera: Camera | None) -> np.ndarray:
        """The camera RGB of the light with the correlated colour temperature `kelvin` and the tint `duv`."""
        camera = calibrated(camera, "a temperature")
        kelvin, duv = _checked_number(self.kelvin, "kelvin", _ANY_KELVIN), self.duv or 0.0
        rgb = camera.color_matrices.light_at(kelvin, _clamp(duv, *_ANY_DUV, INSIDE_DUV))
        if rgb.min() < CHANNEL_FLOOR * rgb.max():
            raise CCError(
                f"{camera.name} sees next to nothing of this light in one channel, so no gains can balance it. "
                f"Received: kelvin={kelvin:g}, duv={duv:g}."
            )
        return rgb

    def _light(self, mired: float, duv: float, camera: Camera) -> np.ndarray:
        least_duv = _clamp(0, *(self.duv_range or _ANY_DUV), INSIDE_DUV)
        for halvings in range(TINT_HALVINGS + 1):
            rgb = camera.color_matrices.light_at(1e6 / mired, least_duv + (duv - least_duv) / 2**halvings)
            if rgb.min() >= CHANNEL_FLOOR * rgb.max():
                break
        return floored(rgb)


def option_name(control: str) -> str:
    """What the command line calls it."""
    return "--" + control.replace("_", "-")


def modes_of(camera: Camera | None) -> dict[str, Range]:
    """Each mode's kelvin range. A tuning file's own win."""
    own = camera.modes if camera else {}
    return MODES | {name: (_clamp(low, *_ANY_KELVIN), _clamp(high, *_ANY_KELVIN)) for name, (low, high) in own.items()}


def floored(lights: np.ndarray) -> np.ndarray:
    """No channel stays under `CHANNEL_FLOOR` of its light's largest."""
    return np.maximum(lights, CHANNEL_FLOOR * lights.max(axis=-1, keepdims=True))


def calibrated(camera: Camera | None, needed_by: str) -> Camera:
    """`camera`, if it can turn a colour into a temperature."""
    if camera is None:
        raise CCError(
            f"Setting {needed_by} needs raw data and a calibrated camera, which turns colours into kelvin. "
            "Received: no camera profile. Give one with camera= (--camera); a finished photograph can have none."
        )
    if camera.problem:
        raise CCError(f"Setting {needed_by} needs a calibrated camera. {camera.problem}")
    return camera


def _mired_and_duv(rgb: np.ndarray, camera: Camera) -> tuple[float, float]:
    kelvin, duv = camera.color_matrices.locate(rgb)
    return 1e6 / kelvin, duv


def _inside(mired: float, duv: float, kelvin_range: Range, duv_range: Range) -> tuple[float, float]:
    low, high = kelvin_range
    return _clamp(mired, 1e6 / high, 1e6 / low, INSIDE_MIRED), _clamp(duv, *duv_range, INSIDE_DUV)


def _clamp(value: float, low: float, high: float, margin: float = 0) -> float:
    margin = min(margin, (high - low) / 2)
    return min(max(value, low + margin), high - margin)


def _usual_duv(mired: float) -> float:
    return DAYLIGHT_DUV * _clamp((1e6 / mired - LAMP_KELVIN) / (DAYLIGHT_KELVIN - LAMP_KELVIN), 0, 1)


def _checked_number(value: object, name: str, allowed: Range) -> float:
    number = float(finite_array(value, name, ()))
    if not allowed[0] <= number <= allowed[1]:
        raise CCError(f"{name} must be from {allowed[0]:g} to {allowed[1]:g}. Received: {name}={number:g}.")
    return number


def _checked_kelvin_range(value: object) -> Range | None:
    """A limit may lie beyond all lights, as the end of a camera's slider does."""
    if value is not None:
        low, high = finite_array(value, "kelvin_range", (2,)).tolist()
        if 0 < low <= HIGHEST_KELVIN and high >= LOWEST_KELVIN:
            value = max(low, LOWEST_KELVIN), min(high, HIGHEST_KELVIN)
    return _checked_range(value, "kelvin_range", _ANY_KELVIN)


def _checked_range(value: object, name: str, allowed: Range) -> Range | None:
    if value is None:
        return None
    low, high = finite_array(value, name, (2,)).tolist()
    if not allowed[0] <= low <= high <= allowed[1]:
        raise CCError(
            f"{name} is (lowest, highest), within {allowed[0]:g} to {allowed[1]:g}. "
            f"Received: {name}=({low:g}, {high:g})."
        )
    return low, high
