"""What a photograph's codes mean: its curve and its primaries, as an ICC profile or H.273 code points state them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from cc_sdk.color import linear_to_srgb, srgb_to_linear
from cc_sdk.errors import CCError

_CODES = np.linspace(0, 1, 4096)
_D65 = (0.3127, 0.3290)
# The x and y of white, red, green and blue, by code point (ITU-T H.273, table 2).
_PRIMARIES: dict[int, tuple[float, ...]] = {
    1: (*_D65, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060),
    4: (0.310, 0.316, 0.670, 0.330, 0.210, 0.710, 0.140, 0.080),
    5: (*_D65, 0.640, 0.330, 0.290, 0.600, 0.150, 0.060),
    6: (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070),
    7: (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070),
    8: (0.310, 0.316, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
    12: (*_D65, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
    22: (*_D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077),
}
_ADOBE_PRIMARIES, _ADOBE_GAMMA = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256
_UNSPECIFIED, _BT709_PRIMARIES, _SRGB_CURVE = 2, 1, 13
# The many sRGB profiles in use differ by less than this, in codes from 0 to 1 and in their matrices.
_SAME_CURVE, _SAME_PRIMARIES = 1 / 255, 0.004
# Where HDR highlights start to be pressed together for a file that ends at white.
_KNEE = 0.6


@dataclass(frozen=True, eq=False)
class ColorSpace:
    """The default is sRGB, with nothing stated."""

    curve: np.ndarray | None = field(default=None, repr=False)
    """The linear light of evenly spaced codes, with diffuse white at 1. None for the sRGB curve."""
    to_srgb: np.ndarray | None = None
    """From linear light in these primaries to linear sRGB, white to white. None for sRGB's primaries."""
    icc_profile: bytes | None = field(default=None, repr=False)
    """The file's own profile, or one made to say what the file said in another way. HDR has none."""
    code_points: tuple[int, int] | None = None
    """H.273 primaries and transfer characteristics, if the file gave them."""
    is_stated: bool = False
    is_linear: bool = False

    @property
    def is_srgb(self) -> bool:
        return self.curve is None and self.to_srgb is None

    @property
    def peak(self) -> float:
        """The linear light of the highest code: above 1 for HDR."""
        return 1.0 if self.curve is None else float(self.curve[-1])

    def to_linear(self, codes: np.ndarray) -> np.ndarray:
        """Codes from 0 to 1 as linear light in the same primaries. Only a linear space goes beyond that range."""
        if self.curve is None:
            return srgb_to_linear(codes)
        return codes if self.is_linear else np.interp(codes, _CODES, self.curve).astype(codes.dtype)

    def to_codes(self, linear: np.ndarray) -> np.ndarray:
        """The inverse of `to_linear`."""
        if self.curve is None:
            return linear_to_srgb(linear)
        return linear if self.is_linear else np.interp(linear, self.curve, _CODES).astype(linear.dtype)

    def to_linear_srgb(self, codes: np.ndarray) -> np.ndarray:
        """(..., 3) RGB codes as linear sRGB. Colours outside its gamut go below 0 or above 1."""
        linear = self.to_linear(codes)
        return linear if self.to_srgb is None else linear @ self.to_srgb.T.astype(linear.dtype)

    def to_srgb_codes(self, codes: np.ndarray) -> np.ndarray:
        """(..., 3) RGB codes as sRGB ones. HDR highlights are rolled off, and other colours outside it clipped."""
        linear = self.to_linear_srgb(codes)
        if self.peak > 1:
            over = np.maximum(linear.max(axis=-1, keepdims=True) - _KNEE, 0)
            linear = linear * (_KNEE + over / (1 + over / (1 - _KNEE))) / (_KNEE + over)
        return linear_to_srgb(linear)


SRGB = ColorSpace()
STATED_SRGB = ColorSpace(is_stated=True)


@lru_cache(maxsize=16)
def from_icc_profile(icc_profile: bytes | None) -> ColorSpace:
    """Measured through Little CMS: exact for a matrix profile, and the nearest such for one made of tables."""
    if not icc_profile:
        return SRGB
    import imagecodecs

    try:
        measured = _as_linear_srgb(np.vstack([np.eye(3), np.repeat(_CODES[:, None], 3, axis=1)]), icc_profile)
    except imagecodecs.CmsError:
        measured = np.zeros((5, 3))
    # Black may be above 0, as in a profile of a print or a scanner.
    measured -= measured[3]
    primaries, greys = measured[:3].T, measured[3:].mean(axis=1)
    if not (greys[-1] > 0 and np.linalg.det(primaries) > 0):
        # Viewers, too, show a picture with a damaged profile as sRGB.
        return ColorSpace(icc_profile=icc_profile)
    return _space(greys / greys[-1], primaries, icc_profile)


