"""The arithmetic of `Tracker`: a Kalman filter whose clock is the view. export/src/tracker.c mirrors it.

Each glance is compared with a key glance. A change of light that they show moves the filter by exactly that much. The
network's error stays the same for as long as the view does, so its estimates count only as far as the view is new. A
new view is also the only place where the light can have changed unseen, so the variance grows with it too.

A light is a complex number, log(R / G) + i log(B / G). Variances are in square degrees.
"""

import math
from typing import NamedTuple

import numpy as np

from cc_sdk.estimation.controls import CHANNEL_FLOOR
from cc_sdk.estimation.tracking.glance import Glance, compare

FRAME_INTERVAL_S = 1 / 30
LONGEST_INTERVAL_S = 1e6
FASTEST_SPEED = 100.0

# A shift in chroma is a change of light if it is over this share of its scatter, which grows with the change of
# texture, since a moving view shifts all cells somewhat alike. From LIGHT_TEXTURE on, no change is measured.
LIGHT_SCATTERS, SCATTERS_PER_TEXTURE, LIGHT_TEXTURE = 0.25, 3.5, 0.4
# A view with no texture to compare, such as a plain wall, is the same while its chroma stays this close.
SAME_CHROMA = 0.05
# Novelty is counted in views. A change of texture of NEW_VIEW is one, and at half of that the key is renewed. The
# high power keeps shake and noise from adding up to a new view.
NEW_VIEW, NOVELTY_POWER, MOST_NOVELTY = 0.5, 6, 2.0
# Chroma that changes unevenly, as under a second lamp, counts like this many times as much change of texture.
SCATTER_AS_TEXTURE = 2.0
# The novelty of a unit change of light. It lets the network correct one that was measured wrongly.
LIGHT_NOVELTY = 0.12
# That of a change of camera: too little to see, but a stream whose camera changes on every frame still follows.
CAMERA_NOVELTY = 0.01
# The most that a view gains when its estimate is far surer than the filter, as after a misleading object has left.
SURER_NOVELTY = 0.5
# Estimates use up novelty with this time constant. One is due when it would use this much, or after this long.
SPENDING_S, DUE_NOVELTY, DUE_S = 0.25, 0.1, 0.99
# Errors on views of one place are alike, so a view's estimates count as this much of an independent one.
VIEW_WEIGHT = 0.4
# The variance that a view adds under one light. An estimate whose squared distance is over SURPRISE times what is
# expected shows another light. SURPRISE_GAIN times the excess is then added too, and fades over one view.
VIEW_VARIANCE, SURPRISE, SURPRISE_GAIN = 0.5, 3.0, 2.0
# An estimate this unsure, as under a saturated stage light, counts as no signal once a surer light is known.
DOUBTFUL_DEG = 15.0
USUAL_ERROR_DEG, LEAST_ERROR_DEG, MOST_ERROR_DEG = 2.0, 0.5, 180.0
# The output's time constant. It has converged this close to the light, unless estimates are moving that by more.
GLIDE_S, ARRIVED_DEG = 0.025, 0.3
# That of a correction by the last estimate of a view. Nothing in the picture moves with it, so it would show as a jump.
EASING_S = 0.3
# The output stops moving altogether this close to the light.
AT_REST = 1e-4


class Look(NamedTuple):
    """A glance, and what the filter would make of it."""

    glance: Glance
    shift: complex
    """The change of light that has not been followed yet."""
    novelty: float
    """What the filter would then have left to use up."""
    renews_key: bool
    scatter: float = 0.0


