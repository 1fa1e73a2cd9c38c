"""The mild casts with which stored recipes train for photographs. Their checkpoints resume only with these."""

from functools import cache

import cv2
import numpy as np

from cc_sdk.cameras import REFERENCE_CAMERA, REFERENCE_DAYLIGHT, Camera
from cc_sdk.color import unit_length
from cc_sdk.tone import MID_GREY

# Where the runtime takes a photograph's pixels as clipped: code 250, in linear light.
CLIPPED = 0.955
_USUAL_CAST_MIRED, _LARGEST_CAST_MIRED = 115, 180


@cache
def balanced_to_srgb() -> np.ndarray:
    """From the reference space, balanced for daylight, to linear sRGB."""
    return Camera.load(REFERENCE_CAMERA).camera_to_srgb(REFERENCE_DAYLIGHT)


@cache
def _cast_table() -> np.ndarray:
    """Log linear sRGB of greys under warmer and cooler lights than the one balanced for, a row per mired."""
    camera = Camera.load(REFERENCE_CAMERA)
    mireds = 1e6 / 6504 + np.arange(_LARGEST_CAST_MIRED)
    warm = np.log([balanced_to_srgb() @ (camera.white_at(1e6 / mired) / REFERENCE_DAYLIGHT) for mired in mireds])
    return np.vstack([-warm[::-1], warm])


def random_casts(rng: np.random.Generator, count: int, balanced_share: float) -> np.ndarray:
    """(count, 3) colours of a grey in linear sRGB: neutral, or warm or cool with a little tint."""
    # Now and then the cast is as strong as tungsten on a daylight setting, or as green as a fluorescent lamp.
    is_strong, is_tinted = rng.random((2, count)) < 0.08
    mireds = rng.uniform(-1, 1, count) * np.where(is_strong, _LARGEST_CAST_MIRED, _USUAL_CAST_MIRED)
    log_casts = _cast_table()[(mireds + _LARGEST_CAST_MIRED).astype(int)]
    log_casts[:, 1] += rng.normal(0, np.where(is_tinted, 0.15, 0.02 + 0.0005 * np.abs(mireds)))
    log_casts[rng.random(count) < balanced_share] = 0
    return unit_length(np.exp(log_casts)) * np.sqrt(3)


def finish(rng: np.random.Generator, image: np.ndarray, cast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Expose, tone and clip a linear sRGB image. Returns it as the runtime sees it, and the cast on a mid grey."""
    exposure = rng.lognormal(np.log(MID_GREY), 0.45) / (np.mean(image) + 1e-6)
    contrast, shoulder = (1.0, 0.0) if rng.random() < 0.4 else (rng.uniform(0.9, 1.35), rng.uniform(0, 1.2))
    if not shoulder:
        # A plain rendering has no room for highlights, so it is exposed for them.
        exposure = min(exposure, rng.uniform(0.7, 1.5) / (np.partition(image[..., 1], -40, axis=None)[-40] + 1e-6))

    def tone(linear: np.ndarray) -> np.ndarray:
        curved = MID_GREY * (np.maximum(linear, 1e-6) / MID_GREY) ** contrast
        return curved * (1 + shoulder * 0.6) / (1 + shoulder * curved)

    toned = tone(image * float(exposure))
    return cv2.copyTo(toned, cv2.inRange(toned, (0,) * 3, (CLIPPED,) * 3)), tone(cast * 0.25)
