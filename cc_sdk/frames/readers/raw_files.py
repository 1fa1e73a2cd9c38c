"""Camera raw files: DNG, and the makers' own formats through LibRaw."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.cameras.camera import canonical_json
from cc_sdk.cameras.shot_gains import with_balance
from cc_sdk.cameras.sources.dng_tags import DngTags, why_not_decoded
from cc_sdk.cameras.sources.raw_calibration import camera_name, sensor_calibration
from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.patterns import MONOCHROME
from cc_sdk.frames.readers.dng.balanced import settle_balance
from cc_sdk.frames.readers.dng.reader import read_dng
from cc_sdk.limits import refuse_too_large

_FLIP_TO_EXIF = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def read_camera_raw(
    file: BinaryIO, tags: DngTags | None, name: str, stated: dict[str, Any], balanced: bool | None
) -> Frame:
    """The picture as stored, with the file's levels and, if it has a sound matrix, its camera.

    `tags` is the file's first directory, and `name` stands in for its camera's. `stated` are fields that win.
    """
    if tags is None or not tags.page.is_dng:
        return _read_with_libraw(file, tags, name).restated(**stated)
    return settle_balance(_with_camera(read_dng(tags, file, stated), file, tags, name), tags, balanced)


def _with_camera(frame: Frame, file: BinaryIO, tags: DngTags | None, name: str, libraw: Any = None) -> Frame:
    try:
        calibration, balance = sensor_calibration(tags, file, libraw)
        camera = _fitted(canonical_json(calibration), camera_name(tags) or name)
    except CCError as error:
        return replace(frame, camera_problem=str(error))
    return replace(frame, camera=camera if balance is None else with_balance(camera, balance), balance=balance)


@lru_cache(maxsize=16)
def _fitted(calibration_json: str, name: str) -> Camera:
    """A camera's files all state one calibration, and fitting it takes longer than rendering a small frame."""
    return Camera.from_calibration(json.loads(calibration_json), name)


def _read_with_libraw(file: BinaryIO, tags: DngTags | None, name: str) -> Frame:
    import rawpy

    file.seek(0)
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(file)
            refuse_too_large(raw.sizes.raw_height, raw.sizes.raw_width)
            raw.unpack()
        except rawpy.LibRawFileUnsupportedError as error:
            raise why_not_decoded(tags) from error
        return _with_camera(_makers_frame(raw), file, tags, name, raw)


def _makers_frame(raw: Any) -> Frame:
    if raw.num_colors == 1:
        raise CCError(MONOCHROME)
    if (colors := raw.color_desc.decode()) != "RGBG":
        raise CCError(f"Only red, green and blue filters are supported. Received: colours={colors}.")
    if raw.raw_pattern is None:
        raise CCError("The file holds rendered RGB (a scan or a small raw), not sensor data. Export it as a JPEG.")
    # LibRaw's colours hold only inside the visible area, and rawpy's arrays of them start in the margin.
    period, sizes = range(len(raw.raw_pattern)), raw.sizes
    indices = np.array([[raw.raw_color(sizes.top_margin + y, sizes.left_margin + x) for x in period] for y in period])
    black = np.array(raw.black_level_per_channel)[indices]
    # The maker's own limit of linearity, where the file has a believable one.
    limits = [limit for limit in raw.camera_white_level_per_channel or () if limit > raw.white_level / 2]
    return Frame(
        raw.raw_image_visible.copy(),
        np.array([0, 1, 2, 1])[indices],
        black,
        min([raw.white_level, *limits]),
        "linear",
        orientation=_FLIP_TO_EXIF.get(sizes.flip, 1),
        is_black_assumed=not black.any(),
    )
