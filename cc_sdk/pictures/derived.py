"""What a picture or linear data made from a file, and not by recolouring it, take over from that file."""

import io
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from cc_sdk.pictures.metadata import directories, exif, xmp
from cc_sdk.pictures.metadata.directories import IPTC, XMP
from cc_sdk.pictures.picture import CREDENTIALS, CREDENTIALS_MARK, Metadata, Page, Picture, present

Source = Picture | bytes | None
"""A picture, the bytes of a camera raw file, or None for pixels that came with no description."""
_SUBFILE_TYPE, _SUB_DIRECTORIES, _DEFAULT_SCALE = 254, 330, 50718
_MOST_STRETCH = 4


def derived_picture(page: Page, source: Source) -> Picture:
    """An upright page that was rendered from `source`, with all of its description that still holds."""
    old, stretch = _described(source)
    metadata = old.pages[0].metadata
    shot = metadata.exif and exif.of_the_shot(metadata.exif)
    # An editor would apply these settings a second time.
    packet = xmp.with_value(xmp.without(metadata.xmp, f"{{{xmp.CAMERA_RAW}}}*"), xmp.ORIENTATION, "1")
    names = {
        "the maker's note": directories.MAKER_NOTE in exif.tags(metadata.exif, directories.EXIF_POINTER),
        "the Camera Raw settings" if packet else "the damaged XMP data": xmp.CAMERA_RAW.encode()
        in (metadata.xmp or b""),
    }
    if stretch != 1:
        size = np.rint(np.multiply(page.pixels.shape[1::-1], (max(stretch, 1), max(1 / stretch, 1)))).astype(int)
        page = replace(page, pixels=cv2.resize(page.pixels, size.tolist(), interpolation=cv2.INTER_CUBIC))
    return Picture(
        [replace(page, metadata=replace(metadata, exif=shot, xmp=packet, photoshop=None))],
        private_names=old.private_names + present(names),
        unread_names=_never_derived(old),
    )


def not_in_linear_data(source: Source) -> tuple[str, ...]:
    """The names of what `source` holds beside its main page's colours."""
    old = _described(source)[0]
    page, tags = old.pages[0], exif.tags(old.pages[0].metadata.exif)
    names = {
        "the metadata": page.metadata.xmp or page.metadata.iptc or any(code in tags for code in directories.POINTERS),
        "the colour profile": not page.color_space.is_srgb,
        "the transparency": page.has_alpha and page.pixels[..., 3].min() < page.white,
    }
    return present(names) + old.private_names + _never_derived(old)


def _never_derived(old: Picture) -> tuple[str, ...]:
    others = sum(not page.is_preview for page in old.pages[1:])
    names = {
        f"the other pages or frames ({others})": others,
        "the fourth band": old.pages[0].band is not None,
        "the HDR gain map": old.gain_map,
    }
    return present(names) + old.unread_names


def _described(source: Source) -> tuple[Picture, float]:
    """The source as a picture, and how much wider than high its pixels are once it is upright."""
    if isinstance(source, Picture):
        return source, 1
    content, page = source or b"", Page(np.empty((0, 0, 3)))
    unread = present({CREDENTIALS: CREDENTIALS_MARK in content})
    # Canon's CRW starts as if it were a TIFF.
    if content[:2] not in (b"II", b"MM") or content[6:10] == b"HEAP":
        return Picture([page], private_names=present({"the EXIF and XMP data": content}), unread_names=unread), 1
    first = directories.read(file := io.BytesIO(content))
    packet, iptc = (directories.as_bytes(first, code) for code in (XMP, IPTC))
    page = replace(page, metadata=Metadata(content, packet and packet.rstrip(b"\0"), iptc))
    return Picture([page], unread_names=unread), _stretch(file, first) ** (-1 if exif.orientation(content) > 4 else 1)


def _stretch(file: io.BytesIO, first: Any) -> float:
    """A DNG's DefaultScale is in the directory of its raw image: the first, or one below it."""
    below = (directories.read(file, offset) for offset in np.ravel(first.get(_SUB_DIRECTORIES, ())).tolist())
    scale = next(
        (each[_DEFAULT_SCALE] for each in (first, *below) if _DEFAULT_SCALE in each and not each.get(_SUBFILE_TYPE)), ()
    )
    across, down = map(float, scale) if np.size(scale) == 2 else (1, 1)
    return across / down if 0 < down / _MOST_STRETCH <= across <= down * _MOST_STRETCH else 1
