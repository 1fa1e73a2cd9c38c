"""White balance by one gain per channel (von Kries)."""

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import CameraLike
from cc_sdk.correction.amount import with_amount
from cc_sdk.correction.pillow_results import like_pillow_image, returns_like_input
from cc_sdk.correction.writers import Form, choose_writer
from cc_sdk.correction.yuv import corrected_buffer
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import MANUAL, Estimate, checked_illuminant
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.light_map import LightMap, global_estimate, refuse_turned_frame
from cc_sdk.files import PathLike
from cc_sdk.frames import Frame, ImageLike, ReadingOptions, ResolvedFrame, resolve
from cc_sdk.frames.buffers.yuv import YuvPixels
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.pictures.pillow_images import is_pillow_image

if TYPE_CHECKING:
    from PIL import Image


@returns_like_input
def apply_von_kries(
    img: ImageLike,
    estimate: Estimate | LightMap | ArrayLike,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    out: np.ndarray | None = None,
    *,
    encoding: str | None = None,
    channel_order: str | None = None,
    shading: ShadingLike = None,
    check_pixels: bool = True,
    amount: float = 1.0,
) -> "np.ndarray | Image.Image":
    """Divide out a light. A mosaic comes back demosaiced, and a YUV frame in the layout of its buffer.

    A Pillow image comes back as one, unless `out` is given.
    The result has the input's dtype and channel order, black at 0 and a stated white at the dtype's maximum (1 for
    floats). Clipped highlights stay neutral. `encoding`, `channel_order`, `shading` and `check_pixels` are as for
    `estimate_illuminant`, and default to what the estimate was made with. So if you estimate from a BGR array and
    correct an RGB copy of it, pass `channel_order="rgb"`.

    Args:
        img: As for `estimate_illuminant`.
        estimate: An `Estimate`, a `LightMap` or linear R, G, B. One from raw data is refused for a finished photograph,
            and the other way round.
        black_level: Levels are not carried over from the estimate: pass them again, or put them in a `Frame`.
        white_level: See `black_level`.
        out: An array for the result. It may be the image itself.
        amount: The share of the cast to take out, from 0 to 1. At 0 all gains are 1.

    Examples:
        >>> import numpy as np
        >>> import cc_sdk
        >>> card = np.full((2, 2, 3), (200, 400, 100), np.uint16)
        >>> cc_sdk.apply_von_kries(card, (0.5, 1, 0.25), encoding="linear")[0, 0].tolist()
        [400, 400, 400]
    """
    frame, light = frame_and_light(
        img,
        estimate,
        black_level=black_level,
        white_level=white_level,
        encoding=encoding,
        channel_order=channel_order,
        shading=shading,
        check_pixels=check_pixels,
    )
    return _corrected_like(img, frame, with_amount(light, amount), out)


def frame_and_light(
    img: ImageLike, light: Estimate | LightMap | ArrayLike, **options: Unpack[ReadingOptions]
) -> tuple[ResolvedFrame, Estimate | LightMap]:
    """The checked frame, read as the estimate's own was and with its camera. Three numbers become an estimate."""
    if isinstance(light, Estimate | LightMap):
        estimate = global_estimate(light)
        frame = resolve(img, estimate.camera, like=estimate.reading, **options)
        if estimate.model == MANUAL and frame.encoding == "srgb":
            raise CCError(
                "A manual light is in its camera's raw RGB. Received: a finished photograph. Pass the raw file or, if "
                "the pixels are linear after all, say so with encoding='linear'."
            )
    else:
        rgb, frame = checked_illuminant(light), resolve(img, **options)
        light = Estimate(rgb, "given", frame.camera)
    if isinstance(light, LightMap):
        refuse_turned_frame(light, frame.shape)
    frame.check()
    return frame, light


def correct(frame: ResolvedFrame, light: Estimate | LightMap, out: np.ndarray | None = None) -> np.ndarray:
    """`apply_von_kries` for a frame that is resolved and checked."""
    if isinstance(frame.pixels, YuvPixels):
        return corrected_buffer(frame, light, out)
    out = _output_array(frame, out)
    if _is_overwritten_early(frame.pixels, out):
        frame = replace(frame, pixels=frame.pixels.copy())
    return choose_writer(frame, light, Form.AS_INPUT).fill(out)


def _is_overwritten_early(pixels: object, out: np.ndarray) -> bool:
    """Whether a strip of `out` may lie on pixels of another strip."""
    if not (isinstance(pixels, np.ndarray) and np.may_share_memory(pixels, out)):
        return False
    return (pixels.ctypes.data, pixels.strides) != (out.ctypes.data, out.strides)


@returns_like_input
def white_balance(
    img: ImageLike,
    camera: CameraLike | None = None,
    model: PathLike | None = None,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    mask: ArrayLike | None = None,
    encoding: str | None = None,
    channel_order: str = "rgb",
    out: np.ndarray | None = None,
    *,
    shading: ShadingLike = None,
    check_pixels: bool = True,
    amount: float = 1.0,
) -> "np.ndarray | Image.Image":
    """`estimate_illuminant`, then `apply_von_kries`, with their arguments.

    Examples:
        >>> import cc_sdk
        >>> linear = cc_sdk.white_balance("examples/sample.dng")
        >>> linear.shape, linear.dtype.name
        ((384, 512, 3), 'uint16')
    """
    estimator = Estimator(model, camera)
    frame = estimator.resolve(
        img,
        black_level=black_level,
        white_level=white_level,
        encoding=encoding,
        channel_order=channel_order,
        shading=shading,
        check_pixels=check_pixels,
    )
    return _corrected_like(img, frame, with_amount(estimator(frame, mask=mask), amount), out)


def _corrected_like(
    img: ImageLike, frame: ResolvedFrame, light: Estimate | LightMap, out: np.ndarray | None
) -> "np.ndarray | Image.Image":
    pixels = correct(frame, light, out)
    if out is None and is_pillow_image(img):
        return like_pillow_image(img, pixels, frame, light)
    return pixels


def _output_array(frame: Frame, out: np.ndarray | None) -> np.ndarray:
    shape, dtype = (*frame.shape, 3) if frame.cfa is not None else frame.pixels.shape, frame.pixels.dtype
    if out is None:
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != dtype or not out.flags.writeable:
        received = f"shape={out.shape}, dtype={out.dtype}" if isinstance(out, np.ndarray) else type(out).__name__
        raise CCError(f"out must be a writable {dtype} array of shape {shape}. Received: {received}.")
    return out
