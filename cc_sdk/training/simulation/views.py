"""New scenes from old: crops, collages and flat surfaces. Images here are white-balanced, with a mean of about 1."""

import cv2
import numpy as np

_TILTED_SHARE = 0.15


def random_warps(
    rng: np.random.Generator, count: int, source: tuple[int, ...], side: int, smallest: float
) -> np.ndarray:
    """(count, 2, 3) maps from a side x side view into a (height, width) image: any crop, aspect, flip and turn."""
    extent = np.array(source[::-1])
    crop = rng.uniform(smallest, 1, (count, 2)) * extent
    centre = crop / 2 + rng.random((count, 2)) * (extent - crop) - 0.5
    turns = rng.integers(4, size=count) + (rng.random(count) < _TILTED_SHARE) * rng.random(count)
    cos, sin = np.cos(turns * np.pi / 2), np.sin(turns * np.pi / 2)
    flip = rng.choice([-1, 1], count)
    linear = np.stack([cos * flip, -sin, sin * flip, cos], axis=1).reshape(count, 2, 2) * crop[:, :, None] / side
    return np.dstack([linear, centre - linear.sum(axis=2) * (side - 1) / 2])


def view(image: np.ndarray, warp: np.ndarray, side: int, blur_sigma: float) -> np.ndarray:
    """Blurring makes a point-sampled thumbnail as smooth as the area-averaged ones that the runtime makes."""
    if blur_sigma:
        image = cv2.GaussianBlur(image, (3, 3), blur_sigma)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, warp, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)


def random_box(rng: np.random.Generator, side: int, smallest: float, largest: float) -> tuple[slice, slice]:
    """A rectangle whose sides are between those shares of the image's."""
    draws = rng.random(4).tolist()
    height, width = (int((smallest + draw * (largest - smallest)) * side) for draw in draws[:2])
    top, left = int(draws[2] * (side - height + 1)), int(draws[3] * (side - width + 1))
    return slice(top, top + height), slice(left, left + width)


def only_box(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """All masked but a selection, such as a grey card."""
    box, selection = random_box(rng, len(image), 0.07, 0.4), np.zeros_like(image)
    selection[box] = image[box]
    return selection


def paste(rng: np.random.Generator, image: np.ndarray, other: np.ndarray) -> None:
    """Copy a rectangle of `other` into `image`, at another exposure."""
    box = random_box(rng, len(image), 0.25, 0.8)
    image[box] = other[box] * rng.lognormal(0, 0.5)


def paint(rng: np.random.Generator, image: np.ndarray, stencil: np.ndarray) -> None:
    """Give a random colour to the part of `image` that the bright areas of another scene outline."""
    brightness = cv2.blur(stencil[..., 1], (5, 5))
    inside = (brightness > brightness[len(image) // 2, len(image) // 2]).view(np.uint8)
    if 0.1 < inside.mean() < 0.75:
        color = rng.lognormal(0, 0.45, 3)
        cv2.copyTo(cv2.transform(image, np.diag(color / color.max())), inside, image)


def add_skylight(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Make the darker parts bluer, as shadows are beside direct sun. The label stays the sun's."""
    green = image[..., 1]
    sunlit = green / (green + np.float32(rng.lognormal(0.5, 0.6) * green.mean() + 1e-6))
    blue = np.exp((1 - sunlit) * np.float32(rng.uniform(0, 0.2)))
    return image * cv2.merge([1 / blue, np.ones_like(blue), blue])


def close_up(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """A subject of one colour that fills the frame, as fur, wood, petals or a dusk sky do.

    Its colour pales in the highlights and deepens in the shadows, which a colour cast does not.
    """
    brightness = np.log(image[..., 1:2] + 0.02)
    depth = np.clip((np.quantile(brightness, 0.98) - brightness) * rng.uniform(0.3, 1.5), rng.uniform(0, 0.7), 1.5)
    warmth, tint = rng.normal(0.15, 0.35), rng.normal(0, 0.1)
    return (image * np.exp(depth * [warmth, tint, -warmth])).astype(np.float32)


def single_color(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """A grey card or a plain wall, from flat to fully textured, that fills the frame or a mask's selection.

    Half are grey, so that a card gives its own colour; the rest teach that such a frame is not to be trusted.
    """
    color = np.ones(3)
    if rng.random() < 0.5:
        color = (image[tuple(rng.integers(len(image), size=2))] + 0.01) * rng.lognormal(0, 0.3, 3)
    shading = (image[..., 1:2] + 0.01) ** max(rng.uniform(-0.7, 1), 0)
    surface = (shading * color / color.mean()).astype(np.float32)
    return only_box(rng, surface) if rng.random() < 0.3 else surface


def change_contrast(image: np.ndarray, power: float) -> np.ndarray:
    """Raise brightness to the power of 1 + `power`, keeping each pixel's chromaticity."""
    gain = np.exp(np.log(image[..., 1] + 0.01) * np.float32(power))
    return image * cv2.merge([gain, gain, gain])
