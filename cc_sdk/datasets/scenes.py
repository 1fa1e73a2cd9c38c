"""Labelled images at working size: what training and evaluation consume."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Scenes:
    """N labelled images. Every field has one entry per image."""

    images: np.ndarray
    """(N, H, W, 3) float16 linear camera RGB in 0..1, masked pixels 0."""
    illuminants: np.ndarray
    """(N, 3) float32 camera RGB of unit length."""
    names: np.ndarray
    cameras: np.ndarray
    """What `Camera.load` takes for each image, or a free name for a camera without a profile."""
    subsets: np.ndarray
    """The data set's own grouping, such as "field"; empty where it has none."""
    folds: np.ndarray
    """The standard cross-validation fold, from 1; 0 where there is none."""

    def __len__(self) -> int:
        return len(self.names)

    def select(self, which: np.ndarray) -> Self:
        """The scenes picked by a boolean mask or by indices."""
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """All the parts' scenes, in order."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))
