"""The light map's training scenes: chromanet's augmented ones, most of them relit with two lights."""

import cv2
import numpy as np

from cc_sdk.color import angle_deg, unit_length
from cc_sdk.training.augmentation import Augmentation, Augmenter
from cc_sdk.training.recipe import Share
from cc_sdk.training.simulation import light_patterns, views

_LIGHT_CANDIDATES = 6
_LEAST_APART_DEG = (4, 18)
# In log RGB. Labels hardly ever hold the blue of open shade or of dusk, which is what a window often shows.
_BLUER = np.array([-0.35, 0, 0.35])
_TO_GREY = np.tile([0.25, 0.5, 0.25], (3, 1))


class Mixing(Augmentation, frozen=True, kw_only=True):
    """The `[augmentation]` table of a light map's recipe. It has all the keys of `Augmentation`, and these."""

    two_lights: Share = 0.68
    """The share of the scenes that are lit by two lights."""
    backdrop: Share = 0.18
    """The share that get a blurred background, which is often under the second light."""
    close_up: Share = 0.15
    """The share that are zoomed in."""
    pale: Share = 0.2
    """The share that get less saturation."""
    vivid: Share = 0.15
    """The share that get more saturation."""
    dyed: Share = 0.3
    """The share in which one surface is coloured like wood, skin or blue cloth, so that it could pass for a light."""
    ragged_mask: Share = 0.3
    """The share that get an irregular mask."""


def mixed_scenes(
    rng: np.random.Generator, augmenter: Augmenter, options: Mixing, indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(N, side, side, 3) images, and the light at each of their pixels."""
    images, first = augmenter.render(rng, indices)
    scenes = [_varied(rng, options, image, light) for image, light in zip(images, first, strict=True)]
    lights = np.empty_like(images)
    pairs = _light_pairs(rng, augmenter, first)
    odds = [options.two_lights, options.backdrop, options.ragged_mask, 0.4]
    for place, (is_mixed, has_backdrop, is_masked, is_brighter) in enumerate(rng.random((len(scenes), 4)) < odds):
        scene, other = scenes[place], scenes[place - 1]
        if has_backdrop:
            outline = light_patterns.random_outline(rng, len(scene))
            behind = cv2.GaussianBlur(scenes[(place - 2) % len(scenes)], (0, 0), rng.uniform(0.3, 2))
            scene = cv2.blendLinear(scene, behind * rng.lognormal(0, 0.8), outline, 1 - outline)
        if is_mixed:
            share = light_patterns.random_share(rng, scene, other)
            # Where a second light falls, it adds to the first.
            strengths = pairs[place] * [[1], [rng.lognormal(0, 0.7) if is_brighter else 1]]
            if has_backdrop and rng.random() < 0.7:
                share = outline + (share - outline) * rng.uniform(0, 0.5)
                if rng.random() < 0.6:
                    share, strengths = _against_window(rng, outline, share, pairs[place])
            lights[place] = cv2.transform(cv2.merge([1 - share, share]), strengths.T)
        else:
            lights[place] = np.tile(first[place], (len(scene), 1))
        images[place] = scene * lights[place]
        if is_masked:
            images[place] = cv2.copyTo(images[place], _ragged_mask(rng, scene, other))
    return images, lights


def _against_window(
    rng: np.random.Generator, outline: np.ndarray, share: np.ndarray, pair: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A subject under the warmer light, before a far brighter view under the cooler, and a floor that gets both."""
    cooler, warmer = sorted(pair, key=lambda light: light[0] / light[2])
    floor = light_patterns.random_outline(rng, len(outline)) * rng.uniform(0.3, 0.95)
    share = np.maximum(outline, np.maximum(share, floor))
    return share, np.array([cooler * rng.uniform(1, 8), warmer])


def _varied(rng: np.random.Generator, options: Mixing, image: np.ndarray, light: np.ndarray) -> np.ndarray:
    """The image white-balanced. Rooms and close-ups have larger and paler surfaces than most labelled scenes."""
    if rng.random() < options.close_up:
        image = cv2.resize(image[views.random_box(rng, len(image), 0.3, 0.7)], image.shape[:2])
    draw = rng.random()
    saturation = rng.uniform(0.25, 0.8) if draw < options.pale else 1 + rng.uniform(0, 0.6) * (draw > 1 - options.vivid)
    matrix = (_TO_GREY + saturation * (np.eye(3) - _TO_GREY)) / light
    scene = np.maximum(cv2.transform(image, matrix / (abs(matrix @ cv2.mean(image)[:3]).mean() + 1e-6)), 0)
    return _dyed(rng, scene) if rng.random() < options.dyed else scene


def _dyed(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """One material in a colour that could pass for a light's: that of wood, skin, brick or blue cloth."""
    warmth, tint = rng.uniform(0.1, 0.8) * rng.choice([1, 1, -1]), rng.normal(0, 0.08)
    color = np.exp([warmth, tint, -warmth] - abs(warmth) * rng.uniform(0.3, 1.5) * np.ones(3))
    share = light_patterns.random_material(rng, scene)
    return cv2.blendLinear(cv2.transform(scene, np.diag(color)), scene, share, 1 - share)


def _light_pairs(rng: np.random.Generator, augmenter: Augmenter, own: np.ndarray) -> np.ndarray:
    """(N, 2, 3) of unit length, in either order: each scene's own light, and a training light well apart from it."""
    count = len(own)
    logs = augmenter.log_lights[rng.integers(len(augmenter.log_lights), size=(count, _LIGHT_CANDIDATES))]
    is_daylight = logs[..., 2:] > logs[..., :1]
    logs = logs + rng.normal(0, 0.025, logs.shape) + is_daylight * rng.random((count, 1, 1)) ** 3 * _BLUER
    apart = np.minimum(angle_deg(np.exp(logs), own[:, None]), rng.uniform(*_LEAST_APART_DEG, (count, 1)))
    pairs = np.stack([own, unit_length(np.exp(logs[np.arange(count), apart.argmax(axis=1)]))], axis=1)
    return np.where(rng.random((count, 1, 1)) < 0.5, pairs, pairs[:, ::-1])


def _ragged_mask(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Crushed shadows, blown highlights and users' masks have the shapes of things."""
    field = scene[..., 1] if rng.random() < 0.3 else light_patterns.random_share(rng, other, scene)
    rank = int(field.size * rng.uniform(0.05, 0.6))
    return (field >= np.partition(field, rank, axis=None)[rank]).view(np.uint8)
