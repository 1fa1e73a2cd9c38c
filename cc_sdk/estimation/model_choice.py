"""Which camera and which model an estimate uses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT, Camera
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.estimation.borders import without_border
from cc_sdk.estimation.caches import cached_model, cached_zoo_names
from cc_sdk.files import PathLike
from cc_sdk.frames import Frame
from cc_sdk.modelfile import LoadedModel
from cc_sdk.modelfile.contract import NO_SIGNAL_ERROR_DEG
from cc_sdk.modelfile.zoo import choose_model
from cc_sdk.runtime import classical

# Profiles of one sensor, made by different routes, put daylight closer together than this.
_SAME_SENSOR_DEG = 3.0
_UNCALIBRATED = choose_model(None, has_camera=False)
_FOR_PHOTOGRAPHS = choose_model(None, has_camera=False, is_photograph=True)


class Choice(NamedTuple):
    """What an estimator's arguments settle before any frame arrives."""

    model: PathLike | None
    """A name in lower case, a file, or None for the weights that suit each frame."""
    camera: Camera | None
    """The usable profile that was given or is baked into the model's file. With None, each frame's own is used."""
    network: LoadedModel | None = None
    """None for a classical method, and for a zoo model that waits for a frame's camera."""
    is_camera_baked: bool = False

    @property
    def takes_raw_data(self) -> bool:
        return self.camera is not None or (self.network is not None and self.network.record.space == "native")

    @property
    def takes_photographs(self) -> bool:
        return self.network.record.space == "srgb" if self.network else self.model == _FOR_PHOTOGRAPHS


class Model(NamedTuple):
    """A network or a classical method, as an estimate uses it."""

    name: str
    run: Callable[[np.ndarray], tuple[np.ndarray, float | None]]
    """From a thumbnail's pixels to the light and its expected error."""
    input_size: tuple[int, int] = classical.THUMBNAIL_SIZE
    sees_clipped: bool = False
    daylight_white: np.ndarray = REFERENCE_DAYLIGHT
    no_signal_error_deg: float | None = None


def choose(model: PathLike | None, camera: Camera | None) -> Choice:
    """From the caller's arguments. A profile that has a `problem` is dropped, unless the named model needs one."""
    is_named = isinstance(model, str) and model.lower() in (*classical.METHODS, *cached_zoo_names())
    model = str(model).lower() if is_named else model
    if camera is not None and camera.problem and model in (None, _UNCALIBRATED, *classical.METHODS):
        camera = None
    if (is_named and model in classical.METHODS) or (camera is None and (is_named or model is None)):
        return Choice(model, camera)
    network = cached_model(choose_model(model, has_camera=True), camera)
    return Choice(model, camera or network.camera, network, camera is None and network.camera is not None)


def model_for(choice: Choice, frame: Frame) -> Model:
    """The model for one resolved frame."""
    if method := classical.METHODS.get(str(choice.model)):
        return Model(str(choice.model), lambda pixels: (method(pixels), None))
    # The uncalibrated network finds white whether or not the pixels have had gains. The calibrated one takes raw data.
    is_calibrated = frame.camera is not None and not frame.may_be_balanced
    name = choose_model(choice.model, has_camera=is_calibrated, is_photograph=frame.encoding == "srgb")
    if choice.network and frame.balance is None and not frame.may_be_balanced:
        network = choice.network
    else:
        network = cached_model(name, sensor_of(frame))
    if network.record.space == "srgb" and (frame.cfa is not None or frame.camera is not None):
        raise CCError(f"{network.record.model} is for finished photographs. Received: a raw frame.")
    error = NO_SIGNAL_ERROR_DEG if network.predicts_error else None
    # Earlier networks for photographs never saw a masked border.
    run = (lambda pixels: network.run(without_border(pixels))) if network.sees_clipped else network.run
    return Model(network.record.model, run, network.input_size, network.sees_clipped, network.daylight_white, error)


def sensor_of(frame: Frame) -> Camera | None:
    """The frame's camera without the white-balance gains that are in its pixels."""
    return frame.camera if frame.balance is None or frame.camera is None else with_balance(frame.camera, np.ones(3))


def camera_of(frame: Frame) -> Camera | None:
    """The frame's camera with those gains: the one that an estimate in the frame's own values belongs to."""
    return frame.camera if frame.balance is None or frame.camera is None else with_balance(frame.camera, frame.balance)


def is_same_sensor(first: Camera, second: Camera) -> bool:
    return first is second or bool(angle_deg(first.daylight_white, second.daylight_white) <= _SAME_SENSOR_DEG)
