"""The result of an estimate."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera, CameraLike
from cc_sdk.errors import CCError
from cc_sdk.estimation import isp
from cc_sdk.estimation.caches import cached_camera
from cc_sdk.estimation.controls import CHANNEL_FLOOR, Controls, calibrated, floored
from cc_sdk.forking import cached_property
from cc_sdk.frames import Reading

MANUAL = "manual"
"""The `model` of a light that was set by hand."""


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The colour of the light. `np.asarray(estimate)` is `rgb`.

    The four methods that give a sensor's gains refuse an estimate from a finished photograph.

    Examples:
        >>> import cc_sdk
        >>> estimate = cc_sdk.estimate_illuminant([[[200.0, 400.0, 100.0]]], model="gray_world", encoding="linear")
        >>> estimate.gains.round(2).tolist()
        [2.0, 1.0, 4.0]
    """

    rgb: np.ndarray
    """The (3,) colour of the light, of unit length.

    For raw data it is in the camera's linear RGB. For a photograph it is the colour of a mid grey in linear sRGB, and
    for undescribed pixels that of a white surface in their own values.
    """
    model: str
    """The name of the weights or method that was used."""
    camera: Camera | None = None
    """The profile that was used, if any."""
    expected_error_deg: float | None = None
    """The error that the model predicts for this estimate, in degrees; None for a model that predicts none."""
    fallback: str | None = None
    """None, or why the frame gave no usable signal. `rgb` is then daylight for raw data, and otherwise neutral."""
    reading: Reading | None = None
    """The image's encoding, channel order and shading, which `apply_von_kries` and `render` take as their defaults."""

    def __post_init__(self) -> None:
        rgb = checked_illuminant(self.rgb)
        rgb.flags.writeable = False
        object.__setattr__(self, "rgb", rgb)

    @classmethod
    def from_temperature(cls, kelvin: float, camera: CameraLike | None = None, duv: float = 0.0) -> Self:
        """Manual white balance: the light that has this `cct_kelvin` and `duv`, as `camera` sees it.

        `kelvin` is from 1500 to 25000, and `duv` within 0.05 of zero; daylight has 0.0032. A light so warm and green
        that it would have no blue is refused.

        Examples:
            >>> import cc_sdk
            >>> round(cc_sdk.Estimate.from_temperature(3200, camera="sony_imx135").cct_kelvin, -1)
            3200.0
        """
        profile = None if camera is None else cached_camera(camera)
        return cls(Controls(kelvin=kelvin, duv=duv).manual_light(profile), MANUAL, profile)

    def for_camera(self, other: CameraLike) -> Self:
        """The same light as another camera sees it, for a phone's other lens or a second camera on the same scene.

        Examples:
            >>> import cc_sdk
            >>> estimate = cc_sdk.Estimate.from_temperature(3200, camera="sony_imx135").for_camera("nikon_d810")
            >>> round(estimate.cct_kelvin, -2)
            3200.0
        """
        own = calibrated(self.camera, "a light for another camera")
        camera = calibrated(None if other is None else cached_camera(other), "a light for another camera")
        # A shading map belongs to the first camera's lens.
        reading = self.reading and replace(self.reading, shading=None)
        return replace(self, rgb=floored(own.matrix_to(camera) @ self.rgb), camera=camera, reading=reading)

    def __repr__(self) -> str:
        shown = {
            "rgb": tuple(self.rgb.round(4).tolist()),
            "gains": tuple(self.gains.round(3).tolist()),
            "cct_kelvin": self.cct_kelvin and round(self.cct_kelvin),
            "duv": self.duv and round(self.duv, 4),
            "expected_error_deg": self.expected_error_deg and round(self.expected_error_deg, 1),
            "fallback": self.fallback,
            "model": self.model,
            "camera": self.camera and self.camera.name,
            "encoding": self.reading and self.reading.encoding,
            "channel_order": "bgr" if self.reading and self.reading.channel_order == "bgr" else None,
        }
        return f"Estimate({', '.join(f'{name}={value!r}' for name, value in shown.items() if value is not None)})"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.rgb, dtype=dtype, copy=copy)

    @property
    def gains(self) -> np.ndarray:
        """(3,) the reciprocal of `rgb`, with green at 1."""
        return self.rgb[1] / self.rgb

    @property
    def cct_kelvin(self) -> float | None:
        """The correlated colour temperature; None without a camera, or for a light too far from white to have one."""
        return self._temperature[0]

    @property
    def duv(self) -> float | None:
        """The distance from the Planckian locus in CIE 1960 uv, positive towards green; None if `cct_kelvin` is."""
        return self._temperature[1]

    @cached_property
    def _temperature(self) -> tuple[float | None, float | None]:
        return (None, None) if self.camera is None else self.camera.temperature(self.rgb)

    @property
    def _sensor_light(self) -> ArrayLike:
        return isp.sensor_light(self.rgb, is_from_photograph=bool(self.reading and self.reading.encoding == "srgb"))

    def to_android(self) -> dict[str, Any]:
        """Camera2 capture-request values: the four gains and, with a camera, the colour transform."""
        return isp.to_android(self._sensor_light, self.camera)

    def to_libcamera(self) -> dict[str, Any]:
        """`AwbEnable` and `ColourGains`, as Picamera2's `set_controls` takes them.

        The ISP applies these gains after its own shading correction, and derives the temperature for its colour matrix
        from them. They do not include a tuning file's `sensitivity_r` and `sensitivity_b`.
        """
        return isp.to_libcamera(self._sensor_light)

    def to_as_shot_neutral(self) -> tuple[float, float, float]:
        """The DNG tag AsShotNeutral: the illuminant with green at 1."""
        return isp.to_as_shot_neutral(self._sensor_light)

    def to_rawpy_user_wb(self) -> list[float]:
        """The `user_wb` argument of rawpy's `postprocess`."""
        return isp.to_rawpy_user_wb(self._sensor_light)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {
            "rgb": self.rgb.tolist(),
            "gains": self.gains.tolist(),
            "cct_kelvin": self.cct_kelvin,
            "duv": self.duv,
            "expected_error_deg": self.expected_error_deg,
            "fallback": self.fallback,
            "model": self.model,
            "camera": None if self.camera is None else self.camera.name,
        }


def checked_illuminant(illuminant: ArrayLike) -> np.ndarray:
    """Three positive numbers, scaled to unit length. None stays under `CHANNEL_FLOOR` of the largest."""
    try:
        rgb = np.asarray(illuminant, dtype=np.float64).ravel()
    except (TypeError, ValueError):
        rgb = np.empty(0)
    channels = rgb.tolist() if rgb.size == 3 else [0.0]
    top = max(channels)
    if not all(0 < 1e-6 * top < each for each in channels):
        raise CCError(f"An illuminant is three finite numbers above zero, R, G, B. Received: {illuminant!r}.")
    # In plain Python, since NumPy's calls cost more than three numbers do.
    channels = [max(each / top, CHANNEL_FLOOR) for each in channels]
    return np.array(channels) / math.hypot(*channels)
