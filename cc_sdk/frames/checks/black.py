"""What the dark end of a frame shows: a wrong black level, or nothing but noise. The C library mirrors it."""

from dataclasses import replace

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.thumbnail.cells import CELL_SAMPLES_PER_AXIS, CELL_SIDE, in_cells
from cc_sdk.frames.thumbnail.sampling import SAMPLES_PER_AXIS, Samples, sample_frame

# A coarser grid averages the shadows away, so its floor says nothing about black. More only take longer to sort.
_FEWEST_SAMPLES, _MOST_SAMPLES = 33 * 33, 8192
# The floor and the top lie this far in from the ends, past dead pixels and small highlights.
_ONE_UNDER_FLOOR_IN, _ONE_OVER_TOP_IN = 500, 100
# Well-calibrated frames keep a neutral floor under this share of their top, or these few codes.
_LOWEST_PEDESTAL, _LOWEST_PEDESTAL_CODE = 0.01, 8
# Sensors spend at most an eighth of their range on black. A floor past this share of the range is fog.
_HIGHEST_PEDESTAL = 0.2
# A frame that was divided by its own maximum has lost its range.
_HIGHEST_PEDESTAL_OF_TOP = 0.5
# In 8,919 real scenes with floors above _LOWEST_PEDESTAL, the channels' floors were at least 0.36 apart.
_FLOOR_SPREAD = 0.3
# The scene has another colour than its floor if their ratio differs this much between channels, beyond that spread.
_OTHER_COLOR = 1.2
# Green over the geometric mean of red and blue. Every light in those scenes has more, and balanced fog has about 1.
_RAW_GREEN = 1.25
# A floor within this share of a power of two is a pedestal, whatever the scene's colour.
_USUAL_PEDESTALS, _USUAL_PEDESTAL_MISS = 2.0 ** np.arange(6, 13), 0.03

# Light is never negative. Black is too high if this share of the cells lie this share of it below it ...
_SUNKEN_CELLS, _SUNKEN_DEPTH = 0.1, 0.25
# ... and this many standard errors further.
_STANDARD_ERRORS = 4

# A frame may be noise while its mean is under one of: codes, and shares of the span, of black and of the deepest dip.
_DARK_CODES, _DARK_SHARE_OF_SPAN, _DARK_SHARE_OF_BLACK, _DARK_SHARE_OF_DIP = 4, 0.02, 0.25, 0.25
# A mean under this share of the span is within the error of a stated black level.
_BLACK_ERROR = 0.002
# In noise the variance over the frame equals that between neighbours. A picture has this many times more.
_PICTURE_VARIANCE = 1.25
# A sample that is this many times its neighbour, beyond what noise can add, is a hot pixel or lies on an edge.
_STEEP = 4
# Rounding in a noise-free card is no picture.
_LEAST_VARIANCE = 1e-9
# A mean is coloured if its weakest channel is under this share of its strongest, as every raw light's is.
_COLORED = 0.7
# The mean that counts as light, in deviations of the noise. Noise cut off at black has a neutral mean of its own.
_LIT_IF_COLORED, _LIT_IF_NEUTRAL = 0.5, 2.0


