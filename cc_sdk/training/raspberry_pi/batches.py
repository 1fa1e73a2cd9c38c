"""One batch for chromanet_pi: labelled scenes shrunk to zones, and then Raspberry Pi's own frames."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from cc_sdk.cameras.shading_tables import ZONES
from cc_sdk.color import unit_length
from cc_sdk.targets.libcamera import stock_tunings
from cc_sdk.targets.libcamera_graph import UNKNOWN_LUX, lux_features
from cc_sdk.training.augmentation import Augmentation, Augmenter
from cc_sdk.training.raspberry_pi.frames import SensorFrames, camera_to_stored, stock_tuning
from cc_sdk.training.recipe import NonNegative, Share
from cc_sdk.training.simulation import views
from cc_sdk.training.working_scenes import WorkingScenes

# Scenes are drawn larger than the zones, which are averages.
_SCENE_SIDE = 48
_SMALLEST_CROP = 0.55
# A curve's slope is taken over this many mired on either side, since lamps of one temperature make it zigzag.
_SLOPE_MIRED = 20
_LUX_CANDIDATES = 12
# Without lux the network is to stay as general as chromanet, so those scenes keep the lights that chromanet had.
_WITHOUT_LUX = {"lamplit_weight": 1.0, "daylight_mixing": 0.0, "light_mixing": 0.0, "skylight": 0.12}


class Zones(Augmentation, frozen=True, kw_only=True):
    """A chromanet_pi recipe's `[augmentation]` table. The keys of `Augmentation` apply to the labelled scenes."""

    frames: str = "raspberry_pi"
    """The fetched set of Raspberry Pi's frames, or a folder like it."""
    frame_share: Share = 0.42
    """Their share of each batch."""
    frame_jitter: NonNegative = 0.04
    """The spread of a change in their light from warm to cool, in log chroma."""
    tint_jitter: NonNegative = 0.045
    """The spread of a change from green to magenta. Tuning files put their curves up to a tenth off real lights."""
    gamut_clipping: Share = 0.5
    """The share of scenes whose rendered zones are clipped at 0. The frames are, and libcamera's zones are not."""
    scenes_without_lux: Share = 0.55
    """The share of scenes given no lux. Each of the others takes the lux of a frame with a similar light."""
    frames_without_lux: Share = 0.08
    """The share of frames given no lux."""
    lux_jitter: NonNegative = 0.45
    """The spread of log lux, with long tails, since libcamera does not know a lens's aperture."""


class Batch(NamedTuple):
    inputs: list[np.ndarray]
    """Images in the reference space, and their lux features."""
    labels: dict[str, np.ndarray]
    """`lights` for the scenes. For the frames, which come last, the fields of `TemperatureLabel`."""


class TemperatureLabel(NamedTuple):
    """A label with no tint. A light is `light @ offset / light @ green` mired warmer than it."""

    offset: np.ndarray
    green: np.ndarray
    limits: np.ndarray
    """The least and most of that which counts as an error. At an end of the curve, anything beyond it is right."""


def temperature_labels(frames: SensorFrames) -> TemperatureLabel:
    """For lights in the reference space. Raspberry Pi labels a light with the nearest point of the curve."""
    tuning, mired = frames.tuning, 1e6 / frames.kelvin
    warmest, coolest = 1e6 / tuning.colors.ct_curve[[0, -1], 0]
    warmer, cooler = np.minimum(mired + _SLOPE_MIRED, warmest), np.maximum(mired - _SLOPE_MIRED, coolest)
    slope = (tuning.whites_at(1e6 / warmer) - tuning.whites_at(1e6 / cooler)) / (warmer - cooler)[:, None]
    red, blue = (slope / np.sum(slope**2, axis=1, keepdims=True)).T
    label_red, label_blue = tuning.whites_at(frames.kelvin).T
    to_curve = tuning.camera.reference_to_camera / tuning.colors.sensitivity[:, None]
    offset = np.column_stack([red, -red * label_red - blue * label_blue, blue]) @ to_curve
    limits = np.column_stack([np.where(mired < coolest + 1, 0, -1e3), np.where(mired > warmest - 1, 0, 1e3)])
    return TemperatureLabel(offset, np.tile(to_curve[1], (len(mired), 1)), limits)


