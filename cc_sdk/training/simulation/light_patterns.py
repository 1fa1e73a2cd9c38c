"""Synthetic patterns of two lights: where in a scene each of them falls."""

from functools import cache, reduce

import cv2
import numpy as np

_FLOOR = np.float32(0.02)
# Brightness, then red and blue against green.
_TO_APPEARANCE = np.array([[0.25, 0.5, 0.25], [1, -1, 0], [0, -1, 1]], np.float32)


@cache
def _places(side: int) -> np.ndarray:
    """(side, side, 2), from -1 to 1."""
    return np.dstack(np.meshgrid(*[np.linspace(-1, 1, side, dtype=np.float32)] * 2))


def standardized(field: np.ndarray) -> np.ndarray:
    mean, deviation = cv2.meanStdDev(field)
    return (field - mean.item()) / (deviation.item() + 1e-3)


def _ramp(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A window to one side."""
    return _places(len(scene)) @ rng.standard_normal(2, np.float32)


def _pool(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A lamp's pool of light."""
    apart = (_places(len(scene)) - rng.uniform(-1, 1, 2).astype(np.float32)) ** 2
    return np.log(apart @ rng.uniform(0.2, 1, 2).astype(np.float32) + 0.1)


def _folds(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Curved surfaces, which turn from one light to the other."""
    nodes = rng.standard_normal(rng.integers(2, 8, 2), np.float32)
    return cv2.resize(nodes, scene.shape[:2], interpolation=cv2.INTER_CUBIC)


def _wedge(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A cast shadow or an opening, with straight sides."""
    normals = rng.standard_normal((rng.integers(2, 5), 2), np.float32)
    distances = normals @ _places(len(scene)).reshape(-1, 2).T + rng.random((len(normals), 1), np.float32)
    return distances.min(axis=0).reshape(scene.shape[:2])


def _shading(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """One light fills the shadows that the other leaves."""
    size = 2 * int(rng.integers(3)) + 1
    return cv2.blur(np.log(scene[..., 1] + _FLOOR), (size, size))


def _shadows(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The shadows of things outside the frame."""
    return _shading(rng, other, scene)


def _appearance(scene: np.ndarray) -> np.ndarray:
    return cv2.transform(np.log(cv2.medianBlur(scene, 3) + _FLOOR), _TO_APPEARANCE)


def _objects(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Parts of the scene that look alike and lie together face the lights in one way."""
    pixels = np.hstack([_appearance(scene).reshape(-1, 3), _places(len(scene)).reshape(-1, 2) * rng.uniform(0.7, 3)])
    seeds = pixels[rng.integers(len(pixels), size=rng.integers(2, 8))]
    nearest = (pixels @ seeds.T - (seeds**2).sum(axis=1) / 2).argmax(axis=1)
    return cv2.medianBlur(rng.standard_normal(len(seeds), np.float32)[nearest].reshape(scene.shape[:2]), 3)


def _other_objects(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    return _objects(rng, other, scene)


_CAUSES = (_ramp, _pool, _folds, _wedge, _shading, _shadows, _objects, _other_objects)
_ODDS = np.cumsum([0.2, 0.07, 0.14, 0.13, 0.1, 0.14, 0.07, 0.1])


def random_share(rng: np.random.Generator, scene: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(side, side) from 0 to 1: the second light's share. Both scenes are white-balanced, with a mean of about 1."""
    causes = np.searchsorted(_ODDS, rng.random(rng.integers(1, 4)) * _ODDS[-1])
    field = standardized(reduce(np.add, (rng.normal() * standardized(_CAUSES[n](rng, scene, other)) for n in causes)))
    sharpness = float(np.exp(rng.uniform(np.log(1.5), np.log(14))))
    return 0.5 + 0.5 * np.tanh((field - rng.normal(0, 0.5)) * (sharpness / 2))


def random_material(rng: np.random.Generator, scene: np.ndarray) -> np.ndarray:
    """(side, side) from 0 to 1: what looks like one place of the scene, without its highlights or what lies on it."""
    appearance = _appearance(scene)
    tolerances = np.array([rng.uniform(0.4, 1.2), *[rng.uniform(0.1, 0.3)] * 2])
    seed = appearance[tuple(rng.integers(len(scene), size=2))]
    apart = cv2.transform(appearance, np.column_stack([np.diag(1 / tolerances), -seed / tolerances]))
    return np.clip(3 - 2.5 * cv2.transform(apart * apart, np.ones((1, 3))), 0, 1)


def random_outline(rng: np.random.Generator, side: int) -> np.ndarray:
    """(side, side) from 0 to 1: a box or an ellipse, which may run off the frame."""
    x, y = cv2.split(np.abs(_places(side) - rng.uniform(-0.7, 0.7, 2).astype(np.float32)))
    x, y = x / rng.uniform(0.3, 1), y / rng.uniform(0.4, 1.2)
    return np.clip((1 - (np.maximum(x, y) if rng.random() < 0.6 else np.hypot(x, y))) * (side / 3), 0, 1)
