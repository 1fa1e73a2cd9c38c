"""White balance by one gain per channel (von Kries)."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import CameraLike
from cc_sdk.correction.balancing import Balancing
from cc_sdk.correction.photographs.gains import Correction
from cc_sdk.correction.pillow_results import like_pillow_image
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import MANUAL, Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.light_map import Light, LightMap, checked_light, refuse_turned_frame
from cc_sdk.files import PathLike
from cc_sdk.frames import Frame, ImageLike, ResolvedFrame, resolve
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.frames.strips import fill_strips
from cc_sdk.pictures.pillow_images import is_pillow_image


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
) -> Any:
    """Divide out a light. A mosaic comes back demosaiced, and a Pillow image as one unless `out` is given.

    The result has the input's dtype and channel order, black at 0 and a stated white at the dtype's maximum (1 for
    floats). Clipped highlights stay neutral. The options after `out` are those of `estimate_illuminant`, and default to
    what the estimate was made with.

    Args:
        img: As for `estimate_illuminant`.
        estimate: An `Estimate`, a `LightMap` or linear R, G, B. One from raw data is refused for a finished photograph,
            and the other way round.
        black_level: Levels are not carried over from the estimate: pass them again, or put them in a `Frame`.
        white_level: Likewise.
        out: An array for the result. It may be the image itself.

    Examples:
        >>> import numpy as np
        >>> import cc_sdk
        >>> card = np.full((2, 2, 3), (200, 400, 100), np.uint16)
        >>> cc_sdk.apply_von_kries(card, (0.5, 1, 0.25), encoding="linear")[0, 0].tolist()
        [400, 400, 400]
    """
    light = checked_light(estimate)
    levels: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
    frame = resolve_for(
        img, estimate, **levels, channel_order=channel_order, shading=shading, check_pixels=check_pixels
    )
    return _corrected_like(img, frame, light, out)


def resolve_for(img: ImageLike, estimate: Estimate | LightMap | ArrayLike, **options: Any) -> ResolvedFrame:
    """The frame as the estimate's own was read, and with its camera."""
    if isinstance(estimate, LightMap):
        frame = resolve_for(img, estimate.estimate, **options)
        refuse_turned_frame(estimate, frame.shape)
        return frame
    if not isinstance(estimate, Estimate):
        return resolve(img, **options)
    frame = resolve(img, estimate.camera, like=estimate.reading, **options)
    if estimate.model == MANUAL and frame.encoding == "srgb":
        raise CCError(
            "A manual light is in its camera's raw RGB. Received: a finished photograph. Pass the raw file or, if the "
            "pixels are linear after all, say so with encoding='linear'."
        )
    return frame


def correct(frame: ResolvedFrame, light: Light, out: np.ndarray | None = None) -> np.ndarray:
    """`apply_von_kries` for a frame that is resolved."""
    out = _output_array(frame, out)
    if _is_overwritten_early(frame.pixels, out):
        frame = replace(frame, pixels=frame.pixels.copy())
    if frame.encoding == "srgb":
        Correction.of(frame, light).apply(frame, out)
        return out
    balancing = Balancing(frame, light, out.dtype)
    return fill_strips(out, balancing.write, balancing.strip_height)


def _is_overwritten_early(pixels: Any, out: np.ndarray) -> bool:
    """Whether a strip of `out` may lie on pixels of another strip."""
    if not (isinstance(pixels, np.ndarray) and np.may_share_memory(pixels, out)):
        return False
    return (pixels.ctypes.data, pixels.strides) != (out.ctypes.data, out.strides)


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
) -> Any:
    """`estimate_illuminant`, then `apply_von_kries`, with their arguments.

    Examples:
        >>> import cc_sdk
        >>> linear = cc_sdk.white_balance("examples/sample.dng")
        >>> linear.shape, linear.dtype.name
        ((384, 512, 3), 'uint16')
    """
    estimator = Estimator(model, camera)
    levels: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
    frame = estimator.resolve(img, **levels, channel_order=channel_order, shading=shading, check_pixels=check_pixels)
    return _corrected_like(img, frame, estimator(frame, mask=mask).rgb, out)


def _corrected_like(img: ImageLike, frame: ResolvedFrame, light: Light, out: np.ndarray | None) -> Any:
    pixels = correct(frame, light, out)
    return like_pillow_image(img, pixels, frame, light) if out is None and is_pillow_image(img) else pixels


def _output_array(frame: Frame, out: np.ndarray | None) -> np.ndarray:
    shape, dtype = (*frame.shape, 3) if frame.cfa is not None else frame.pixels.shape, frame.pixels.dtype
    if out is None:
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != dtype or not out.flags.writeable:
        received = f"shape={out.shape}, dtype={out.dtype}" if isinstance(out, np.ndarray) else type(out).__name__
        raise CCError(f"out must be a writable {dtype} array of shape {shape}. Received: {received}.")
    return out
