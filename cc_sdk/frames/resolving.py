"""From whatever a caller passes to one resolved frame, which estimate, correction and rendering share."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera
from cc_sdk.errors import CCError
from cc_sdk.forking import cached_property
from cc_sdk.frames.checks.misreading import refuse_misread_pixels
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.readers.reading import FileLike, is_file, read_frame
from cc_sdk.frames.recognition import guess_encoding, looks_raw
from cc_sdk.frames.shading.gain_field import GainField
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.frames.shading_choice import shading_field
from cc_sdk.frames.thumbnail.clipping import clip_level, clip_level_of_small_highlights
from cc_sdk.frames.thumbnail.sampling import Samples, sample_frame
from cc_sdk.pictures.pillow_images import is_pillow_image

ImageLike = Frame | FileLike | ArrayLike
_FIELD_NAMES = tuple(field.name for field in fields(Frame))


@dataclass(frozen=True, eq=False)
class Reading:
    """The options that an estimate's frame was read with. A correction takes them where it is given none."""

    encoding: str
    channel_order: str
    shading: Any = None
    check_pixels: bool = True


@dataclass(frozen=True, eq=False)
class ResolvedFrame(Frame):
    """A Frame whose levels, encoding and camera are settled, and which remembers what it found in its pixels.

    It lasts for one picture: a buffer that is filled again needs a new one.
    """

    @classmethod
    def of(cls, frame: Frame, settled: dict[str, Any]) -> Self:
        """The frame's own fields were checked when it was made, and doing so again would slow every estimate."""
        resolved, known = object.__new__(cls), vars(frame)
        vars(resolved).update({name: known[name] for name in _FIELD_NAMES} | settled)
        if "white_level" in settled:
            resolved._check_levels()
        return resolved

    @cached_property
    def samples(self) -> Samples:
        """Of the whole frame, before shading."""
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

    def check(self, samples: Samples | None = None) -> None:
        """Raise if these samples, or the whole frame's, contradict what is stated. One pass settles it."""
        if self.check_pixels and "_is_checked" not in vars(self):
            refuse_misread_pixels(self, samples or self.samples)
            self._set("_is_checked", True)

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
    like: Reading | None = None,
) -> ResolvedFrame:
    """Arguments win over what the frame carries. `is_raw` says that there is a camera, even if it has no profile.

    `like` is an estimate's reading. A frame that is resolved already comes back itself, unless something changes it.
    """
    if like is not None:
        shading, check_pixels = like.shading if shading is None else shading, check_pixels and like.check_pixels
    stated: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
    stated = {name: value for name, value in (stated | {"shading": shading}).items() if value is not None}
    if is_file(img):
        img, stated = read_frame(img, **stated, check_pixels=check_pixels), {}
    if not isinstance(img, Frame):
        # A Pillow image is RGB, whatever the estimate was made from.
        usual_order = like.channel_order if like and not is_pillow_image(img) else "rgb"
        order = usual_order if channel_order is None else channel_order
        frame = Frame(img, channel_order=order, **stated)
    elif channel_order is not None and str(channel_order).lower() not in ("rgb", img.channel_order):
        raise CCError(f"Files and Frames know their channel order. Received: channel_order={channel_order!r}.")
    else:
        frame = img.restated(**stated)

    settled: dict[str, Any] = {"encoding": _encoding(frame, is_raw or camera is not None, like, check_pixels)}
    if like is not None and encoding is None:
        _refuse_other_color_space(frame, settled["encoding"], like)
    if settled["encoding"] == "srgb":
        settled |= _photograph(frame)
    elif frame.pixels.shape[2:] == (4,):
        raise CCError(
            f"Only a finished photograph may have a fourth channel. "
            f"Received: shape={frame.pixels.shape}. If it is one, pass encoding='srgb' (--encoding srgb)."
        )
    else:
        settled["camera"] = camera or (None if frame.camera and frame.camera.problem else frame.camera)
    # The floats of a linear photograph may go far above white.
    is_unbounded = settled["encoding"] == "srgb" and frame.color_space.is_linear
    settled["check_pixels"] = frame.check_pixels and check_pixels and not is_unbounded
    if isinstance(frame, ResolvedFrame) and all(getattr(frame, name) == value for name, value in settled.items()):
        return frame
    return ResolvedFrame.of(frame, settled)


def may_be_guessed(img: ImageLike) -> bool:
    """Whether these are pixels in memory whose encoding, unless an option settles it, is guessed from their values."""
    pixels = img.pixels if isinstance(img, Frame) and img.encoding is None else img
    return len(getattr(pixels, "shape", ())) == 3 and not str(getattr(pixels, "dtype", "")).endswith("uint8")


def _encoding(frame: Frame, has_camera: bool, like: Reading | None, check_pixels: bool) -> str:
    """With no encoding from anywhere, plain 8-bit RGB is a photograph, and other pixels speak for themselves."""
    if frame.encoding is not None or frame.cfa is not None:
        return frame.encoding or "linear"
    if like is not None:
        return like.encoding
    is_raw = has_camera or frame.camera is not None or frame.highest_black > 0 or frame.has_shading_map
    if is_raw:
        return "linear"
    if frame.color_space.is_linear:
        return "linear" if looks_raw(frame.pixels) else "srgb"
    if frame.pixels.dtype == np.uint8:
        return "srgb"
    has_sensor_options = frame.is_black_stated or not (frame.check_pixels and check_pixels)
    return guess_encoding(frame.pixels, frame.white_level, frame.channel_order, has_sensor_options)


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


def _refuse_other_color_space(frame: Frame, encoding: str, like: Reading) -> None:
    """The light of a raw file would turn the JPEG beside it magenta, and the JPEG's would leave the raw file green."""
    is_raw = frame.cfa is not None or frame.camera is not None
    if (encoding == "srgb") if like.encoding == "linear" else is_raw:
        raise CCError(
            "An estimate holds only in its own colour space, so raw data and a finished photograph cannot share one. "
            f"Received: an estimate made with encoding={like.encoding!r}. Estimate from this image."
        )
