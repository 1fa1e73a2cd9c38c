"""The arithmetic of `Tracker`. export/src/tracker.c mirrors it."""

import math
from dataclasses import dataclass

import numpy as np

from cc_sdk.color import angle_deg

FRAME_INTERVAL_S = 1 / 30
LONGEST_INTERVAL_S = 1e6
FASTEST_SPEED = 100.0

# Time constants: of the average under one light, of the output's glide towards it, and of the usual step's average.
STEADY_S, GLIDE_S, JITTER_S = 8.0, 0.1, 0.5
# Under one light, a glide over less than this slows in proportion, down to this share of its pace. That hides noise.
SMALL_GLIDE_DEG, LEAST_PACE = 0.4, 0.15
# A new light is a run of estimates that lasts this long, and that scatters by at most this share of its distance.
CONFIRM_S, SCATTER = 0.44, 0.35
# The distance it needs after a jump, and where estimates crept there, as they also do when only the view changes.
JUMP_DEG, CREEP_DEG = 0.8, 4.0
# A jump is this many usual steps. After one, or a new light, the short distance holds until this much calm has passed.
JUMP_JITTERS, ALERT_S = 4.0, 0.51
# A run with less than this share of the usual weight takes longer to confirm, in proportion.
JUMP_TRUST, CREEP_TRUST = 0.15, 1.0
# Unless it lies this many of its own expected errors away, which leaves no doubt that the old light is gone.
SURE_ERRORS = 3.0
# A fade ends and a changing view goes on. Estimates are at rest once their recent average has stayed this close to
# their mean (or within a usual step) for this long, and the light is then drawn to within NEAR_DEG of that mean.
REST_DEG, REST_S, NEAR_DEG = 0.25, 1.29, 0.4
# The time constants of those two averages.
RECENT_S, REST_MEAN_S = 0.1, 0.5
# An estimate this unsure, as under a saturated stage light, says nothing once a surer light is known.
DOUBTFUL_DEG = 15.0
# Converged: the output is this close to where it is heading, and to the recent estimates.
ARRIVED_DEG, AGREEING_DEG = 0.3, 1.0
USUAL_ERROR_DEG, LEAST_ERROR_DEG, MOST_ERROR_DEG = 2.0, 0.5, 180.0


@dataclass
class _Average:
    """A weighted mean that starts as the plain mean, so that it has no lag, and forgets after `CONFIRM_S`."""

    rgb: np.ndarray
    weight: float = 0.0
    age_s: float = 0.0

    def add(self, rgb: np.ndarray, weight: float, interval_s: float, memory_s: float = STEADY_S) -> None:
        self.age_s += interval_s
        share = interval_s / self.age_s if self.age_s < CONFIRM_S + interval_s else _share(interval_s, memory_s)
        self.weight += share * (weight - self.weight)
        self.rgb = self.rgb + share * weight / self.weight * (rgb - self.rgb)

    def trusted_s(self, trusted_weight: float) -> float:
        return self.age_s * min(1, self.weight / trusted_weight)


class LightFilter:
    """Filters a stream of unit-length estimates. `rgb` is the output. A tracker's speed scales all its intervals."""

    def __init__(self, rgb: np.ndarray, expected_error_deg: float | None, interval_s: float) -> None:
        self.rgb = self._previous = self._recent = rgb
        self._steady = _Average(rgb, _weight(expected_error_deg), interval_s)
        self._run, self._rest = _Average(rgb), _Average(rgb)
        self._jitter_deg = self._alert_s = 0.0

    @property
    def converged(self) -> bool:
        return bool((angle_deg(self.rgb, [self._steady.rgb, self._recent]) <= (ARRIVED_DEG, AGREEING_DEG)).all())

    def observe(self, rgb: np.ndarray, expected_error_deg: float | None, interval_s: float) -> None:
        """Take in an estimate made `interval_s` after the last."""
        if interval_s <= 0:
            return
        weight = _weight(expected_error_deg)
        if weight <= _weight(DOUBTFUL_DEG) < self._steady.weight:
            rgb, weight = self._steady.rgb, self._steady.weight
        self._follow_runs(rgb, weight, interval_s)
        self._follow_rest(rgb, weight, interval_s)

    def advance(self, interval_s: float) -> None:
        """Move the output on by one frame."""
        if not self._alert_s:
            interval_s *= min(max(float(angle_deg(self.rgb, self._steady.rgb)) / SMALL_GLIDE_DEG, LEAST_PACE), 1)
        self.rgb = self.rgb + _share(interval_s, GLIDE_S) * (self._steady.rgb - self.rgb)

    def _follow_runs(self, rgb: np.ndarray, weight: float, interval_s: float) -> None:
        step, distance, scatter = angle_deg(rgb, [self._previous, self._steady.rgb, self._run.rgb]).tolist()
        if step > max(JUMP_DEG, JUMP_JITTERS * self._jitter_deg, distance / 2):
            self._alert_s = ALERT_S
        elif distance <= JUMP_DEG:
            self._alert_s = max(self._alert_s - interval_s, 0)
        self._jitter_deg += _share(interval_s, JITTER_S) * (min(step, JUMP_DEG) - self._jitter_deg)
        self._previous = rgb

        self._steady.add(rgb, weight, interval_s)
        is_away = distance > (JUMP_DEG if self._alert_s else CREEP_DEG)
        if not is_away or scatter > max(SCATTER * distance, JUMP_JITTERS * self._jitter_deg / 2):
            self._run = _Average(rgb)
        if is_away:
            # On average a run starts halfway between two estimates.
            self._run.add(rgb, weight, interval_s if self._run.age_s else interval_s / 2)
            trusted_weight = (JUMP_TRUST if self._alert_s else CREEP_TRUST) * self._steady.weight
            if self._run.trusted_s(min(trusted_weight, (SURE_ERRORS / distance) ** 2)) >= CONFIRM_S:
                self._steady, self._run, self._alert_s = self._run, _Average(rgb), ALERT_S

    def _follow_rest(self, rgb: np.ndarray, weight: float, interval_s: float) -> None:
        self._recent = self._recent + _share(interval_s, RECENT_S) * (rgb - self._recent)
        if angle_deg(self._recent, self._rest.rgb) > max(REST_DEG, self._jitter_deg):
            self._rest = _Average(rgb)
        rest, steady = self._rest, self._steady
        rest.add(rgb, weight, interval_s, REST_MEAN_S)
        rested_s = rest.trusted_s(JUMP_TRUST * steady.weight) if self._alert_s else rest.age_s
        if rested_s >= REST_S and (distance := float(angle_deg(rest.rgb, steady.rgb))) > NEAR_DEG:
            steady.rgb = steady.rgb + _share(interval_s, GLIDE_S) * (1 - NEAR_DEG / distance) * (rest.rgb - steady.rgb)


def _share(interval_s: float, time_constant_s: float) -> float:
    return -math.expm1(-interval_s / time_constant_s)


def _weight(expected_error_deg: float | None) -> float:
    # 0 is how the C library is told that a model has none.
    error_deg = USUAL_ERROR_DEG if expected_error_deg is None or expected_error_deg <= 0 else expected_error_deg
    # In this order, a NaN from a user's own network counts as the most.
    return 1 / max(min(MOST_ERROR_DEG, error_deg), LEAST_ERROR_DEG) ** 2
