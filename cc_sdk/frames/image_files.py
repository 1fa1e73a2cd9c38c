"""PNG, TIFF, JPEG, WebP, BMP and .npy files. Pictures come back upright, in RGB order."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import MONOCHROME, Frame
from cc_sdk.frames.limits import refuse_too_large
from cc_sdk.frames.orientation import upright

_EXIF_ORIENTATION = 274


def read_npy(path: Path, cfa: np.ndarray | None) -> Frame:
    """An array saved by NumPy. Pickled objects are refused."""
    mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    if mapped.ndim in (2, 3):
        refuse_too_large(*mapped.shape)
        return _image_frame(np.array(mapped), cfa)
    return Frame(mapped)


def read_png(path: Path, cfa: np.ndarray | None) -> Frame:
    """An 8- or 16-bit PNG."""
    import imagecodecs
    from PIL import Image, PngImagePlugin

    # Pillow reads the header but would cut 16-bit colour to 8. Its plugins, unlike Image.open, have no size limit.
    with PngImagePlugin.PngImageFile(path) as header:
        refuse_too_large(header.height, header.width)
        orientation = Image.Image.getexif(header).get(_EXIF_ORIENTATION, 1)
        info = header.info
    pixels = imagecodecs.png_decode(path.read_bytes())
    return _image_frame(pixels, cfa, orientation, info.get("icc_profile"), "srgb" if "srgb" in info else None)


def read_picture(path: Path, cfa: np.ndarray | None) -> Frame:
    """A JPEG, WebP, BMP, or a TIFF in print or palette colours: always a finished photograph."""
    from PIL import BmpImagePlugin, JpegImagePlugin, TiffImagePlugin, WebPImagePlugin

    plugins: dict[bytes, Any] = {
        b"\xff": JpegImagePlugin.JpegImageFile,
        b"R": WebPImagePlugin.WebPImageFile,
        b"B": BmpImagePlugin.BmpImageFile,
    }
    with path.open("rb") as file, plugins.get(file.peek(1)[:1], TiffImagePlugin.TiffImageFile)(file) as image:
        refuse_too_large(image.height, image.width)
        if image.mode in ("1", "L", "LA"):
            raise CCError(MONOCHROME)
        is_rgb = image.mode in ("RGB", "RGBA")
        pixels = np.array(image if is_rgb else image.convert("RGB"))
        pixels = upright(pixels, image.getexif().get(_EXIF_ORIENTATION, 1))
        return Frame(pixels, encoding="srgb", icc_profile=image.info.get("icc_profile") if is_rgb else None)


def is_camera_tiff(path: Path) -> bool:
    """Whether a TIFF is really a DNG or another raw file, whose first image is only a preview."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        return page.is_dng or (page.is_reduced and bool(page.subifds))


def read_tiff(path: Path, cfa: np.ndarray | None) -> Frame:
    """The first image of an integer or float TIFF."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        refuse_too_large(page.imagedepth * page.imagelength, page.imagewidth, page.samplesperpixel)
        kind = tifffile.PHOTOMETRIC(page.photometric).name
        if kind in ("PALETTE", "SEPARATED"):
            return read_picture(path, cfa)
        is_jpeg = page.compression == tifffile.COMPRESSION.JPEG
        if kind not in ("RGB", "MINISBLACK", "LINEAR_RAW", "CFA") and not (kind == "YCBCR" and is_jpeg):
            raise CCError(f"A TIFF must hold RGB or a mosaic. Received: photometric={kind}.")
        pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        orientation = page.tags.valueof(_EXIF_ORIENTATION, 1)
        return _image_frame(pixels, cfa, orientation, page.iccprofile, "srgb" if is_jpeg else None)


def _image_frame(
    pixels: np.ndarray,
    cfa: np.ndarray | None,
    orientation: Any = 1,
    icc_profile: bytes | None = None,
    encoding: str | None = None,
) -> Frame:
    if pixels.shape[2:] == (2,):
        raise CCError(f"{MONOCHROME} Received: shape={pixels.shape}.")
    if pixels.ndim == 2:
        return Frame(pixels, cfa, orientation=orientation)
    if icc_profile:
        encoding = _profile_encoding(icc_profile) or encoding
    if pixels.shape[2] == 4 and pixels[..., 3].min() == Frame(pixels).dtype_white:
        pixels = pixels[..., :3]
    return Frame(upright(pixels, orientation), encoding=encoding, icc_profile=icc_profile)


def _profile_encoding(icc_profile: bytes) -> str | None:
    """Linear or not, by what the profile makes of mid-grey: code 128 stays near 128, or becomes 188 in sRGB."""
    from PIL import Image, ImageCms

    grey = Image.new("RGB", (1, 1), (128, 128, 128))
    try:
        shown = ImageCms.profileToProfile(grey, io.BytesIO(icc_profile), ImageCms.createProfile("sRGB"))
    except ImageCms.PyCMSError:
        return None
    return "linear" if np.mean(np.asarray(shown)) > 170 else "srgb"
