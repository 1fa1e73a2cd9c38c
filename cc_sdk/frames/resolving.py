"""From whatever a caller passes to one resolved frame, which estimate, correction and rendering share."""

from dataclasses import dataclass, field, fields
from typing import Any, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera
from cc_sdk.errors import CCError
from cc_sdk.forking import cached_property
from cc_sdk.frames.checks.misreading import refuse_misread_pixels
from cc_sdk.frames.frame import UNDESCRIBED, Frame
from cc_sdk.frames.readers.reading import FileLike, is_file, read_frame
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.frames.shading_choice import shading_field
from cc_sdk.frames.thumbnail.clipping import clip_level, clip_level_of_small_highlights
from cc_sdk.frames.thumbnail.sampling import Samples, sample_frame
from cc_sdk.pictures.pillow_images import is_pillow_image

ImageLike = Frame | FileLike | ArrayLike
_FIELD_NAMES = tuple(field.name for field in fields(Frame))
KIND_NAMES = {"linear": "linear sensor data", "srgb": "a finished photograph", UNDESCRIBED: "undescribed pixels"}
"""What messages call a frame of each encoding."""


class ReadingOptions(TypedDict, total=False):
    """The keywords that say how to read an image. `estimate_illuminant` describes them."""

    black_level: ArrayLike | None
    white_level: float | None
    encoding: str | None
    channel_order: str | None
    shading: ShadingLike
    check_pixels: bool


@dataclass(frozen=True, eq=False)
class Reading:
    """How the image of an estimate was read. A correction uses these options unless it is given others."""

    encoding: str
    channel_order: str
    shading: ShadingLike = field(default=None, repr=False)
    check_pixels: bool = True
    red_address: int | None = field(default=None, repr=False)
    """Where the first red value of an RGB array lay in memory. It tells the array from a view with R and B swapped."""

    @classmethod
    def of(cls, frame: "ResolvedFrame", shading: ShadingLike = None) -> Self:
        """`shading` is the caller's option. A map that the frame itself carries does not pass to other frames."""
        return cls(str(frame.encoding), frame.channel_order, shading, frame.check_pixels, _address(frame, 0))


@dataclass(frozen=True, eq=False, repr=False)
class ResolvedFrame(Frame):
    """A Frame whose levels, encoding and camera are settled, and which caches what it has measured in its pixels.

    It lasts for one picture: a buffer that is filled again needs a new one.
    """

    @cached_property
    def samples(self) -> Samples:
        """A sparse grid over the whole frame, before shading."""
        return sample_frame(self)

    @cached_property
    def clip_level(self) -> float | None:
        """The level above black at which the samples clip."""
        return clip_level(self, self.samples)

    @cached_property
    def highlight_level(self) -> float | None:
        """`clip_level`, looked for between the samples too, as a correction needs it."""
        if self.clip_level != self.span:
            return self.clip_level
        return clip_level_of_small_highlights(self, self.samples)

    @cached_property
    def _checked_samples(self) -> Samples:
        refuse_misread_pixels(self, self.samples)
        return self.samples

    def check(self, samples: Samples | None = None) -> None:
        """Raise if these samples, or else the frame's own, contradict what is stated about it."""
        if not self.check_pixels:
            return
        if samples is None:
            _ = self._checked_samples
        else:
            refuse_misread_pixels(self, samples)

    def shading_for(self, light: np.ndarray | None = None, samples: Samples | None = None) -> GainField | None:
        """The gains that even out the frame. A camera's tables depend on the light, or else on the samples' mean."""
        return shading_field(self, light, samples or self.samples)


def resolve(
    img: ImageLike,
    camera: Camera | None = None,
    *,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    encoding: str | None = None,
    channel_order: str | None = None,
    shading: ShadingLike = None,
    check_pixels: bool = True,
    is_raw: bool = False,
    is_photograph: bool = False,
    like: Reading | None = None,
) -> ResolvedFrame:
    """Settle how an image is read, without looking at its pixels. Arguments override what a frame or file states.

    `is_raw` says that there is a camera, even if it has no profile, and `is_photograph` that a model for photographs
    was asked for. `like` is an estimate's reading. A resolved frame comes back itself, unless something changes it.
    """
    if like is not None:
        shading, check_pixels = like.shading if shading is None else shading, check_pixels and like.check_pixels
    stated = {"black_level": black_level, "white_level": white_level, "encoding": encoding, "shading": shading}
    frame = _as_frame(img, {name: value for name, value in stated.items() if value is not None}, channel_order, like)

    kind = _encoding(frame, is_raw or camera is not None, like)
    if is_photograph and kind == UNDESCRIBED and frame.encoding is None:
        kind = "srgb"
    if like is not None and encoding is None:
        _refuse_other_color_space(frame, kind, like)
    settled: dict[str, Any] = {"encoding": kind, "check_pixels": frame.check_pixels and check_pixels}
    if kind == "srgb":
        settled |= _photograph(frame)
    elif kind == "linear":
        settled |= _sensor_data(frame, camera)
    if isinstance(frame, ResolvedFrame) and all(getattr(frame, name) == value for name, value in settled.items()):
        return frame
    return ResolvedFrame(**{name: getattr(frame, name) for name in _FIELD_NAMES} | settled)


