"""Taking out only a share of a cast."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import LightMap, checked_share
from cc_sdk.estimation.model_choice import camera_of
from cc_sdk.frames import Frame

NEUTRAL = np.ones(3)
_Light = TypeVar("_Light", bound=Estimate | LightMap)


def with_amount(light: _Light, amount: float, unchanged: np.ndarray = NEUTRAL) -> _Light:
    """The light that lies this share of the way from `unchanged` to `light`, by the logarithms of its channels."""
    if (amount := checked_share(amount, "amount")) == 1:
        return light
    rgb = unchanged * (light.rgb / unchanged) ** amount
    if isinstance(light, LightMap):
        return replace(light, rgb=rgb, estimate=with_amount(light.estimate, amount, unchanged))
    return replace(light, rgb=rgb)


def fixed_balance(frame: Frame) -> np.ndarray:
    """The light that leaves a picture its whole cast. With no gains raw data would be green, so they get daylight."""
    if frame.balance is not None or frame.may_be_balanced:
        return NEUTRAL
    if camera := camera_of(frame):
        return camera.daylight_white
    return NEUTRAL if frame.cfa is None else REFERENCE_DAYLIGHT
