"""Full-size images, shrunk once and kept on disk at working size."""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.datasets.labels import LabelledImage, Target
from cc_sdk.datasets.store import user_cache
from cc_sdk.errors import CCError
from cc_sdk.files import write_whole
from cc_sdk.frames import make_thumbnail, read_frame, resolve

# Part of the folder's name, so that releases with different formats never read each other's entries.
FORMAT_VERSION = 1

_RELEASE = version("cc-sdk")
# A mask that keeps less is far more likely to mark the chart than the scene.
_LEAST_KEPT_SHARE = 0.2


class CacheError(CCError):
    """The cache cannot be written, which is no fault of any one image."""


@dataclass(frozen=True)
class CachedImage:
    """An image at working size, and what its file said about it."""

    path: Path
    """A .npy file: (H, W, 3) float16 linear RGB, divided by its maximum."""
    finished: bool
    camera: Camera | None


def cache_folder() -> Path:
    """Where the images are kept. Deleting it costs only time."""
    return user_cache() / f"scenes-v{FORMAT_VERSION}"


def cached_image(
    image: LabelledImage, size: tuple[int, int], has_camera: bool, frame_options: Mapping[str, Any]
) -> CachedImage:
    """Shrink the image, unless that was done before for the same files and settings."""
    options = {"black_level": image.black_level, "white_level": image.white_level, **frame_options}
    files = [_stamp(path) for path in (image.path, image.mask) if path]
    settings = {name: np.asarray(value).tolist() for name, value in sorted(options.items())}
    # A tuning file's tables shade a mosaic.
    profile = image.profile if image.profile and image.profile.shading is not None else None
    settings["camera"] = profile and profile.to_dict()
    key = hashlib.sha256(repr((_RELEASE, files, image.target, size, has_camera, settings)).encode()).hexdigest()[:32]
    pixels_file, facts_file = (cache_folder() / f"{key}{suffix}" for suffix in (".npy", ".json"))
    try:
        np.load(pixels_file, mmap_mode="r")
        facts = json.loads(facts_file.read_bytes())
    except (OSError, ValueError, EOFError):
        pixels, facts = _shrink(image, size, has_camera, profile, options)
        np.save(buffer := io.BytesIO(), pixels)
        try:
            write_whole(pixels_file, buffer.getvalue())
            write_whole(facts_file, json.dumps(facts).encode())
        except CCError as error:
            raise CacheError(f"{error} Set CC_SDK_CACHE to a folder with room for the shrunken images.") from error
    return CachedImage(pixels_file, facts["finished"], facts["camera"] and _camera(json.dumps(facts["camera"])))


@lru_cache(maxsize=64)
def _camera(profile: str) -> Camera:
    return Camera.from_dict(json.loads(profile))


def _stamp(path: Path) -> tuple[str, int, int, int]:
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _shrink(
    image: LabelledImage, size: tuple[int, int], has_camera: bool, profile: Camera | None, options: Mapping[str, Any]
) -> tuple[np.ndarray, dict[str, Any]]:
    frame = resolve(read_frame(image.path, **options), profile, is_raw=has_camera)
    finished = frame.encoding == "srgb"
    if not finished:
        # A label is a linear light, so a black level that was left in must be noticed.
        frame = resolve(frame, encoding="linear")
    if finished and has_camera:
        raise CCError("A finished photograph is not in a raw camera's RGB. Give it no camera profile.")
    usable = None if image.target is None else _outside(image.target, frame.shape)
    if image.mask:
        usable = _read_mask(image.mask, frame.shape) & (True if usable is None else usable)
    thumbnail = make_thumbnail(frame, size, usable)
    if thumbnail.fallback:
        raise CCError(f"There is nothing to estimate from: {thumbnail.fallback}.")
    own = frame.camera if profile is None else None
    facts = {"format_version": FORMAT_VERSION, "finished": finished, "camera": own and own.to_dict()}
    # A photograph's brightness is part of its look. Raw exposure is not, and half floats are too coarse for dark ones.
    return (thumbnail.pixels / (1 if finished else thumbnail.pixels.max())).astype(np.float16), facts


def _outside(target: Target, shape: tuple[int, int]) -> np.ndarray:
    scale = np.divide(shape[::-1], target.image_size or shape[::-1])
    corners = np.rint(np.clip((np.add(target.corners, 0.5) * scale) - 0.5, -1e6, 1e6)).astype(np.int32)
    usable = np.ones(shape, np.uint8)
    cv2.fillPoly(usable, [corners], (0,))
    if usable.all():
        raise CCError(f"The chart must lie in the image. Received: corners={target.corners}, size={shape[::-1]}.")
    return usable.view(bool)


def _read_mask(path: Path, shape: tuple[int, int]) -> np.ndarray:
    from PIL import Image

    try:
        with Image.open(path) as picture:
            if picture.size != shape[::-1]:
                raise CCError(f"A mask has its image's size, {shape[::-1]}. Received: {path} of size={picture.size}.")
            levels = np.asarray(picture.convert("L"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise CCError(f"A mask is a picture, such as a PNG. Received: mask={path} ({error}).") from error
    usable = levels > levels.max() / 2
    if usable.mean() < _LEAST_KEPT_SHARE:
        raise CCError(
            f"A mask is black on the chart, white elsewhere, and keeps at least {_LEAST_KEPT_SHARE:.0%} of the image. "
            f"Received: mask={path}, which keeps {usable.mean():.0%}. Invert it."
        )
    return usable
