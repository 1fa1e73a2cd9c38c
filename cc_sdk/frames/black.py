"""What the dark end of a frame shows: a black level left in, or nothing but noise."""

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.sampling import Samples

# A coarser grid averages the shadows away, so its floor says nothing about black.
_FEWEST_SAMPLES = 33 * 33
_LOWEST_PEDESTAL = 0.02
_LOWEST_PEDESTAL_CODE = 8
# In 8,351 real scenes with floors above _LOWEST_PEDESTAL, the channels' floors were at least 0.46 apart.
_FLOOR_SPREAD = 0.3
_USUAL_PEDESTALS = 2.0 ** np.arange(6, 13)
_FEW_CODES = 4


def refuse_black_left_in(frame: Frame, samples: Samples) -> None:
    """Raise if no black level is stated and a scene with contrast bottoms out at one value far above zero."""
    if frame.is_black_stated or frame.encoding == "srgb":
        return
    stride = 1 + samples.peak.size // 8192
    peak = samples.peak.ravel()[::stride]
    rgb = np.stack([plane.ravel()[::stride][peak > 0] for plane in samples.rgb])
    count = rgb.shape[1]
    if count < _FEWEST_SAMPLES:
        return
    rgb.sort(axis=1)
    floors, top = rgb[:, count // 500], rgb[:, -count // 100].max()
    floor = floors.min()
    lowest = max(_LOWEST_PEDESTAL * top, 0 if frame.pixels.dtype.kind == "f" else _LOWEST_PEDESTAL_CODE)
    # A dim scene on a pedestal has as little contrast as fog. Only its floor, a usual black level, gives it away.
    misses = np.abs(floors[:, None] / _USUAL_PEDESTALS - 1).max(axis=0)
    is_usual = frame.pixels.dtype != np.uint8 and misses.min() < 0.1
    if not lowest <= floor <= (0.9 if is_usual else 0.5) * top:
        return
    # Shadows and fog take the colour of the light, as the rest of the scene does; a pedestal is far more neutral.
    spread, signal = floors.max() / floor - 1, (rgb.mean(axis=1) - floors) / floors
    if spread < _FLOOR_SPREAD and signal.max() > signal.min() * (1.2 + spread):
        raise CCError(
            f"The black level seems to be left in: all three channels bottom out near {floor:.4g}. "
            "Pass the sensor's black_level (--black-level), or black_level=0 if black really is at 0."
        )


def is_noise(frame: Frame, samples: Samples) -> bool:
    """Whether a frame with a stated black level stays at that level and shows no picture."""
    if frame.black_level is None or frame.encoding == "srgb":
        return False
    signal = float(np.einsum("chw->c", samples.rgb).max()) / samples.peak.size
    span = frame.span or 0.0
    few_codes = 0 if frame.pixels.dtype.kind == "f" else _FEW_CODES
    if signal > max(0.02 * span, 0.25 * frame.highest_black, -samples.rgb.min() / 4, few_codes):
        return False
    # Diagonal neighbours, since row and column noise are no picture either.
    values = samples.rgb / samples.peak.max()
    first, second = values[:, 1:, 1:], values[:, :-1, :-1]
    unmasked = (samples.peak[1:, 1:] > 0) & (samples.peak[:-1, :-1] > 0)
    if not unmasked.any():
        return signal <= 0.002 * span
    first, second = first[:, unmasked], second[:, unmasked]
    noise = np.sqrt(np.mean((first - second) ** 2) / 2)
    has_picture = np.hstack([first, second]).var(axis=1).mean() > 1.25 * noise**2 + 1e-9
    # In a coarse grid neighbours are unrelated, as in noise, but light has a colour and noise has none.
    mean = first.mean(axis=1)
    is_lit = mean.max() > (0.5 if mean.min() < 0.7 * mean.max() else 2) * noise
    return not has_picture and not (is_lit and mean.max() > 0.002 * span / samples.peak.max())
