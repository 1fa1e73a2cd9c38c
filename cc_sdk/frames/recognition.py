"""Tells a finished photograph from linear data, for floats and 16-bit pixels that nothing else describes.

Raw data are green even in their greys, highlights and edges, and linear data of any kind are mostly dark. A small
network weighs such statistics; scripts/fit_recognition.py makes its weights and docs/photographs.md gives its errors.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from cc_sdk.errors import CCError

WEIGHTS_FILE = Path(__file__).with_name("recognition.json")
KINDS = RAW, BALANCED, PHOTOGRAPH = range(3)
"""Linear data as a sensor gives them, linear data that are balanced or have black left in, and a photograph."""

_SAMPLES_PER_AXIS = 32
_FEWEST_SAMPLES = 16
_QUANTILES = np.array([0.002, 0.02, 0.15, 0.5, 0.85, 0.98, 0.998])
# As shares of the brightest sample: the floor under logarithms, and where colours are noise or clipped.
_FLOOR, _DARK, _CLIPPED = 0.004, 0.02, 0.98
_NEUTRAL = 0.1
_STEP_QUANTILES, _EDGE_QUANTILES = np.array([0.25, 0.5, 0.9]), np.array([0.15, 0.5, 0.85])
_STEP_FLOOR = 0.001
_RARITY_OF_BALANCED = 5.0
# Brightness, greenness, warmth, and green against red and against blue, from the logarithms of R, G and B.
_OPPONENTS = np.array([[0, 1, 0], [-0.5, 1, -0.5], [1, 0, -1], [-1, 1, 0], [0, 1, -1]], np.float32)
# A photograph has more levels than a chart, neighbouring pixels that are alike, and steps of more than one size.
_FEWEST_LEVELS, _LEAST_CORRELATION, _LEAST_DETAIL = 8, 0.2, 0.002
# Floats overshoot white when they are resized, and few photographs stay far below it.
_OVERSHOOT, _DIMMEST = 1.3, 0.25
# As a share of white. Cameras expose linear data for a mean of about 0.16, which sRGB encodes as 0.44.
_DARKEST_MEAN = 0.25


def guess_encoding(
    pixels: np.ndarray, white_level: float | None = None, channel_order: str = "rgb", has_sensor_options: bool = False
) -> str:
    """The encoding of (H, W, 3 or 4) pixels, "linear" or "srgb". Raises if they could have either.

    `has_sensor_options` says that the caller gave an option meant for raw data, so only a sure photograph is refused.
    """
    samples = sample(pixels, channel_order)
    if (described := statistics(samples)) is None:
        return "linear"
    suspicion, certainty = photograph_odds(scores(described))
    top, is_float = float(samples.max()), pixels.dtype.kind == "f"
    white = white_level or (1.0 if is_float else 65535.0)
    was_8_bit = white / 16 < top <= white and _is_on_grid(samples, white / 255)
    has_white = bool(white_level) or is_float or pixels.dtype == np.uint16
    has_scale = has_white and (was_8_bit or _DIMMEST * white < top <= _OVERSHOOT * white)
    suggests_sensor = not was_8_bit and (has_sensor_options or _has_sensor_range(pixels, min(top, white)))
    full_scale = min(2 ** np.ceil(np.log2(top)), white) if suggests_sensor else white
    is_bright = was_8_bit or samples.mean() > _DARKEST_MEAN * full_scale
    limits = _weights()["limits"]
    is_suspect = suspicion >= limits["linear_from_8_bits" if was_8_bit else "linear"]
    is_certain = is_bright and certainty > limits["photograph_from_8_bits" if was_8_bit else "photograph"]
    if not (is_certain if suggests_sensor else is_suspect) or not _is_a_scene(pixels, samples):
        return "linear"
    if is_certain and has_scale and not suggests_sensor:
        return "srgb"
    raise CCError(
        f"These pixels could be a finished photograph or linear data. Received: dtype={pixels.dtype} up to {top:g}, "
        "with no camera. Pass encoding='srgb' (--encoding srgb) for a photograph"
        f"{'' if has_scale else ', with its white_level'}, or encoding='linear' for linear data, "
        "and black_level if their black level is still in them."
    )


def looks_raw(pixels: np.ndarray) -> bool:
    """For pixels that are known to be linear: whether they are a sensor's, and not a developed picture's."""
    if pixels.shape[2] == 4:
        return False
    described = statistics(samples := sample(pixels))
    return described is None or _has_sensor_range(pixels, samples.max()) or bool(scores(described).argmax() == RAW)


def sample(pixels: np.ndarray, channel_order: str = "rgb") -> np.ndarray:
    """(N, 3) float32 RGB from a coarse grid, without black, transparent or invalid pixels."""
    rows, columns = (max(length // _SAMPLES_PER_AXIS, 1) for length in pixels.shape[:2])
    grid = pixels[rows // 2 :: rows, columns // 2 :: columns].astype(np.float32).reshape(-1, pixels.shape[2])
    total = grid[:, 0] + grid[:, 1] + grid[:, 2]
    is_usable = (total > 0) & (total < np.inf) & (grid[:, 3] > 0 if grid.shape[1] == 4 else True)
    return grid[is_usable, 2::-1] if channel_order == "bgr" else grid[is_usable, :3]


def statistics(samples: np.ndarray) -> np.ndarray | None:
    """What the network sees, which does not depend on the samples' scale. None if there are too few."""
    if len(samples) < _FEWEST_SAMPLES:
        return None
    rgb = np.maximum(np.ascontiguousarray(samples.T), 0) / samples.max()
    planes, peak = _OPPONENTS @ np.log(rgb + np.float32(_FLOOR)), rgb.max(axis=0)
    has_color = (peak > _DARK) & (peak < _CLIPPED)
    brightness, colors = planes[0], planes[:, has_color] if has_color.sum() >= _FEWEST_SAMPLES else planes
    count = colors.shape[1]
    colors = colors.take(colors[0].argsort(), axis=1)
    highlights, shadows = colors[1:, -(count // 10 + 1) :], colors[1:, : count // 4]
    return np.concatenate(
        [
            _quantiles(brightness, _QUANTILES),
            _quantiles(colors[1:], _QUANTILES),
            highlights.mean(axis=1),
            highlights.std(axis=1),
            shadows.mean(axis=1),
            (np.abs(colors[1:]) < _NEUTRAL).mean(axis=1),
            [np.mean(rgb.min(axis=0) < _FLOOR * peak)],
            _OPPONENTS[1:3] @ np.log(rgb.max(axis=1) + _FLOOR),
            rgb.mean(axis=1),
            *_edge_statistics(rgb, planes[:3]),
        ]
    )


def _edge_statistics(rgb: np.ndarray, planes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Of the steps from each sample to the next. Those of a lawn's photograph are far greyer than the lawn."""
    steps = np.abs(np.diff(rgb)) + np.float32(_STEP_FLOOR)
    colors = _OPPONENTS[:3] @ np.log(steps)
    of_edges = colors[1:].take(colors[0].argsort()[colors.shape[1] // 2 :], axis=1)
    return (
        np.log(_quantiles(np.abs(np.diff(planes)), _STEP_QUANTILES) + _STEP_FLOOR),
        _quantiles(of_edges, _EDGE_QUANTILES),
        _OPPONENTS[1:3] @ np.log(steps.mean(axis=1)),
    )


def _quantiles(rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Of each row, in a fraction of the time that np.quantile takes."""
    return np.sort(rows)[..., (shares * rows.shape[-1]).astype(int)].ravel()


def scores(described: np.ndarray) -> np.ndarray:
    """The logarithms of the chances of `KINDS`, up to a constant."""
    weights = _weights()
    return np.tanh(described @ weights["hidden"] + weights["hidden_bias"]) @ weights["output"] + weights["output_bias"]


def photograph_odds(scored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logarithm of the odds for a photograph, from `scores`: as a suspicion, and as a certainty.

    A dark photograph looks much like balanced linear data. These are rare, so they allay little suspicion.
    """
    raw, balanced, photograph = scored.T
    return photograph - np.logaddexp(raw, balanced - _RARITY_OF_BALANCED), photograph - np.logaddexp(raw, balanced)


@cache
def _weights() -> dict:
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    return {name: value if name == "limits" else np.array(value) for name, value in stored.items()}


def _has_sensor_range(pixels: np.ndarray, top: float) -> bool:
    """Whether these are integers of 9 to 14 bits."""
    return pixels.dtype.kind != "f" and bool(255 < top < 2**14)


def _is_on_grid(samples: np.ndarray, step: float) -> bool:
    codes = samples[::4] / step
    # Wide enough for half floats.
    return bool(np.abs(codes - np.rint(codes)).max() < 0.07)


def _is_a_scene(pixels: np.ndarray, samples: np.ndarray) -> bool:
    """Flat cards, ramps and noise, as tests and calibrations use them, are not."""
    rows = np.nan_to_num(
        pixels[:: max(len(pixels) // _SAMPLES_PER_AXIS, 1), :, 1].astype(np.float64), posinf=0, neginf=0
    )
    steps = np.diff(rows, axis=1)
    is_smooth = steps.size and np.mean(steps**2) < 2 * (1 - _LEAST_CORRELATION) * rows.var()
    has_detail = is_smooth and np.ptp(steps, axis=1).max() > _LEAST_DETAIL * rows.max()
    return bool(has_detail and len(np.unique(samples[:, 1])) >= _FEWEST_LEVELS)