class LightFilter:
    """`output` is the filtered light. A frame goes to `look`, then to `take` or `hold`. Then time goes to `advance`."""

    def __init__(self, glance: Glance, light: complex, expected_error_deg: float | None) -> None:
        self.output = self._light = light
        self._key: Glance | None = glance
        self._followed = self._withheld = 0j
        # The first frame is as new as a cut.
        spent = MOST_NOVELTY * _share(FRAME_INTERVAL_S, SPENDING_S)
        self._novelty = MOST_NOVELTY - spent
        self._variance = _error_deg(expected_error_deg) ** 2 / (VIEW_WEIGHT * spent)
        self._is_sure = _error_deg(expected_error_deg) < DOUBTFUL_DEG
        self._surprise = self._last_step_deg = self._since_estimate_s = 0.0
        self._is_holding = False

    @property
    def converged(self) -> bool:
        return max(_distance_deg(self.output - self._light), self._last_step_deg) <= ARRIVED_DEG

    def look(self, glance: Glance) -> Look:
        """Changes nothing, since an estimate may yet find that the frame has no signal."""
        if self._key is None:
            return Look(glance, 0j, min(self._novelty + CAMERA_NOVELTY, MOST_NOVELTY), renews_key=True)
        change = compare(self._key, glance)
        # The key outlasts changes of light, so that the errors of measuring them do not add up.
        shift = change.shift - self._followed
        if change.texture >= LIGHT_TEXTURE and abs(shift) + change.scatter < SAME_CHROMA:
            return Look(glance, 0j, self._novelty, renews_key=False)
        least = (LIGHT_SCATTERS + SCATTERS_PER_TEXTURE * change.texture) * change.scatter
        if change.texture >= LIGHT_TEXTURE or abs(shift) <= least:
            shift = 0j
        views = max(change.texture, SCATTER_AS_TEXTURE * change.scatter) / NEW_VIEW
        renews_key = views >= 0.5
        novelty = self._novelty + LIGHT_NOVELTY * abs(shift) + renews_key * views**NOVELTY_POWER
        return Look(glance, shift, min(novelty, MOST_NOVELTY), renews_key, change.scatter)

    def is_estimate_due(self, look: Look, interval_s: float) -> bool:
        waited_s = self._since_estimate_s + interval_s
        return self._is_holding or waited_s > DUE_S or look.novelty * _share(waited_s, SPENDING_S) > DUE_NOVELTY

    def take(self, look: Look) -> None:
        """Follow what the glance shows."""
        self._light += look.shift
        self._followed += look.shift
        self._novelty, self._is_holding = look.novelty, False
        if look.renews_key:
            # Any error in the changes that were measured against the old key now stays, for estimates to correct.
            self._variance += _distance_deg(look.scatter if self._followed else 0) ** 2
            self._key, self._followed = look.glance, 0j

    def take_with_estimate(
        self, look: Look, light: complex, expected_error_deg: float | None, interval_s: float
    ) -> None:
        """`take`, and then correct the result with the network's estimate for the same frame."""
        error_deg = _error_deg(expected_error_deg)
        if self._is_sure and error_deg >= DOUBTFUL_DEG:
            self.hold()
            return
        self._is_sure |= error_deg < DOUBTFUL_DEG
        self.take(look)
        self._novelty = max(self._novelty, SURER_NOVELTY - error_deg**2 / (VIEW_WEIGHT * self._variance))
        spent = self._novelty * _share(self._since_estimate_s + interval_s, SPENDING_S)
        # A remainder would wait for the next estimate, and let that take in whatever has entered the view by then.
        if self._novelty - spent < 2 * DUE_NOVELTY:
            spent = self._novelty
        self._novelty -= spent
        # `advance` follows, and brings this to 0.
        self._since_estimate_s = -interval_s
        distance_deg = _distance_deg(light - self._light)
        excess = distance_deg**2 - SURPRISE * (self._variance + error_deg**2)
        self._surprise = max(self._surprise * math.exp(-spent), SURPRISE_GAIN * excess)
        self._variance += spent * (VIEW_VARIANCE + self._surprise)
        weight = self._variance * VIEW_WEIGHT * spent
        gain = weight / (weight + error_deg**2)
        step, is_last = gain * (light - self._light), self._novelty == 0
        self._light += step
        self._withheld += is_last * step
        self._variance *= 1 - gain
        self._last_step_deg = 0 if is_last else gain * distance_deg

    def hold(self) -> None:
        """For a frame with no signal: nothing moves until one has some."""
        self._is_holding = True

    def advance(self, interval_s: float) -> None:
        """Move the output on by one frame."""
        if self._is_holding:
            return
        self._since_estimate_s += interval_s
        if abs(self._light - self.output) > AT_REST:
            self._withheld *= math.exp(-interval_s / EASING_S)
            self.output += _share(interval_s, GLIDE_S) * (self._light - self._withheld - self.output)

    def carry_over(self, matrix: np.ndarray) -> None:
        """To a camera that sees `matrix @ rgb`. The next glance becomes the key."""
        self.output, self._light = (to_chroma(matrix @ to_rgb(each)) for each in (self.output, self._light))
        self._key = None


def to_chroma(rgb: np.ndarray) -> complex:
    """A light as the filter holds it."""
    channels = rgb.tolist()
    red, green, blue = (max(each, CHANNEL_FLOOR * max(channels)) for each in channels)
    return complex(math.log(red / green), math.log(blue / green))


def to_rgb(light: complex) -> np.ndarray:
    """The inverse of `to_chroma`, with the largest channel at 1."""
    top = max(light.real, 0, light.imag)
    return np.array([max(math.exp(each - top), CHANNEL_FLOOR) for each in (light.real, 0, light.imag)])


def _distance_deg(difference: complex) -> float:
    """The angle by which gains that are wrong by this much tint a grey, while it is small."""
    red, blue = difference.real, difference.imag
    return math.degrees(math.sqrt(2 * (red * red - red * blue + blue * blue)) / 3)


def _share(interval_s: float, time_constant_s: float) -> float:
    return -math.expm1(-interval_s / time_constant_s)


def _error_deg(expected_error_deg: float | None) -> float:
    # 0 is how the C library is told that a model has none.
    error_deg = USUAL_ERROR_DEG if expected_error_deg is None or expected_error_deg <= 0 else expected_error_deg
    # In this order, a NaN from a user's own network counts as the most.
    return max(min(MOST_ERROR_DEG, error_deg), LEAST_ERROR_DEG)
