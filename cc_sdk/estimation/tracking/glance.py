"""A 16 x 16 thumbnail from a few samples, and how two of them differ. export/src/glance.c mirrors it.

A change of light multiplies the colour of every cell by the same factor, and leaves the ratios of neighbouring cells as
they were. An object or a pan changes those ratios. So the ratios tell which parts of the view have stayed, and the
colours of those parts tell how the light has changed.
"""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.frames import Frame
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.frames.thumbnail.averaging import in_linear_srgb
from cc_sdk.frames.thumbnail.sampling import sample_frame
from cc_sdk.tone import without_shoulder

SAMPLES_PER_AXIS = 48
# The cells lie in 4 x 4 tiles of 4 x 4 each.
SIDE = 4
_TILES = _CELLS_PER_AXIS = SIDE**2
# A difference in log brightness under this is no texture. A tile without texture cannot show that it has stayed.
FLAT = 0.005
# The view has stayed if this many tiles have, so an object may cover the rest.
WITNESS_TILES = 3
FEWEST_CELLS = 8


class Glance(NamedTuple):
    """What the tracker keeps of a frame. Black, clipped and masked cells have a chroma of NaN and no edges."""

    chroma: np.ndarray
    """(2, tiles, cells): log(R / G) and log(B / G)."""
    edges: np.ndarray
    """(tiles, pairs): the steps in log G along the rows. Steps between rows would show a flickering lamp's bands."""
    contrast: np.ndarray
    """(tiles,): the sum of the edges' sizes."""


class Change(NamedTuple):
    """How a glance differs from an earlier one."""

    texture: float
    """0 if the edges of the witness tiles are as they were, about 0.7 for unrelated pictures, and at most 1."""
    shift: complex
    """The median change in chroma over the stiller half of the tiles: red as the real part, blue as the imaginary."""
    scatter: float
    """The median distance of those cells' changes from `shift`."""


_UNRELATED = Change(1.0, 0j, 1.0)


def glance_at(frame: Frame, mask: ArrayLike | None = None) -> Glance:
    """Lens shading is left in, since it is the same in both of the frames that are compared."""
    samples = sample_frame(frame, mask, SAMPLES_PER_AXIS)
    rgb, usable = samples.rgb, samples.is_unmasked
    if frame.span is not None and samples.top >= CLIP_MARGIN * frame.span:
        usable = usable & (samples.peak < CLIP_MARGIN * frame.span)
    if frame.encoding == "srgb":
        rgb, usable = in_linear_srgb(frame, rgb, usable, keep_clipped=False)
        rgb = without_shoulder(np.minimum(rgb, 1))
    planes = np.empty((4, *usable.shape), np.float32)
    planes[3] = usable
    np.multiply(rgb, planes[3], out=planes[:3], casting="same_kind")
    sums = _cell_shares(usable.shape[0]).T @ (planes @ _cell_shares(usable.shape[1]))
    sums = sums.reshape(4, SIDE, SIDE, SIDE, SIDE).swapaxes(2, 3).reshape(4, _TILES, SIDE**2)
    logs = np.log(np.where(sums.min(axis=0) > 0, sums, np.nan))
    brightness = (logs[1] - logs[3]).reshape(_TILES, SIDE, SIDE)
    edges = (brightness[..., 1:] - brightness[..., :-1]).reshape(_TILES, -1)
    edges[np.isnan(edges)] = 0
    return Glance(logs[::2] - logs[1], edges, np.abs(edges).sum(axis=1))


def compare(earlier: Glance, later: Glance) -> Change:
    """Medians are the upper of two middle values."""
    floor = FLAT * later.edges.shape[1]
    textures = (np.abs(later.edges - earlier.edges).sum(axis=1) + floor) / (later.contrast + earlier.contrast + floor)
    stillest = textures.argsort(kind="stable")
    shifts = (later.chroma - earlier.chroma).take(stillest[: _TILES // 2], axis=1).reshape(2, -1)
    # Sorting puts NaN last.
    in_order = np.sort(shifts)
    count = int(in_order[0].searchsorted(np.inf))
    if count < FEWEST_CELLS:
        return _UNRELATED
    shift = in_order[:, count // 2, None]
    distances = np.hypot(*(shifts - shift))
    distances.sort()
    texture = textures[stillest[WITNESS_TILES - 1]]
    return Change(float(texture), complex(*shift[:, 0].tolist()), float(distances[count // 2]))


@lru_cache(maxsize=8)
def _cell_shares(samples: int) -> np.ndarray:
    """(samples, cells): each sample's share in each cell of an axis. At this size a product is the fastest mean."""
    return cv2.resize(np.eye(samples, dtype=np.float32), (_CELLS_PER_AXIS, samples), interpolation=cv2.INTER_AREA)
