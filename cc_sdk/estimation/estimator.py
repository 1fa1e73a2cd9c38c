"""From a frame to an Estimate: chooses the model, makes its thumbnail and runs it."""

from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera, CameraLike
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.errors import CCError
from cc_sdk.estimation.caches import cached_camera
from cc_sdk.estimation.controls import Controls, Range, calibrated, floored
from cc_sdk.estimation.estimate import MANUAL, Estimate
from cc_sdk.estimation.model_choice import Model, camera_of, choose, is_same_sensor, model_for, sensor_of
from cc_sdk.files import PathLike
from cc_sdk.frames import Frame, ImageLike, Reading, ReadingOptions, ResolvedFrame, Thumbnail, make_thumbnail, resolve
from cc_sdk.frames.shading.maps import ShadingLike, checked_shading
from cc_sdk.modelfile import LoadedModel


class Estimator:
    """A model and a camera, loaded once. One instance may be shared between threads, or pickled.

    The keyword arguments are the controls. They need raw data and a camera, given here or carried by the frame.
    `mode` applies first, then `warmth`, then the ranges, so warmth can take a result out of a mode's range but never
    out of `kelvin_range`. Limiting the temperature leaves the tint as it is, and limiting the tint leaves the
    temperature, except that a very warm light cannot also be very green. A light inside all limits is not changed.
    A fallback obeys the controls too. `expected_error_deg` describes the model's answer before the controls.

    Args:
        model: As for `estimate_illuminant`.
        camera: As for `estimate_illuminant`.
        mode: One of libcamera's modes, such as "tungsten": the light is known to lie in its range of temperatures.
        kelvin_range: The lowest and highest `cct_kelvin` of the result, which also stays within 1500 to 25000. Equal
            ends fix the temperature and leave the tint automatic.
        duv_range: The lowest and highest `duv`, within 0.05 of zero. Positive is green.
        warmth: The share of a warm light's cast to leave in, from 0 to 1. The light moves that share of the way to D65,
            in 1 / kelvin. A cooler light is left alone.
        kelvin: Manual white balance: every frame gets the light of this temperature, as its camera sees it. It does not
            go with the other controls.
        duv: The tint for `kelvin`. The default is 0.

    Examples:
        >>> import cc_sdk
        >>> estimator = cc_sdk.Estimator(kelvin_range=(5000, 6500))
        >>> round(estimator("examples/sample.dng").cct_kelvin, -1)
        5000.0
    """

    def __init__(
        self,
        model: PathLike | None = None,
        camera: CameraLike | None = None,
        *,
        mode: str | None = None,
        kelvin_range: Range | None = None,
        duv_range: Range | None = None,
        warmth: float = 0.0,
        kelvin: float | None = None,
        duv: float | None = None,
    ) -> None:
        self.controls = Controls(mode, kelvin_range, duv_range, warmth, kelvin, duv)
        self._given_camera = None if camera is None else cached_camera(camera)
        self._choice = choose(model, self._given_camera)
        if self.controls.names and self._given_camera:
            calibrated(self._given_camera, " and ".join(self.controls.names))
        self.controls.mode_range(self._choice.camera)

    @property
    def network(self) -> LoadedModel | None:
        """The network, if it does not depend on the frame."""
        return self._choice.network

    @property
    def camera_problem(self) -> str | None:
        """The reason why the given camera's profile cannot be used, or None."""
        return self._given_camera.problem if self._given_camera else None

    def __reduce__(self) -> tuple[Any, tuple]:
        """For process pools: the other side loads its own interpreter."""
        return partial(type(self), **vars(self.controls)), (self._choice.model, self._given_camera)

    def __call__(
        self,
        img: ImageLike,
        black_level: ArrayLike | None = None,
        white_level: float | None = None,
        mask: ArrayLike | None = None,
        encoding: str | None = None,
        channel_order: str = "rgb",
        *,
        shading: ShadingLike = None,
        check_pixels: bool = True,
    ) -> Estimate:
        """Estimate the light. The options are those of `estimate_illuminant`."""
        shading = checked_shading(shading)
        frame = self.resolve(
            img,
            black_level=black_level,
            white_level=white_level,
            encoding=encoding,
            channel_order=channel_order,
            shading=shading,
            check_pixels=check_pixels,
        )
        camera, reading = camera_of(frame), Reading.of(frame, shading)
        if self.controls.kelvin is not None:
            return Estimate(self.controls.manual_light(camera), MANUAL, camera, reading=reading)
        model = model_for(self._choice, frame)
        thumbnail = make_thumbnail(frame, model.input_size, mask, keep_clipped=model.sees_clipped)
        rgb, expected_error_deg, fallback = _run(model, thumbnail, frame)
        rgb = self.controls.apply(floored(rgb), camera)
        return Estimate(rgb, model.name, camera, expected_error_deg, fallback, reading)

    def resolve(self, img: ImageLike, **options: Unpack[ReadingOptions]) -> ResolvedFrame:
        """Read an image as this estimator would, with any option of a call except `mask`.

        Pass the result to the estimator and then to the correction, and the image is opened, sampled and checked only
        once, as in `white_balance`. It is valid for one picture, so resolve a buffer again after it has been refilled.
        """
        choice = self._choice
        is_raw = choice.takes_raw_data or self._given_camera is not None
        given = None if choice.is_camera_baked else choice.camera
        frame = resolve(img, given, is_raw=is_raw, is_photograph=choice.takes_photographs, **options)
        if choice.camera is None:
            return frame
        if frame.encoding == "srgb":
            raise CCError(
                "A finished photograph is no longer in its camera's raw RGB, so a profile does not apply. "
                f"Received: camera={choice.camera.name}. Leave the camera out, or pass the raw file. If the pixels "
                "are linear after all, say so with encoding='linear' (--encoding)."
            )
        return _with_baked_camera(frame, choice.camera) if choice.is_camera_baked else frame


