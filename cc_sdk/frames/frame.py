"""Pixels together with what is known about their meaning."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera, CameraLike
from cc_sdk.errors import CCError
from cc_sdk.frames.mipi import PackedMosaic, view_mipi

BAYER_PATTERNS = ("RGGB", "GRBG", "GBRG", "BGGR")
MONOCHROME = "A monochrome sensor or picture has no white balance."
_OTHER_PILLOW_MODES = ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB")


@dataclass(frozen=True, eq=False)
class Frame:
    """An RGB image or a mosaic, with its levels. It refers to the pixels it is given and never copies or edits them."""

    pixels: Any = field(repr=False)
    """(H, W, 3) RGB, (H, W, 4) with alpha for a finished photograph, or an (H, W) mosaic, which may be packed."""
    cfa: np.ndarray | None = None
    """For a mosaic, one period of the colour filter array: 0 red, 1 green, 2 blue."""
    black_level: Any = None
    """One number, three for R, G and B, or for a mosaic one per position of `cfa`."""
    white_level: float | None = None
    encoding: str | None = None
    """"linear", "srgb" for a finished photograph, or None to go by the dtype."""
    channel_order: str = "rgb"
    camera: Camera | None = None
    camera_problem: str | None = None
    """Why a raw file gave no camera."""
    orientation: int = 1
    """The EXIF code that turns `pixels` upright."""
    icc_profile: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.pixels, PackedMosaic):
            self._set("pixels", _numeric_array(self.pixels))
        if self.cfa is not None:
            self._set("cfa", _checked_cfa(self.cfa))
        if self.camera is not None:
            self._set("camera", Camera.load(self.camera))
        self._check_shape()
        self._set("channel_order", _choice("channel_order", self.channel_order, ("rgb", "bgr")))
        if self.encoding is not None:
            self._set("encoding", _choice("encoding", self.encoding, ("linear", "srgb")))
        if self.cfa is not None and (self.encoding == "srgb" or self.channel_order == "bgr"):
            raise CCError(
                "A mosaic is linear and its pattern gives the colours. "
                f"Received: encoding={self.encoding!r}, channel_order={self.channel_order!r}."
            )
        self._check_levels()

    @classmethod
    def from_bayer(
        cls,
        mosaic: ArrayLike | PackedMosaic,
        pattern: str,
        black_level: ArrayLike | None = None,
        white_level: float | None = None,
        camera: CameraLike | None = None,
    ) -> Self:
        """An (H, W) mosaic. `pattern`, and `black_level` if it has four values, run over a 2 x 2 cell as text does."""
        profile = None if camera is None else Camera.load(camera)
        return cls(mosaic, bayer_cfa(pattern), black_level, white_level, camera=profile)

    @classmethod
    def from_mipi(
        cls,
        buffer: Any,
        width: int,
        height: int,
        bits: int,
        pattern: str,
        black_level: ArrayLike | None = None,
        white_level: float | None = None,
        stride_bytes: int | None = None,
        camera: CameraLike | None = None,
    ) -> Self:
        """A RAW10 or RAW12 buffer, which stays packed. White defaults to 2^bits - 1."""
        mosaic = view_mipi(buffer, width, height, bits, stride_bytes)
        white = 2**mosaic.bits - 1 if white_level is None else white_level
        return cls.from_bayer(mosaic, pattern, black_level, white, camera)

    @property
    def shape(self) -> tuple[int, int]:
        """(H, W), which is also the shape of a mask."""
        return self.pixels.shape[:2]

    @property
    def pattern(self) -> str | None:
        """The colours of `cfa` in reading order, such as "RGGB"."""
        return None if self.cfa is None else "".join("RGB"[color] for color in self.cfa.flat)

    @property
    def site_colors(self) -> np.ndarray:
        """The colour of each stored channel, or of each position of `cfa`."""
        if self.cfa is not None:
            return self.cfa.ravel()
        return np.array([0, 1, 2] if self.channel_order == "rgb" else [2, 1, 0])

    @property
    def site_blacks(self) -> np.ndarray:
        """The black level of each entry of `site_colors`."""
        colors = self.site_colors
        if self.black_level is None and self.cfa is not None:
            raise CCError("A mosaic's black level must be stated: pass black_level (--black-level), 0 if it has none.")
        if self.black_level is None or isinstance(self.black_level, float):
            return np.full(len(colors), self.black_level or 0.0)
        return self.black_level[colors] if self.black_level.size == 3 else self.black_level

    @cached_property
    def highest_black(self) -> float:
        """The largest of `site_blacks`."""
        return self.black_level if isinstance(self.black_level, float) else float(self.site_blacks.max())

    @property
    def span(self) -> float | None:
        """White minus the largest black level, as DNG scales it; None if no white is stated."""
        return None if self.white_level is None else self.white_level - self.highest_black

    @property
    def dtype_white(self) -> float:
        """White in a corrected image: the dtype's maximum, or 1 for floats."""
        dtype = self.pixels.dtype
        return 1.0 if dtype.kind == "f" else float(np.iinfo(dtype).max)

    def window(self, top: int, left: int, bottom: int, right: int) -> tuple[slice, slice]:
        """Slices around that box which keep the pattern of a mosaic."""
        rows, columns = (1, 1) if self.cfa is None else self.cfa.shape
        top, left = max(top - rows + 1, 0) // rows * rows, max(left - columns + 1, 0) // columns * columns
        return slice(top, bottom + rows - 1), slice(left, right + columns - 1)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _check_shape(self) -> None:
        shape = self.pixels.shape
        if self.cfa is not None:
            if len(shape) != 2 or shape[0] < self.cfa.shape[0] or shape[1] < self.cfa.shape[1]:
                raise CCError(f"A mosaic is an (H, W) array of at least one whole pattern. Received: shape={shape}.")
        elif len(shape) == 2 or (len(shape) == 3 and shape[2] == 1):
            raise CCError(f"{MONOCHROME} Received: shape={shape}. For a mosaic, use Frame.from_bayer (--pattern).")
        elif len(shape) != 3 or shape[2] not in (3, 4) or 0 in shape:
            raise CCError(f"An image is an (H, W, 3) array, channels last. Received: shape={shape}.")

    def _check_levels(self) -> None:
        if self.black_level is not None:
            black = _levels("black_level", self.black_level, {1, 3} if self.cfa is None else {1, 3, self.cfa.size})
            self._set("black_level", black[0] if min(black) == max(black) else np.array(black))
        if self.white_level is None:
            return
        white = min(_levels("white_level", self.white_level, {1, 3, 4}))
        self._set("white_level", white)
        if white <= (0 if self.black_level is None else self.highest_black):
            raise CCError(
                f"White must be above black. Received: white_level={white:g}, black_level={self.black_level}."
            )
        if self.pixels.dtype.kind != "f" and white > self.dtype_white + 1:
            raise CCError(
                f"{self.pixels.dtype} pixels cannot reach the white level. Received: white_level={white:g}. "
                "If these are packed bytes, use unpack_mipi or Frame.from_mipi (--packed)."
            )