@lru_cache(maxsize=16)
def from_code_points(primaries: int, transfer: int, is_full_range: bool = True) -> ColorSpace:
    """As a PNG's cICP chunk and the nclx box of HEIC and AVIF state them. Unspecified means sRGB."""
    primaries = _BT709_PRIMARIES if primaries == _UNSPECIFIED else primaries
    transfer = _SRGB_CURVE if transfer == _UNSPECIFIED else transfer
    if primaries not in _PRIMARIES or transfer not in _CURVES:
        raise CCError(
            f"The picture's colour space is not one that is read. Received: H.273 primaries={primaries}, "
            f"transfer={transfer}. Export it as sRGB or with an ICC profile."
        )
    if is_full_range:
        return _described(_CURVES[transfer](_CODES), _PRIMARIES[primaries], (primaries, transfer))
    return _described(_CURVES[transfer](((_CODES * 255 - 16) / 219).clip(0, 1)), _PRIMARIES[primaries])


@lru_cache(maxsize=16)
def from_curve(curve: float | tuple[float, ...] | None, xy: tuple[float, ...] | None) -> ColorSpace:
    """`curve` is a gamma, or the light of evenly spaced codes. `xy` are for white, red, green and blue.

    What is missing is as in sRGB. Many programs write primaries on any data, so only a curve states a space.
    """
    xy = xy if xy and len(xy) == 8 and all(0 < y < 1 for y in xy[1::2]) else None
    if isinstance(curve, float):
        light = _CODES**curve
    elif curve and curve[-1] > curve[0]:
        light = np.interp(_CODES, np.linspace(0, 1, len(curve)), curve) / curve[-1]
    else:
        return replace(_described(srgb_to_linear(_CODES), xy), is_stated=False) if xy else SRGB
    return _described(light, xy or _PRIMARIES[_BT709_PRIMARIES])


def srgb_profile() -> bytes:
    return _profile(_PRIMARIES[_BT709_PRIMARIES], srgb_to_linear(_CODES))


def adobe_rgb() -> ColorSpace:
    return from_curve(_ADOBE_GAMMA, _ADOBE_PRIMARIES)


def _described(curve: np.ndarray, xy: tuple[float, ...], code_points: tuple[int, int] | None = None) -> ColorSpace:
    primaries = _as_linear_srgb(np.eye(3), _profile(xy)).T
    space = _space(curve, primaries, None, code_points)
    return space if space.is_srgb or space.peak > 1 else _space(curve, primaries, _profile(xy, curve), code_points)


def _space(
    curve: np.ndarray, primaries: np.ndarray, icc_profile: bytes | None, code_points: tuple[int, int] | None = None
) -> ColorSpace:
    to_srgb = primaries * np.linalg.solve(primaries, np.ones(3))
    has_srgb_curve = curve[-1] < 1.01 and np.abs(linear_to_srgb(curve) - _CODES).max() < _SAME_CURVE
    # Strictly rising, so that it has an inverse.
    rising = np.maximum.accumulate(curve) + 1e-12 * (_CODES - 1)
    return ColorSpace(
        None if has_srgb_curve else rising.clip(0, None if curve[-1] > 1.01 else 1),
        None if np.abs(to_srgb - np.eye(3)).max() < _SAME_PRIMARIES else to_srgb,
        icc_profile,
        code_points,
        is_stated=True,
        is_linear=bool(np.abs(curve - _CODES).max() < _SAME_CURVE),
    )


def _profile(xy: tuple[float, ...], curve: np.ndarray | None = None) -> bytes:
    import imagecodecs

    table = None if curve is None else np.rint(curve[::5].clip(0, 1) * 65535).astype(np.uint16)
    profile = imagecodecs.cms_profile(
        "rgb", whitepoint=xy[:2], primaries=xy[2:], transferfunction=table, gamma=1.0 if curve is None else None
    )
    # A fixed date of creation, so that a rerun writes the same file.
    return profile[:24] + np.array([2000, 1, 1, 0, 0, 0], ">u2").tobytes() + profile[36:]


def _as_linear_srgb(codes: np.ndarray, icc_profile: bytes) -> np.ndarray:
    import imagecodecs

    return imagecodecs.cms_transform(
        codes[None].astype(np.float32),
        icc_profile,
        _profile(_PRIMARIES[_BT709_PRIMARIES]),
        colorspace="rgb",
        outcolorspace="rgb",
        intent=imagecodecs.CMS.INTENT.RELATIVE_COLORIMETRIC,
    )[0].astype(np.float64)


def bt709_to_linear(codes: np.ndarray) -> np.ndarray:
    return np.where(codes < 0.081, codes / 4.5, ((codes + 0.099) / 1.099) ** (1 / 0.45))


def _pq_to_linear(codes: np.ndarray) -> np.ndarray:
    """SMPTE ST 2084, with white at 203 cd/m2 (ITU-R BT.2408)."""
    power = codes ** (32 / 2523)
    return (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305) * 10000 / 203


def _hlg_to_linear(codes: np.ndarray) -> np.ndarray:
    """The scene's light by ITU-R BT.2100, with white at a signal of 75 % (ITU-R BT.2408)."""
    scene = np.where(codes <= 0.5, codes**2 / 3, (np.exp((codes - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return scene / 0.26496256


# H.273, table 3.
_CURVES: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    **dict.fromkeys((1, 6, 7, 11, 14, 15), bt709_to_linear),
    4: lambda codes: codes**2.2,
    5: lambda codes: codes**2.8,
    8: lambda codes: codes,
    13: srgb_to_linear,
    16: _pq_to_linear,
    18: _hlg_to_linear,
}
