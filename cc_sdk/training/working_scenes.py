"""Labelled scenes seen in the colour space that a network is trained in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from cc_sdk.color import angle_deg, unit_length
from cc_sdk.datasets import Scenes, scene_cameras


@dataclass(frozen=True)
class WorkingScenes:
    """Converts images as they are read, so that scenes mapped from disk stay there."""

    scenes: Scenes
    camera_to_working: Mapping[str, np.ndarray]
    """A 3x3 for each entry of `scenes.cameras`. A camera that is not listed is taken as it is."""
    photographs: Sequence[np.ndarray] = ()
    """Unlabelled 8-bit sRGB pictures that training may draw on as well."""

    @classmethod
    def in_reference_space(cls, scenes: Scenes) -> Self:
        """Each camera that has a profile goes through its `camera_to_reference`."""
        cameras = scene_cameras(scenes).items()
        return cls(scenes, {name: camera.camera_to_reference for name, camera in cameras if camera})

    def __len__(self) -> int:
        return len(self.scenes)

    @cached_property
    def matrices(self) -> np.ndarray:
        """(N, 3, 3): each scene's conversion."""
        return np.array([self.camera_to_working.get(camera, np.eye(3)) for camera in self.scenes.cameras])

    @cached_property
    def illuminants(self) -> np.ndarray:
        """(N, 3) float32 of unit length, in the working space."""
        return unit_length(np.einsum("nij,nj->ni", self.matrices, self.scenes.illuminants)).astype(np.float32)

    def image(self, index: int) -> np.ndarray:
        """(H, W, 3) float32 in the working space, with negatives clamped as in an exported model."""
        return np.maximum(cv2.transform(self.scenes.images[index].astype(np.float32), self.matrices[index]), 0)

    def images(self, indices: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """(len(indices), *size, 3) float32, area-resized to `size` (height, width)."""
        return np.array([cv2.resize(self.image(i), size[::-1], interpolation=cv2.INTER_AREA) for i in indices])

    def error_in_camera_deg(self, estimates: np.ndarray) -> np.ndarray:
        """Recovery errors of working-space estimates, measured in each scene's own camera RGB."""
        in_camera = np.linalg.solve(self.matrices, estimates[..., None])[..., 0]
        return angle_deg(in_camera, self.scenes.illuminants)
