"""GIF, still or animated."""

import io

from cc_sdk.pictures.picture import Picture, Recolor
from cc_sdk.pictures.pillow_images import as_palette_image, frames_of, saved

_RESTORE_BACKGROUND = 2
_EXTENSIONS = {b"\x0bXMP DataXMP": "the XMP data", b"\x0bICCRGBG1012": "the colour profile"}


def read(content: bytes, all_pages: bool) -> Picture:
    from PIL import GifImagePlugin

    image = GifImagePlugin.GifImageFile(io.BytesIO(content))
    # A GIF counts the repeats, and with no count plays once.
    repeats = image.info.get("loop")
    pages = list(frames_of(image, all_pages))
    plays = None if len(pages) == 1 else 1 if repeats is None else repeats and repeats + 1
    return Picture(
        pages, plays=plays, unread_names=tuple(name for mark, name in _EXTENSIONS.items() if mark in content)
    )


def write(picture: Picture, _recolor: Recolor) -> bytes:
    from PIL import Image

    pages = picture.pages
    # Pillow would choose a palette anew, and for transparent pictures a coarse one.
    first, *others = (as_palette_image(page.pixels) or Image.fromarray(page.pixels) for page in pages)
    for image, page in zip((first, *others), pages, strict=True):
        if image.mode == "P" and page.has_alpha:
            palette = image.getpalette("RGBA") or []
            image.putpalette(image.getpalette("RGB") or [])
            image.info |= {"transparency": palette[3::4].index(0)} if 0 in palette[3::4] else {}
    return saved(
        first,
        "GIF",
        save_all=True,
        append_images=others,
        duration=[page.duration_ms or 0 for page in pages] if others else None,
        loop=None if picture.plays in (None, 1) else picture.plays and picture.plays - 1,
        disposal=_RESTORE_BACKGROUND if pages[0].has_alpha else None,
        comment=pages[0].metadata.comment,
    )
