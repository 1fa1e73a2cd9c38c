"""From a frame to a LightMap. One network serves every kind of frame, which is first brought to its colours."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import REFERENCE_CAMERA, CameraLike
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.color import angle_deg
from cc_sdk.estimation.borders import without_border
from cc_sdk.estimation.caches import cached_camera, cached_model
from cc_sdk.estimation.controls import floored
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.estimation.light_map import CLEARLY_MIXED_DEG, FLAT_DEG, LightMap, spread_deg
from cc_sdk.estimation.photograph_light_map import photograph_lights
from cc_sdk.files import PathLike
from cc_sdk.frames import ImageLike, ResolvedFrame, make_thumbnail
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.modelfile import LoadedModel
from cc_sdk.modelfile.zoo import MAP_MODEL

# Without a profile, the one estimate is shown to the network as the nearest of these lights.
_STAND_IN_KELVIN = 1e6 / np.linspace(150, 330, 19)
_VIEWS = (np.s_[:, :], np.s_[::-1, :], np.s_[:, ::-1])
# Views agree if their least spread is this share of their mean.
_AGREEMENT = 0.85


def estimate_light_map(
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
) -> LightMap:
    """Estimate the light at each place of a frame. The options are those of `estimate_illuminant`.

    `model` makes the global estimate. If it is an exported light-map network, it makes the map too.

    Masked, black and clipped cells take their neighbours' light.

    Examples:
        >>> import cc_sdk
        >>> lights = cc_sdk.estimate_light_map("examples/sample.dng")
        >>> lights.rgb.shape, lights.estimate.model
        ((48, 48, 3), 'chromanet')
    """
    estimator = map_estimator(model, camera)
    options: dict[str, Any] = {"channel_order": channel_order, "shading": shading, "check_pixels": check_pixels}
    frame = estimator.resolve(img, black_level=black_level, white_level=white_level, encoding=encoding, **options)
    return light_map_of(frame, estimator(frame, mask=mask, shading=shading), estimator, mask)


def map_estimator(model: PathLike | None, camera: CameraLike | None) -> Estimator:
    """The zoo's map network needs a camera for its own estimate, so that is left to the weights that suit the frame."""
    return Estimator(None if str(model).lower() == MAP_MODEL else model, camera)


def light_map_of(
    frame: ResolvedFrame, estimate: Estimate, estimator: Estimator, mask: ArrayLike | None = None
) -> LightMap:
    """The map around an estimate that `estimator` made of this frame."""
    network, balance, matrices = _network_for(frame, estimate, estimator)
    flat = LightMap(np.broadcast_to(estimate.rgb, (*network.input_size, 3)), estimate, frame.shape)
    if estimate.fallback:
        return flat
    thumbnail = make_thumbnail(frame, network.input_size, mask)
    if frame.encoding == "srgb":
        whole = without_border(make_thumbnail(frame, network.input_size, mask, keep_clipped=True).pixels)
        lights = photograph_lights(network, thumbnail.pixels * whole.any(axis=2, keepdims=True), whole, estimate.rgb)
    else:
        lights = _lights(network, thumbnail.pixels, balance, matrices, estimate.rgb)
    if lights is None:
        return flat
    if thumbnail.box is not None:
        lights = _placed(lights, thumbnail.box, frame.shape)
    return LightMap(floored(lights), estimate, frame.shape)


def _lights(
    network: LoadedModel, pixels: np.ndarray, balance: np.ndarray, matrices: list[np.ndarray], light: np.ndarray
) -> np.ndarray | None:
    """The map around the one `light`, or None if it is flat."""
    pixels, offsets, spreads = pixels / balance.astype(np.float32), [], []
    for view, to_network in zip(_VIEWS, matrices, strict=False):
        own, lights = network.run_map(np.maximum(cv2.transform(pixels, to_network), 0)[view])
        if not (spread := spread_deg(lights)) > FLAT_DEG:
            return None
        to_frame = np.linalg.inv(to_network).T
        own, lights = (np.log(floored(each @ to_frame) * balance / light) for each in (own, lights))
        offsets.append(lights[view] - own * max(1 - spread / CLEARLY_MIXED_DEG, 0))
        spreads.append(spread)
    # Without a profile, surfaces pass for lights more often, but seldom in every view.
    return light * np.exp(np.mean(offsets, axis=0) * min(min(spreads) / np.mean(spreads) / _AGREEMENT, 1))


def _network_for(
    frame: ResolvedFrame, estimate: Estimate, estimator: Estimator
) -> tuple[LoadedModel, np.ndarray, list[np.ndarray]]:
    """The network, a colour to divide the frame by, and for each view a matrix to the camera that is baked in."""
    if (camera := frame.camera) is not None:
        given = estimator.network if estimator.network and estimator.network.map_size else None
        if frame.balance is None:
            return given or cached_model(MAP_MODEL, camera), np.ones(3), [np.eye(3)]
        return given or cached_model(MAP_MODEL, with_balance(camera, np.ones(3))), frame.balance, [np.eye(3)]
    network, lights = cached_model(MAP_MODEL, cached_camera(REFERENCE_CAMERA)), _stand_in_lights()
    return network, estimate.rgb, [np.diag(lights[angle_deg(lights, estimate.rgb).argmin()])] * len(_VIEWS)


@cache
def _stand_in_lights() -> np.ndarray:
    return np.array([cached_camera(REFERENCE_CAMERA).white_at(kelvin) for kelvin in _STAND_IN_KELVIN])


def _placed(lights: np.ndarray, box: tuple[slice, slice], shape: tuple[int, int]) -> np.ndarray:
    """From the map of a box to that of the frame, where cells outside the box take the nearest one's light."""
    places = []
    for cells, part, length in zip(lights.shape, box, shape, strict=False):
        inside = range(length)[part]
        centres = (np.arange(cells) + 0.5) * length / cells
        places.append(np.clip((centres - inside.start) * cells / len(inside), 0, cells - 1).astype(int))
    return lights[np.ix_(*places)]
