"""Whether a DNG's pixels were white-balanced before they were stored. Only its tags and the caller decide that.

The specification has AnalogBalance state such gains, but some files show them only by an as-shot light that is far
less green than any that their sensor sees.
"""

from dataclasses import replace

import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.cameras.sources.dng_tags import DngTags
from cc_sdk.cameras.sources.raw_calibration import is_written_by_libcamera
from cc_sdk.frames.frame import Frame

# The shot's own gains are lost. Those of this light are the least far from all usual ones.
_MIDDLE_KELVIN = 5000
# A profile whose white is no greener than this has the gains in it already.
_LEAST_GREENNESS = 0.15


def settle_balance(frame: Frame, tags: DngTags, balanced: bool | None) -> Frame:
    """The frame with `balance` if the caller says so, or with `may_be_balanced` if only its tags suggest it."""
    if frame.balance is not None or not (_may_be_measured(frame, tags) if balanced is None else balanced):
        return frame
    white = REFERENCE_DAYLIGHT if frame.camera is None else frame.camera.white_at(_MIDDLE_KELVIN)
    if _greenness(white) < _LEAST_GREENNESS:
        return frame
    if balanced:
        balance = white[1] / white
        return replace(frame, balance=balance, camera=frame.camera and with_balance(frame.camera, balance))
    is_nearer_to_neutral = _greenness(tags.numbers("AsShotNeutral")) < _greenness(white) / 2
    return replace(frame, may_be_balanced=True) if is_nearer_to_neutral else frame


def _may_be_measured(frame: Frame, tags: DngTags) -> bool:
    """Whether AsShotNeutral says anything about the pixels.

    Programs that wrap a sensor's mosaic write (1, 1, 1) for want of an estimate. Adobe's converter means it: Nikon's
    multiple exposures, for one, come out balanced with that value.
    """
    neutral = tags.numbers("AsShotNeutral", 0)
    if neutral.shape != (3,) or not (neutral > 0).all() or is_written_by_libcamera(tags):
        return False
    return bool(np.ptp(neutral)) or frame.cfa is None or "adobe" in str(tags.value("Software")).lower()


def _greenness(rgb: np.ndarray) -> float:
    """It hardly depends on a light's temperature, which moves red and blue against each other."""
    red, green, blue = np.log(rgb)
    return float(green - (red + blue) / 2)
