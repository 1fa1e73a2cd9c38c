"""BMP."""

import io

from cc_sdk.pictures.picture import Picture, Recolor
from cc_sdk.pictures.pillow_images import page_of, saved


def read(content: bytes, _all_pages: bool) -> Picture:
    from PIL import BmpImagePlugin

    return Picture([page_of(BmpImagePlugin.BmpImageFile(io.BytesIO(content)))])


def write(picture: Picture, _recolor: Recolor) -> bytes:
    from PIL import Image

    page = picture.pages[0]
    return saved(Image.fromarray(page.pixels), "BMP", dpi=page.metadata.dpi)