class ZoneBatches:
    """Draws batches for a network whose input is `side` x `side`."""

    def __init__(self, scenes: WorkingScenes, frames: Sequence[SensorFrames], options: Zones, side: int) -> None:
        self.options, self.side = options, side
        self.augmenter = Augmenter(scenes, options, "reference", _SCENE_SIDE)
        self.general_augmenter = Augmenter(scenes, replace(options, **_WITHOUT_LUX), "reference", _SCENE_SIDE)
        tunings = [stock_tuning(name) for name in stock_tunings()]
        self.reference_to_zone = [camera_to_stored(each) @ each.camera.reference_to_camera for each in tunings]
        self.images, labels, whites = [], [], []
        for part in frames:
            camera = part.tuning.camera
            self.images += list(np.maximum(part.raw @ camera.camera_to_reference.T, 0).astype(np.float32))
            labels.append(temperature_labels(part))
            whites.append(np.insert(part.tuning.whites_at(part.kelvin), 1, 1, axis=1) @ camera.camera_to_reference.T)
        self.labels = TemperatureLabel(*map(np.concatenate, zip(*labels, strict=True)))
        self.lux, self.warmth = np.concatenate([part.lux for part in frames]), _warmth(np.concatenate(whites))

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        frame_count = int(np.clip(round(size * self.options.frame_share), 1, max(size - 1, 1)))
        scene_count = max(size - frame_count, 1)
        general_count = round(scene_count * self.options.scenes_without_lux)
        scenes, lights, scene_lux = self._scenes(rng, scene_count, general_count)
        frames, labels, frame_lux = self._frames(rng, frame_count)
        lux = np.concatenate([scene_lux, frame_lux])
        lux *= np.exp(self.options.lux_jitter * np.clip(rng.standard_t(3, len(lux)), -10, 10))
        lux[:general_count] = UNKNOWN_LUX
        lux[scene_count:][rng.random(frame_count) < self.options.frames_without_lux] = UNKNOWN_LUX
        images = np.array([cv2.resize(each, (self.side, self.side)) for each in scenes + frames], np.float32)
        named = {"lights": lights, **labels._asdict()}
        return Batch([images, lux_features(lux)], {name: each.astype(np.float32) for name, each in named.items()})

    def _scenes(
        self, rng: np.random.Generator, count: int, general_count: int
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        counts = {self.general_augmenter: general_count, self.augmenter: count - general_count}
        drawn = [augmenter.draw(rng, number) for augmenter, number in counts.items() if number]
        images, lights = map(np.concatenate, zip(*drawn, strict=True))
        gains, grids, zones = self._tints(rng, count), list(ZONES.values()), []
        for image, gain in zip(images, gains, strict=True):
            image = cv2.resize(image, grids[rng.integers(len(grids))][::-1], interpolation=cv2.INTER_AREA)
            image = cv2.transform(image, np.diag(gain))
            if rng.random() < self.options.gamut_clipping:
                to_zone = self.reference_to_zone[rng.integers(len(self.reference_to_zone))]
                image = cv2.transform(np.maximum(cv2.transform(image, to_zone), 0), np.linalg.inv(to_zone))
            zones.append(np.maximum(image, 0))
        donors = rng.integers(len(self.lux), size=(count, _LUX_CANDIDATES))
        nearest = np.abs(self.warmth[donors] - _warmth(lights)[:, None]).argmin(axis=1)
        return zones, unit_length(lights * gains), self.lux[donors[np.arange(count), nearest]]

    def _frames(self, rng: np.random.Generator, count: int) -> tuple[list[np.ndarray], TemperatureLabel, np.ndarray]:
        chosen = rng.integers(len(self.images), size=count)
        gains = self._tints(rng, count) * np.exp(rng.normal(0, self.options.frame_jitter, (count, 1)) * [1, 0, -1])
        changes = gains[:, :, None] * (np.eye(3) + rng.normal(0, self.options.camera_jitter / 2, (count, 3, 3)))
        zones = []
        for index, change in zip(chosen, changes, strict=True):
            image = views.change_contrast(_random_view(rng, self.images[index]), rng.normal(0, self.options.contrast))
            zones.append(np.maximum(cv2.transform(image, change), 0))
        offset, green, limits = (column[chosen] for column in self.labels)
        undone = (np.einsum("ni,nij->nj", rows, np.linalg.inv(changes)) for rows in (offset, green))
        return zones, TemperatureLabel(next(undone), next(undone), limits), self.lux[chosen]

    def _tints(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return np.exp(rng.normal(0, self.options.tint_jitter, (count, 1)) * [1, 0, 1])


def _warmth(lights: np.ndarray) -> np.ndarray:
    return np.log(lights[:, 0] / lights[:, 2])


def _random_view(rng: np.random.Generator, zones: np.ndarray) -> np.ndarray:
    """A crop of whole zones, mirrored at random."""
    height, width = (round(side * min(rng.uniform(_SMALLEST_CROP, 1.15), 1)) for side in zones.shape[:2])
    top, left = rng.integers(zones.shape[0] - height + 1), rng.integers(zones.shape[1] - width + 1)
    down, across = rng.choice([-1, 1], 2)
    return np.ascontiguousarray(zones[top : top + height, left : left + width][::down, ::across])
