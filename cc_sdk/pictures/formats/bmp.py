"""BMP."""

from typing import BinaryIO

from cc_sdk.pictures.picture import Picture, Recolor, Write
from cc_sdk.pictures.pillow_images import page_of, saver


def read(file: BinaryIO, _all_pages: bool) -> Picture:
    from PIL import BmpImagePlugin

    return Picture([page_of(BmpImagePlugin.BmpImageFile(file))])


def writer(picture: Picture, _recolor: Recolor) -> Write:
    from PIL import Image

    page = picture.pages[0]
    return saver(Image.fromarray(page.pixels), "BMP", dpi=page.metadata.dpi)
