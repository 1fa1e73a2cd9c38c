"""Subjects that the labelled scenes lack and that pass for a cast: skin, skies, sunsets and close-ups of one colour.

Each takes a square scene in linear sRGB with a mean of about 1, and puts the subject into it.
"""

import cv2
import numpy as np

from cc_sdk.training.photographs.cameras import LUMINANCE


def skin(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """One to three smooth ovals, from pale to dark skin, with redder shadows and sometimes hair."""
    for _ in range(rng.integers(1, 4)):
        side, darkness = len(scene), rng.random() ** 1.5
        green = rng.normal(-0.38 - 0.3 * darkness, 0.06)
        color = np.array([0, green, green * rng.uniform(1.15, 1.9)])
        shade = 0.45 * blotches(rng, side, 4) + 0.2 * blotches(rng, side, 10) + 0.25 * _texture(scene)
        depth = (1 - 0.3 * shade + 0.08 * blotches(rng, side, 6)).clip(0.4, 2)
        face = np.exp(shade[..., None] + depth[..., None] * color) * rng.lognormal(0.9 - 1.4 * darkness, 0.35)
        oval = _oval(rng, side)
        if rng.random() < 0.5:
            hair = np.exp(_texture(scene)[..., None] * 0.6 + color * rng.uniform(0.3, 1.8)) * rng.lognormal(-1.5, 0.8)
            scene = _blended(scene, hair, np.roll(oval, side // 8, axis=int(rng.integers(2))))
        scene = _blended(scene, face, oval)
    return scene


def sky(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """A blue sky that pales towards the horizon, clear or with clouds."""
    height = _heights(len(scene))
    blue = rng.uniform(0.5, 1.6) * (1 - rng.uniform(0, 0.7) * (1 - height))
    color = np.exp(blue[..., None] * [-rng.uniform(1.1, 1.7), -rng.uniform(0.6, 0.85), 0]) * rng.lognormal(1, 0.4)
    if rng.random() < 0.5:
        cloud = rng.lognormal(1.3, 0.3) * np.exp(0.25 * blotches(rng, len(scene), 8))[..., None] * [0.95, 0.98, 1.04]
        color = _blended(color, cloud, _clouds(rng, len(scene)))
    return _above_horizon(rng, scene, color)


def sunset(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """An orange or pink glow that fades into a darker sky, over a dim foreground."""
    height = _heights(len(scene))[..., None] ** rng.lognormal(0, 0.4)
    red = rng.uniform(0.4, 1.2)
    glow = np.array([0, -red, -red * rng.uniform(0.6, 2.6)])
    dusk = rng.uniform(-0.5, 0.8) * np.array([-1, -rng.uniform(0.3, 1), 0]) - rng.uniform(0.3, 1.8)
    color = (1 - height) * np.exp(glow) + height * np.exp(dusk)
    if rng.random() < 0.7:
        cloud = np.exp(glow * rng.uniform(0.3, 1.3) + rng.normal(-0.6, 0.6)) * np.ones_like(color)
        color = _blended(color, cloud, _clouds(rng, len(scene)))
    foreground = scene * (rng.lognormal(-3, 0.8) * np.exp(glow * rng.uniform(-0.2, 0.4))).astype(np.float32)
    return _above_horizon(rng, foreground, color)


def close_up(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """Food, wood, fur, leaves or petals over most of the frame.

    Their colour pales in the highlights and deepens in the shadows, which a colour cast does not.
    """
    texture = _texture(scene)
    depth = np.clip((np.quantile(texture, 0.98) - texture) * rng.uniform(0.3, 1.5), rng.uniform(0.1, 0.8), 1.5)
    brown = rng.uniform(0.2, 0.9) * np.array([0, -1, -rng.uniform(1.6, 3)])
    color = brown if rng.random() < 0.55 else rng.normal(0, 0.6, 3)
    pale = _blended(scene, (scene @ LUMINANCE)[..., None], np.full_like(texture, rng.random()))
    subject = pale * np.exp(depth[..., None] * (color - color.max()))
    return _blended(scene, subject, np.maximum(_oval(rng, len(scene)), _oval(rng, len(scene))) + (rng.random() < 0.4))


def _texture(scene: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(scene @ LUMINANCE, 0) + 0.05)


def blotches(rng: np.random.Generator, side: int, count: int) -> np.ndarray:
    return cv2.resize(rng.standard_normal((count, count), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)


def _clouds(rng: np.random.Generator, side: int) -> np.ndarray:
    return rng.uniform(0.4, 1.5) * (blotches(rng, side, 5) + 0.4 * blotches(rng, side, 14) + rng.normal(-0.2, 0.5))


def _heights(side: int) -> np.ndarray:
    return np.linspace(1, 0, side)[:, None].repeat(side, axis=1)


def _oval(rng: np.random.Generator, side: int) -> np.ndarray:
    """Over 1 inside, and under 0 outside."""
    places = np.indices((side, side)) / side - rng.uniform(0.25, 0.75, (2, 1, 1))
    radii = rng.uniform(0.1, 0.5) * rng.uniform(0.75, 1.3, (2, 1, 1))
    return (1 - np.hypot(*places / radii) + 0.08 * blotches(rng, side, 5)) * rng.uniform(5, 20)


def _above_horizon(rng: np.random.Generator, scene: np.ndarray, color: np.ndarray) -> np.ndarray:
    side = len(scene)
    skyline = rng.uniform(-0.15, 0.6) + rng.uniform(0, 0.2) * blotches(rng, side, 7) + 0.04 * _texture(scene)
    return _blended(scene, color, (_heights(side) - skyline) * side)


def _blended(under: np.ndarray, over: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return (under + cover.clip(0, 1)[..., None] * (over - under)).astype(np.float32)
