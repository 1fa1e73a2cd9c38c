"""Makes the small image that every estimator takes, from the steps in `thumbnail/`."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.frames.checks.black import is_noise
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.mipi import require_positive_integers
from cc_sdk.frames.resolving import ImageLike, ResolvedFrame, resolve
from cc_sdk.frames.thumbnail.averaging import cell_means, in_linear_srgb
from cc_sdk.frames.thumbnail.clipping import clip_level
from cc_sdk.frames.thumbnail.darkness import lit_cell_means
from cc_sdk.frames.thumbnail.sampling import SAMPLES_PER_AXIS, Samples, sample_frame
from cc_sdk.frames.thumbnail.selection import box_of_small_selection

_SAMPLES_PER_CELL = 3
_LEAST_UNCLIPPED_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """The small image that a model gets in place of the frame."""

    pixels: np.ndarray = field(repr=False)
    """(H, W, 3) float32 linear RGB. Black and unusable cells are 0; white, or else the maximum, is 1."""
    fallback: str | None
    """None, or why the frame gave no usable signal."""
    box: tuple[slice, slice] | None = None
    """The frame's rows and columns that it covers, if a small mask limited it to a part. Otherwise None."""


def make_thumbnail(
    img: ImageLike,
    size: tuple[int, int],
    mask: ArrayLike | None = None,
    *,
    every_pixel: bool = False,
    keep_clipped: bool = False,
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
       plateau is found. `keep_clipped` skips this step, for a model that was trained on clipped pixels.
    5. A cell is the weighted mean of the units that are left, or 0 with none. With `m` samples and `t` cells on an
       axis, sample `i` weighs in cell `j` by the overlap of `[i * t, (i + 1) * t)` and `[j * m, (j + 1) * m)`.
    6. Negative cells become 0, and all are divided by white minus the largest black level or, with no white stated, by
       their maximum. Shading gains can take a cell over 1.

    Linear sensor data also lose what the sensor adds in the dark. Their noise level is the geometric mean of the peaks
    between 0 and a tenth of white, over the units in every fourth row and column whose first green is not above 0
    (for quad Bayer, its first green block). It is 0 if there are fewer than 8 such units, or under 1 % of those read.

    - Before step 5, a unit has a hot pixel and is dropped if its peak is over 4 times each of these: the mean of its
      other values, the noise level, the peak of the unit above, and the peaks of two of its other three neighbours.
    - After step 5, a cell is unlit and becomes 0 if under 73 % of its weight has peaks above 1.7 times the noise
      level, and its largest channel is under half of the largest in any cell.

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
    frame = img if isinstance(img, ResolvedFrame) and check_pixels else resolve(img, check_pixels=check_pixels)
    per_axis = max(frame.shape) if every_pixel else max(SAMPLES_PER_AXIS, _SAMPLES_PER_CELL * max(size))
    if mask is None and per_axis == SAMPLES_PER_AXIS:
        frame.check()
        return thumbnail_of(frame, frame.samples, size, frame.clip_level, keep_clipped)
    samples = sample_frame(frame, mask, per_axis)
    box = None if mask is None else box_of_small_selection(frame, samples, np.asarray(mask))
    # A small part of a scene need not have any shadows, so the whole frame is checked.
    frame.check(None if box else samples)
    if box:
        samples = sample_frame(frame, mask, per_axis, box)
    return replace(thumbnail_of(frame, samples, size, clip_level(frame, samples), keep_clipped), box=box)


def thumbnail_of(
    frame: ResolvedFrame, samples: Samples, size: tuple[int, int], clip: float | None, keep_clipped: bool = False
) -> Thumbnail:
    """Steps 4 to 6 of `make_thumbnail`, for any samples of the frame. It reads no other pixels and checks nothing."""
    limit = np.inf if clip is None else CLIP_MARGIN * clip
    unclipped = samples.is_unmasked & (samples.peak < limit) if samples.top >= limit else samples.is_unmasked
    usable = samples.is_unmasked if keep_clipped else unclipped
    if keep_clipped and samples.top >= limit:
        unclipped = usable & (samples.rgb.min(axis=0) < limit)
    fallback = _why_unusable(frame, samples, unclipped)

    shading = frame.shading_for(samples=samples)
    rgb = samples.rgb if shading is None else samples.shaded_rgb(shading, frame.site_colors)
    if frame.encoding == "srgb":
        cells, white = cell_means(*in_linear_srgb(frame, rgb, usable, keep_clipped), size), 1.0
    else:
        is_raw = frame.encoding == "linear"
        cells = lit_cell_means(frame, samples, rgb, usable, size) if is_raw else cell_means(rgb, usable, size)
        brightest = cells.max(axis=(1, 2)).tolist()
        white = frame.span or max(brightest) or 1.0
        if fallback is None and not all(each > 0 for each in brightest):
            fallback = "a colour channel has no signal"
    return Thumbnail((cells / white).transpose(1, 2, 0).astype(np.float32, order="C"), fallback)


def _why_unusable(frame: Frame, samples: Samples, unclipped: np.ndarray) -> str | None:
    unmasked = np.count_nonzero(samples.is_unmasked)
    if unmasked == 0:
        return "the frame is black or fully masked"
    if np.count_nonzero(unclipped) < _LEAST_UNCLIPPED_SHARE * unmasked:
        return "the frame is clipped all over"
    return "the frame is only noise at the black level" if is_noise(frame, samples) else None
