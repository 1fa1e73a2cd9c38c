"""A frame to the small linear image that every estimator takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.color import srgb_to_linear
from cc_sdk.errors import CCError
from cc_sdk.frames.checks.black import is_noise
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.lookup import decoding_table, look_up
from cc_sdk.frames.mipi import require_positive_integers
from cc_sdk.frames.resolving import ImageLike, resolve
from cc_sdk.frames.strips import OPENCV_DEPTHS
from cc_sdk.frames.thumbnail.area_average import area_average
from cc_sdk.frames.thumbnail.clipping import clip_level
from cc_sdk.frames.thumbnail.sampling import SAMPLES_PER_AXIS, Samples, sample_frame

_SAMPLES_PER_CELL = 3
_LEAST_UNCLIPPED_SHARE = 0.01
_SMALL_SELECTION = 0.1


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """What an estimator sees of a frame."""

    pixels: np.ndarray
    """(H, W, 3) float32 linear RGB. Black and unusable cells are 0; white, or else the maximum, is 1."""
    fallback: str | None
    """None, or why the frame gave no usable signal."""
    box: tuple[slice, slice] | None = None
    """The rows and columns that it shows, if a mask selects so little that it is not of the whole frame."""


def make_thumbnail(
    img: ImageLike,
    size: tuple[int, int],
    mask: ArrayLike | None = None,
    every_pixel: bool = False,
    *,
    check_pixels: bool = True,
) -> Thumbnail:
    """Area-average the unmasked, unclipped pixels to `size` (H, W). A finished photograph is decoded to linear light.

    Large frames are sampled sparsely, unless `every_pixel` is set. A unit is a pixel of an RGB image or one period of a
    mosaic, and divisions round down.

    1. On an axis of `n` pixels with period `p` (1 for RGB), let `u = max(p, 2)` and `count = max(176, 3 * H, 3 * W)`.
       Then `step = n / count / u * u`, or `p` if that is 0, and `start = (n - p) % step / 2 / u * u`. Units are read
       from `start` in such steps while they fit: for 4000 x 3000, at columns 8, 30, ... and rows 2, 18, ...
    2. Black is subtracted, and negative results are kept. A unit's `peak` is its largest value. Its colour is the mean
       per channel after any shading gains, so a Bayer unit averages its two greens.
    3. Units are dropped if they have `peak <= 0`, a NaN or infinity, alpha 0, or any pixel that `mask` excludes.
    4. Units are dropped if `peak >= 0.98 * clip`, where `clip` is white minus the largest black level, unless a lower
       plateau is found.
    5. A cell is the weighted mean of the units that are left, or 0 with none. With `m` samples and `t` cells on an
       axis, sample `i` weighs in cell `j` by the overlap of `[i * t, (i + 1) * t)` and `[j * m, (j + 1) * m)`.
    6. Negative cells become 0, and all are divided by white minus the largest black level or, with no white stated, by
       their maximum. Shading gains can take a cell over 1.

    If a mask keeps under a tenth of a frame, such as a grey card, the box around it is sampled instead. A black level
    left in is then looked for in the whole frame.

    Examples:
        >>> import cc_sdk
        >>> thumbnail = cc_sdk.make_thumbnail("examples/sample.dng", (48, 48))
        >>> thumbnail.pixels.shape, thumbnail.fallback
        ((48, 48, 3), None)
    """
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise CCError(f"size is (height, width). Received: size={size!r}.")
    require_positive_integers(height=size[0], width=size[1])
    frame = resolve(img, check_pixels=check_pixels)
    per_axis = max(frame.shape) if every_pixel else max(SAMPLES_PER_AXIS, _SAMPLES_PER_CELL * max(size))
    is_usual = mask is None and per_axis == SAMPLES_PER_AXIS
    samples = frame.samples if is_usual else sample_frame(frame, mask, per_axis)
    is_small_selection = mask is not None and _selects_little(samples, np.asarray(mask))
    # A small part of a scene need not have any shadows.
    frame.check(None if is_small_selection else samples)
    box = _box_around(frame, np.asarray(mask)) if is_small_selection else None
    if box is not None:
        samples = sample_frame(frame, mask, per_axis, box)
    level = frame.clip_level if is_usual else clip_level(frame, samples)
    usable = samples.is_unmasked
    if level is not None and samples.top >= CLIP_MARGIN * level:
        usable = usable & (samples.peak < CLIP_MARGIN * level)
    fallback = _why_unusable(frame, samples, usable)

    shading = frame.shading_for(samples=samples)
    rgb = samples.rgb if shading is None else samples.shaded_rgb(shading, frame.site_colors)
    if frame.encoding == "srgb":
        rgb = _decoded(frame, rgb)
        if (to_srgb := frame.color_space.to_srgb) is not None:
            rgb = np.einsum("rc,chw->rhw", to_srgb.astype(rgb.dtype), rgb)
            rgb, usable = _as_in_srgb_copy(rgb, usable, frame.color_space.peak)
    weighted = np.empty((4, *usable.shape), rgb.dtype)
    weighted[3] = usable
    np.multiply(rgb, weighted[3], out=weighted[:3])
    sums = area_average(weighted, size)
    cells = np.maximum(sums[:3] / np.maximum(sums[3], 1e-6), 0)
    brightest = cells.max(axis=(1, 2)).tolist()
    if fallback is None and frame.encoding == "linear" and not all(each > 0 for each in brightest):
        fallback = "a colour channel has no signal"
    white = 1.0 if frame.encoding == "srgb" else frame.span or max(brightest) or 1.0
    return Thumbnail((cells / white).transpose(1, 2, 0).astype(np.float32, order="C"), fallback, box)


def _decoded(frame: Frame, rgb: np.ndarray) -> np.ndarray:
    """A photograph's samples as linear light in its own primaries."""
    dtype = frame.pixels.dtype
    if dtype not in OPENCV_DEPTHS or frame.highest_black:
        return frame.color_space.to_linear(rgb / frame.span)
    table = decoding_table(frame.color_space, dtype, 0.0, frame.span)
    return look_up(table, rgb.astype(dtype, order="C"), np.empty(rgb.shape, table.dtype))


def _as_in_srgb_copy(rgb: np.ndarray, usable: np.ndarray, peak: float) -> tuple[np.ndarray, np.ndarray]:
    """Leave out what would be clipped in sRGB, so that a picture's primaries do not change its estimate."""
    inside = usable & (rgb.max(axis=0) < peak * srgb_to_linear(np.array(CLIP_MARGIN)))
    return np.maximum(rgb, 0), inside if inside.any() else usable


def _selects_little(samples: Samples, mask: np.ndarray) -> bool:
    # The samples rule out most masks without a pass over every pixel.
    may_be_small = np.mean(samples.is_unmasked) < 2 * _SMALL_SELECTION
    return bool(may_be_small and 0 < np.count_nonzero(mask) < _SMALL_SELECTION * mask.size)


def _box_around(frame: Frame, mask: np.ndarray) -> tuple[slice, slice]:
    """The box around what the mask selects, a grey card perhaps."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return frame.window(rows[0], columns[0], rows[-1] + 1, columns[-1] + 1)


def _why_unusable(frame: Frame, samples: Samples, usable: np.ndarray) -> str | None:
    unmasked = np.count_nonzero(samples.is_unmasked)
    if unmasked == 0:
        return "the frame is black or fully masked"
    if np.count_nonzero(usable) < _LEAST_UNCLIPPED_SHARE * unmasked:
        return "the frame is clipped all over"
    return "the frame is only noise at the black level" if is_noise(frame, samples) else None
