"""Linear data to the bytes of a file."""

import io

import numpy as np

from cc_sdk.errors import CCError

LINEAR_SUFFIXES = (".tif", ".tiff", ".png", ".npy")


def encode_linear(pixels: np.ndarray, suffix: str) -> bytes:
    """uint16 or float RGB, in the format of one of `LINEAR_SUFFIXES`."""
    content = io.BytesIO()
    if suffix == ".npy":
        np.save(content, pixels)
    elif suffix != ".png":
        import tifffile

        tifffile.imwrite(content, pixels, photometric="rgb")
    elif pixels.dtype == np.uint16:
        import imagecodecs

        return bytes(imagecodecs.png_encode(pixels, level=3))
    else:
        raise CCError(f"A linear PNG holds 16-bit integers. Received: dtype={pixels.dtype}. Write a .tif or .npy.")
    return content.getvalue()
