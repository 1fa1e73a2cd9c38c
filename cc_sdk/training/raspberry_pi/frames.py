"""The labelled frames of raspberrypi/awb_nn, taken back to the sensors' own colours."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cc_sdk.cameras import Tuning
from cc_sdk.cameras.shading_tables import zones_of
from cc_sdk.errors import CCError
from cc_sdk.targets.libcamera import PiTuning, stock_tunings

FILES = {"pisp": "zones.npz", "vc4": "zones_vc4.npz"}
"""By ISP: that of the Raspberry Pi 5, and that of earlier models."""
_WHITE = 65535


@dataclass(frozen=True, eq=False)
class SensorFrames:
    """One sensor's frames, for one ISP."""

    isp: str
    sensor: str
    tuning: PiTuning
    stored: np.ndarray
    """(N, H, W, 3) zones as Raspberry Pi's tools rendered them, clipped to 0..1."""
    kelvin: np.ndarray
    """The labels. A light beyond the curve's end has the temperature of that end."""
    lux: np.ndarray
    search_kelvin: np.ndarray
    """What libcamera's Bayesian search answered at capture."""

    @property
    def raw(self) -> np.ndarray:
        """The zones in the sensor's RGB, with 0 where they are clipped at white."""
        is_unclipped = self.stored.max(axis=-1, keepdims=True) < 1
        return self.stored @ np.linalg.inv(camera_to_stored(self.tuning)).T * is_unclipped


def camera_to_stored(tuning: PiTuning) -> np.ndarray:
    """How Raspberry Pi's tools render. They divide raw RGB by the file's sensitivities, where libcamera multiplies."""
    return tuning.camera_to_zone / tuning.colors.sensitivity**2


def stock_tuning(name: str) -> PiTuning:
    """The tuning with which the frames of a sensor such as "vc4/imx219" were rendered and labelled."""
    documents = stock_tunings()
    if name not in documents:
        raise CCError(f"Frames must come from one of {', '.join(documents)}. Received: {name}.")
    return PiTuning(name, Tuning.from_document(documents[name]), documents[name], zones_of(documents[name]["target"]))


def load_frames(folder: Path) -> list[SensorFrames]:
    """The frames in a folder like that of `cc-sdk data fetch raspberry_pi`."""
    parts = []
    for isp, name in FILES.items():
        try:
            with np.load(folder / name) as stored:
                sensors, zones = stored["sensor"], stored["zones"] / _WHITE
                columns = [zones, stored["true_kelvin"], stored["lux"], stored["camera_kelvin"]]
        except (OSError, ValueError, KeyError) as error:
            raise CCError(
                f"Raspberry Pi's frames are {' and '.join(FILES.values())}. Received: {folder} ({error}). "
                "Run: cc-sdk data fetch raspberry_pi"
            ) from error
        for sensor in np.unique(sensors).tolist():
            tuning = stock_tuning(f"{isp}/{sensor}")
            parts.append(SensorFrames(isp, sensor, tuning, *(column[sensors == sensor] for column in columns)))
    return parts
