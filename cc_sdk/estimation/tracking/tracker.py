"""White balance for video: steady under one light, quick to follow another."""

import copy
import math
from dataclasses import replace
from numbers import Real
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk import tone
from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import Controls
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.model_choice import camera_of
from cc_sdk.estimation.tracking.glance import glance_at
from cc_sdk.estimation.tracking.light_filter import (
    FASTEST_SPEED,
    FRAME_INTERVAL_S,
    LONGEST_INTERVAL_S,
    LightFilter,
    to_chroma,
    to_rgb,
)
from cc_sdk.frames import Frame, ImageLike, ReadingOptions, ResolvedFrame
from cc_sdk.frames.mipi import require_positive_integers
from cc_sdk.frames.shading.maps import ShadingLike


class Tracker:
    """Follows the light through one stream of frames.

    It compares a small thumbnail of each frame with an earlier one. A change of light is followed at once, and an
    object that enters the view is not. The model's estimate counts in proportion to how much of the view is new, and
    on a steady view the model runs only once a second. The estimator's controls apply to the output.

    If the frames change from one camera to another, the light is carried over. If they change in kind, such as from raw
    data to photographs, the tracker starts afresh. Only the pixels of the first frame with signal are checked.

    Args:
        estimator: The model, the camera and the controls.
        every: Look only at each n-th frame. The output still moves on all of them.
        speed: At 2 the output settles twice as fast and is less steady, and at 0.1 a change of light takes about a
            second. It is above 0 and up to 100, and may be set in mid-stream.

    Attributes:
        locked: Whether the output is frozen.

    Examples:
        >>> import cc_sdk
        >>> frame = cc_sdk.read_frame("examples/sample.dng")  # Stands in for a stream.
        >>> tracker = cc_sdk.Tracker(cc_sdk.Estimator(), every=3)
        >>> for index in range(30):
        ...     estimate = tracker.update(frame, timestamp_s=index / 30)
        >>> tracker.converged
        True
    """

    _speed: float

    def __init__(self, estimator: Estimator, every: int = 1, speed: float = 1.0) -> None:
        if not isinstance(estimator, Estimator):
            raise CCError(f"A Tracker takes an Estimator, such as Estimator(camera=...). Received: {estimator!r}.")
        require_positive_integers(every=every)
        self.estimator, self.every, self.speed = estimator, every, speed
        self.reset()

    @property
    def speed(self) -> float:
        """How fast the output follows the light, where 1 is the default."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not isinstance(speed, Real) or not 0 < float(speed) <= FASTEST_SPEED:
            raise CCError(
                f"speed is above 0 and at most {FASTEST_SPEED:g}; lock() stops the output. Received: speed={speed!r}."
            )
        self._speed = float(speed)

    @property
    def converged(self) -> bool:
        """False until there is a light, and while the output is on its way to a new one. True for a locked light.

        False is Camera2's `SEARCHING`.
        """
        return self._filter is not None and (self.locked or self._filter.converged)

    @property
    def unfiltered(self) -> Estimate | None:
        """The estimator's own result for the last frame, or None if that frame needed no estimate."""
        latest = self._latest
        return replace(latest, rgb=self._controlled(latest.rgb, latest)) if latest and self._was_estimated else None

    def reset(self) -> None:
        """Forget the light, the clock and any lock: the next frame with signal is followed at once."""
        self.locked = False
        self._was_estimated = False
        self._filter: LightFilter | None = None
        # The latest estimate before the controls, and the last output with what it was made from.
        self._latest: Estimate | None = None
        self._output: Estimate | None = None
        self._shown: tuple[object, ...] = ()
        self._shading: ShadingLike = None
        self._timestamp_s: float | None = None
        self._skipped_frames = 0

    def lock(self) -> None:
        """Freeze the output, colour temperature included. Before any signal, the first estimate is frozen."""
        self.locked = True

    def unlock(self) -> None:
        """Let the output follow the light again."""
        self.locked = False

    def update(
        self,
        img: ImageLike,
        timestamp_s: float | None = None,
        *,
        mask: ArrayLike | None = None,
        **frame_options: Unpack[ReadingOptions],
    ) -> Estimate:
        """The tracked light, with the `expected_error_deg` of the latest estimate. The options are the Estimator's.

        Timestamps must not decrease. Without them, calls are taken to be 1/30 s apart. A frame with no usable signal
        gives the last light again, or daylight if there is none yet, with `fallback` set.
        """
        interval_s = self._interval_to(timestamp_s)
        self._was_estimated, self._shading = False, frame_options.get("shading")
        self._output = self._next_output(img, mask, frame_options, self.speed * interval_s)
        if timestamp_s is not None:
            self._timestamp_s = float(timestamp_s)
        elif self._timestamp_s is not None:
            self._timestamp_s += interval_s
        return self._output

    def _next_output(
        self, img: ImageLike, mask: ArrayLike | None, options: ReadingOptions, interval_s: float
    ) -> Estimate:
        light, latest, output = self._filter, self._latest, self._output
        if light is None or latest is None or output is None:
            return self._start(self.estimator.resolve(img, **options), mask)
        # One odd frame must not stop a stream.
        options["check_pixels"] = False
        is_skipped = self.locked or self._skipped_frames + 1 < self.every
        # A frame that is not looked at is read only for a camera that it may bring.
        if not is_skipped or (isinstance(img, Frame) and img.camera not in (None, latest.camera)):
            frame = self.estimator.resolve(img, **options)
            camera = camera_of(frame)
            is_same_kind = latest.reading is not None and latest.reading.encoding == frame.encoding
            if not is_same_kind or (camera is None) != (latest.camera is None):
                return output if self.locked else self._start(frame, mask)
            if camera is not None and latest.camera is not None and camera != latest.camera:
                light.carry_over(latest.camera.matrix_to(camera))
                self._latest, output = latest.for_camera(camera), output.for_camera(camera)
            if not is_skipped:
                self._follow(light, frame, mask, interval_s)
        if self.locked:
            return output
        self._skipped_frames = self._skipped_frames + 1 if is_skipped else 0
        light.advance(interval_s)
        return self._result(light, self._latest or latest)

    def _start(self, frame: ResolvedFrame, mask: ArrayLike | None) -> Estimate:
        estimate = self._estimate(frame, mask)
        self._filter, self._skipped_frames = None, 0
        if estimate.fallback:
            return self.unfiltered or estimate
        self._filter = LightFilter(glance_at(frame, mask), _light_of(estimate), estimate.expected_error_deg)
        return self._result(self._filter, estimate)

    def _follow(self, light: LightFilter, frame: ResolvedFrame, mask: ArrayLike | None, interval_s: float) -> None:
        look = light.look(glance_at(frame, mask))
        if not light.is_estimate_due(look, interval_s):
            light.take(look)
        elif (estimate := self._estimate(frame, mask)).fallback:
            light.hold()
        else:
            light.take_with_estimate(look, _light_of(estimate), estimate.expected_error_deg, interval_s)

    def _estimate(self, frame: ResolvedFrame, mask: ArrayLike | None) -> Estimate:
        """The filter follows the light itself. The controls act on its output, so that measured changes obey them."""
        estimator = self.estimator
        if estimator.controls.names:
            estimator = copy.copy(estimator)
            estimator.controls = Controls()
        self._latest, self._was_estimated = estimator(frame, mask=mask), True
        return self._latest

    def _result(self, light: LightFilter, latest: Estimate) -> Estimate:
        shown = light.output, latest, self.estimator.controls, id(self._shading)
        if self._output is not None and shown == self._shown:
            return self._output
        rgb = to_rgb(light.output)
        if _is_photograph(latest):
            rgb = tone.mid_grey_like(tone.with_shoulder(tone.MID_GREY * rgb))
        self._shown = shown
        # The result is also handed to the corrections of later frames, which must not be refused either.
        reading = latest.reading and replace(latest.reading, shading=self._shading, check_pixels=False)
        return replace(latest, rgb=self._controlled(rgb, latest), reading=reading)

    def _controlled(self, rgb: np.ndarray, latest: Estimate) -> np.ndarray:
        controls = self.estimator.controls
        return controls.apply(rgb, latest.camera) if controls.kelvin is None else controls.manual_light(latest.camera)

    def _interval_to(self, timestamp_s: float | None) -> float:
        if timestamp_s is None:
            return FRAME_INTERVAL_S
        if not isinstance(timestamp_s, Real) or not math.isfinite(timestamp_s):
            raise CCError(f"A timestamp is a finite number of seconds. Received: timestamp_s={timestamp_s!r}.")
        interval_s = FRAME_INTERVAL_S if self._timestamp_s is None else float(timestamp_s) - self._timestamp_s
        if not 0 <= interval_s <= LONGEST_INTERVAL_S:
            raise CCError(
                f"Timestamps are in seconds and never fall. Received: timestamp_s={timestamp_s} after "
                f"{self._timestamp_s}. Divide nanoseconds by 1e9, or call reset() for a new stream."
            )
        return interval_s


def _is_photograph(estimate: Estimate) -> bool:
    return estimate.reading is not None and estimate.reading.encoding == "srgb"


def _light_of(estimate: Estimate) -> complex:
    """In a photograph, a change of light scales all cells alike only once the tone curve's shoulder is undone."""
    rgb: np.ndarray = estimate.rgb
    return to_chroma(tone.without_shoulder(tone.mid_grey(rgb)) if _is_photograph(estimate) else rgb)
