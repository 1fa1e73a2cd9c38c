"""HEIC, which is only read. libheif crops the pixels and turns them upright itself."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image

from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space
from cc_sdk.pictures.formats import heif
from cc_sdk.pictures.metadata import gain_maps, xmp
from cc_sdk.pictures.picture import Page, Picture, present, stretched
from cc_sdk.pictures.pillow_images import saved

_APPLE, _SAMSUNG = "urn:com:apple:photo:2020:aux:hdrgainmap", "urn:com:samsung:photo:2024:aux:hdrgainmap"
_XMP_PACKET = re.compile(rb"<x:xmpmeta.*?</x:xmpmeta>", re.DOTALL)


def read(content: bytes, all_pages: bool) -> Picture:

    found = pillow_heif.open_heif(content, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    images = sorted(found, key=lambda image: not image.info["primary"])[: None if all_pages else 1]
    for image in images:
        refuse_too_large(image.size[1], image.size[0], pages=len(images))
    pages = [_page(image) for image in images]
    if not all_pages:
        return Picture(pages)
    gain_map = _ultra_hdr_gain_map(content, images[0], pages[0])
    unread = heif.unread_names(content, gain_map is not None)
    unread += present({"the animation": heif.first(content, b"moov")})
    return Picture(pages, gain_map=gain_map, unread_names=unread)


def best_suffix(content: bytes) -> str:
    """The most common type that holds what this file does. No decoder sees the file, so none can crash on it."""
    if heif.further_images(content):
        return ".tif"
    return ".png" if heif.has_alpha(content) or heif.bit_depth(heif.properties(content)) > 8 else ".jpg"


def _page(image: Any) -> Page:
    bits, stated = image.info["bit_depth"], image.info.get("nclx_profile")
    pixels = stretched(np.array(np.asarray(image)[:, : image.size[0]]), bits)
    code_points = (stated["color_primaries"], stated["transfer_characteristics"]) if stated else ()
    space = heif.stated_color_space(image.info.get("icc_profile"), code_points)
    page = Page(pixels, space, heif.upright_metadata(image.info), is_finished=True, bits=bits if bits > 8 else None)
    return replace(page, pixels=page.times_alpha(-1)) if image.premultiplied_alpha and not page.is_grey else page


def _ultra_hdr_gain_map(content: bytes, image: Any, page: Page) -> bytes | None:
    """An iPhone's or a Samsung's gain map as a JPEG, if the file says how strong it is."""

    items, table = image.info.get("aux", {}), np.arange(256, dtype=np.uint8)
    if _APPLE in items and (stops := gain_maps.apple_stops(page.metadata.exif)):
        gains = 1 + (2**stops - 1) * color_space.bt709_to_linear(table / 255)
        item, table = items[_APPLE][0], np.rint(255 * np.log2(gains) / stops).astype(np.uint8)
        packet = xmp.with_description(
            None,
            f'xmlns:hdrgm="{xmp.GAIN_MAP}" hdrgm:Version="1.0" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0" '
            f'hdrgm:GainMapMax="{stops:.5f}" hdrgm:HDRCapacityMax="{stops:.5f}"/>',
        )
    # libheif does not hand out an auxiliary image's XMP packet, which is stored as plain text.
    elif _SAMSUNG in items and (packets := [each for each in _XMP_PACKET.findall(content) if b"GainMapMax" in each]):
        item, packet = items[_SAMSUNG][0], xmp.only(packets[0], gain_maps.NAMESPACES)
    else:
        return None
    try:
        stored = image.get_aux_image(item)
        codes = np.asarray(stored)[:, : stored.size[0]]
    except (ValueError, RuntimeError, EOFError):
        return None
    if codes.dtype != np.uint8 or _turn(content, item) != _turn(content, None):
        return None
    return saved(Image.fromarray(table[codes]), "JPEG", quality=90, xmp=packet)


def _turn(content: bytes, item: int | None) -> tuple[bytes, bytes | None]:
    """Each image of a file has its own, which a writer may leave out."""
    stated = heif.properties(content, item)
    return stated.get(b"irot", b"\0"), stated.get(b"imir")
