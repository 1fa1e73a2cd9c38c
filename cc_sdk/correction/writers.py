"""Chooses what writes a corrected frame, from the frame's encoding and the form that the result is to have."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from cc_sdk.correction.balancing import BalancedRows
from cc_sdk.correction.developing import DevelopedRows
from cc_sdk.correction.photographs.gains import Correction
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import Light, LightMap, checked_light, global_estimate
from cc_sdk.frames import Frame, ResolvedFrame
from cc_sdk.frames.lookup import WORD_TOP, look_up
from cc_sdk.frames.strips import OPENCV_DEPTHS, OPENCV_DTYPES, RowWriter, Scratch, fill_strips, strip_height
from cc_sdk.frames.thumbnail.sampling import working_dtype
from cc_sdk.pictures.orientation import upright_view
from cc_sdk.runtime import classical

# Resizing and sharpening take a picture's floats past 1, but not this far.
_OVERSHOOT = 2.0
# The sun or a lamp in an HDR picture goes much further, but fills less than this share of it.
_HIGHLIGHT_SHARE = 0.01


class Form(Enum):
    AS_INPUT = auto()
    """In the frame's own dtype, channel order and encoding."""
    LINEAR = auto()
    """RGB with no curve."""
    PICTURE = auto()
    """RGB to look at."""


class Writer(NamedTuple):
    """Writes the rows of one image of this shape and dtype, best `strip_height` of them at a time."""

    write: RowWriter
    strip_height: int
    shape: tuple[int, ...]
    dtype: np.dtype

    def fill(self, out: np.ndarray) -> np.ndarray:
        return fill_strips(out, self.write, self.strip_height)

    def upright(self, orientation: int) -> np.ndarray:
        """The whole image, turned as this EXIF code asks."""
        shape = upright_view(np.broadcast_to(0, self.shape), orientation).shape
        return fill_strips(np.empty(shape, self.dtype), self.write, self.strip_height, orientation)


def choose_writer(frame: ResolvedFrame, light: Estimate | LightMap, form: Form, bit_depth: int = 8) -> Writer:
    """`bit_depth` is that of a picture."""
    stored, picture = frame.pixels.dtype, np.dtype(np.uint8 if bit_depth == 8 else np.uint16)
    match form, frame.encoding:
        case Form.AS_INPUT, _:
            return corrected_as(frame, light, stored)
        case Form.PICTURE, "linear":
            developed = DevelopedRows(frame, checked_light(light), global_estimate(light), picture)
            return Writer(developed.write, developed.strip_height, (*frame.shape, 3), picture)
        case Form.PICTURE, _:
            writer = corrected_as(_with_white(frame), light, picture)
        case Form.LINEAR, "srgb":
            writer = _decoded(frame, corrected_as(frame, light, stored))
        case _ if stored == np.uint8:
            writer = corrected_as(_with_white(_without_alpha(frame)), light, np.dtype(np.uint16))
        case _:
            writer = corrected_as(_without_alpha(frame), light, stored)
    return writer if frame.channel_order == "rgb" else _from_bgr(writer)


def corrected_as(frame: ResolvedFrame, light: Estimate | LightMap, dtype: np.dtype) -> Writer:
    """The frame with the light divided out, in its own encoding and channel order."""
    shape = (*frame.shape, 3) if frame.cfa is not None else frame.pixels.shape
    if dtype == frame.pixels.dtype and _changes_nothing(frame, checked_light(light)):
        return Writer(lambda rows, out: np.copyto(out, frame.pixels[rows]), strip_height(shape), shape, dtype)
    if frame.encoding == "srgb":
        photograph = photograph_correction(frame, light).writer(frame, dtype)
        return Writer(photograph.write, photograph.strip_height, shape, dtype)
    balanced = BalancedRows(_without_alpha(frame), checked_light(light), dtype)
    writer = Writer(balanced.write, balanced.strip_height, shape, dtype)
    return writer if shape[2] == 3 else _with_alpha(frame, writer)


