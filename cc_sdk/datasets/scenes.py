"""Labelled images at working size: what training and evaluation consume."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from cc_sdk.cameras import Camera, builtin_names
from cc_sdk.datasets.image_stack import ImageStack
from cc_sdk.errors import CCError

_COLUMNS = ("illuminants", "names", "cameras", "subsets", "folds", "places")


@dataclass(frozen=True)
class Scenes:
    """N labelled images, shrunk to the size that a model takes. Every array has one entry per image."""

    images: np.ndarray | ImageStack
    """(N, H, W, 3) float16 linear camera RGB in 0..1, masked pixels 0."""
    illuminants: np.ndarray
    """(N, 3) float32 camera RGB of unit length."""
    names: np.ndarray
    """The name of each image in its data set."""
    cameras: np.ndarray
    """The name of each image's camera. `scene_cameras` gives the profiles."""
    subsets: np.ndarray
    """The data set's own grouping, such as "field"; empty where it has none."""
    folds: np.ndarray
    """The standard cross-validation fold, from 1; 0 where there is none."""
    places: np.ndarray = field(default_factory=lambda: np.array([], str))
    """Images with the same text here show the same scene, and a split keeps them together. It may be empty."""
    profiles: Mapping[str, Camera] = field(default_factory=dict)
    """The camera profiles by name. A built-in camera needs no entry."""
    finished: bool = False
    """True for finished photographs, whose images and labels are linear-light sRGB."""

    def __post_init__(self) -> None:
        if len(self.places) == 0:
            object.__setattr__(self, "places", np.full(len(self), ""))

    def __len__(self) -> int:
        return len(self.names)

    def select(self, which: np.ndarray) -> Self:
        """The scenes picked by a boolean mask or by indices. Images on disk stay there."""
        images = self.images.select(which) if isinstance(self.images, ImageStack) else self.images[which]
        return replace(self, images=images, **{name: getattr(self, name)[which] for name in _COLUMNS})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """All the parts' scenes, in order. Images on disk stay there."""
        kinds = {(part.images.shape[1:3], "finished" if part.finished else "linear") for part in parts}
        if len(kinds) != 1:
            raise CCError(
                f"Joined scenes have one size, and are all linear or all finished. Received: {sorted(kinds)}."
            )
        profiles = {name: camera for part in parts for name, camera in part.profiles.items()}
        for name, camera in chain.from_iterable(scene_cameras(part).items() for part in parts if profiles):
            if name in profiles and camera != profiles[name]:
                raise CCError(f"Joined scenes have one profile per camera name. Received: camera={name}. Rename one.")
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS}
        images = _join_images([part.images for part in parts])
        return cls(images, **columns, profiles=profiles, finished=parts[0].finished)


def scene_cameras(scenes: Scenes) -> dict[str, Camera | None]:
    """For each name in `scenes.cameras`, its profile, or None if it has none."""
    return {
        name: scenes.profiles.get(name) or (Camera.load(name) if name in builtin_names() else None)
        for name in dict.fromkeys(scenes.cameras.tolist())
    }


def _join_images(parts: list[np.ndarray | ImageStack]) -> np.ndarray | ImageStack:
    if not any(isinstance(part, ImageStack) for part in parts):
        return np.concatenate(parts)
    sources = chain.from_iterable(part.sources if isinstance(part, ImageStack) else part for part in parts)
    return ImageStack(sources, parts[0].shape[1:3])
