"""Corrections as docs/conventions.md states them, in plain float64 NumPy on whole frames."""

import numpy as np

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def decoded(codes):
    return np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)


def encoded(linear):
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def interpolated(grid, shape, on_corners):
    """A grid at every pixel. Its nodes reach from corner to corner, or else are the centres of cells."""
    for axis, length in enumerate(shape):
        count, pixels = grid.shape[axis], np.arange(length)
        nodes = np.linspace(0, length - 1, count) if on_corners else (np.arange(count) + 0.5) * length / count - 0.5
        weights = np.array([np.interp(pixels, nodes, one) for one in np.eye(count)])
        grid = np.moveaxis(np.tensordot(weights, grid, (0, axis)), 0, axis)
    return grid


def balanced(rgb, black, white, lights, shading):
    """From 0 to 1. `lights` is (h, w, 3)."""
    gains = lights[..., 1:2] / lights
    gains = interpolated(gains / gains.min(), rgb.shape[:2], on_corners=False)
    if shading is not None:
        gains = gains * interpolated(shading, rgb.shape[:2], on_corners=True)
    return ((rgb - np.asarray(black, float)) / (white - np.max(black)) * gains).clip(0, 1)


def photograph(codes, gains, mixing, to_srgb=None):
    """`codes` and the result are from 0 to 1. `gains` is (h, w, 3)."""
    to_srgb = np.eye(3) if to_srgb is None else to_srgb
    whole = decoded(codes) @ to_srgb.T
    linear = whole.clip(0, 1)
    undone = linear / (4 - 3 * linear) * interpolated(gains, codes.shape[:2], on_corners=False)
    old, new = encoded(linear), encoded(4 * undone / (1 + 3 * undone))
    rise = np.maximum(1 - 3 * (1 - old) - new, 0)
    red, green, blue = np.moveaxis(np.minimum(new + rise, new.max(axis=-1, keepdims=True)), -1, 0)
    green = np.maximum(green, np.minimum(green + rise.max(axis=-1), np.minimum(red, blue)))
    mixed = decoded((np.dstack([red, green, blue]) @ mixing.T).clip(0, 1))
    beyond_gamut = ((whole - linear) * gains.mean(axis=(0, 1))) @ mixing.T
    return encoded((mixed + beyond_gamut) @ np.linalg.inv(to_srgb).T)
