"""From a frame to an Estimate: chooses the model, makes its thumbnail and runs it."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import REFERENCE_DAYLIGHT, Camera, CameraLike
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.estimation.caches import cached_camera, cached_model, cached_zoo_names
from cc_sdk.estimation.controls import Controls, Range, calibrated, floored
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.files import PathLike
from cc_sdk.frames import Frame, ImageLike, Reading, ResolvedFrame, make_thumbnail, resolve
from cc_sdk.frames.shading.maps import ShadingLike, checked_shading
from cc_sdk.modelfile import LoadedModel
from cc_sdk.modelfile.contract import NO_SIGNAL_ERROR_DEG
from cc_sdk.modelfile.zoo import choose_model
from cc_sdk.runtime import classical

# Profiles of one sensor, made by different routes, put daylight closer together than this.
_SAME_SENSOR_DEG = 3.0


class Estimator:
    """A model and a camera, loaded once. One instance may be shared between threads, or pickled.

    The last four arguments are the controls. They need raw data and a camera, given here or carried by the frame.
    `mode` applies first, then `warmth`, then the ranges, so warmth can take a result out of a mode's range but never
    out of `kelvin_range`. A limit on temperature keeps the tint and the reverse, except that a very warm light cannot
    also be very green. A light inside all limits is not touched. A fallback obeys the controls too, and
    `expected_error_deg` stays the model's forecast for its own answer.

    Args:
        model: As for `estimate_illuminant`.
        camera: Likewise.
        mode: One of libcamera's modes, such as "tungsten": the light is known to lie in its range of temperatures.
        kelvin_range: The lowest and highest `cct_kelvin` of the result, which also stays within 1500 to 25000. Equal
            ends fix the temperature and leave the tint automatic.
        duv_range: The lowest and highest `duv`, within 0.05 of zero. Positive is green.
        warmth: The share of a warm light's cast to leave in, from 0 to 1. The light moves that share of the way to D65,
            in 1 / kelvin. A cooler light is left alone.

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
    ) -> None:
        self.controls = Controls(mode, kelvin_range, duv_range, warmth)
        is_named = isinstance(model, str) and model.lower() in (*classical.METHODS, *cached_zoo_names())
        self.model = str(model).lower() if is_named else model
        self._given_camera = None if camera is None else cached_camera(camera)
        self.camera_problem = self._given_camera.problem if self._given_camera else None
        needs_no_camera = is_named and self.model in (choose_model(None, has_camera=False), *classical.METHODS)
        self.camera = None if self.camera_problem and (model is None or needs_no_camera) else self._given_camera
        self._method = classical.METHODS.get(str(self.model)) if is_named else None
        # Without a camera, a zoo model waits for one that a frame may carry.
        self._network: LoadedModel | None = None
        if self._method is None and (self.camera is not None or not (is_named or model is None)):
            self._network = cached_model(choose_model(self.model, has_camera=True), self.camera)
        self._baked_camera = self._network.camera if self._network and self.camera is None else None
        if self.controls.names and self._given_camera:
            calibrated(self._given_camera, " and ".join(self.controls.names))
        self.controls.mode_range(self.camera or self._baked_camera)

    @property
    def network(self) -> LoadedModel | None:
        """The network, if it is settled before any frame."""
        return self._network

    def __reduce__(self) -> tuple[Any, tuple]:
        """For process pools: the other side loads its own interpreter."""
        return partial(type(self), **vars(self.controls)), (self.model, self._given_camera)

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
        levels: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
        frame = self.resolve(img, **levels, channel_order=channel_order, shading=shading, check_pixels=check_pixels)
        # Models know raw data, so white-balance gains that are in the pixels are taken out for them.
        camera, balance = frame.camera, frame.balance
        if camera is not None and balance is not None:
            camera = with_balance(camera, np.ones(3))
        network = None if self._method else self._network_for(frame, camera)
        thumbnail = make_thumbnail(frame, network.input_size if network else classical.THUMBNAIL_SIZE, mask)
        pixels = thumbnail.pixels if balance is None else thumbnail.pixels / balance

        fallback, expected_error = thumbnail.fallback, None
        if fallback is None:
            if network:
                rgb, expected_error = network.run(pixels)
            elif self._method:
                rgb = self._method(pixels)
            if not 0 < rgb.max() < np.inf:
                fallback = "the model gave no colour for this frame"
        if fallback is not None:
            rgb = _daylight(frame, camera, network)
            expected_error = NO_SIGNAL_ERROR_DEG if network and network.predicts_error else None
        if balance is not None:
            rgb, camera = rgb * balance, frame.camera and with_balance(frame.camera, balance)
        return Estimate(
            rgb=self.controls.apply(floored(rgb), camera),
            model=network.record.model if network else str(self.model),
            camera=camera,
            expected_error_deg=expected_error,
            fallback=fallback,
            reading=Reading(str(frame.encoding), frame.channel_order, shading, frame.check_pixels),
        )

    def resolve(self, img: ImageLike, **options: Any) -> ResolvedFrame:
        """The frame as this estimator reads it, to be passed to it and on to the correction. `options` are a call's.

        The frame is then opened, sampled and checked only once, as in `white_balance`. The result holds for one
        picture, so resolve a buffer again after it has been refilled.
        """
        is_native = self._network is not None and self._network.record.space == "native"
        is_raw = bool(self._given_camera or self._baked_camera or is_native)
        frame = resolve(img, self.camera, is_raw=is_raw, **options)
        if frame.encoding == "srgb" and (given := self.camera or self._baked_camera):
            raise CCError(
                "A finished photograph is no longer in its camera's raw RGB, so a profile does not apply. "
                f"Received: camera={given.name}. Leave the camera out, or pass the raw file. If the pixels "
                "are linear after all, say so with encoding='linear' (--encoding)."
            )
        if self._baked_camera is None:
            return frame
        _refuse_other_sensor(self._baked_camera, frame)
        return resolve(frame, self._baked_camera)

    def _network_for(self, frame: Frame, camera: Camera | None) -> LoadedModel:
        model = choose_model(self.model, has_camera=camera is not None, is_photograph=frame.encoding == "srgb")
        network = self._network if self._network and camera is frame.camera else cached_model(model, camera)
        if network.record.space == "srgb" and (frame.cfa is not None or camera is not None):
            raise CCError(f"{network.record.model} is for finished photographs. Received: a raw frame.")
        return network


