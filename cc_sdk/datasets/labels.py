"""What a layout's reader returns, and the checks that all readers share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.errors import CCError

_ITEMS_SHOWN = 10


@dataclass(frozen=True)
class Target:
    """A colour chart, cube or ball that gives the light away, and is masked."""

    corners: Sequence[Sequence[float]]
    """The outline, as (x, y) pixels from 0. It is included, and may reach outside the image."""
    image_size: Sequence[float] | None = None
    """The (width, height) that the corners refer to, where that is not the image's own."""

    @classmethod
    def box(cls, left: float, top: float, right: float, bottom: float, of: Sequence[float] | None = None) -> "Target":
        return cls([(left, top), (right, top), (right, bottom), (left, bottom)], of)


@dataclass(frozen=True)
class LabelledImage:
    """An image file and all that its data set says about it. The fields that `Scenes` has mean the same here."""

    path: Path
    name: str
    illuminant: Sequence[float]
    camera: str = ""
    """Empty for the camera that the file itself describes, if any."""
    profile: Camera | None = None
    subset: str = ""
    fold: int = 0
    place: str = ""
    black_level: float | None = None
    white_level: float | None = None
    target: Target | None = None
    mask: Path | None = None
    """An image of the same size, black where pixels must not be used."""


def label_problems(names: Sequence[str], illuminants: Sequence[Sequence[float]] | np.ndarray) -> list[str]:
    """A line for each label that cannot be a light."""
    return [
        f"{name} has the label {np.asarray(rgb).tolist()}, not three positive numbers"
        for name, rgb in zip(names, illuminants, strict=True)
        if np.shape(rgb) != (3,) or not (np.isfinite(rgb).all() and np.min(rgb) > 0)
    ]


def refuse_problems(rule: str, problems: Sequence[str], remedy: str) -> None:
    """Raise one error for all the problems, if there are any, so that they can be mended in one go."""
    if problems:
        raise CCError(f"{rule} Received: {shorten(problems, '; ')}. {remedy}".rstrip())


def shorten(items: Sequence[str], separator: str) -> str:
    """The first few items, and how many more there are."""
    more = [f"and {len(items) - _ITEMS_SHOWN} more"] if len(items) > _ITEMS_SHOWN else []
    return separator.join([*items[:_ITEMS_SHOWN], *more])


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts 2 before 10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))], name
