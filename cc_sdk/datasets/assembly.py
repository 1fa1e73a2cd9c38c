"""From a reader's list of labelled files to Scenes, with every fault named before any scene is used."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from cc_sdk.cameras import Camera, builtin_names
from cc_sdk.color import unit_length
from cc_sdk.datasets.cache import CachedImage, CacheError, cached_image
from cc_sdk.datasets.image_stack import ImageStack
from cc_sdk.datasets.label_check import refuse_codes_as_labels
from cc_sdk.datasets.labels import LabelledImage, label_problems, refuse_problems, shorten
from cc_sdk.datasets.scenes import Scenes
from cc_sdk.errors import CCError

UNKNOWN_CAMERA = "unknown"

_SAME_MATRIX = 0.01


def assemble_scenes(images: Sequence[LabelledImage], size: tuple[int, int], frame_options: Mapping[str, Any]) -> Scenes:
    """Check the labels, which is quick, and then shrink the images, one at a time."""
    _check_labels(images)
    cached = _shrink_all(images, size, frame_options)
    examples = {entry.finished: image.name for image, entry in zip(images, cached, strict=True)}
    if len(examples) > 1:
        raise CCError(
            "A data set holds either linear images or finished photographs. "
            f"Received: {examples[False]} is linear and {examples[True]} is finished. Split the set in two."
        )
    if cached[0].finished:
        refuse_codes_as_labels([image.illuminant for image in images])
    profiles: dict[str, Camera] = {}
    cameras = [_register_camera(image, entry, profiles) for image, entry in zip(images, cached, strict=True)]
    return Scenes(
        ImageStack((entry.path for entry in cached), size),
        unit_length([image.illuminant for image in images]).astype(np.float32),
        np.array([image.name for image in images]),
        np.array(cameras),
        np.array([image.subset for image in images]),
        np.array([image.fold for image in images]),
        np.array([image.place for image in images]),
        profiles,
        cached[0].finished,
    )


def _check_labels(images: Sequence[LabelledImage]) -> None:
    if not images:
        raise CCError("A data set needs at least one labelled image. Received: none.")
    files = [path for image in images for path in (image.path, image.mask) if path]
    problems = [f"{path} is missing" for path in dict.fromkeys(files) if not path.is_file()]
    problems += label_problems([image.name for image in images], [image.illuminant for image in images])
    problems += [
        f"{path} is listed {n} times" for path, n in Counter(i.path.resolve() for i in images).items() if n > 1
    ]
    refuse_problems("Every image must exist and have one valid label.", problems, "Mend or remove these entries.")


def _shrink_all(
    images: Sequence[LabelledImage], size: tuple[int, int], frame_options: Mapping[str, Any]
) -> list[CachedImage]:
    from tqdm import tqdm

    cached = []
    failed: dict[str, list[str]] = {}
    for image in tqdm(images, "Reading images", unit="image", disable=None, delay=1, leave=False):
        calibrated = image.profile is not None or image.camera in builtin_names()
        try:
            cached.append(cached_image(image, size, calibrated, frame_options))
        except CacheError:
            raise
        except CCError as error:
            failed.setdefault(str(error).removeprefix(f"{image.path}: ").rstrip("."), []).append(image.name)
    problems = [f"{shorten(names, ', ')}: {cause}" for cause, names in failed.items()]
    refuse_problems("Every image must be readable.", problems, "")
    return cached


def _register_camera(image: LabelledImage, entry: CachedImage, profiles: dict[str, Camera]) -> str:
    """The camera's name, with its profile put in `profiles`. A second calibration under one name gets a number."""
    profile = image.profile or (None if image.camera in builtin_names() else entry.camera)
    if profile is None:
        return image.camera or UNKNOWN_CAMERA
    name = first = image.camera or profile.name
    numbers = count(2)
    while not np.allclose(
        profiles.setdefault(name, profile).camera_to_reference, profile.camera_to_reference, atol=_SAME_MATRIX
    ):
        name = f"{first} ({next(numbers)})"
    return name
