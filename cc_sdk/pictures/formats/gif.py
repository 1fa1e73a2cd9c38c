"""GIF, still or animated."""

import io
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image

from cc_sdk.pictures.picture import Picture, Recolor, Write, present
from cc_sdk.pictures.pillow_images import as_palette_image, frames_of, saver

_RESTORE_BACKGROUND = 2
_PALETTE_PIXELS = 2**18
_EXTENSIONS = {b"\x0bXMP DataXMP": "the XMP data", b"\x0bICCRGBG1012": "the colour profile"}


def read(content: bytes, all_pages: bool) -> Picture:

    image = GifImagePlugin.GifImageFile(io.BytesIO(content))
    # A GIF counts the repeats, and with no count plays once.
    repeats = image.info.get("loop")
    pages = list(frames_of(image, all_pages))
    plays = None if len(pages) == 1 else 1 if repeats is None else repeats and repeats + 1
    return Picture(
        pages, plays=plays, unread_names=present({name: mark in content for mark, name in _EXTENSIONS.items()})
    )


def writer(picture: Picture, _recolor: Recolor) -> Write:
    pages = picture.pages
    # Pillow would choose a palette anew, and for transparent pictures a coarse one.
    first, *others = (as_palette_image(page.pixels) or _reduced(page.pixels) for page in pages)
    for image, page in zip((first, *others), pages, strict=True):
        if image.mode == "P" and page.has_alpha:
            palette = image.getpalette("RGBA") or []
            image.putpalette(image.getpalette("RGB") or [])
            image.info |= {"transparency": palette[3::4].index(0)} if 0 in palette[3::4] else {}
    return saver(
        first,
        "GIF",
        save_all=True,
        append_images=others,
        duration=[page.duration_ms or 0 for page in pages] if others else None,
        loop=None if picture.plays in (None, 1) else picture.plays and picture.plays - 1,
        disposal=_RESTORE_BACKGROUND if pages[0].has_alpha else None,
        comment=pages[0].metadata.comment,
    )


def _reduced(pixels: np.ndarray) -> Any:
    """A large opaque picture gets its palette from a sample. Pillow chooses any other's as it saves."""

    image = Image.fromarray(pixels)
    if image.mode != "RGB" or (step := int((image.height * image.width / _PALETTE_PIXELS) ** 0.5)) < 2:
        return image
    return image.quantize(palette=Image.fromarray(pixels[::step, ::step]).quantize(), dither=Image.Dither.NONE)
