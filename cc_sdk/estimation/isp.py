"""An illuminant in the forms that ISPs and raw converters take. `rgb` is the light's colour in raw camera RGB."""

from typing import Any

from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera
from cc_sdk.cameras.values import positive_colors
from cc_sdk.errors import CCError

_ANDROID_TRANSFORM_MATRIX_MODE = 0
_ANDROID_DENOMINATOR = 10000


def sensor_light(rgb: ArrayLike, *, is_from_photograph: bool) -> ArrayLike:
    """`rgb`, if it is a light as a sensor saw it. Every form below needs one."""
    if is_from_photograph:
        raise CCError(
            "The cast left in a finished photograph is not the light that its sensor saw, so it gives no gains for raw "
            "data. Estimate from the raw frame, or correct the photograph itself with apply_von_kries."
        )
    return rgb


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


def to_libcamera(rgb: ArrayLike) -> dict[str, Any]:
    """libcamera controls, for Picamera2's `set_controls`.

    The ISP applies `ColourGains` as they are, after its lens shading and with no `sensitivity_r/b`, and takes the
    temperature for its matrix and tables from them. `ColourTemperature` would replace them with gains from `ct_curve`.
    """
    red, _, blue, _ = to_rawpy_user_wb(rgb)
    return {"AwbEnable": False, "ColourGains": (red, blue)}
