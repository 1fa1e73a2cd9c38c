"""Lens-shading maps as callers state them."""

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.frames.patterns import block_side
from cc_sdk.frames.shading.gain_field import GainField

ShadingLike = ArrayLike | Mapping[str, Any] | GainField | Literal[False] | None
# The darkest corners of real lenses need about 10. A fixed-point table, where 1 is 256 or 1024, is far over this.
MOST_GAIN = 64
_ANDROID_MAP_KEYS = ("android.statistics.lensShadingCorrectionMap", "android.statistics.lensShadingMap")
_ANDROID_SIZE_KEY = "android.lens.info.shadingMapSize"
_ANDROID_SIZE_NAMES = (("height", "width"), ("rows", "columns"), ("rowCount", "columnCount"))
_MAX_DEPTH = 4


def checked_shading(shading: ShadingLike) -> np.ndarray | GainField | Literal[False] | None:
    """What `shading=` takes, with a map as a (rows, columns, 3 or 4) float32 array."""
    if shading is None or shading is False or isinstance(shading, GainField):
        return shading
    rule = "shading is a (rows, columns, 3) array of R, G, B gains, Android's (rows, columns, 4), False or None."
    if isinstance(shading, str | os.PathLike):
        raise CCError(f"{rule} Received: shading={shading!r}. For a file, pass read_shading(path).")
    try:
        gains = np.asarray(_android_map(shading) if isinstance(shading, Mapping) else shading, dtype=np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise CCError(f"{rule} Received: {error}.") from error
    if gains.ndim != 3 or gains.shape[2] not in (3, 4) or not gains.size:
        hint = " Reshape a LensShadingMap's gains to (rowCount, columnCount, 4)." if gains.ndim == 1 else ""
        raise CCError(f"{rule} Received: shape={gains.shape}.{hint}")
    refuse_impossible_gains(gains)
    return gains


def refuse_impossible_gains(gains: np.ndarray) -> None:
    least, most = gains.min(), gains.max()
    if not 0 < least <= most <= MOST_GAIN:
        raise CCError(
            f"Shading gains lie above 0 and up to {MOST_GAIN}, with 1 for no change. Received: {least:g} to {most:g}. "
            "Divide a fixed-point table by its value for 1."
        )


def site_planes(cfa: np.ndarray | None, colors: np.ndarray) -> np.ndarray:
    """`GainField.site_planes` for a pattern, or for RGB channels of these colours."""
    if cfa is None:
        return (colors + (colors == 2)).reshape(1, 1, 3)
    return _mosaic_planes(tuple(map(tuple, cfa.tolist())))


@lru_cache(maxsize=16)
def _mosaic_planes(rows: tuple[tuple[int, ...], ...]) -> np.ndarray:
    cfa = np.array(rows)
    is_odd = np.arange(len(cfa))[:, None] // block_side(cfa) % 2
    return (cfa + (cfa == 2) + (cfa == 1) * is_odd)[..., None]


def _android_map(document: Mapping[str, Any]) -> np.ndarray:
    """From a capture result as the camera ITS tools write it, or from its map alone."""
    objects = list(_objects(document))
    stated = next((each[key] for each in objects for key in _ANDROID_MAP_KEYS if each.get(key) is not None), document)
    size: Any = next((each[_ANDROID_SIZE_KEY] for each in objects if _ANDROID_SIZE_KEY in each), None)
    if isinstance(stated, Mapping):
        size, stated = stated, stated.get("map", stated.get("gains"))
    if stated is None:
        raise CCError(
            f"The capture result has no {_ANDROID_MAP_KEYS[0]}. Capture with android.statistics.lensShadingMapMode on."
        )
    gains = np.asarray(stated, np.float32)
    if gains.ndim != 1:
        return gains
    if isinstance(size, Mapping):
        size = next(([size[x], size[y]] for y, x in _ANDROID_SIZE_NAMES if {y, x} <= size.keys()), None)
    if np.shape(size) != (2,) or 4 * int(size[0]) * int(size[1]) != gains.size:
        raise CCError(
            f"A lens shading map has 4 gains for each of width x height samples, or states {_ANDROID_SIZE_KEY}. "
            f"Received: {gains.size} gains and size={size}."
        )
    return gains.reshape(int(size[1]), int(size[0]), 4)


def _objects(value: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping) and depth < _MAX_DEPTH:
        yield value
        for child in value.values():
            yield from _objects(child, depth + 1)
