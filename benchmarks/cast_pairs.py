"""Photographs that a camera made with the wrong white balance, each beside the right one.

This camera is not the one that training simulates: its tone curve is a table, and its matrices are the real cameras'.
"""

from collections import defaultdict
from typing import NamedTuple

import cv2
import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

import cc_sdk
from cc_sdk.color import SRGB_TO_XYZ, srgb_to_linear
from cc_sdk.tone import mid_grey_like

KINDS = RIGHT, PRESET, TINT, LAMP = "Right setting", "Any preset", "Green or magenta", "Lamp on the daylight preset"
PRESETS_KELVIN = (2850, 3800, 5500, 6500, 7500)
LAMPLIT_KELVIN = 3500
LUMINANCE = SRGB_TO_XYZ[1]
# From linear light to the code: contrast in the middle, and a long shoulder.
TONE = np.array([[0, 0.01, 0.03, 0.08, 0.18, 0.35, 0.6, 1], [0, 0.07, 0.19, 0.38, 0.61, 0.81, 0.93, 1]])


class Pair(NamedTuple):
    kind: str
    picture: np.ndarray
    right: np.ndarray
    cast: np.ndarray
    """The colour of a mid grey in the picture."""


def difference(picture, right):
    """The mean CIEDE2000, over what is not black."""
    return float(deltaE_ciede2000(rgb2lab(picture), rgb2lab(right))[right.max(axis=-1) > 8].mean())


def toned(linear, keeps_hue):
    """Codes from 0 to 1. Raw developers keep hues through the curve; most cameras do not."""
    linear = np.clip(linear, 0, 1)
    codes = np.interp(np.sqrt(linear), np.sqrt(TONE[0]), TONE[1])
    if not keeps_hue:
        return codes
    low, high = linear.min(axis=-1, keepdims=True), linear.max(axis=-1, keepdims=True)
    toned_low, toned_high = codes.min(axis=-1, keepdims=True) ** 2.2, codes.max(axis=-1, keepdims=True) ** 2.2
    return (toned_low + (toned_high - toned_low) * (linear - low) / (high - low + 1e-9)) ** (1 / 2.2)


def develop(raw, camera, setting, keeps_hue):
    """Gains, exposure, matrix, tone curve and JPEG."""
    gained, matrix = raw / setting, camera.camera_to_srgb(setting)
    gained *= 0.11 / (LUMINANCE @ matrix @ gained[raw[..., 1] > 0].mean(axis=0))
    codes = np.uint8(toned(np.minimum(gained, 1) @ matrix.T, keeps_hue)[..., ::-1] * 255 + 0.5)
    packed = cv2.imencode(".jpg", codes, [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    return np.ascontiguousarray(cv2.imdecode(packed, cv2.IMREAD_COLOR)[..., ::-1])


def cast_of(light, camera, setting, keeps_hue):
    white = np.maximum(camera.camera_to_srgb(setting) @ (light / setting), 0)
    cast = mid_grey_like(srgb_to_linear(toned(0.1 * white / (LUMINANCE @ white), keeps_hue)))
    return np.maximum(cast, 0.01 * cast.max())


def pairs(folder, step=3):
    """For every `step`-th labelled raw frame in a folder that has one CAMERA.npz for each camera."""
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as stored:
            camera, raws, lights = cc_sdk.Camera.load(path.stem), stored["images"], stored["illuminants"]
        warm = camera.white_at(LAMPLIT_KELVIN)
        for number, (raw, light) in enumerate(zip(np.float32(raws[::step]), np.float64(lights[::step]), strict=True)):
            settings = {PRESET: camera.white_at(PRESETS_KELVIN[number % 5])}
            settings[TINT] = light * [1, (0.85, 1.18)[number // 2 % 2], 1]
            if light[0] / light[2] > warm[0] / warm[2]:
                settings[LAMP] = camera.white_at(5500)
            right = develop(raw, camera, light, keeps_hue := number % 2 == 0)
            yield Pair(RIGHT, right, right, np.ones(3))
            for kind, setting in settings.items():
                picture = develop(raw, camera, setting, keeps_hue)
                yield Pair(kind, picture, right, cast_of(light, camera, setting, keeps_hue))


def scores(cases, balance):
    """The mean difference from the right picture after `balance(pair)`, by kind."""
    found = defaultdict(list)
    for pair in cases:
        found[pair.kind].append(difference(balance(pair), pair.right))
    return {kind: float(np.mean(values)) for kind, values in found.items()}


def balanced_as_floats(picture):
    return np.uint8(cc_sdk.white_balance(picture / np.float32(255)).clip(0, 1) * 255 + 0.5)