def bayer_cfa(pattern: str) -> np.ndarray:
    """The 2 x 2 colour indices of a pattern's name."""
    name = str(pattern).upper()
    if "PISP_COMP" in name:
        raise CCError(f"Compressed Pi 5 formats are not read. Received: pattern={name}. Ask for an unpacked format.")
    if name in ("MONO", "NIR"):
        raise CCError(f"{MONOCHROME} Received: pattern={name}.")
    if name not in BAYER_PATTERNS:
        raise CCError(f"The pattern must be one of {', '.join(BAYER_PATTERNS)}. Received: pattern={pattern!r}.")
    return np.array(["RGB".index(color) for color in name]).reshape(2, 2)


def _checked_cfa(cfa: Any) -> np.ndarray:
    colors = np.asarray(cfa)
    if colors.ndim != 2 or set(colors.ravel().tolist()) != {0, 1, 2}:
        raise CCError(f"Only patterns of red (0), green (1) and blue (2) filters are supported. Received: cfa={cfa!r}.")
    return colors.astype(int)


def _numeric_array(pixels: Any) -> np.ndarray:
    # Converting these two to a plain array would drop what their numbers mean.
    if getattr(pixels, "mode", None) in _OTHER_PILLOW_MODES:
        pixels = pixels.convert("RGB")
    if type(pixels) is not np.ndarray and np.ma.is_masked(pixels):
        raise CCError("Pixels are a plain array. Received: a masked array. Pass its data, and the rest as mask=.")
    try:
        array = np.asarray(pixels)
    except (TypeError, ValueError) as error:
        raise CCError(f"An image is an (H, W, 3) array, a Frame or a path. Received: {error}") from error
    if array.dtype.kind not in "uif":
        raise CCError(f"Pixels are integers or floats. Received: {type(pixels).__name__} of dtype={array.dtype}.")
    return array


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if str(value).lower() not in choices:
        raise CCError(f"{name} must be {' or '.join(map(repr, choices))}. Received: {name}={value!r}.")
    return str(value).lower()


def _levels(name: str, value: Any, counts: set[int]) -> list[float]:
    try:
        levels = np.asarray(value, dtype=np.float64).ravel().tolist()
    except (TypeError, ValueError):
        levels = []
    if len(levels) not in counts or not all(0 <= level < np.inf for level in levels):
        allowed = " or ".join(map(str, sorted(counts)))
        raise CCError(f"{name} takes {allowed} finite numbers, none below zero. Received: {name}={value!r}.")
    return levels
