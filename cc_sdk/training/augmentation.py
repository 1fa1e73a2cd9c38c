"""chromanet's training batches: scenes are white-balanced, rearranged, and then lit and captured anew."""

from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from cc_sdk.color import unit_length
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.training.recipe import Count, NonNegative, Options, Share
from cc_sdk.training.simulation import lights, real_photographs, simulated_photographs, views
from cc_sdk.training.simulation.degradations import DEGRADATIONS
from cc_sdk.training.simulation.sensors import random_sensors
from cc_sdk.training.working_scenes import WorkingScenes

_PRINTOUT_WEIGHT = 0.4
_FEW_PIXELS = 5
_SMALLEST_CROP = 0.44
_TO_GREY = np.tile([0.25, 0.5, 0.25], (3, 1))


class Augmentation(Options, frozen=True, kw_only=True):
    """A chromanet recipe's `[augmentation]` table.

    Each training image is a random crop, flip and rotation of a white-balanced scene. It is changed by these options
    and then lit again. A "share" is the fraction of the images that an option changes, and a "spread" is the scale of a
    random change. For the space "any", the image then passes through a blend of two of 58 measured sensors, none of
    which is a test camera (scripts/make_training_sensors.py). The options for "srgb" serve older recipes; new ones
    should use the architecture `chromanet_photo` and its `Photographs` table.
    """

    blur: Share = 0.4
    """The share that are blurred, because the public thumbnails are point-sampled and real ones are averaged."""
    paste: Share = 0.7
    """The share into which a rectangle is pasted from another scene with a similar light."""
    paint: Share = 0.05
    """The share in which a region takes a random colour."""
    skylight: Share = 0.12
    """The share whose darker parts turn bluer, as shadows do beside direct sun. It makes estimates warmer, which
    lowers the error on NUS-8 and on Raspberry Pi frames and raises it on the other sets."""
    single_color: Share = 0.04
    """The share that become a grey card or a plain wall."""
    contrast: NonNegative = 0.1
    """The spread of a change of contrast."""
    light_transfer: Share = 0.3
    """The share that get another training scene's light."""
    light_candidates: Count = 2
    """Light transfer draws this many lights, and takes the one nearest to the scene's own."""
    light_mixing: Share = 0.1
    """The share whose light is blended with a warm one, as lamps mix with a window."""
    light_jitter: NonNegative = 0.02
    """The spread of a change of the light in log chroma, which simulates an inexact camera profile."""
    camera_jitter: NonNegative = 0.02
    """The spread of a change of the camera's colours that leaves white as it is."""
    saturation: NonNegative = 0.1
    """The spread of a change of saturation."""
    degradation: Share = 0.08
    """The chance of each of six faults: Bayer fringes, coarse ISP zones, noise, a wrong black level, clipping and a
    mask."""
    agreement: NonNegative = 0.3
    """The weight of a consistency loss in the stage named "steady". A quarter of the images appear both with and
    without sampling noise, and the loss is the angle between the two estimates. A higher weight gives steadier
    estimates on large frames, but higher errors on the IMX135. For "srgb", an image is compared with its JPEG copy
    instead, and a higher weight removes less of a cast."""
    balanced_photographs: Share = 0.28
    """For "srgb": the share with no cast."""
    close_up_photographs: Share = 0.1
    """For "srgb": the share that is balanced but filled by one coloured subject."""
    lamplit_weight: Annotated[float, Meta(gt=0)] = 1.5
    """How much more often the warmest third of the scenes is drawn."""
    daylight_mixing: Share = 0.35
    """The share of that warmest third whose light is blended with a random training light."""
    lamps: Share = 0.05
    """The share that are lit by one of 41 CIE fluorescent, LED and discharge lamps, as one of 11 sensors sees it
    (scripts/make_training_lamps.py)."""
    colored_light: Share = 0.04
    """The share under a saturated light of any hue. They train only the expected error, so that a red wall is not taken
    for a red lamp."""
    real_photographs: Share = 0.04
    """The share taken from `--photographs`, if given. For "srgb" their hues are changed against overfitting, and a
    fifth of them get a cast."""
    undescribed_photographs: Share = 0.0
    """For "any": the share that are gamma-coded photographs, made with the defaults of `Photographs`."""
    jpeg: Share = 0.0
    """For "srgb": the share compressed at a quality of 55 to 95, with 4:2:0 chroma."""