def _as_frame(img: ImageLike, stated: dict[str, Any], channel_order: str | None, like: Reading | None) -> Frame:
    if is_file(img):
        img, stated = read_frame(img, **stated), {}
    if isinstance(img, Frame):
        if channel_order is not None and str(channel_order).lower() not in ("rgb", img.channel_order):
            raise CCError(f"Files and Frames know their channel order. Received: channel_order={channel_order!r}.")
        return img.restated(**stated)
    # A Pillow image is RGB, whatever the estimate was made from.
    if channel_order is not None or like is None or is_pillow_image(img):
        return Frame(img, channel_order="rgb" if channel_order is None else channel_order, **stated)
    frame = Frame(img, channel_order=like.channel_order, **stated)
    if like.red_address is not None and like.red_address == _address(frame, 2):
        raise CCError(
            "The image is the estimate's own with its channels reversed, so red and blue would get each other's gains. "
            f"Received: an estimate made with channel_order={like.channel_order!r}. State this image's channel_order."
        )
    return frame


def _address(frame: Frame, color: int) -> int | None:
    """Of the first pixel's red (0) or blue (2) value."""
    if frame.cfa is not None or not isinstance(pixels := frame.pixels, np.ndarray) or not pixels.strides[2]:
        return None
    return pixels.__array_interface__["data"][0] + pixels.strides[2] * int(frame.site_colors[color])


def _encoding(frame: Frame, has_camera: bool, like: Reading | None) -> str:
    """The table "How pixels are read" in docs/photographs.md."""
    stated = frame.encoding or ("linear" if frame.cfa is not None else like and like.encoding)
    if stated in ("linear", "srgb"):
        return str(stated)
    if has_camera or frame.camera is not None or frame.highest_black > 0 or frame.has_shading_map:
        return "linear"
    is_photograph = frame.color_space.is_stated or (frame.pixels.dtype == np.uint8 and not stated)
    if is_photograph and frame.encoding is None:
        return "srgb"
    return "linear" if frame.is_black_stated else UNDESCRIBED


def _photograph(frame: Frame) -> dict[str, Any]:
    """What is settled for a finished photograph."""
    if frame.has_shading_map:
        raise CCError(
            "A finished photograph has had its lens shading corrected, so it takes no map. Leave shading (--shading) "
            "out. If the pixels are linear after all, say so with encoding='linear' (--encoding)."
        )
    dtype = frame.pixels.dtype
    if frame.white_level is None and dtype.kind != "f" and dtype not in (np.uint8, np.uint16):
        raise CCError(f"State white_level for a photograph of this type. Received: dtype={dtype}.")
    return {"white_level": frame.white_level or frame.dtype_white, "camera": None}


def _sensor_data(frame: Frame, camera: Camera | None) -> dict[str, Any]:
    """What is settled for linear sensor data."""
    if frame.pixels.shape[2:] == (4,):
        raise CCError(
            f"Sensor data have no fourth channel. Received: shape={frame.pixels.shape}. "
            "If this is a finished photograph, pass encoding='srgb' (--encoding srgb)."
        )
    return {"camera": camera or (None if frame.camera and frame.camera.problem else frame.camera)}


def _refuse_other_color_space(frame: Frame, encoding: str, like: Reading) -> None:
    """The light of a raw file would turn the JPEG beside it magenta, and the JPEG's would leave the raw file green."""
    is_other = frame.cfa is not None or frame.camera is not None if like.encoding == "srgb" else encoding == "srgb"
    if is_other:
        raise CCError(
            f"An estimate holds only in its own colour space. Received: an estimate from {KIND_NAMES[like.encoding]}, "
            f"for {KIND_NAMES[encoding]}. Estimate from this image or, if both are photographs, pass "
            "encoding='srgb' when estimating."
        )
