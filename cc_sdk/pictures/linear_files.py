"""Linear data to a file."""

from typing import BinaryIO, cast

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.pictures.file_types import PNG
from cc_sdk.pictures.picture import Strips, Write

LINEAR_SUFFIXES = (".tif", ".tiff", ".png", ".npy")


def linear_writer(image: Strips, suffix: str) -> Write:
    """For uint16 or float RGB, in the format of one of `LINEAR_SUFFIXES`."""
    if suffix == ".png" and image.dtype != np.uint16:
        raise CCError(f"A linear PNG holds 16-bit integers. Received: dtype={image.dtype}. Write a .tif or .npy.")

    def write(file: BinaryIO) -> None:
        if suffix == ".png":
            pixels, top = np.empty(image.shape, image.dtype), 0
            for strip in image.rows:
                pixels[top : (top := top + len(strip))] = strip
            file.write(PNG.module.encoded(pixels))
            return
        if suffix == ".npy":
            layout = {"descr": image.dtype.str, "fortran_order": False, "shape": image.shape}
            np.lib.format.write_array_header_1_0(file, layout)
        else:
            import tifffile

            room = tifffile.imwrite(file, shape=image.shape, dtype=image.dtype, photometric="rgb", returnoffset=True)
            file.seek(cast(tuple[int, int], room)[0])
        file.writelines(np.ascontiguousarray(strip).data for strip in image.rows)

    return write
