"""White balance for video: steady under one light, quick to follow another. export/src/tracker.c mirrors it."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.frames import ImageLike
from cc_sdk.frames.mipi import require_positive_integers
from cc_sdk.runtime.estimate import Estimate
from cc_sdk.runtime.estimator import Estimator

FRAME_INTERVAL_S = 1 / 30
_LONGEST_INTERVAL_S = 1e6

# Time constants: of the average under one light, of the output's glide towards it, and of the usual step's average.
_STEADY_S, _GLIDE_S, _JITTER_S = 8.0, 0.1, 0.5
# A new light is a run of estimates that lasts this long, and that scatters by at most this share of its distance.
_CONFIRM_S, _SCATTER = 0.44, 0.35
# The distance it needs after a jump, and where estimates crept there, as they also do when only the view changes.
_JUMP_DEG, _CREEP_DEG = 0.8, 4.0
# A jump is this many usual steps. After one, or a new light, the short distance holds until this much calm has passed.
_JUMP_JITTERS, _ALERT_S = 4.0, 0.51
# A run with less than this share of the usual weight takes longer to confirm, in proportion.
_JUMP_TRUST, _CREEP_TRUST = 0.15, 1.0
# Unless it lies this many of its own expected errors away, which leaves no doubt that the old light is gone.
_SURE_ERRORS = 3.0
_USUAL_ERROR_DEG, _LEAST_ERROR_DEG, _MOST_ERROR_DEG = 2.0, 0.5, 180.0


@dataclass
class _Average:
    """A weighted mean that starts as the plain mean, so that it has no lag, and turns slow after `_CONFIRM_S`."""

    rgb: np.ndarray
    weight: float = 0.0
    age_s: float = 0.0

    def add(self, rgb: np.ndarray, weight: float, interval_s: float) -> None:
        self.age_s += interval_s
        share = interval_s / self.age_s if self.age_s < _CONFIRM_S + interval_s else _share(interval_s, _STEADY_S)
        self.weight += share * (weight - self.weight)
        self.rgb = self.rgb + share * weight / self.weight * (rgb - self.rgb)


class LightFilter:
    """The arithmetic of `Tracker`, for a stream of unit-length estimates. `rgb` is the output."""

    def __init__(self, rgb: np.ndarray, expected_error_deg: float | None) -> None:
        self.rgb = self._previous = rgb
        self._steady, self._run = _Average(rgb, _weight(expected_error_deg), FRAME_INTERVAL_S), _Average(rgb)
        self._jitter_deg = self._alert_s = 0.0

    def observe(self, rgb: np.ndarray, expected_error_deg: float | None, interval_s: float) -> None:
        """Take in an estimate made `interval_s` after the last."""
        if interval_s <= 0:
            return
        step, distance, scatter = angle_deg(rgb, [self._previous, self._steady.rgb, self._run.rgb]).tolist()
        if step > max(_JUMP_DEG, _JUMP_JITTERS * self._jitter_deg, distance / 2):
            self._alert_s = _ALERT_S
        elif distance <= _JUMP_DEG:
            self._alert_s = max(self._alert_s - interval_s, 0)
        self._jitter_deg += _share(interval_s, _JITTER_S) * (min(step, _JUMP_DEG) - self._jitter_deg)
        self._previous = rgb

        weight = _weight(expected_error_deg)
        self._steady.add(rgb, weight, interval_s)
        is_away = distance > (_JUMP_DEG if self._alert_s else _CREEP_DEG)
        if not is_away or scatter > max(_SCATTER * distance, _JUMP_JITTERS * self._jitter_deg / 2):
            self._run = _Average(rgb)
        if is_away:
            # On average a run starts halfway between two estimates.
            self._run.add(rgb, weight, interval_s if self._run.age_s else interval_s / 2)
            trusted_weight = (_JUMP_TRUST if self._alert_s else _CREEP_TRUST) * self._steady.weight
            trusted_weight = min(trusted_weight, (_SURE_ERRORS / distance) ** 2)
            if self._run.age_s * min(1, self._run.weight / trusted_weight) >= _CONFIRM_S:
                self._steady, self._run, self._alert_s = self._run, _Average(rgb), _ALERT_S

    def advance(self, interval_s: float) -> None:
        """Move the output on by one frame."""
        self.rgb = self.rgb + _share(interval_s, _GLIDE_S) * (self._steady.rgb - self.rgb)


def _share(interval_s: float, time_constant_s: float) -> float:
    return -math.expm1(-interval_s / time_constant_s)


def _weight(expected_error_deg: float | None) -> float:
    # 0 is how the C library is told that a model has none.
    error_deg = _USUAL_ERROR_DEG if expected_error_deg is None or expected_error_deg <= 0 else expected_error_deg
    # In this order, a NaN from a user's own network counts as the most.
    return max(min(_MOST_ERROR_DEG, error_deg), _LEAST_ERROR_DEG) ** -2


class Tracker:
    """Filters an `Estimator`'s results over one stream of frames, weighted by their expected error.

    With `every=n` only each n-th frame is estimated; the output still moves smoothly on all of them.
    """

    def __init__(self, estimator: Estimator, every: int = 1) -> None:
        if not callable(estimator):
            raise CCError(f"A Tracker takes an Estimator, such as Estimator(camera=...). Received: {estimator!r}.")
        require_positive_integers(every=every)
        self.estimator, self.every = estimator, every
        self._is_mid_stream = False
        self.reset()

    def reset(self) -> None:
        """Forget the light, the clock and any lock: the next frame with signal is followed at once."""
        self.locked = False
        self._filter: LightFilter | None = None
        self._output: Estimate | None = None
        self._timestamp_s: float | None = None
        self._skipped_frames, self._skipped_s = 0, 0.0

    def lock(self) -> None:
        """Freeze the output. Before any frame with signal, the first such frame's estimate is frozen."""
        self.locked = True

    def unlock(self) -> None:
        self.locked = False

    def update(self, img: ImageLike, timestamp_s: float | None = None, **frame_options: Any) -> Estimate:
        """The filtered estimate. Without timestamps, calls are 1/30 s apart. `frame_options` are the Estimator's.

        A frame with no usable signal gives the last light again, with `fallback` set.
        """
        interval_s = self._interval_to(timestamp_s)
        if self._output is None or self._filter is None:
            self._output = self._start(self._estimate(img, frame_options))
        elif not self.locked:
            self._output = self._follow(self._filter, self._output, img, interval_s, frame_options)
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
            since_estimate_s, self._skipped_frames, self._skipped_s = self._skipped_s + interval_s, 0, 0.0
            if (latest.model, latest.camera) != (previous.model, previous.camera):
                return self._start(latest)
            if latest.fallback is None:
                light.observe(latest.rgb, latest.expected_error_deg, since_estimate_s)
        if latest.fallback is None:
            light.advance(interval_s)
        return replace(latest, rgb=light.rgb)

    def _start(self, estimate: Estimate) -> Estimate:
        self._filter = None if estimate.fallback else LightFilter(estimate.rgb, estimate.expected_error_deg)
        return estimate if self._filter is None else replace(estimate, rgb=self._filter.rgb)

    def _estimate(self, img: ImageLike, frame_options: dict[str, Any]) -> Estimate:
        if self._is_mid_stream:
            frame_options["check_pixels"] = False
        estimate = self.estimator(img, **frame_options)
        self._is_mid_stream = True
        # A locked or skipping Tracker hands this estimate to the corrections of later frames too.
        return replace(estimate, reading=estimate.reading and replace(estimate.reading, check_pixels=False))

    def _interval_to(self, timestamp_s: float | None) -> float:
        if timestamp_s is None:
            return FRAME_INTERVAL_S
        if not isinstance(timestamp_s, Real) or not math.isfinite(timestamp_s):
            raise CCError(f"A timestamp is a finite number of seconds. Received: timestamp_s={timestamp_s!r}.")
        interval_s = FRAME_INTERVAL_S if self._timestamp_s is None else float(timestamp_s) - self._timestamp_s
        if not 0 <= interval_s <= _LONGEST_INTERVAL_S:
            raise CCError(
                f"Timestamps are in seconds and never fall. Received: timestamp_s={timestamp_s} after "
                f"{self._timestamp_s}. Divide nanoseconds by 1e9, or call reset() for a new stream."
            )
        return interval_s
