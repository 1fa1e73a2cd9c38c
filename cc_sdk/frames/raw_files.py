"""DNG and makers' raw files, decoded by LibRaw."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras import camera_from_raw_file
from cc_sdk.errors import CCError
from cc_sdk.frames.frame import MONOCHROME, Frame
from cc_sdk.frames.limits import refuse_too_large

_FLIP_TO_EXIF = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def read_camera_raw(path: Path) -> Frame:
    """The visible area as stored, with the file's levels and, if it has a sound matrix, its camera."""
    import rawpy

    with rawpy.RawPy() as raw:
        raw.open_file(str(path))
        refuse_too_large(raw.sizes.raw_height, raw.sizes.raw_width)
        raw.unpack()
        frame = _frame(raw, path)
    try:
        return replace(frame, camera=camera_from_raw_file(path))
    except CCError as error:
        return replace(frame, camera_problem=str(error))


def _frame(raw: Any, path: Path) -> Frame:
    names = raw.color_desc.decode()
    if raw.num_colors == 1:
        raise CCError(MONOCHROME)
    if names != "RGBG":
        raise CCError(f"Only red, green and blue filters are supported. Received: colours={names}.")
    pixels, blacks = raw.raw_image_visible, np.array(raw.black_level_per_channel)
    white = min(raw.white_level, *(raw.camera_white_level_per_channel or [raw.white_level]))
    orientation = _FLIP_TO_EXIF.get(raw.sizes.flip, 1)
    if pixels.ndim == 3:
        if not _is_dng(path):
            raise CCError(
                "The file holds rendered RGB (a scan or a small raw), not sensor data. Export it as a JPEG or PNG."
            )
        return Frame(pixels[..., :3].copy(), None, blacks[:3], white, "linear", orientation=orientation)
    period = len(raw.raw_pattern)
    indices = raw.raw_colors_visible[:period, :period]
    cfa = np.array([0, 1, 2, 1])[indices]
    return Frame(pixels.copy(), cfa, blacks[indices], white, "linear", orientation=orientation)


def _is_dng(path: Path) -> bool:
    import tifffile

    try:
        with tifffile.TiffFile(path) as tiff:
            return tiff.pages.first.is_dng
    except tifffile.TiffFileError:
        return False