class Augmenter:
    """Draws (images, labels) for a network of one colour space: "reference", "native", "any" or "srgb"."""

    def __init__(self, scenes: WorkingScenes, options: Augmentation, space: str, side: int) -> None:
        self.scenes, self.options, self.side = scenes, options, side
        self.space = "native" if scenes.scenes.finished else space
        self.log_lights = np.log(scenes.illuminants / scenes.illuminants[:, 1:2])
        warmth = self.log_lights[:, 0] - self.log_lights[:, 2]
        self.is_lamplit = warmth >= np.quantile(warmth, 2 / 3)
        self.mixing_odds = self.is_lamplit / self.is_lamplit.sum()
        weights = np.where(self.is_lamplit, options.lamplit_weight, 1.0)
        weights[scenes.scenes.subsets == "lab_printouts"] = _PRINTOUT_WEIGHT
        self.odds = weights / weights.sum()

    def draw(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        return self.render(rng, rng.choice(len(self.scenes), count, p=self.odds))

    def render(self, rng: np.random.Generator, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        images = self._rearranged(rng, indices)
        matrices = self._color_responses(rng, indices)
        if self.space == "srgb":
            # Balanced, so that a frame full of one subject's colour is left alone when in doubt.
            for place in np.flatnonzero(rng.random(len(indices)) < self.options.close_up_photographs).tolist():
                images[place] = views.close_up(rng, images[place])
                matrices[place] /= matrices[place].sum(axis=1, keepdims=True)
        labels = matrices.sum(axis=2)
        degrade = rng.random((len(indices), len(DEGRADATIONS))) < self.options.degradation
        for place, image in enumerate(images):
            image = _transformed(image, matrices[place])
            if self.space == "srgb":
                image, labels[place] = simulated_photographs.finish(rng, image, labels[place])
            for which in np.flatnonzero(degrade[place]):
                image = np.maximum(DEGRADATIONS[which](rng, image / (image.mean() + 1e-6)), 0)
            images[place] = image
        return np.array(images, np.float32), unit_length(labels).astype(np.float32)

    def _rearranged(self, rng: np.random.Generator, indices: np.ndarray) -> list[np.ndarray]:
        """White-balanced views of the scenes."""
        options, count = self.options, len(indices)
        warps = views.random_warps(rng, count, self.scenes.scenes.images.shape[1:3], self.side, _SMALLEST_CROP)
        blurs = rng.uniform(0.4, 0.9, count) * (rng.random(count) < options.blur)
        plain = [self._balanced_view(*each) for each in zip(indices, warps, blurs, strict=True)]
        if options.real_photographs and self.scenes.photographs and self.space in ("reference", "any"):
            for place in np.flatnonzero(rng.random(count) < options.real_photographs).tolist():
                picture = real_photographs.random_view(rng, self.scenes.photographs, self.side)
                plain[place] = real_photographs.as_balanced_scene(picture, self.side)
        partners = _similar_lights(rng, self.log_lights[indices])
        chosen = rng.random((count, 4)) < [options.paste, options.paint, options.skylight, options.single_color]
        images = []
        for place, (pasted, painted, shaded, single) in enumerate(chosen):
            image = plain[place].copy()
            if pasted:
                views.paste(rng, image, plain[partners[place]])
            if painted:
                views.paint(rng, image, plain[place - 1])
            if shaded:
                image = views.add_skylight(rng, image)
            if single:
                image = views.single_color(rng, image)
            images.append(views.change_contrast(image, rng.normal(0, options.contrast)))
        return images

    def _balanced_view(self, index: int, warp: np.ndarray, blur_sigma: float) -> np.ndarray:
        image = _without_clipped(self.scenes.scenes.images[index].astype(np.float32))
        image = views.view(image, warp, self.side, blur_sigma)
        to_balanced = self.scenes.matrices[index] / self.scenes.illuminants[index][:, None]
        mean = (to_balanced @ cv2.mean(image)[:3]).mean()
        return _transformed(image, to_balanced / max(mean, 1e-9))

    def _color_responses(self, rng: np.random.Generator, indices: np.ndarray) -> np.ndarray:
        """(count, 3, 3) from balanced colours to what a slightly different camera sees under a new light."""
        count = len(indices)
        jitter = rng.normal(0, self.options.camera_jitter, (count, 3, 3))
        jitter += np.eye(3) * (1 - jitter.sum(axis=2, keepdims=True))
        saturation = rng.lognormal(0, self.options.saturation, (count, 1, 1))
        white_preserving = jitter @ (_TO_GREY + saturation * (np.eye(3) - _TO_GREY))
        if self.space == "srgb":
            casts = simulated_photographs.random_casts(rng, count, self.options.balanced_photographs)
            return casts[:, :, None] * (simulated_photographs.balanced_to_srgb() @ white_preserving)
        lit = self._new_lights(rng, indices)[:, :, None] * white_preserving
        if self.options.lamps and self.space != "native":
            lamps = lights.random_lamps(rng, self.log_lights[indices]) @ white_preserving
            lamps *= np.exp(self._profile_errors(rng, count))[:, :, None]
            lit = np.where(rng.random((count, 1, 1)) < self.options.lamps, lamps, lit)
        if self.space != "any":
            return lit
        captured = random_sensors(rng, count) @ lit
        # A wide colour space cannot hold the reddest lights.
        return np.where(captured.sum(axis=2).min(axis=1)[:, None, None] > 0.05, captured, lit)

    def _new_lights(self, rng: np.random.Generator, indices: np.ndarray) -> np.ndarray:
        """The nearest of a few random training lights, which keeps outdoor scenes mostly under daylight."""
        options, own = self.options, self.log_lights[indices]
        donors = rng.choice(len(self.scenes), (len(own), options.light_candidates), p=self.odds)
        nearest = np.linalg.norm(self.log_lights[donors] - own[:, None], axis=-1).argmin(axis=1)
        transferred = self.log_lights[donors[np.arange(len(own)), nearest]]
        logs = np.where(rng.random((len(own), 1)) < options.light_transfer, transferred, own)
        # Mixtures, such as lamps beside a window, fill the gap between daylight and tungsten.
        mixed = rng.random((len(own), 1)) * (rng.random((len(own), 1)) < options.light_mixing)
        logs += mixed * (self.log_lights[rng.choice(len(self.scenes), len(own), p=self.mixing_odds)] - logs)
        if options.daylight_mixing:
            is_mixed = self.is_lamplit[indices] & (rng.random(len(own)) < options.daylight_mixing)
            others = self.log_lights[rng.integers(len(self.scenes), size=len(own))]
            logs += (rng.random(len(own)) * is_mixed)[:, None] * (others - logs)
        return np.exp(logs + self._profile_errors(rng, len(own)))

    def _profile_errors(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """In log RGB. Most profiles are nearly right and a few are far off, so the errors have long tails."""
        jitter = rng.standard_normal((count, 3)) / np.sqrt(np.maximum(rng.chisquare(3, (count, 1)) / 3, 0.05))
        return self.options.light_jitter * jitter * [1, 0, 1]


def _without_clipped(image: np.ndarray) -> np.ndarray:
    """Mask a plateau at white, as the runtime does. The public thumbnails still have theirs."""
    unclipped = cv2.inRange(image, (0, 0, 0), (CLIP_MARGIN,) * 3)
    return cv2.copyTo(image, unclipped) if unclipped.size - cv2.countNonZero(unclipped) > _FEW_PIXELS else image


def _transformed(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.maximum(cv2.transform(image, matrix), 0)


def _similar_lights(rng: np.random.Generator, log_lights: np.ndarray) -> np.ndarray:
    """For each light, the place of the nearest among a random eighth of the others."""
    count = len(log_lights)
    distances = np.linalg.norm(log_lights[:, None] - log_lights, axis=-1)
    return (distances + 9 * np.eye(count) + 3 * (rng.random((count, count)) > 1 / 8)).argmin(axis=1)
