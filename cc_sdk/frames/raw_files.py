"""Camera raw files: DNG, and the makers' own formats through LibRaw."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras import camera_from_raw_file
from cc_sdk.errors import CCError
from cc_sdk.frames.dng import read_dng
from cc_sdk.frames.frame import MONOCHROME, Frame
from cc_sdk.frames.limits import refuse_too_large

_FLIP_TO_EXIF = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def read_camera_raw(path: Path) -> Frame:
    """The visible area as stored, with the file's levels and, if it has a sound matrix, its camera."""
    frame = read_dng(path) or _read_with_libraw(path)
    try:
        return replace(frame, camera=camera_from_raw_file(path))
    except CCError as error:
        return replace(frame, camera_problem=str(error))


def _read_with_libraw(path: Path) -> Frame:
    import rawpy

    with rawpy.RawPy() as raw:
        raw.open_file(str(path))
        refuse_too_large(raw.sizes.raw_height, raw.sizes.raw_width)
        raw.unpack()
        return replace(_makers_frame(raw), encoding="linear", orientation=_FLIP_TO_EXIF.get(raw.sizes.flip, 1))


def _makers_frame(raw: Any) -> Frame:
    if raw.num_colors == 1:
        raise CCError(MONOCHROME)
    if (colors := raw.color_desc.decode()) != "RGBG":
        raise CCError(f"Only red, green and blue filters are supported. Received: colours={colors}.")
    if raw.raw_pattern is None:
        raise CCError("The file holds rendered RGB (a scan or a small raw), not sensor data. Export it as a JPEG.")
    # raw_pattern starts at the corner of the whole sensor, and black levels go by LibRaw's colour index.
    period = len(raw.raw_pattern)
    indices = raw.raw_colors_visible[:period, :period]
    black = np.array(raw.black_level_per_channel)[indices]
    # The maker's own limit of linearity, where the file has a believable one.
    limits = [limit for limit in raw.camera_white_level_per_channel or () if limit > raw.white_level / 2]
    return Frame(raw.raw_image_visible.copy(), np.array([0, 1, 2, 1])[indices], black, min([raw.white_level, *limits]))