def _with_baked_camera(frame: ResolvedFrame, baked: Camera) -> ResolvedFrame:
    expected = baked if frame.balance is None else with_balance(baked, frame.balance)
    if frame.camera is not None and frame.camera is not baked and not is_same_sensor(expected, frame.camera):
        raise CCError(
            f"The model was exported for {baked.name}. Received: a frame from {frame.camera.name}. "
            "Export it again for that camera, or use a zoo name."
        )
    return resolve(frame, baked)


def _run(model: Model, thumbnail: Thumbnail, frame: Frame) -> tuple[np.ndarray, float | None, str | None]:
    """The light in the frame's own values, its expected error, and the reason for any fallback."""
    # Models know raw data, so white-balance gains that are in the pixels are taken out for them.
    balance = 1 if frame.balance is None else frame.balance
    if (fallback := thumbnail.fallback) is None:
        rgb, expected_error_deg = model.run(thumbnail.pixels if frame.balance is None else thumbnail.pixels / balance)
        if 0 < rgb.max() < np.inf:
            return rgb * balance, expected_error_deg, None
        fallback = "the model gave no colour for this frame"
    if frame.encoding != "linear" or frame.may_be_balanced:
        return np.ones(3), model.no_signal_error_deg, fallback
    return (sensor_of(frame) or model).daylight_white * balance, model.no_signal_error_deg, fallback


def estimate_illuminant(
    img: ImageLike,
    camera: CameraLike | None = None,
    model: PathLike | None = None,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    mask: ArrayLike | None = None,
    encoding: str | None = None,
    channel_order: str = "rgb",
    *,
    shading: ShadingLike = None,
    check_pixels: bool = True,
) -> Estimate:
    """Estimate the colour of the light in a frame. Recent models and cameras stay loaded between calls.

    Args:
        img: An (H, W, 3) array, a `Frame`, a Pillow image, a path, a file's bytes or an open file.
            The array may be an ISP's grid of mean colours, as small as 16 x 12.
        camera: A `Camera`, a built-in name, a profile or a calibration file. It overrides the camera that a file
            carries.
        model: A name from `cc-sdk models`, or an exported .tflite or .onnx file. By default it is chosen to suit the
            frame.
        black_level: The pixel value that means no light. It overrides the frame's.
        white_level: The value at which the sensor clips, black included. It overrides the frame's.
        mask: A boolean (H, W) array, True where a pixel may be used.
        encoding: "linear" for sensor data, or "srgb" for a finished photograph. By default 8-bit RGB is a photograph,
            and floats or 16-bit values with no camera and no black level are "undescribed": the estimate is then the
            colour of a white surface in their own values.
        channel_order: "bgr" for arrays from `cv2.imread`. The estimate is RGB either way.
        shading: Lens-shading gains, as `Frame` describes them. They override the frame's.
        check_pixels: False skips the checks that the pixels agree with the stated levels and layout.

    Raises:
        CCError: For a calibrated network with no camera, a finished photograph with a camera, `chromanet_srgb` on a raw
            frame, or an exported file with another camera than its own. A raw file's camera counts as another if its
            daylight white is over 3 degrees from that of the exported camera.

    Examples:
        >>> import cc_sdk
        >>> estimate = cc_sdk.estimate_illuminant("examples/sample.dng")  # Shot under tungsten light.
        >>> estimate.model, 2500 < estimate.cct_kelvin < 3500
        ('chromanet', True)
    """
    options = black_level, white_level, mask, encoding, channel_order
    return Estimator(model, camera)(img, *options, shading=shading, check_pixels=check_pixels)
