"""Scenes under a lamp on the left and daylight on the right."""

import cv2
import numpy as np
from skimage import data

from cc_sdk import Camera, Estimate, LightMap
from cc_sdk.color import linear_to_srgb, srgb_to_linear

CAMERA = Camera.load("nikon_d5200")
LAMP, WINDOW = (CAMERA.white_at(kelvin) / CAMERA.white_at(kelvin)[1] for kelvin in (3000, 6500))
WARM, COOL = np.array([1, 0.72, 0.45]), np.array([0.62, 0.76, 1])


def across(left, right, shape):
    share = np.clip(np.linspace(-1.5, 2.5, shape[1]), 0, 1)[:, None]
    return np.broadcast_to(left + share * (right - left), (*shape, 3))


def surfaces(name="astronaut"):
    return 0.9 * srgb_to_linear(cv2.resize(getattr(data, name)(), (192, 144), interpolation=cv2.INTER_AREA) / 255)


def raw_scene(left=LAMP, right=WINDOW, name="astronaut"):
    """Linear camera RGB, and its light at each pixel."""
    balanced = surfaces(name) @ np.linalg.inv(CAMERA.camera_to_srgb(WINDOW)).T
    lights = across(left, right, balanced.shape[:2])
    return (0.8 * balanced * lights).astype(np.float32), lights


def photograph():
    casts = across(WARM, COOL, surfaces().shape[:2])
    return np.rint(255 * linear_to_srgb(surfaces() * casts)).astype(np.uint8), casts


def given_map(left=LAMP, right=WINDOW, cells=(6, 8)):
    """A map that needs no network. It varies down the frame too, so that a flip would show."""
    rgb = across(left, right, cells) * np.exp(np.linspace(-0.1, 0.1, cells[0])[:, None, None] * [1, 0, -1])
    return LightMap(rgb, Estimate(left + right, "given"))


def at_pixels(cells, shape):
    """OpenCV also puts values at the centres of cells, and holds the outer ones."""
    return cv2.resize(np.asarray(cells), shape[1::-1])
