"""The correction for the commonest photograph, 8-bit sRGB, by tables from codes to codes."""

import cv2
import numpy as np

from cc_sdk.color import linear_to_srgb, srgb_to_linear
from cc_sdk.correction.photographs.highlights import keep_highlights_white
from cc_sdk.frames import Frame
from cc_sdk.frames.lookup import look_up
from cc_sdk.frames.strips import Scratch, strip_height
from cc_sdk.tone import with_shoulder, without_shoulder

_LINEAR = srgb_to_linear(np.arange(256) / 255)
_STRIP_VALUES = 2**19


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
        self._darkened = np.flatnonzero(tables[:, -1] < 255).tolist()
        self._mixing = mixing[np.ix_(order, order)]

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        height, width, channels = out.shape
        pairs = self._scratch("planes", (channels + 6, -(-height * width // 2)), np.uint16)
        planes = pairs.view(np.uint8)[:, : height * width].reshape(-1, height, width)
        after, spare, before = list(planes[:3]), planes[3:6], list(planes[6:])
        cv2.split(self._scratch.readable("pixels", self._pixels[rows]), before)
        for channel, table in enumerate(self._tables):
            look_up(table, pairs[6 + channel], pairs[channel])
        keep_highlights_white({channel: before[channel] for channel in self._darkened}, after, spare)
        unmixed = cv2.merge(after, self._scratch("pixels", (height, width, 3), np.uint8))
        if channels == 3:
            cv2.transform(unmixed, self._mixing, out)
        else:
            colors = cv2.transform(unmixed, self._mixing, self._scratch("colors", unmixed.shape, np.uint8))
            cv2.insertChannel(before[3], cv2.cvtColor(colors, cv2.COLOR_RGB2RGBA, out), 3)
