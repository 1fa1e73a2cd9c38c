"""BMP."""

import struct
from typing import BinaryIO

from PIL import BmpImagePlugin, Image

from cc_sdk.pictures import color_space
from cc_sdk.pictures.picture import Picture, Recolor, Write
from cc_sdk.pictures.pillow_images import page_of, saver

# The size, the kind of colour space and the profile's place in a BITMAPV5HEADER, which Pillow does not hand out.
_HEADER_START, _VERSION_5, _HEADER = 14, 124, struct.Struct("<14xL52x4s52x2L")


def read(file: BinaryIO, _all_pages: bool) -> Picture:

    size, kind, offset, length = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
    file.seek(_HEADER_START + offset)
    profile = file.read(length) if (size, kind) == (_VERSION_5, b"DEBM") else None
    file.seek(0)
    return Picture([page_of(BmpImagePlugin.BmpImageFile(file), color_space=color_space.from_icc_profile(profile))])


def writer(picture: Picture, _recolor: Recolor) -> Write:

    page = picture.pages[0]
    return saver(Image.fromarray(page.pixels), "BMP", dpi=page.metadata.dpi)
