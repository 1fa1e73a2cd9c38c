"""Images to the bytes of a file."""

import io

import numpy as np

from cc_sdk.errors import CCError

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
LINEAR_SUFFIXES = (".tif", ".tiff", ".png", ".npy")


def encode_picture(picture: np.ndarray, suffix: str, icc_profile: bytes | None = None) -> bytes:
    """8-bit RGB or RGBA, in the format of one of `PICTURE_SUFFIXES`."""
    from PIL import Image

    kind = Image.registered_extensions()[suffix]
    image = Image.fromarray(picture)
    if kind == "JPEG" and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    quality = {"JPEG": {"quality": 95, "subsampling": 0}, "WEBP": {"quality": 95}}.get(kind, {})
    content = io.BytesIO()
    try:
        image.save(content, kind, icc_profile=icc_profile, **quality)
    except (OSError, ValueError) as error:
        raise CCError(f"A {suffix} file cannot hold this {image.width} x {image.height} picture: {error}") from error
    return content.getvalue()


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
