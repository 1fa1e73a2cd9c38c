"""Small synthetic scenes."""

import cv2
import numpy as np

from cc_sdk import Frame
from cc_sdk.correction.demosaic import demosaicing
from cc_sdk.frames.strips import fill_strips

LIGHT = np.array([0.5, 1.0, 0.8])
X_TRANS = np.array([[1, 1, 0, 1, 1, 2], [1, 1, 2, 1, 1, 0], [2, 0, 1, 0, 2, 1]] * 2)
X_TRANS[3:] = np.roll(X_TRANS[3:], 3, axis=1)


def scene(height=96, width=128, seed=0):
    """Smooth coloured surfaces and shadows under LIGHT, from near 0 to 0.7."""
    rng = np.random.default_rng(seed)
    surfaces = rng.random((9, 12, 1)) ** 3 * rng.uniform(0.5, 1, (9, 12, 3))
    surfaces[:2, :2] = 0.006
    return 0.7 * cv2.resize(surfaces, (width, height)) * LIGHT


def codes(linear, black=64, white=1023):
    return np.rint(black + (white - black) * np.clip(linear, 0, 1)).astype(np.uint16)


def mosaic_of(rgb, cfa):
    """`cfa` is a pattern's name or an array of colour indices."""
    cfa = np.reshape(["RGB".index(color) for color in cfa], (2, 2)) if isinstance(cfa, str) else cfa
    rows, columns = np.indices(rgb.shape[:2])
    return rgb[rows, columns, cfa[rows % len(cfa), columns % len(cfa)]]


def demosaic(mosaic, cfa, strip_height=16):
    method = demosaicing(lambda rows, out: np.copyto(out, mosaic[rows]), mosaic.shape, mosaic.dtype, cfa, mosaic.max)
    return fill_strips(np.empty((*mosaic.shape, 3), mosaic.dtype), method.write, strip_height)


def packed(mosaic, bits=10, padding=0):
    """MIPI rows, padded with 0xFF."""
    low_bits = bits - 8
    groups = mosaic.reshape(len(mosaic), -1, 2 if bits == 12 else 4)
    low = ((groups % 2**low_bits) << low_bits * np.arange(groups.shape[2])).sum(axis=-1, keepdims=True)
    low = low >> np.arange(0, low_bits * groups.shape[2], 8) & 255
    rows = np.concatenate([groups >> low_bits, low], axis=-1).reshape(len(mosaic), -1)
    return np.pad(rows, ((0, 0), (0, padding)), constant_values=255).astype(np.uint8)


def lens(height=96, width=128):
    """Gains that rise to (3, 2.3, 2) in the farthest corner, around a centre that is off the middle."""
    y, x = np.meshgrid(np.linspace(-0.8, 1, height), np.linspace(-1, 0.9, width), indexing="ij")
    return 1 + ((x**2 + y**2) / 2)[..., None] * [2, 1.3, 1]


NIGHT_LAYOUTS = {"RGB": None, "GRBG": "GRBG", "RGGB_2X2": np.array([[0, 1], [1, 2]]).repeat(2, 0).repeat(2, 1)}


def exposed(linear, layout, read_noise=3, hot_share=0, is_cut_at_black=False, seed=0):
    """A 12-bit frame with black at 256 and this read noise in codes. Hot pixels leave the noise as it is."""
    rng = np.random.default_rng(seed)
    signal = 3839 * (linear if layout == "RGB" else mosaic_of(linear, NIGHT_LAYOUTS[layout]))
    signal = signal + rng.normal(0, read_noise, signal.shape)
    signal += (rng.random(signal.shape) < hot_share) * rng.integers(200, 4000, signal.shape)
    pixels = np.rint(256 + signal).clip(256 * is_cut_at_black, 4095).astype(np.uint16)
    return Frame(pixels, None, 256, 4095) if layout == "RGB" else Frame.from_bayer(pixels, layout, 256, 4095)


def image_circle(height, width):
    """(H, W, 1), true where a fisheye's picture falls."""
    rows, columns = np.ogrid[:height, :width]
    return (np.hypot(rows - height / 2, columns - width / 2) < 0.48 * height)[..., None]


def with_tiny_highlight(row, side, layout, clip=3800):
    """A flat frame under LIGHT, whose sensor clips under its white. Hot pixels clip there too."""
    linear = np.full((600, 800, 3), 0.2 * LIGHT)
    linear[row : row + side, 401 : 401 + side] = 1
    linear[3::50, 10::100] += (2, 0, 0)
    linear[4::50, 11::100] += (0, 2, 0)
    return exposed(np.minimum(linear, (clip - 256) / 3839), layout, read_noise=0)
