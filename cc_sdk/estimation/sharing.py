"""One light for several frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.model_choice import camera_of, is_same_sensor, sensor_of
from cc_sdk.frames import Frame, Reading, ResolvedFrame
from cc_sdk.frames.resolving import KIND_NAMES

# One sure estimate is not to outweigh all the others.
_LEAST_ERROR_DEG = 1.0


@dataclass(frozen=True, eq=False)
class SharedLight:
    """An estimate, with what decides whether it holds for another frame."""

    source: str
    """The name of the frame that it comes from, for messages."""
    estimate: Estimate
    """Without any white-balance gains that were in that frame's pixels."""
    encoding: str

    @classmethod
    def of(cls, source: str, frame: Frame, estimate: Estimate) -> Self:
        rgb = estimate.rgb if frame.balance is None else estimate.rgb / frame.balance
        return cls(source, replace(estimate, rgb=rgb, camera=sensor_of(frame), reading=None), str(frame.encoding))

    def for_frame(self, frame: ResolvedFrame) -> Estimate:
        """The light in this frame's own values."""
        self.refuse_other_kind("this file", str(frame.encoding), sensor_of(frame))
        rgb = self.estimate.rgb if frame.balance is None else self.estimate.rgb * frame.balance
        return replace(self.estimate, rgb=rgb, camera=camera_of(frame), reading=Reading.of(frame))

    def refuse_other_kind(self, name: str, encoding: str, camera: Camera | None) -> None:
        """The same numbers are another colour in another encoding, or to another sensor."""
        own = self.estimate.camera
        if encoding != self.encoding or not _is_one_camera(own, camera):
            raise CCError(
                "Only photographs, or raw files of one camera, or undescribed images can share a light. Received: "
                f"{self.source} has {_kind(self.encoding, own)}, and {name} has {_kind(encoding, camera)}. "
                "Balance each kind by itself."
            )


def pooled(lights: Sequence[SharedLight]) -> SharedLight:
    """The mean of the lights that are no fallback, weighted by 1 / expected error squared."""
    first = lights[0]
    for light in lights:
        first.refuse_other_kind(light.source, light.encoding, light.estimate.camera)
    estimates = [light.estimate for light in lights if not light.estimate.fallback]
    if not estimates:
        raise CCError(f"There is no light to share. Received: {first.source}, where {first.estimate.fallback}.")
    errors = np.array([estimate.expected_error_deg or 0 for estimate in estimates])
    weights = 1 / np.maximum(errors, _LEAST_ERROR_DEG) ** 2
    rgb = np.average([estimate.rgb for estimate in estimates], axis=0, weights=weights)
    # Views of one scene err alike, so their mean is taken to be no surer than they are.
    error = float(np.average(errors, weights=weights)) or None
    return replace(first, estimate=replace(estimates[0], rgb=rgb, expected_error_deg=error))


def _is_one_camera(first: Camera | None, second: Camera | None) -> bool:
    """Two bodies of one model may differ a little in calibration, and a file that names no model lends its own name."""
    if first is None or second is None:
        return first is second
    return first.calibration == second.calibration or (first.name == second.name and is_same_sensor(first, second))


def _kind(encoding: str, camera: Camera | None) -> str:
    return KIND_NAMES[encoding] + (f" from {camera.name}" if camera else "")