def _refuse_other_sensor(baked: Camera, frame: Frame) -> None:
    if (carried := frame.camera) is None or carried is baked:
        return
    expected = baked if frame.balance is None else with_balance(baked, frame.balance)
    if angle_deg(expected.daylight_white, carried.daylight_white) > _SAME_SENSOR_DEG:
        raise CCError(
            f"The model was exported for {baked.name}. Received: a frame from {carried.name}. "
            "Export it again for that camera, or use a zoo name."
        )


def _daylight(frame: Frame, camera: Camera | None, network: LoadedModel | None) -> np.ndarray:
    if frame.encoding == "srgb":
        return np.ones(3)
    if camera is not None:
        return camera.daylight_white
    return network.daylight_white if network else REFERENCE_DAYLIGHT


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
        img: An (H, W, 3) array, a `Frame`, a Pillow image, or a file: its path, its bytes, or itself open for reading.
            An ISP's zone means, down to 16 x 12, are an array like any other.
        camera: A `Camera`, a built-in name, a profile or a calibration file. It wins over the camera that a file
            carries.
        model: A name from `cc-sdk models`, or an exported .tflite or .onnx file. By default, the weights that suit the
            frame.
        black_level: In the pixels' own units. It wins over the frame's.
        white_level: Likewise. It includes black.
        mask: A boolean (H, W) array, True where a pixel may be used.
        encoding: "linear", or "srgb" for a finished photograph.
        channel_order: "bgr" for arrays from `cv2.imread`. The estimate is RGB either way.
        shading: As for `Frame`, over whose own it wins.
        check_pixels: False takes the levels and the layout on trust.

    Raises:
        CCError: For a calibrated network with no camera, a finished photograph with a camera, `chromanet_srgb` on a raw
            frame, or an exported file with another camera than its own. A raw file's camera counts as another if its
            daylight white is over 3 degrees from the baked one.

    Examples:
        >>> import cc_sdk
        >>> estimate = cc_sdk.estimate_illuminant("examples/sample.dng")  # Shot under tungsten light.
        >>> estimate.model, 2500 < estimate.cct_kelvin < 3500
        ('chromanet', True)
    """
    options = black_level, white_level, mask, encoding, channel_order
    return Estimator(model, camera)(img, *options, shading=shading, check_pixels=check_pixels)
