"""The correction for a photograph of any type and colour space, worked out in linear sRGB."""

import cv2
import numpy as np

from cc_sdk.correction.photographs.highlights import keep_highlights_white
from cc_sdk.estimation.light_map import cell_field
from cc_sdk.frames import Frame
from cc_sdk.frames.lookup import WORD_TOP, decoding_table, encoding_table, look_up, to_words
from cc_sdk.frames.shading.gain_rows import GainRows
from cc_sdk.frames.strips import OPENCV_DEPTHS, OPENCV_DTYPES, Scratch, strip_height
from cc_sdk.frames.thumbnail.sampling import working_dtype
from cc_sdk.pictures.color_space import SRGB, ColorSpace

_STRIP_VALUES = 2**17


def is_unbounded(frame: Frame) -> bool:
    """Linear floats go on above white. They have no tone curve to undo, and no highlights to keep."""
    return frame.color_space.is_linear and frame.pixels.dtype.kind == "f"


class PhotographInLinearLight:
    """`gains`, `mixing` and `shoulder` are those of a `Correction`. Rows come out over the range of `dtype`."""

    def __init__(self, frame: Frame, gains: np.ndarray, mixing: np.ndarray, shoulder: float, dtype: np.dtype) -> None:
        self._frame, self._space, self._scratch = frame, frame.color_space, Scratch()
        self.strip_height = strip_height(frame.pixels.shape, _STRIP_VALUES)
        order, stored, self._working = frame.site_colors, frame.pixels.dtype, working_dtype(frame)
        self._to_srgb = None if self._space.to_srgb is None else self._space.to_srgb[np.ix_(order, order)]
        self._from_srgb = None if self._to_srgb is None else np.linalg.inv(self._to_srgb)
        self._gains = (
            np.diag(gains[order]) if gains.ndim == 1 else GainRows(cell_field(gains, frame), np.ones(3, self._working))
        )
        self._mixing, self._shoulder = mixing[np.ix_(order, order)], shoulder
        self._darkened = np.flatnonzero(gains.reshape(-1, 3).min(axis=0)[order] < 1).tolist()
        self._beyond_gamut = self._mixing * gains.reshape(-1, 3).mean(axis=0)[order]
        self._black = frame.site_blacks if isinstance(frame.black_level, np.ndarray) else frame.highest_black
        self._linear_of_codes = None
        if stored in OPENCV_DEPTHS and isinstance(self._black, float):
            self._linear_of_codes = decoding_table(self._space, stored, self._black, frame.span)

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        source = self._scratch.readable("source", self._frame.pixels[rows])
        if source.shape[2] == 3:
            self._correct(rows, source, out)
            return
        self._correct(
            rows, self._without_alpha(source), colors := self._scratch("colors", (*out.shape[:2], 3), out.dtype)
        )
        alpha = source[..., 3]
        if out.dtype != source.dtype:
            alpha = np.rint((alpha / self._frame.dtype_white).clip(0, 1) * np.iinfo(out.dtype).max)
        for channel, plane in enumerate([*colors.transpose(2, 0, 1), alpha]):
            out[..., channel] = plane

    def _correct(self, rows: slice, codes: np.ndarray, out: np.ndarray) -> None:
        linear, scaled, inside = self._scratch("light", (3, *codes.shape), self._working)
        self._decode(codes, linear if self._to_srgb is None else scaled)
        if self._to_srgb is not None:
            cv2.transform(scaled, self._to_srgb, linear)
        if is_unbounded(self._frame):
            corrected = self._scale(rows, linear, scaled)
        elif self._space.is_srgb and out.dtype in OPENCV_DEPTHS:
            is_plain = codes.dtype == out.dtype and self._frame.span == self._frame.dtype_white
            self._correct_codes(rows, linear, scaled, out, codes if is_plain else None)
            return
        else:
            # What sRGB holds is corrected as in an sRGB copy of the picture, so that all copies come out alike.
            linear -= linear.clip(0, self._space.peak, out=inside)
            mixed = self._scratch("mixed", codes.shape, np.uint16 if out.dtype == np.uint8 else self._working)
            self._correct_codes(rows, inside, scaled, mixed)
            if mixed.dtype == np.uint16:
                table = decoding_table(SRGB, mixed.dtype, 0.0, WORD_TOP)
                light = look_up(table, mixed, self._scratch("decoded", codes.shape, np.float32))
            else:
                light = SRGB.to_linear(mixed)
            beyond = cv2.transform(linear, self._beyond_gamut, scaled)
            corrected = cv2.scaleAdd(light.astype(beyond.dtype, copy=False), self._space.peak, beyond, inside)
        own = corrected if self._from_srgb is None else cv2.transform(corrected, self._from_srgb, linear)
        self._encode(self._space, own, out)

    def _scale(self, rows: slice, linear: np.ndarray, scaled: np.ndarray) -> np.ndarray:
        if isinstance(self._gains, GainRows):
            return np.multiply(linear, self._gains(rows).reshape(linear.shape), out=scaled)
        return cv2.transform(linear, self._gains, scaled)

    def _correct_codes(
        self, rows: slice, linear: np.ndarray, scaled: np.ndarray, out: np.ndarray, codes: np.ndarray | None = None
    ) -> None:
        """From linear sRGB to corrected sRGB codes, whose highest stands for the space's peak. `codes` may be known."""
        if self._space.peak != 1:
            linear /= self._space.peak
        # Undoing the shoulder, scaling and redoing it come to one division.
        divisor = self._scratch("divisor", linear.shape, linear.dtype)
        self._scale(rows, linear, scaled)
        scaled /= cv2.addWeighted(scaled, self._shoulder, linear, -self._shoulder, 1, divisor)
        unmixed = self._scratch("unmixed", out.shape, out.dtype)
        planes = self._scratch("planes", (9, *out.shape[:2]), out.dtype)
        before, after = list(planes[:3]), list(planes[3:6])
        cv2.split(self._encode(SRGB, linear, unmixed) if codes is None else codes, before)
        cv2.split(self._encode(SRGB, scaled, unmixed), after)
        keep_highlights_white({channel: before[channel] for channel in self._darkened}, after, planes[6:])
        cv2.transform(cv2.merge(after, unmixed), self._mixing, out)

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

    def _encode(self, space: ColorSpace, linear: np.ndarray, out: np.ndarray) -> np.ndarray:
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
        return out