def photograph_correction(frame: Frame, light: Estimate | LightMap) -> Correction:
    """The classical methods measure a cast in plain linear light, so theirs is taken out there."""
    return Correction.of(
        frame, checked_light(light), undo_rendering=global_estimate(light).model not in classical.METHODS
    )


def _changes_nothing(frame: Frame, light: Light) -> bool:
    """Whether the light is neutral, and the frame has no levels, shading or mosaic that a correction would undo."""
    if isinstance(light, LightMap) or light.min() != light.max() or not isinstance(frame.pixels, np.ndarray):
        return False
    has_levels = frame.highest_black or frame.white_level not in (None, frame.dtype_white)
    return not (has_levels or frame.cfa is not None or frame.has_shading_map)


def _with_white(frame: ResolvedFrame) -> ResolvedFrame:
    """With a white level, if none is stated: where a viewer has it, or else the largest value."""
    if frame.white_level is not None:
        return frame
    if frame.pixels.dtype.kind == "u" and frame.pixels.dtype.itemsize <= 2:
        return replace(frame, white_level=frame.dtype_white)
    is_larger_scale = np.mean(frame.samples.peak > _OVERSHOOT) > _HIGHLIGHT_SHARE
    return replace(frame, white_level=frame.samples.top if is_larger_scale else 1)


def _without_alpha(frame: ResolvedFrame) -> ResolvedFrame:
    return replace(frame, pixels=frame.pixels[..., :3]) if frame.pixels.shape[2:] == (4,) else frame


def _with_alpha(frame: Frame, colors: Writer) -> Writer:
    """`colors` writes the other three channels. Alpha is on their scale."""
    scratch, white = Scratch(), 1 if colors.dtype.kind == "f" else np.iinfo(colors.dtype).max
    scale = 1 if frame.white_level is None else white / frame.white_level

    def write(rows: slice, out: np.ndarray) -> None:
        colors.write(rows, rgb := scratch("colors", (*out.shape[:2], 3), out.dtype))
        alpha = frame.pixels[rows, :, 3]
        if scale != 1:
            alpha = (alpha * np.float64(scale)).clip(0, white)
        out[..., 3] = alpha if scale == 1 or out.dtype.kind == "f" else np.rint(alpha)
        out[..., :3] = rgb

    return colors._replace(write=write)


def _decoded(frame: Frame, photograph: Writer) -> Writer:
    """A corrected photograph's linear light."""
    space, stored, scratch = frame.color_space, photograph.dtype, Scratch()
    is_unbounded = space.is_linear and stored.kind == "f"

    def decode(codes: np.ndarray) -> np.ndarray:
        linear = space.to_linear(codes / np.float32(frame.dtype_white))
        return linear if is_unbounded else np.rint(linear * (WORD_TOP / space.peak)).astype(np.uint16)

    table = decode(np.arange(int(frame.dtype_white) + 1, dtype=stored)) if stored in OPENCV_DEPTHS else None

    def write(rows: slice, out: np.ndarray) -> None:
        photograph.write(rows, codes := scratch("codes", (len(out), *photograph.shape[1:]), stored))
        if table is None:
            out[...] = decode(codes[..., :3])
        else:
            look_up(table, scratch.readable("colors", codes[..., :3]), out)

    dtype = working_dtype(frame) if is_unbounded else np.dtype(np.uint16)
    return Writer(write, photograph.strip_height, (*frame.shape, 3), dtype)


def _from_bgr(bgr: Writer) -> Writer:
    scratch, channels = Scratch(), bgr.shape[2]

    def write(rows: slice, out: np.ndarray) -> None:
        bgr.write(rows, stored := scratch("stored", out.shape, out.dtype))
        if out.dtype in OPENCV_DTYPES:
            cv2.cvtColor(stored, cv2.COLOR_BGR2RGB if channels == 3 else cv2.COLOR_BGRA2RGBA, out)
        else:
            out[...] = stored[..., ::-1]

    return bgr._replace(write=write)
