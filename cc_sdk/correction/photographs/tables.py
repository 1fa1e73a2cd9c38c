"""The correction for the commonest photograph, 8-bit sRGB, by tables from codes to codes."""

import cv2
import numpy as np

from cc_sdk.color import linear_to_srgb, srgb_to_linear
from cc_sdk.correction.photographs.highlights import first_highlight_code, keep_highlights_white
from cc_sdk.frames import Frame
from cc_sdk.frames.lookup import look_up
from cc_sdk.frames.strips import Scratch, strip_height
from cc_sdk.tone import with_shoulder, without_shoulder

_LINEAR = srgb_to_linear(np.arange(256) / 255)
_STRIP_VALUES = 2**20
# Skipping fewer columns than this saves less than another call costs.
_LEAST_GAP = 400


class PhotographByTables:
    """The same result as `PhotographInLinearLight`, several times as fast. Each look-up does two pixels."""

    @staticmethod
    def suits(frame: Frame, gains: np.ndarray, dtype: np.dtype) -> bool:
        is_plain = frame.color_space.is_srgb and frame.span == 255 and not frame.highest_black
        return is_plain and gains.ndim == 1 and frame.pixels.dtype == dtype == np.uint8

    def __init__(self, frame: Frame, gains: np.ndarray, mixing: np.ndarray, shoulder: float) -> None:
        self._pixels, self._scratch, order = frame.pixels, Scratch(), frame.site_colors
        self.strip_height = strip_height(frame.pixels.shape, _STRIP_VALUES)
        scaled = with_shoulder(without_shoulder(_LINEAR, shoulder) * gains[order, None], shoulder)
        tables = np.rint(255 * linear_to_srgb(scaled)).astype(np.uint16)
        self._tables = [(table[:, None] << 8 | table).ravel() for table in tables]
        self._first_bright = {
            channel: first_highlight_code(table) for channel, table in enumerate(tables) if table[-1] < 255
        }
        self._mixing = mixing[np.ix_(order, order)]

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        height, width, channels = out.shape
        pairs = self._scratch("planes", (channels + 6, -(-height * width // 2)), np.uint16)
        planes = pairs.view(np.uint8)[:, : height * width].reshape(-1, height, width)
        after, before = list(planes[:3]), list(planes[6:])
        cv2.split(self._scratch.readable("pixels", self._pixels[rows]), before)
        for channel, table in enumerate(self._tables):
            look_up(table, pairs[6 + channel], pairs[channel])
        for part in self._bright_columns(before):
            old = {channel: before[channel][:, part] for channel in self._first_bright}
            keep_highlights_white(old, list(planes[:3, :, part]), planes[3:6, :, part])
        unmixed = cv2.merge(after, self._scratch("pixels", (height, width, 3), np.uint8))
        if channels == 3:
            cv2.transform(unmixed, self._mixing, out)
        else:
            colors = cv2.transform(unmixed, self._mixing, self._scratch("colors", unmixed.shape, np.uint8))
            cv2.insertChannel(before[3], cv2.cvtColor(colors, cv2.COLOR_RGB2RGBA, out), 3)

    def _bright_columns(self, planes: list[np.ndarray]) -> list[slice]:
        """Highlights are few, so only the runs of columns that have some are mended."""
        bright = np.zeros(planes[0].shape[1], bool)
        for channel, first in self._first_bright.items():
            bright |= planes[channel].max(axis=0) >= first
        if not len(columns := np.flatnonzero(bright)):
            return []
        gaps = np.flatnonzero(columns[1:] - columns[:-1] > _LEAST_GAP).tolist()
        return [slice(columns[gap + 1], columns[end] + 1) for gap, end in zip([-1, *gaps], [*gaps, -1], strict=True)]
