"""Picture files, Pillow images and .npy arrays as Frames."""

from typing import Any, BinaryIO

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.patterns import MONOCHROME
from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures.orientation import upright, upright_view
from cc_sdk.pictures.picture import Page


def read_npy(file: BinaryIO, cfa: np.ndarray | None) -> Frame:
    """An array saved by NumPy. Pickled objects are refused."""
    npy = np.lib.format
    shape, _, dtype = (npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0)(file)
    if dtype.hasobject or len(shape) not in (2, 3):
        received = "Python objects" if dtype.hasobject else f"shape={shape}"
        raise CCError(f"An image is an (H, W, 3) array of numbers, channels last. Received: {received}.")
    refuse_too_large(*shape)
    file.seek(0)
    return frame_of(Page(npy.read_array(file, allow_pickle=False)), cfa)


def frame_of(page: Page, cfa: np.ndarray | None = None, *, copy: bool = True) -> Frame:
    """Upright, but for a mosaic. Without `copy`, a turned picture is a view of the page's pixels."""
    pixels, space = page.pixels, page.color_space
    if page.is_grey and (page.is_finished or page.has_alpha or pixels.dtype == bool):
        raise CCError(MONOCHROME)
    if pixels.ndim == 2:
        return Frame(pixels, cfa, white_level=page.largest_code, orientation=page.orientation)
    is_photograph = page.is_finished or (space.is_stated and not space.is_linear)
    known: dict[str, Any] = {"encoding": "srgb" if is_photograph else None, "color_space": space}
    # Linear data cannot have alpha, but are often saved with one that hides nothing.
    if page.has_alpha and not page.is_finished and pixels[..., 3].min() == page.white:
        pixels = pixels[..., :3]
    return Frame((upright if copy else upright_view)(pixels, page.orientation), white_level=page.largest_code, **known)
