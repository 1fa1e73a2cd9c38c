"""Real finished photographs as training scenes. They have no labels, and are taken to be as their makers want them."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from cc_sdk.color import linear_to_srgb, srgb_to_linear
from cc_sdk.errors import CCError
from cc_sdk.training.simulation import views
from cc_sdk.training.simulation.simulated_photographs import CLIPPED, balanced_to_srgb

_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_ONE_IN = 4
_SMALLEST_CROP = 0.3
_LARGEST_SIDE = 300
_LINEAR = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
_LAST_UNCLIPPED_CODE = int(np.searchsorted(_LINEAR, CLIPPED)) - 1
# What a camera's tone curve adds to contrast, roughly.
_TONE_POWER = 1.2
_REPAINTED_SHARE = 0.4
_JPEG_QUALITIES = (55, 96)


def split_photographs(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's sRGB pictures as (to train on, kept aside). A hash of its name keeps one in four aside."""
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in _SUFFIXES)
    aside = {path for path in paths if zlib.crc32(path.stem.encode(errors="replace")) % _ONE_IN == 0}
    if len(aside) == len(paths):
        raise CCError(f"Photographs are a folder of several {', '.join(_SUFFIXES)} files. Received: {folder}.")
    return [path for path in paths if path not in aside], sorted(aside)


def read_photograph(path: Path) -> np.ndarray:
    """(H, W, 3) uint8 RGB, no larger than training needs."""
    picture = cv2.imread(str(path))
    if picture is None:
        raise CCError(f"Cannot read the photograph {path}.")
    scale = min(_LARGEST_SIDE / min(picture.shape[:2]), 1)
    return cv2.cvtColor(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2RGB)


def random_view(rng: np.random.Generator, pictures: Sequence[np.ndarray], side: int) -> np.ndarray:
    """A crop, flip and turn of one of the pictures, at two or three times `side`."""
    picture, size = pictures[int(rng.integers(len(pictures)))], side * int(rng.integers(2, 4))
    return views.view(picture, views.random_warps(rng, 1, picture.shape[:2], size, _SMALLEST_CROP)[0], size, 0)


def as_balanced_scene(picture: np.ndarray, side: int) -> np.ndarray:
    """As if the reference camera had seen it in daylight: white-balanced, with a mean of about 1."""
    linear = as_thumbnail(picture, side) ** np.float32(1 / _TONE_POWER)
    return cv2.transform(linear, np.linalg.inv(balanced_to_srgb()) / (linear.mean() + 1e-6)).clip(0)


def repainted(rng: np.random.Generator, picture: np.ndarray) -> np.ndarray:
    """With other hues and saturation, and the same greys. A few hundred pictures are otherwise learned by heart."""
    turn = rng.uniform(-np.pi, np.pi) if rng.random() < _REPAINTED_SHARE else rng.normal(0, 0.15)
    rotation, grey = cv2.Rodrigues(np.full(3, turn / np.sqrt(3)))[0], np.full((3, 3), 1 / 3)
    return cv2.transform(picture, grey + rng.lognormal(0, 0.2) * (rotation - grey))


def with_cast(rng: np.random.Generator, picture: np.ndarray, cast: np.ndarray) -> np.ndarray:
    """Exposed anywhere between clipping nothing more and keeping its brightness."""
    gains = cast / rng.uniform(min(cast[1], 0.9 * cast.max()), 1.1 * cast.max())
    return cv2.LUT(picture, _to_codes(_LINEAR[:, None, None] * gains))


def enlarged(rng: np.random.Generator, thumbnail: np.ndarray) -> np.ndarray:
    """A small 8-bit picture that a linear thumbnail might have come from. Its masked pixels were blown."""
    codes = _to_codes(thumbnail / max(thumbnail.max() / CLIPPED, 1))
    codes[~thumbnail.any(axis=2)] = 255
    factor = int(rng.integers(2, 4))
    return cv2.resize(codes, None, fx=factor, fy=factor)


def _to_codes(linear: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(linear_to_srgb(linear), alpha=255)


def compressed(rng: np.random.Generator, picture: np.ndarray) -> np.ndarray:
    """After JPEG with 4:2:0 chroma, as cameras and the web save pictures."""
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(*_JPEG_QUALITIES))]
    content = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), quality)[1]
    return cv2.cvtColor(np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB)


def as_thumbnail(picture: np.ndarray, side: int) -> np.ndarray:
    """What the runtime makes of it, without the checks that would take most of a training step."""
    black = (0, 0, 0)
    usable = cv2.inRange(picture, black, (_LAST_UNCLIPPED_CODE,) * 3) - cv2.inRange(picture, black, black)
    sums, coverage = (
        cv2.resize(each, (side, side), interpolation=cv2.INTER_AREA)
        for each in (cv2.LUT(cv2.copyTo(picture, usable), _LINEAR), usable * np.float32(1 / 255))
    )
    return sums / np.maximum(coverage, 1e-6)[..., None]
