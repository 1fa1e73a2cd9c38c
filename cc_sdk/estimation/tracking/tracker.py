"""White balance for video: steady under one light, quick to follow another."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any

from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.tracking.light_filter import FASTEST_SPEED, FRAME_INTERVAL_S, LONGEST_INTERVAL_S, LightFilter
from cc_sdk.frames import ImageLike
from cc_sdk.frames.mipi import require_positive_integers
from cc_sdk.frames.resolving import may_be_guessed


class Tracker:
    """Filters an `Estimator`'s results over one stream of frames, weighted by their expected error.

    The output keeps to the estimator's controls. It starts afresh if the model or the frame's camera changes. Only the
    first frame's pixels are checked, and its encoding holds for the stream.

    Args:
        estimator: What estimates each frame.
        every: Estimate only each n-th frame. The output still moves smoothly on all of them.
        speed: 2 settles twice as fast, and is less steady. It is above 0 and up to 100, and may be set in mid-stream.
            It is a factor, where a tuning file's `speed` is a share per frame.

    Attributes:
        locked: Whether the output is frozen.
        unfiltered: The estimator's own result for the last frame; None if that was not estimated.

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
        if not callable(estimator):
            raise CCError(f"A Tracker takes an Estimator, such as Estimator(camera=...). Received: {estimator!r}.")
        require_positive_integers(every=every)
        self.estimator, self.every, self.speed = estimator, every, speed
        self._is_mid_stream = False
        self.reset()

    @property
    def speed(self) -> float:
        """Divides all of the filter's times."""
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

        It is also False while the output is over a degree from the recent estimates. False is Camera2's `SEARCHING`.
        """
        return self._filter is not None and (self.locked or self._filter.converged)

    def reset(self) -> None:
        """Forget the light, the clock and any lock: the next frame with signal is followed at once."""
        self.locked = False
        self._guessed_encoding: str | None = None
        self.unfiltered: Estimate | None = None
        self._filter: LightFilter | None = None
        self._output: Estimate | None = None
        self._timestamp_s: float | None = None
        self._skipped_frames, self._skipped_s = 0, 0.0

    def lock(self) -> None:
        """Freeze the output, colour temperature included. Before any signal, the first estimate is frozen."""
        self.locked = True

    def unlock(self) -> None:
        """Let the output follow the light again."""
        self.locked = False

    def update(self, img: ImageLike, timestamp_s: float | None = None, **frame_options: Any) -> Estimate:
        """The filtered estimate, with the latest frame's `expected_error_deg`. `frame_options` are the Estimator's.

        Timestamps never fall; without them, calls are 1/30 s apart. A frame with no usable signal gives the last light
        again, or daylight before the first, with `fallback` set.
        """
        interval_s = self._interval_to(timestamp_s)
        self.unfiltered = None
        if self._output is None or self._filter is None:
            self.unfiltered = self._estimate(img, frame_options)
            self._output = self._start(self.unfiltered)
        elif not self.locked:
            self._output = self._follow(self._filter, self._output, img, self.speed * interval_s, frame_options)
        if timestamp_s is not None:
            self._timestamp_s = float(timestamp_s)
        elif self._timestamp_s is not None:
            self._timestamp_s += interval_s
        return self._output

    def _follow(
        self, light: LightFilter, latest: Estimate, img: ImageLike, interval_s: float, frame_options: dict[str, Any]
    ) -> Estimate:
        if self._skipped_frames + 1 < self.every:
            self._skipped_frames += 1
            self._skipped_s += interval_s
        else:
            previous, latest = latest, self._estimate(img, frame_options)
            self.unfiltered = latest
            since_estimate_s, self._skipped_frames, self._skipped_s = self._skipped_s + interval_s, 0, 0.0
            if (latest.model, latest.camera) != (previous.model, previous.camera):
                return self._start(latest)
            if latest.fallback is None:
                light.observe(latest.rgb, latest.expected_error_deg, since_estimate_s)
        if latest.fallback is None:
            light.advance(interval_s)
        controls = getattr(self.estimator, "controls", None)
        return replace(latest, rgb=controls.limit_tint(light.rgb, latest.camera) if controls else light.rgb)

    def _start(self, estimate: Estimate) -> Estimate:
        if estimate.fallback:
            self._filter = None
            return estimate
        self._filter = LightFilter(estimate.rgb, estimate.expected_error_deg, self.speed * FRAME_INTERVAL_S)
        return replace(estimate, rgb=self._filter.rgb)

    def _estimate(self, img: ImageLike, frame_options: dict[str, Any]) -> Estimate:
        if self._is_mid_stream:
            frame_options["check_pixels"] = False
        # One odd frame must not change how a stream is read, or stop it.
        is_guessed = frame_options.get("encoding") is None and may_be_guessed(img)
        if is_guessed:
            frame_options["encoding"] = self._guessed_encoding
        estimate = self.estimator(img, **frame_options)
        if is_guessed and estimate.reading and not estimate.fallback:
            self._guessed_encoding = estimate.reading.encoding
        self._is_mid_stream = True
        # A locked or skipping Tracker hands this estimate to the corrections of later frames too.
        return replace(estimate, reading=estimate.reading and replace(estimate.reading, check_pixels=False))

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
