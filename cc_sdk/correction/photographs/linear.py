"""Gains for a photograph of any type and colour space: decode it, scale it in linear sRGB, and encode it again."""

import cv2
import numpy as np

from cc_sdk.correction.photographs.highlights import RUN, SHOULDER, mended, runs_with_any
from cc_sdk.estimation.light_map import cell_field
from cc_sdk.frames import Frame
from cc_sdk.frames.lookup import WORD_TOP, decoding_table, encoding_table, look_up, to_words
from cc_sdk.frames.shading.gain_rows import GainRows
from cc_sdk.frames.strips import OPENCV_DEPTHS, OPENCV_DTYPES, Scratch, strip_height
from cc_sdk.frames.thumbnail.sampling import working_dtype

_STRIP_VALUES = 2**17


class PhotographInLinearLight:
    """`gains` are for R, G and B in linear sRGB: three, or (h, w, 3) for cells that tile the picture."""

    def __init__(self, frame: Frame, gains: np.ndarray, dtype: np.dtype) -> None:
        self._frame, self._space, self._scratch = frame, frame.color_space, Scratch()
        self.strip_height = strip_height(frame.pixels.shape, _STRIP_VALUES)
        order, stored, self._working = frame.site_colors, frame.pixels.dtype, working_dtype(frame)
        self._to_srgb = None if self._space.to_srgb is None else self._space.to_srgb[np.ix_(order, order)]
        self._from_srgb = None if self._to_srgb is None else np.linalg.inv(self._to_srgb)
        self._gains = (
            np.diag(gains[order]) if gains.ndim == 1 else GainRows(cell_field(gains, frame), np.ones(3, self._working))
        )
        # Linear floats go on above white, and have no highlights to mend.
        self._is_unbounded = self._space.is_linear and stored.kind == "f"
        self._black = frame.site_blacks if isinstance(frame.black_level, np.ndarray) else frame.highest_black
        self._linear_of_codes = None
        if stored in OPENCV_DEPTHS and isinstance(self._black, float):
            self._linear_of_codes = decoding_table(self._space, stored, self._black, frame.span)

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        source = self._scratch.readable("source", self._frame.pixels[rows])
        has_alpha, count = source.shape[2] == 4, source.shape[0] * source.shape[1]
        runs = self._scratch("runs", (2, -(-count // RUN), RUN, 3), self._working)
        runs.reshape(2, -1, 3)[:, count:] = 0
        linear, scaled = runs.reshape(2, -1, 3)[:, :count].reshape(2, *source.shape[:2], 3)

        codes = self._without_alpha(source) if has_alpha else source
        self._decode(codes, linear if self._to_srgb is None else scaled)
        if self._to_srgb is not None:
            cv2.transform(scaled, self._to_srgb, linear)
        if isinstance(self._gains, GainRows):
            np.multiply(linear, self._gains(rows).reshape(linear.shape), out=scaled)
        else:
            cv2.transform(linear, self._gains, scaled)
        if not self._is_unbounded:
            _keep_highlights(runs[0], runs[1], self._space.peak)
        if self._from_srgb is not None:
            cv2.transform(scaled, self._from_srgb, linear)
            scaled = linear

        if not has_alpha:
            self._encode(scaled, out)
            return
        self._encode(scaled, colors := self._scratch("colors", scaled.shape, out.dtype))
        alpha = source[..., 3]
        if out.dtype != source.dtype:
            alpha = np.rint((alpha / self._frame.dtype_white).clip(0, 1) * np.iinfo(out.dtype).max)
        for channel, plane in enumerate([*colors.transpose(2, 0, 1), alpha]):
            out[..., channel] = plane

    def _without_alpha(self, source: np.ndarray) -> np.ndarray:
        if source.dtype not in OPENCV_DTYPES:
            return source[..., :3]
        return cv2.cvtColor(source, cv2.COLOR_RGBA2RGB, self._scratch("codes", (*source.shape[:2], 3), source.dtype))

    def _decode(self, codes: np.ndarray, out: np.ndarray) -> None:
        if self._linear_of_codes is not None:
            look_up(self._linear_of_codes, codes, out)
            return
        out[...] = codes
        if not (finite := np.isfinite(out)).all():
            out[~finite.all(axis=-1)] = 0
        out -= self._black
        out /= self._frame.span
        out[...] = self._space.to_linear(out)

    def _encode(self, linear: np.ndarray, out: np.ndarray) -> None:
        space = self._space
        if out.dtype.kind == "f":
            out[...] = space.to_codes(linear)
        elif out.dtype not in OPENCV_DEPTHS:
            out[...] = np.rint(space.to_codes(linear.astype(np.float64)).clip(0, 1) * np.iinfo(out.dtype).max)
        else:
            # Only 8 bits on the sRGB curve are coarse enough for a table in even steps of light.
            power = 1 if space.curve is None and out.dtype == np.uint8 else 2
            if power == 2:
                cv2.sqrt(linear.clip(0, space.peak, out=linear), linear)
            places = self._scratch("places", linear.shape, np.uint16)
            to_words(linear, WORD_TOP / space.peak ** (1 / power), places)
            look_up(encoding_table(space, out.dtype, power), places, out)


def _keep_highlights(linear: np.ndarray, scaled: np.ndarray, peak: float) -> None:
    """Mend `scaled`. Both are (runs, RUN, 3)."""
    if (chosen := runs_with_any(linear > SHOULDER * peak)) is not None:
        red, green, blue = cv2.split(part := scaled[chosen])
        brightest = np.maximum(np.maximum(red, green, out=red), blue, out=red)
        scaled[chosen] = mended(linear[chosen], part, cv2.merge([brightest] * 3), peak)
