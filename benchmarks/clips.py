"""Viewfinder clips with a known light, made from labelled real frames, for benchmarks/video.py.

Each clip is 7 s at 30 frames a second, hand-held, with sensor noise and automatic exposure. Its event starts after 2 s.
It needs SciPy.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from cc_sdk import Frame
from cc_sdk.color import angle_deg

FRAMES, EVENT = 210, 60
SIZE = (144, 96)
BLACK, WHITE = 64, 1023
ONE_LIGHT = ("still", "object", "close-up", "pull back", "pan")
TWO_LIGHTS = ("switch", "fade", "object, then switch", "next room", "cut")
# Each of these is one of the kinds above, with a difficulty added.
HARDER = {
    "a sheet over the lens": "still",
    "a screen": "still",
    "a flickering lamp": "still",
    "rolling bands": "still",
    "exposure steps": "still",
    "object for a minute": "object",
    "dark": "still",
    "dark, switch": "switch",
    "zones, object": "object",
    "zones, switch": "switch",
    "time-lapse": "fade",
    "slowly to the next room": "next room",
}
USUAL = ONE_LIGHT + TWO_LIGHTS


def ramp(frame: int, start: int, length: int) -> float:
    share = np.clip((frame - start) / length, 0, 1)
    return float(share * share * (3 - 2 * share))


def view(scene: np.ndarray, centre: np.ndarray, zoom: float) -> np.ndarray:
    """The part of `scene` around `centre` that is `zoom` of its height, both as shares of the scene."""
    height, width = scene.shape[:2]
    step = zoom * height / SIZE[1]
    warp = np.array(
        [[step, 0, centre[0] * width - step * SIZE[0] / 2], [0, step, centre[1] * height - step * SIZE[1] / 2]]
    )
    return cv2.warpAffine(
        scene, warp, SIZE, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REFLECT
    )


def balanced(image: np.ndarray, light: np.ndarray) -> np.ndarray:
    """With the masked chart painted over, since a black box would be an easy landmark."""
    scene = np.float32(image) / np.float32(light)
    scene /= scene.mean()
    hole = cv2.dilate(np.uint8(scene.max(-1) == 0), np.ones((5, 5), np.uint8))
    if hole.any():
        _, (rows, columns) = distance_transform_edt(hole, return_indices=True)
        scene = scene[rows, columns]
    return scene


def sensed(picture: np.ndarray, full_well: int, rng: np.random.Generator) -> np.ndarray:
    """Ten-bit codes with shot and read noise. White is 1 in the picture, and `full_well` electrons."""
    electrons = np.float32(picture * full_well)
    noisy = electrons + np.sqrt(electrons + 9) * rng.standard_normal(electrons.shape, np.float32)
    return np.clip(noisy / full_well * (WHITE - BLACK) + BLACK + 0.5, 0, WHITE).astype(np.uint16)


def disturbed(name, picture, frame, thing, lamp):
    """`thing` is a colourful part of another scene, and `lamp` another light."""
    y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j][..., None]
    rng, level = np.random.default_rng(frame // 5), picture.mean()
    if frame < EVENT:
        return picture
    if name == "a sheet over the lens":
        edge = 2.2 * (ramp(frame, EVENT, 10) - ramp(frame, EVENT + 75, 10)) - 1.1
        color = picture.mean((0, 1)) * (thing.mean((0, 1)) / thing.mean()) ** 2
        return np.where(x < edge, color * (1 + 0.1 * y), picture)
    if name == "a screen":
        shown = level * np.roll(thing, 3 * frame, axis=1) * rng.uniform(0.3, 2, 3)
        return np.where((abs(x - 0.2) < 0.6) & (abs(y) < 0.6), shown, picture)
    if name == "a flickering lamp":
        glow = np.exp(-((x - 0.6) ** 2 + (y + 0.6) ** 2) / 0.3) * (1 + np.sin(2.1 * frame))
        return picture + glow * picture.mean(axis=2, keepdims=True) * lamp / lamp.mean()
    if name == "rolling bands":
        return picture * (1 + np.array([0.28, 0.3, 0.34]) * np.sin(9 * y + 0.9 * frame))
    return picture


def clip(name: str, images: np.ndarray, lights: np.ndarray, rng: np.random.Generator) -> Iterator[tuple]:
    """Ten-bit RGB frames, each with its time in seconds and its true light."""
    kind, slowness = HARDER.get(name, name), 10 if name.startswith("slowly") else 1
    length = {"object for a minute": EVENT + 1800, "slowly to the next room": 600}.get(name, FRAMES)
    full_well, interval_s = 200 if name.startswith("dark") else 8000, 10 if name == "time-lapse" else 1 / 30
    first, second = rng.choice(len(images), 2, replace=False)
    while kind in TWO_LIGHTS and angle_deg(lights[first], lights[second]) < 6:
        first, second = rng.choice(len(images), 2, replace=False)
    scene, other = balanced(images[first], lights[first]), balanced(images[second], lights[second])
    # The object is a small, colourful part of another scene.
    parts = [view(other, rng.uniform(0.15, 0.85, 2), 0.15) for _ in range(8)]
    thing = max(parts, key=lambda part: angle_deg(part.mean((0, 1)), np.ones(3)))
    thing = thing / thing.mean() * rng.uniform(0.8, 1.6)
    target, shake, exposure = rng.uniform(0.2, 0.8, 2), np.zeros(2), None
    y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j]
    for frame in range(length):
        shake = 0.95 * shake + rng.normal(0, 0.002, 2)
        centre, zoom, change = np.full(2, 0.5), 0.9, 0.0
        if kind in ("close-up", "pull back"):
            share = abs(ramp(frame, EVENT, 45) - (kind == "pull back"))
            centre, zoom = centre + share * (target - centre), 0.9 * 0.25**share
        if kind == "pan":
            turn = 2 * np.pi * (frame / 150 + target[0])
            centre, zoom = 0.5 + 0.27 * np.array([np.cos(turn), np.sin(turn)]), 0.4
        picture = view(scene, centre + shake * zoom, zoom)
        if kind.startswith("object"):
            middle = 2 - 2 * ramp(frame, EVENT, 30) + 0.05 * np.sin(frame / 9)
            cover = np.clip(12 * (1 - np.hypot((x - middle) / 0.75, (y - 0.3) / 1.2)), 0, 1)[..., None]
            picture = picture + cover * (np.roll(thing, round(middle * SIZE[0] / 2), axis=1) - picture)
        if kind in ("switch", "object, then switch"):
            change = float(frame >= (EVENT if kind == "switch" else 2 * EVENT))
        if kind == "fade":
            change = ramp(frame, EVENT, 90)
        light = lights[first] + change * (lights[second] - lights[first])
        picture = picture * np.float32(light * (1 - 0.4 * change))
        if kind in ("next room", "cut"):
            share = ramp(frame, EVENT, 1 if kind == "cut" else 45 * slowness)
            beyond = view(other, centre + shake * zoom, zoom) * np.float32(lights[second])
            left = round(share * SIZE[0])
            picture = np.hstack([picture, beyond])[:, left : left + SIZE[0]]
            light = lights[first] + share * (lights[second] - lights[first])
        picture = disturbed(name, picture, frame, thing, lights[second])
        wanted = 0.14 / picture[..., 1].mean()
        exposure = wanted if exposure is None else exposure * (wanted / exposure) ** 0.15
        step = (1, 0.3, 3)[frame // 20 % 3] if name == "exposure steps" else 1
        codes = sensed(picture * exposure * step, full_well, rng)
        if name.startswith("zones"):
            zones = cv2.resize(np.float32(codes) - BLACK, (16, 12), interpolation=cv2.INTER_AREA)
            yield Frame.from_statistics(zones, 1, WHITE - BLACK), frame * interval_s, light
        else:
            yield Frame(codes, black_level=BLACK, white_level=WHITE), frame * interval_s, light


def an_hour(images: np.ndarray, lights: np.ndarray, rng: np.random.Generator) -> Iterator[tuple]:
    """At 5 frames a second, a view that wanders over one scene while the light switches or fades every 10 s."""
    first = rng.integers(len(images))
    scene, light, offset = balanced(images[first], lights[first]), lights[first], np.zeros(2)
    for frame in range(18000):
        if frame % 50 == 0:
            target, pace = lights[rng.integers(len(lights))], rng.choice([0.1, 1])
        light, offset = light + pace * (target - light), 0.98 * offset + rng.normal(0, 0.006, 2)
        picture = view(scene, 0.5 + offset, 0.8) * np.float32(light)
        codes = sensed(picture * (0.14 / picture[..., 1].mean()), 8000, rng)
        yield Frame(codes, black_level=BLACK, white_level=WHITE), frame / 5, light


def clips(folder: Path, name: str, count: int, seed: int) -> Iterator[tuple[str, Iterator]]:
    """Each clip's camera and frames. `folder` has one CAMERA.npz for each camera."""
    sets = [(path.stem, dict(np.load(path))) for path in sorted(folder.glob("*.npz"))]
    odds = np.array([len(data["images"]) for _, data in sets], float)
    for index in range(count):
        rng = np.random.default_rng([seed, [*USUAL, *HARDER, "an hour"].index(name), index])
        camera, data = sets[rng.choice(len(sets), p=odds / odds.sum())]
        scenes = data["images"], data["illuminants"], rng
        yield camera, an_hour(*scenes) if name == "an hour" else clip(name, *scenes)