def refuse_black_left_in(frame: Frame, samples: Samples) -> None:
    """Raise if no black level is stated and a coloured scene bottoms out at one neutral value far above zero."""
    if frame.is_black_stated:
        return
    stride = 1 + samples.peak.size // _MOST_SAMPLES
    peak = samples.peak.ravel()[::stride]
    rgb = np.stack([plane.ravel()[::stride][peak > 0] for plane in samples.rgb])
    count = rgb.shape[1]
    if count < _FEWEST_SAMPLES:
        return
    rgb.sort(axis=1)
    floors, top = rgb[:, count // _ONE_UNDER_FLOOR_IN], rgb[:, -count // _ONE_OVER_TOP_IN].max()
    floor, is_float = floors.min(), frame.pixels.dtype.kind == "f"
    if floor < _LOWEST_PEDESTAL * top:
        return
    # Codes that were widened, as from 8 bits to 16, are all multiples of one number.
    if floor < _LOWEST_PEDESTAL_CODE * (_code_size(rgb[0]) if is_float else np.gcd.reduce(peak.astype(np.int64))):
        return
    # Shadows and fog take the colour of the light, as the rest of the scene does; a pedestal is far more neutral.
    red, green, blue = above = rgb.mean(axis=1) - floors
    spread, signal = floors.max() / floor - 1, above / floors
    if spread >= _FLOOR_SPREAD or signal.max() <= signal.min() * (_OTHER_COLOR + spread):
        return
    is_raw = green > _RAW_GREEN * np.sqrt(max(red * blue, 0))
    is_usual = not is_float and np.abs(floor / _USUAL_PEDESTALS - 1).min() < _USUAL_PEDESTAL_MISS
    if (is_raw or is_usual) and floor <= _highest_pedestal(frame, samples.top):
        raise CCError(
            f"The black level seems to be left in: all three channels bottom out near {floor:.4g}. "
            "Pass the sensor's black_level (--black-level), or black_level=0 if black really is at 0."
        )


def _code_size(ascending: np.ndarray) -> float:
    """The smallest step between values. Floats that were made from integers keep those steps, at any scale."""
    steps = np.diff(ascending)
    return float(steps.min(where=steps > 0, initial=np.inf))


def _highest_pedestal(frame: Frame, largest: float) -> float:
    if frame.white_level is not None:
        return _HIGHEST_PEDESTAL * frame.white_level
    if frame.pixels.dtype.kind != "f":
        return _HIGHEST_PEDESTAL * frame.dtype_white
    if largest == 1:
        return _HIGHEST_PEDESTAL_OF_TOP
    # Floats are on a scale of 0 to 1, or else codes of up to 16 bits.
    return _HIGHEST_PEDESTAL * (1 if largest < _LOWEST_PEDESTAL_CODE else 2**16)


def refuse_lone_black_level(frame: Frame) -> None:
    """Raise for levels such as (512, 0, 0). No sensor has them, and in C they are the way to write 512 for all."""
    if isinstance(black := frame.black_level, np.ndarray) and black[0] >= _DARK_CODES and not black[1:].any():
        raise CCError(
            f"No sensor has a black level in its first channel alone. Received: black_level={black.tolist()}. Pass "
            f"one number for all, {black[0]:g}. If it is right, pass check_pixels=False (--no-pixel-checks)."
        )


def refuse_black_too_high(frame: Frame, samples: Samples) -> None:
    """Raise if a channel lies well under the stated black over much of the frame, as when it is subtracted twice."""
    if not frame.highest_black:
        return
    if np.count_nonzero((weakest := in_cells(samples.rgb).min(axis=0)) <= 0) <= _SUNKEN_CELLS * weakest.size:
        return
    if not samples.peak.any():
        return  # The fallback for a black frame says so.
    # What lies wholly under black is masked in `samples`. Zeros, as painted over a chart, still are here.
    stored, black = sample_frame(replace(frame, black_level=0), None, CELL_SAMPLES_PER_AXIS), frame.site_blacks.min()
    cells = in_cells(np.where(stored.peak > 0, stored.rgb - black, 0))
    means = cells.mean(axis=2)
    is_sunken = (means + _STANDARD_ERRORS * cells.std(axis=2) / CELL_SIDE < -_SUNKEN_DEPTH * black).any(axis=0)
    if black and np.count_nonzero(is_sunken) > max(_SUNKEN_CELLS * len(is_sunken), 1):
        raise CCError(
            f"The black level seems too high: much of the frame lies below it, down to "
            f"{black + means.min():.4g}. Received: black_level={frame.highest_black:g}. State it on the "
            "pixels' scale (--black-level), or 0 if it is subtracted already. If it is right, pass check_pixels=False "
            "(--no-pixel-checks)."
        )


def is_noise(frame: Frame, samples: Samples) -> bool:
    """Whether a frame with a stated black level stays at that level and shows no picture."""
    if frame.black_level is None or frame.encoding == "srgb":
        return False
    span = frame.span or 0.0
    codes = 0 if frame.pixels.dtype.kind == "f" else _DARK_CODES
    dark = max(codes, _DARK_SHARE_OF_SPAN * span, _DARK_SHARE_OF_BLACK * frame.highest_black)
    if frame.pixels.dtype.kind != "u":  # Others dip no deeper than black.
        dark = max(dark, -_DARK_SHARE_OF_DIP * samples.rgb.min())
    signal = -np.inf
    for plane in samples.rgb[1], samples.rgb[0], samples.rgb[2]:
        if (signal := max(signal, float(np.einsum("hw->", plane)) / plane.size)) > dark:
            return False
    # Diagonal neighbours, since row and column noise are no picture either. A full grid has pairs to spare.
    step = 1 if len(samples.peak) < SAMPLES_PER_AXIS else 2
    below, above = np.s_[..., 1::step, 1:], np.s_[..., :-1:step, :-1]
    first, second = samples.rgb[below] / samples.top, samples.rgb[above] / samples.top
    peaks = samples.peak[below], samples.peak[above]
    lower = np.minimum(*peaks)
    # A few steps would outweigh all the noise, and a dim picture with it. Two hot pixels can meet, but hardly three.
    counted = (lower > 0) & (np.maximum(*peaks) <= _STEEP * np.minimum(lower, samples.peak[:-1:step, 1:]) + dark)
    if not counted.any():
        return signal <= _BLACK_ERROR * span
    first, second = first[:, counted], second[:, counted]
    noise = np.sqrt(np.mean((first - second) ** 2) / 2)
    has_picture = np.hstack([first, second]).var(axis=1).mean() > _PICTURE_VARIANCE * noise**2 + _LEAST_VARIANCE
    # In a coarse grid neighbours are unrelated, as in noise, but light has a colour and noise has none.
    mean = first.mean(axis=1)
    is_lit = mean.max() > (_LIT_IF_COLORED if mean.min() < _COLORED * mean.max() else _LIT_IF_NEUTRAL) * noise
    return not has_picture and not (is_lit and mean.max() > _BLACK_ERROR * span / samples.top)
