"""Gains for the commonest photograph, 8-bit sRGB, by tables from codes to codes. Each look-up takes two bytes."""

from functools import cache

import cv2
import numpy as np

from cc_sdk.correction.photographs.highlights import RUN, SHOULDER, mended, runs_with_any
from cc_sdk.estimation.light_map import cell_field
from cc_sdk.frames import Frame
from cc_sdk.frames.lookup import WORD_TOP, decoding_table, encoding_table, look_up, to_words
from cc_sdk.frames.shading.gain_rows import GainRows
from cc_sdk.frames.strips import Scratch, strip_height, strips
from cc_sdk.pictures.color_space import SRGB

_LINEAR = decoding_table(SRGB, np.dtype(np.uint8), 0.0, 255.0)
_FIRST_BRIGHT = int(np.searchsorted(_LINEAR, SHOULDER))
# A map's gains are rounded to 256 levels. Up to this ratio between a channel's ends, that costs under a code.
_WIDEST_GAINS = 4.5
_STRIP_VALUES, _MAPPED_STRIP_VALUES, _LEVEL_STRIP_VALUES = 5 * 2**17, 11 * 2**15, 11 * 2**14


class PhotographByTables:
    """`PhotographInLinearLight`, to within a code and several times as fast."""

    @staticmethod
    def suits(frame: Frame, gains: np.ndarray, dtype: np.dtype) -> bool:
        is_plain = frame.color_space.is_srgb and frame.span == 255 and not frame.highest_black
        cells = gains.reshape(-1, 3)
        is_narrow = bool((cells.max(axis=0) <= _WIDEST_GAINS * cells.min(axis=0)).all())
        return is_plain and is_narrow and frame.pixels.dtype == dtype == np.uint8

    def __init__(self, frame: Frame, gains: np.ndarray) -> None:
        self._pixels, self._scratch, self._levels = frame.pixels, Scratch(), None
        self.strip_height = strip_height(frame.pixels.shape, _STRIP_VALUES if gains.ndim == 1 else _MAPPED_STRIP_VALUES)
        order, least, most = frame.site_colors, gains.reshape(-1, 3).min(axis=0), gains.reshape(-1, 3).max(axis=0)
        steps = np.linspace(least, most, 256, dtype=np.float32).T[order]
        # For each channel that some level darkens, the first level that does not.
        self._darkened = {channel: int(np.searchsorted(each, 1)) for channel, each in enumerate(steps) if each[0] < 1}
        if gains.ndim == 1:
            self._tables = [_for_pairs(_codes(_LINEAR * each[0])) for each in steps]
            self._highlights = {channel: _highlight_table(steps[channel, 0]) for channel in self._darkened}
        else:
            levels = (gains - least) * (255 / np.maximum(most - least, 1e-9))
            self._levels = GainRows(cell_field(levels, frame), np.ones(3, np.float32), by_channel=True)
            self._tables = [_by_pair(_codes(_LINEAR[:, None] * each)) for each in steps]

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        height, width, channels = out.shape
        runs = self._scratch("runs", (channels, -(-height * width // RUN), RUN), np.uint8)
        planes = list(_as_planes(runs, height, width))
        cv2.split(self._scratch.readable("source", self._pixels[rows]), planes)
        levels = None if self._levels is None else self._level_runs(self._levels, rows, width)

        highlights = []
        for channel, first_undarkened in self._darkened.items():
            is_bright = runs[channel] >= _FIRST_BRIGHT
            if levels is not None and first_undarkened < 256:
                is_bright &= levels[channel] < first_undarkened
            if (chosen := runs_with_any(is_bright)) is not None:
                highlights.append((channel, chosen, _picked(runs[channel], chosen).copy()))
        for channel, table in enumerate(self._tables):
            if levels is None:
                look_up(table, words := runs[channel].view(np.uint16), words)
            else:
                look_up(table, _paired(runs[channel], levels[channel]), runs[channel])
        for channel, chosen, codes in highlights:
            runs[channel, chosen] = self._mended(channel, codes, runs, chosen)
        cv2.merge(planes, out)

    def _level_runs(self, field: GainRows, rows: slice, width: int) -> np.ndarray:
        height = rows.stop - rows.start
        runs = self._scratch("levels", (3, -(-height * width // RUN), RUN), np.uint8)
        planes = _as_planes(runs, height, width)
        for part in strips(slice(0, height), strip_height((*self._pixels.shape[:2], 3), _LEVEL_STRIP_VALUES)):
            levels = field(slice(rows.start + part.start, rows.start + part.stop))
            for channel in range(3):
                cv2.convertScaleAbs(levels[:, channel * width : (channel + 1) * width], planes[channel, part])
        return runs

    def _mended(self, channel: int, codes: np.ndarray, runs: np.ndarray, chosen: np.ndarray | slice) -> np.ndarray:
        """From a channel's old `codes` and all new ones. Mending another channel never changes a pixel's brightest."""
        brightest = np.maximum(*(_picked(runs[(channel + step) % 3], chosen) for step in (1, 2)))
        if self._levels is None:
            return look_up(self._highlights[channel], _paired(codes, brightest), codes)
        # `remap` is the one look-up that takes three bytes: the column has two, and the row one.
        shoulder = (codes - (_FIRST_BRIGHT - 1)) * (codes >= _FIRST_BRIGHT)
        places = cv2.merge([_picked(runs[channel], chosen), shoulder, brightest, np.zeros_like(codes)]).view("<i2")
        return cv2.remap(_mapped_highlight_table(), places, None, cv2.INTER_NEAREST)


def _paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cv2.merge([first, second]).view(np.uint16)


def _as_planes(runs: np.ndarray, height: int, width: int) -> np.ndarray:
    return runs.reshape(len(runs), -1)[:, : height * width].reshape(-1, height, width)


def _picked(runs: np.ndarray, chosen: np.ndarray | slice) -> np.ndarray:
    return runs if isinstance(chosen, slice) else runs.take(chosen, axis=0)


def _codes(linear: np.ndarray) -> np.ndarray:
    places = to_words(linear, WORD_TOP, np.empty(linear.shape, np.uint16))
    return look_up(encoding_table(SRGB, np.dtype(np.uint8), 1), places, np.empty(linear.shape, np.uint8))


def _for_pairs(table: np.ndarray) -> np.ndarray:
    """A table of bytes as one of words, which does two pixels at once."""
    return (table.astype(np.uint16)[:, None] << 8 | table).ravel()


def _by_pair(table: np.ndarray) -> np.ndarray:
    """From a table by two bytes to one by the word that they make in memory."""
    return (table.T if np.little_endian else table).ravel()


def _highlight_table(gain: np.float32) -> np.ndarray:
    """A channel's new code, by its old one and the brightest of the others' new ones."""
    table, bright = np.repeat(_codes(_LINEAR * gain)[:, None], 256, axis=1), _LINEAR[_FIRST_BRIGHT:, None]
    table[_FIRST_BRIGHT:] = _codes(mended(bright, bright * gain, _LINEAR))
    return _by_pair(table)


@cache
def _mapped_highlight_table() -> np.ndarray:
    """A channel's new code, by the brightest of the others' new ones, its place on the shoulder and its scaled code."""
    by_shoulder = [_codes(mended(linear, _LINEAR, _LINEAR[:, None])) for linear in _LINEAR[_FIRST_BRIGHT - 1 :]]
    return np.hstack(by_shoulder)
