"""Simulated cameras that make photographs: gains, right or wrong, then exposure, a colour matrix and a tone curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from cc_sdk.cameras import REFERENCE_CAMERA, Camera
from cc_sdk.color import SRGB_TO_XYZ, linear_to_srgb, srgb_to_linear
from cc_sdk.tone import MID_GREY

LUMINANCE = SRGB_TO_XYZ[1].astype(np.float32)
# From blue shade to candles, in mired.
_COOLEST, _WARMEST = 90, 520
_FAULTS = {"preset": 0.45, "drift": 0.18, "tint": 0.2, "no gains": 0.04, "edit": 0.13}
_CURVE_KINDS = {"by channel": 0.5, "keeping hue": 0.38, "by luminance": 0.12}
_PLAIN_SHARE, _DIM_SHARE = 0.15, 0.12
_TO_GREY = np.tile(SRGB_TO_XYZ[1], (3, 1))


@cache
def _locus() -> tuple[np.ndarray, np.ndarray]:
    """For each mired, the reference camera's white with green at 1, and its `camera_to_srgb`."""
    camera = Camera.load(REFERENCE_CAMERA)
    whites = np.array([camera.white_at(1e6 / mired) for mired in range(_COOLEST, _WARMEST + 1)])
    return whites / whites[:, 1:2], np.array([camera.camera_to_srgb(white) for white in whites])


def _row(mired: float) -> int:
    return min(max(int(mired), _COOLEST), _WARMEST) - _COOLEST


def camera_to_srgb_at(mired: float) -> np.ndarray:
    return _locus()[1][_row(mired)]


def mireds_of(lights: np.ndarray) -> np.ndarray:
    """The temperatures of (N, 3) lights in the reference space, by their ratio of red to blue."""
    whites = _locus()[0]
    return np.interp(lights[:, 0] / lights[:, 2], whites[:, 0] / whites[:, 2], np.arange(_COOLEST, _WARMEST + 1))


def _one_of(rng: np.random.Generator, shares: dict[str, float]) -> str:
    return list(shares)[int(np.searchsorted(np.cumsum(list(shares.values()))[:-1], rng.random()))]


@dataclass(frozen=True)
class ToneCurve:
    """An S-curve from the scene's light to the picture's, both from 0 to 1."""

    contrast: float
    lift: float
    kind: str

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        if rng.random() < _PLAIN_SHARE:
            return cls(1.0, 1.0, "by channel")
        return cls(rng.uniform(1, 1.5), float(np.exp(rng.uniform(0.4, 2.1))), _one_of(rng, _CURVE_KINDS))

    def apply(self, scene: np.ndarray) -> np.ndarray:
        return self._on_colors(self._curved, scene)

    def undo(self, picture: np.ndarray) -> np.ndarray:
        return self._on_colors(self.straightened, picture)

    def straightened(self, light: np.ndarray) -> np.ndarray:
        return (light / (self.lift - (self.lift - 1) * light)) ** (1 / self.contrast)

    def _curved(self, light: np.ndarray) -> np.ndarray:
        raised = light**self.contrast
        return self.lift * raised / (1 + (self.lift - 1) * raised)

    def _on_colors(self, curve: Callable[[np.ndarray], np.ndarray], image: np.ndarray) -> np.ndarray:
        image = image.clip(1e-7, 1)
        if self.kind == "by channel":
            return curve(image)
        if self.kind == "by luminance":
            luminance = image @ LUMINANCE
            return np.minimum(image * (curve(luminance) / luminance)[..., None], 1)
        # The DNG reference's rule: the curve moves the outer channels, and the middle one keeps its place between.
        red, green, blue = cv2.split(image)
        low, high = np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)
        slope = (curve(high) - (base := curve(low))) / (high - low + 1e-7)
        return cv2.merge([base + slope * (channel - low) for channel in (red, green, blue)])


def exposed(rng: np.random.Generator, scene: np.ndarray, curve: ToneCurve) -> np.ndarray:
    """A scene in linear sRGB, scaled as a camera's metering would."""
    brightness = rng.lognormal(np.log(1.3 * MID_GREY), 0.4) * (0.3 if rng.random() < _DIM_SHARE else 1)
    wanted = curve.straightened(np.array(min(brightness, 0.7)))
    return scene * float(wanted / (LUMINANCE @ cv2.mean(scene)[:3] + 1e-6))


