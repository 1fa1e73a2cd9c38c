"""The light from a surface that the user says is grey."""

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import floored
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.model_choice import camera_of
from cc_sdk.frames import Frame, Reading, ResolvedFrame
from cc_sdk.frames.thumbnail.sampling import sample_frame
from cc_sdk.frames.thumbnailing import thumbnail_of
from cc_sdk.pictures.orientation import upright_view
from cc_sdk.tone import mid_grey_like

Box = tuple[int, int, int, int]
"""X and Y of the top left corner, width and height, in pixels of the upright picture."""
PICKED = "picked"
"""The `model` of a light that was picked."""


def picked_light(frame: ResolvedFrame, box: Box) -> Estimate:
    """The light under which the mean of this box is neutral."""
    frame.check()
    samples, is_photograph = sample_frame(frame, box=_stored_window(frame, box)), frame.encoding == "srgb"
    # A white wall in a photograph often touches the top in one channel, and should still come out white.
    mean = thumbnail_of(frame, samples, (1, 1), frame.clip_level, keep_clipped=is_photograph)
    if mean.fallback:
        raise CCError(
            f"The picked box does not show the light's colour: {mean.fallback.replace('the frame', 'it')}. "
            f"Received: pick={','.join(map(str, box))}. Pick a grey that is neither black nor blown out."
        )
    rgb = mean.pixels[0, 0].astype(np.float64)
    rgb = floored(mid_grey_like(rgb) if is_photograph else rgb)
    return Estimate(rgb, PICKED, camera_of(frame), reading=Reading.of(frame))


def _stored_window(frame: Frame, box: Box) -> tuple[slice, slice]:
    """The whole periods of a mosaic that lie inside the box or, if it is smaller than one, the period at its corner."""
    x, y, width, height = box
    indices = [
        upright_view(each, frame.orientation) for each in np.broadcast_arrays(*np.indices(frame.shape, sparse=True))
    ]
    rows, columns = indices[0].shape
    if not (0 <= x < x + width <= columns and 0 <= y < y + height <= rows):
        raise CCError(
            f"A picked box is X,Y,WIDTH,HEIGHT, at least one pixel large and inside the upright picture, which is "
            f"{columns} x {rows}. Received: pick={x},{y},{width},{height}."
        )
    window = []
    for index, length, period in zip(
        indices, frame.shape, (1, 1) if frame.cfa is None else frame.cfa.shape, strict=True
    ):
        first, last = sorted([int(index[y, x]), int(index[y + height - 1, x + width - 1])])
        start, stop = -(-first // period), (last + 1) // period
        if start >= stop:
            start = min(first // period, length // period - 1)
        window.append(slice(start * period, max(stop, start + 1) * period))
    return window[0], window[1]
