"""What real pipelines do to a thumbnail. Each takes a square linear image with a mean of about 1."""

import cv2
import numpy as np

from cc_sdk.training.views import random_box

_ZONE_GRIDS = ((32, 32), (32, 32), (24, 18), (16, 12), (12, 16))


def add_noise(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Shot noise and read noise."""
    spread = rng.uniform(0, 0.06) * np.sqrt(image + rng.uniform(0, 0.3))
    return image + spread * rng.standard_normal(image.shape, np.float32)


def shift_black(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    return image + rng.normal(0, 0.02)


def add_fringes(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Red and blue a little apart, as they sit in a small Bayer frame."""
    red, green, blue = cv2.split(image)
    height, width = green.shape
    centre, shift = (np.array([width, height]) - 1) / 2, rng.uniform(-0.15, 0.15, 2)
    red = cv2.getRectSubPix(red, (width, height), tuple(centre + shift))
    blue = cv2.getRectSubPix(blue, (width, height), tuple(centre - shift))
    return cv2.merge([red, green, blue])


def zone_grid(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """An ISP's zone means, enlarged again as the runtime does."""
    zones = cv2.resize(image, _ZONE_GRIDS[rng.integers(len(_ZONE_GRIDS))], interpolation=cv2.INTER_AREA)
    return cv2.resize(zones, image.shape[:2], interpolation=cv2.INTER_AREA)


def mask_highlights(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Overexposure: the brightest pixels, up to 40 % of the frame, are masked as clipped."""
    green = image[..., 1:2]
    rank = int((green.size - 1) * (1 - 0.4 * rng.random() ** 2))
    return image * (green <= np.partition(green, rank, axis=None)[rank])


def mask_box(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    masked = image.copy()
    masked[random_box(rng, len(image), 0.1, 0.75)] = 0
    return masked


def resampled(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """The same frame as another sparse grid of samples, or another Bayer order, would give it."""
    height, width, _ = image.shape
    centre = (np.array([width, height]) - 1) / 2 + rng.uniform(-0.25, 0.25, 2)
    moved = add_fringes(rng, cv2.getRectSubPix(image, (width, height), tuple(centre)))
    noise = rng.standard_normal((height, width, 4), np.float32)
    brightness, color = rng.uniform(0, 0.1), rng.uniform(0, 0.04)
    return moved * np.exp(brightness * noise[..., 3:] + color * noise[..., :3]) * (image > 0)


# Masks come last, so that masked pixels stay exactly 0.
DEGRADATIONS = (add_fringes, zone_grid, add_noise, shift_black, mask_highlights, mask_box)
