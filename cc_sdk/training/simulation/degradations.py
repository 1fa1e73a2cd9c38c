"""What real pipelines do to a thumbnail. Each takes a square linear image with a mean of about 1."""

import cv2
import numpy as np

from cc_sdk.training.simulation.views import only_box, random_box

_ZONE_GRIDS = ((32, 32), (32, 32), (24, 18), (16, 12), (12, 16))
# In log RGB: brightness, each channel by itself, and red against blue, which a mosaic reads at different places.
_SAMPLING_NOISE = np.vstack([np.full(3, 0.075), 0.02 * np.eye(3), [0.02, 0, -0.02]])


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
    """Mask a box, or less often all but a box."""
    if rng.random() < 0.2:
        return only_box(rng, image)
    masked = image.copy()
    masked[random_box(rng, len(image), 0.1, 0.75)] = 0
    return masked


def sampling_twins(rng: np.random.Generator, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A large frame's thumbnail as every pixel would give it, and as a sparse grid of them would."""
    smooth = cv2.GaussianBlur(image, (3, 3), rng.uniform(0.4, 0.7)) * (image > 0)
    noise = rng.standard_normal((*image.shape[:2], len(_SAMPLING_NOISE)), np.float32)
    # Some parts of a scene have far more fine detail than others.
    detail = cv2.resize(rng.lognormal(0, 0.5, (6, 6)), image.shape[:2])[..., None]
    directions = _SAMPLING_NOISE * rng.uniform(0.3, 1.2, 3)[[0, 1, 1, 1, 2], None]
    return smooth, (smooth * np.exp(noise @ directions * detail)).astype(np.float32)


# Masks come last, so that masked pixels stay exactly 0.
DEGRADATIONS = (add_fringes, zone_grid, add_noise, shift_black, mask_highlights, mask_box)