def photograph(
    rng: np.random.Generator, scene: np.ndarray, mired: float, curve: ToneCurve, has_cast: bool
) -> tuple[np.ndarray, np.ndarray]:
    """An exposed scene in linear sRGB, lit at this temperature, as a picture. Returns that and a ramp of greys in it.

    Both are in linear light from 0 to 1.
    """
    fault = _one_of(rng, _FAULTS) if has_cast else "none"
    cast, setting = _wrong_gains(rng, mired, fault)
    own_colors = rng.normal(0, 0.04, (3, 3))
    own_colors += np.eye(3) * (1 - own_colors.sum(axis=1, keepdims=True))
    to_srgb = _saturation(rng.lognormal(0, 0.1)) @ own_colors @ camera_to_srgb_at(setting)
    if fault == "no gains" and rng.random() < 0.6:
        to_srgb = np.eye(3)
    cast /= max(LUMINANCE @ to_srgb @ cast, 0.5 * cast[1])

    greys = _grey_ramp(scene.shape[1])
    gained = cv2.transform(np.vstack([scene, greys]), cast[:, None] * np.linalg.inv(camera_to_srgb_at(mired)))
    # Most cameras clip after the gains, which keeps blown highlights white. Raw converters may keep more.
    gained = np.minimum(gained, 1 if rng.random() < 0.8 else 3)
    flare = np.float32(rng.normal(0, 0.0015) * (rng.random() < 0.4))
    picture = curve.apply(cv2.transform(gained, to_srgb) + flare)
    if rng.random() < 0.3:
        picture = srgb_to_linear(cv2.transform(linear_to_srgb(picture), _saturation(rng.lognormal(0.04, 0.1))))
    if fault == "edit":
        picture = np.minimum(picture * _edited_gains(rng), 1)
    return picture[:-1], picture[-1]


@cache
def _grey_ramp(width: int) -> np.ndarray:
    return np.geomspace(1e-3, 1, width, dtype=np.float32)[None, :, None].repeat(3, axis=2)


def _saturation(factor: float) -> np.ndarray:
    return _TO_GREY + factor * (np.eye(3) - _TO_GREY)


def _wrong_gains(rng: np.random.Generator, mired: float, fault: str) -> tuple[np.ndarray, float]:
    """The colour of white in the camera's RGB after its gains, and the temperature that it was set to."""
    whites = _locus()[0]
    if fault in ("none", "edit"):
        return np.ones(3), mired
    if fault == "no gains":
        return whites[_row(mired)] * rng.lognormal([0.1, 0, 0.1], 0.12), 200.0
    if fault == "preset":
        setting = rng.uniform(125, 205) if rng.random() < 0.55 else rng.uniform(205, 380)
    elif fault == "drift":
        # Automatic white balance leaves part of a lamp's colour in.
        setting = mired + rng.normal(0, 35) - rng.random() * 0.7 * max(mired - 230, 0)
    else:
        setting = mired + rng.normal(0, 25) * (rng.random() < 0.6)
    tint = rng.choice([-1, 1]) * rng.uniform(0.04, 0.3) if fault == "tint" else 0.025 * rng.standard_t(5)
    # Other sensors' whites move a little more or less with temperature.
    cast = (whites[_row(mired)] / whites[_row(setting)]) ** rng.lognormal(0, 0.08, 3)
    return cast * np.exp([0, tint, 0]), setting


def _edited_gains(rng: np.random.Generator) -> np.ndarray:
    """A cast that an editor, a scanner or a filter gave to the finished picture."""
    warmth, tint = rng.uniform(-0.65, 0.65), rng.normal(0.04, 0.08)
    if rng.random() < 0.35:
        warmth, tint = 0.4 * warmth, rng.uniform(-0.5, 0.65)
    gains = np.exp([warmth, tint, -warmth])
    return (gains / rng.uniform(LUMINANCE @ gains, gains.max() + 1e-6)).astype(np.float32)
