"""WebP and AVIF files do not state their quality, so it is found from their size."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cc_sdk.pictures.color_space import SRGB
from cc_sdk.pictures.picture import Metadata, Page, Picture, Write, written

_QUALITIES = (40, 46, 52, 58, 64, 69, 74, 78, 82, 85, 88, 90, 92, 94, 96, 98)
# A second compression at the very same size would show.
_GROWTH = 1.3
# A large picture is tried on bands as high as the encoders' blocks.
_TRIAL_PIXELS, _BAND_ROWS = 2**20, 64


def pixel_bytes(content: bytes, page: Page) -> int:
    """How much of a file is not the metadata of its first page."""
    described = (page.metadata.exif, page.metadata.xmp, page.color_space.icc_profile)
    return len(content) - sum(len(part) for part in described if part)


def matching_quality(picture: Picture, old_bytes: int, encode: Callable[[Picture, int], Write]) -> int:
    """The lowest quality at which `encode` gives the pixels somewhat more than the `pixel_bytes` that they had."""
    height, width = picture.pages[0].pixels.shape[:2]
    bands = np.arange(height) // _BAND_ROWS
    step = min(height * width // _TRIAL_PIXELS, bands[-1]) + 1
    is_tried = bands % step == step // 2
    bare = [
        replace(page, pixels=page.pixels[is_tried], metadata=Metadata(), color_space=SRGB) for page in picture.pages
    ]
    trial, wanted = replace(picture, pages=bare), _GROWTH * old_bytes * is_tried.mean()
    return _QUALITIES[bisect_left(_QUALITIES[:-1], wanted, key=lambda quality: len(written(encode(trial, quality))))]
