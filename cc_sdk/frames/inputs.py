"""From whatever a caller passes to a Frame whose encoding is settled."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.reading import read_frame

ImageLike = Frame | PathLike | ArrayLike


def read_if_path(img: ImageLike) -> Frame | ArrayLike:
    """A path's Frame; anything else as it is."""
    return read_frame(img) if isinstance(img, str | os.PathLike) else img


def as_frame(
    img: ImageLike,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    encoding: str | None = None,
    channel_order: str = "rgb",
    *,
    has_camera: bool = False,
    default_encoding: str | None = None,
) -> Frame:
    """Arguments win over what the frame carries. With no encoding from anywhere, plain 8-bit RGB is a photograph."""
    stated: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
    stated = {name: value for name, value in stated.items() if value is not None}
    img = read_if_path(img)
    if not isinstance(img, Frame):
        frame = Frame(img, channel_order=channel_order, **stated)
    elif str(channel_order).lower() not in ("rgb", img.channel_order):
        raise CCError(f"Files and Frames know their channel order. Received: channel_order={channel_order!r}.")
    else:
        frame = replace(img, **stated) if stated else img

    if frame.encoding is None:
        is_raw = has_camera or frame.camera is not None or frame.cfa is not None or frame.highest_black > 0
        usual = "srgb" if frame.pixels.dtype == np.uint8 and not is_raw else "linear"
        frame = replace(frame, encoding=default_encoding if default_encoding and frame.cfa is None else usual)
    if frame.encoding == "srgb":
        return frame if frame.white_level is not None else replace(frame, white_level=_photograph_white(frame))
    if frame.pixels.shape[2:] == (4,):
        raise CCError(f"Only a finished photograph may have a fourth channel. Received: shape={frame.pixels.shape}.")
    return frame


def _photograph_white(frame: Frame) -> float:
    if frame.pixels.dtype.kind == "f" or frame.pixels.dtype in (np.uint8, np.uint16):
        return frame.dtype_white
    raise CCError(f"State white_level for a photograph of this type. Received: dtype={frame.pixels.dtype}.")
