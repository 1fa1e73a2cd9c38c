"""An illuminant in the forms that ISPs and raw converters take. `rgb` is the light's colour in raw camera RGB."""

from typing import Any

from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera
from cc_sdk.cameras.values import positive_colors

_ANDROID_TRANSFORM_MATRIX_MODE = 0
_ANDROID_DENOMINATOR = 10000


def to_as_shot_neutral(rgb: ArrayLike) -> tuple[float, float, float]:
    """DNG's `AsShotNeutral`, and Android's neutral colour point: the light's colour with green at 1."""
    red, green, blue = positive_colors(rgb, "illuminant").tolist()
    return red / green, 1.0, blue / green


def to_rawpy_user_wb(rgb: ArrayLike) -> list[float]:
    """`user_wb` for rawpy's `postprocess`: the gains of red, green, blue and the second green."""
    red, _, blue = to_as_shot_neutral(rgb)
    return [1 / red, 1.0, 1 / blue, 1.0]


def to_android(rgb: ArrayLike, camera: Camera | None = None) -> dict[str, Any]:
    """Camera2 capture request keys, as the ITS tools write them. They take effect with `android.control.awbMode` off.

    The gains are red, even green, odd green and blue, scaled so that the smallest is 1, since devices may clip gains
    under 1. The transform is nine rationals in reading order, and needs a camera.
    """
    red, _, blue, _ = to_rawpy_user_wb(rgb)
    request: dict[str, Any] = {
        "android.colorCorrection.mode": _ANDROID_TRANSFORM_MATRIX_MODE,
        "android.colorCorrection.gains": [gain / min(red, 1, blue) for gain in (red, 1, 1, blue)],
    }
    if camera is not None:
        rows = (camera.camera_to_srgb(rgb) * _ANDROID_DENOMINATOR).round().astype(int)
        # Rounding must not tint greys.
        rows[range(3), range(3)] += _ANDROID_DENOMINATOR - rows.sum(axis=1)
        request["android.colorCorrection.transform"] = [
            {"numerator": numerator, "denominator": _ANDROID_DENOMINATOR} for numerator in rows.ravel().tolist()
        ]
    return request


def to_libcamera(rgb: ArrayLike, camera: Camera | None = None) -> dict[str, Any]:
    """libcamera controls, for Picamera2's `set_controls`: `ColourGains`, and `ColourTemperature` where there is one."""
    red, _, blue, _ = to_rawpy_user_wb(rgb)
    controls: dict[str, Any] = {"AwbEnable": False, "ColourGains": (red, blue)}
    if camera is not None and (kelvin := camera.temperature(rgb)[0]) is not None:
        controls["ColourTemperature"] = round(kelvin)
    return controls
