"""Raw data to sRGB, a strip at a time: balance, the colour matrix, a tone curve, and no false colours."""

import cv2
import numpy as np

from cc_sdk.color import SRGB_TO_XYZ, linear_to_srgb
from cc_sdk.correction.balancing import BalancedRows
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import Light
from cc_sdk.frames import ResolvedFrame
from cc_sdk.frames.lookup import WORD_TOP, look_up, to_words
from cc_sdk.frames.strips import Scratch, strip_height, strips
from cc_sdk.pictures.orientation import upright_view
from cc_sdk.tone import MID_GREY

# For a sensor with no profile: milder than most real matrices, so that it errs towards pale colours.
_TYPICAL_CAMERA_TO_SRGB = np.array([[1.55, -0.45, -0.10], [-0.18, 1.45, -0.27], [0.02, -0.42, 1.40]])
_MOST_GAIN = 32
_METERED_PER_AXIS = 256
# Metering skips the rows between those that it needs if they hold this many pixels.
_PIXELS_WORTH_A_CALL = 2**14
_MEDIAN_SIDE = 5
# The median needs rows around a strip, which are made twice, so its strips are tall.
_STRIPS_PER_MEDIAN = 3


class DevelopedRows:
    """`write` gives rows of (H, W, 3) sRGB. A frame with no signal is not brightened."""

    def __init__(self, frame: ResolvedFrame, light: Light, estimate: Estimate, dtype: np.dtype) -> None:
        to_srgb, has_no_signal = camera_to_srgb(estimate), bool(estimate.fallback)
        self._frame, self._scratch = frame, Scratch()
        self._balanced = BalancedRows(frame, light, frame.pixels.dtype)
        self._matrix = to_srgb[:, frame.site_colors] if frame.cfa is None else to_srgb
        if frame.white_level is not None and has_no_signal:
            self._white = frame.dtype_white
        else:
            self._white = self._balanced.peak() or 1.0
            if frame.white_level is not None:
                self._white = max(self._white, frame.dtype_white / _MOST_GAIN)
        self._to_table = self._matrix * (WORD_TOP / self._white)
        self._table = _tone_table(1.0 if has_no_signal else _exposure(self._metered()), dtype)
        self.strip_height = self._toned_height = strip_height((*frame.shape, 3))
        if frame.cfa is not None:
            self.strip_height = max(_STRIPS_PER_MEDIAN * self._toned_height - (_MEDIAN_SIDE - 1), _MEDIAN_SIDE)

    def write(self, rows: slice, out: np.ndarray) -> None:
        """A `RowWriter`."""
        (self._write_toned if self._frame.cfa is None else self._write_without_color_fringes)(rows, out)

    def _metered(self) -> np.ndarray:
        """(3, N) linear sRGB of a grid of pixels that starts in the upright picture's corner."""
        frame, step = self._frame, max(self._frame.shape) // _METERED_PER_AXIS + 1
        places = np.broadcast_arrays(*np.indices(frame.shape, sparse=True))
        top, left = (upright_view(each, frame.orientation)[0, 0] % step for each in places)
        rows, columns = range(top, frame.shape[0], step), range(left, frame.shape[1], step)
        is_dense = step * frame.shape[1] < _PIXELS_WORTH_A_CALL
        grid = np.empty((3, len(rows), len(columns)), frame.pixels.dtype)
        for part in strips(slice(0, len(rows)), max(self._balanced.strip_height // step, 1) if is_dense else 1):
            covered = slice(rows[part.start], rows[part.stop - 1] + 1)
            balanced = self._scratch("even", (covered.stop - covered.start, frame.shape[1], 3), grid.dtype)
            self._balanced.write(covered, balanced)
            grid[:, part] = balanced[::step, left::step].transpose(2, 0, 1)
        return np.einsum("rc,cn->rn", self._matrix.astype(np.float32), self._in_whites(grid).reshape(3, -1))

    def _in_whites(self, balanced: np.ndarray) -> np.ndarray:
        return np.divide(balanced, self._white, dtype=np.result_type(balanced, np.float32)).astype(
            np.float32, copy=False
        )

    def _write_toned(self, rows: slice, out: np.ndarray) -> None:
        """Steps write to two scratch arrays in turn, so `out` may be the even one."""
        balanced = self._scratch("even", out.shape, self._frame.pixels.dtype)
        self._balanced.write(rows, balanced)
        places = self._scratch("odd", out.shape, np.uint16)
        if balanced.dtype == np.uint16:
            cv2.transform(balanced, self._to_table, places)
        else:
            to_words(cv2.transform(self._in_whites(balanced), self._matrix), WORD_TOP, places)
        look_up(self._table, places, out)

    def _write_without_color_fringes(self, rows: slice, out: np.ndarray) -> None:
        """A median of the chroma takes out the false colours that demosaicing leaves along edges."""
        (height, width), reach, scratch = self._frame.shape, _MEDIAN_SIDE // 2, self._scratch
        around = slice(max(rows.start - reach, 0), min(rows.stop + reach, height))
        luma, red, blue = planes = scratch("planes", (3, around.stop - around.start, width), out.dtype)
        for part in strips(around, self._toned_height):
            shape = part.stop - part.start, width, 3
            self._write_toned(part, toned := scratch("even", shape, out.dtype))
            converted = cv2.cvtColor(toned, cv2.COLOR_RGB2YCrCb, scratch("odd", shape, out.dtype))
            cv2.split(converted, list(planes[:, part.start - around.start : part.stop - around.start]))
        spare = cv2.medianBlur(red, _MEDIAN_SIDE, scratch("even", red.shape, out.dtype))
        cv2.medianBlur(blue, _MEDIAN_SIDE, red)
        for part in strips(slice(0, len(out)), self._toned_height):
            place = slice(part.start + rows.start - around.start, part.stop + rows.start - around.start)
            merged = cv2.merge([luma[place], spare[place], red[place]], scratch("odd", out[part].shape, out.dtype))
            cv2.cvtColor(merged, cv2.COLOR_YCrCb2RGB, out[part])


def camera_to_srgb(estimate: Estimate) -> np.ndarray:
    """The colour matrix for raw data that are balanced for this light."""
    return _TYPICAL_CAMERA_TO_SRGB if estimate.camera is None else estimate.camera.camera_to_srgb(estimate.rgb)


def _exposure(linear_srgb: np.ndarray) -> float:
    """The gain, from 1 to 8, that brings the median towards mid-grey without pushing the highlights far over white."""
    luminance = np.einsum("c,cn->n", SRGB_TO_XYZ[1].astype(np.float32), linear_srgb)
    if not (luminance > 0).any():
        return 1.0
    median, highlights = _quantile(luminance[luminance > 0], 0.5), _quantile(linear_srgb.max(axis=0), 0.99)
    gain = np.clip(MID_GREY / median, 0.8 / max(highlights, median), 1.6 / max(highlights, median))
    return float(np.clip(gain, 1, 8))


def _quantile(values: np.ndarray, share: float) -> float:
    """`np.quantile`, which is slower than NumPy's vectorised sort."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def _tone_table(exposure: float, dtype: np.dtype) -> np.ndarray:
    """Linear 0..1 to sRGB: gain `exposure` in the shadows and mid-tones, rolled off so that white stays white."""
    linear = np.linspace(0, exposure, WORD_TOP + 1, dtype=np.float32)
    encoded = linear_to_srgb(linear / np.cbrt(1 + linear * linear * linear * (1 - exposure**-3)))
    # A little of an S-curve, as every camera adds.
    return np.rint(np.iinfo(dtype).max * (0.75 * encoded + 0.25 * encoded**2 * (3 - 2 * encoded))).astype(dtype)
