"""HEIC, which is only read: its one free encoder is under the GPL. libheif turns the pixels upright itself."""

from dataclasses import replace
from typing import Any

import numpy as np

from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space
from cc_sdk.pictures.formats import heic_gain_map
from cc_sdk.pictures.metadata import exif, xmp
from cc_sdk.pictures.picture import Metadata, Page, Picture
from cc_sdk.pictures.pillow_images import metadata_of


def read(content: bytes, all_pages: bool) -> Picture:
    images = _images(content)[: None if all_pages else 1]
    for image in images:
        refuse_too_large(image.size[1], image.size[0], pages=len(images))
    pages = [_page(image) for image in images]
    if not all_pages:
        return Picture(pages)
    gain_map = heic_gain_map.as_ultra_hdr(content, images[0], pages[0])
    return Picture(pages, gain_map=gain_map, unread_names=unread_names(content, images[0].info, gain_map is not None))


def best_suffix(content: bytes) -> str:
    """The most common type that holds what this file does, judging by its header."""
    images = _images(content)
    return ".tif" if len(images) > 1 else ".png" if images[0].has_alpha or images[0].info["bit_depth"] > 8 else ".jpg"


def header_info(content: bytes) -> dict[str, Any]:
    """What libheif says of the main image. It reads an AVIF's header too."""
    return _images(content)[0].info


def stated_color_space(info: dict[str, Any]) -> color_space.ColorSpace:
    if (stated := info.get("nclx_profile")) and not info.get("icc_profile"):
        return color_space.from_code_points(stated["color_primaries"], stated["transfer_characteristics"])
    return color_space.from_icc_profile(info.get("icc_profile"))


def upright_metadata(info: dict[str, Any]) -> Metadata:
    """In these files only the container turns a picture. The EXIF data merely repeat it."""
    metadata = metadata_of(info)
    iptc = next((item["data"] for item in info.get("metadata", ()) if item["type"] == "iptc"), None)
    packet = metadata.xmp and xmp.upright(metadata.xmp.rstrip(b"\0"))
    return replace(metadata, exif=exif.with_orientation(metadata.exif, 1), xmp=packet, iptc=iptc)


def stretched(pixels: np.ndarray, bits: int) -> np.ndarray:
    """Codes of 10 or 12 bits over the range of 16, by repeating their top bits."""
    return pixels if bits == 8 else pixels << (16 - bits) | pixels >> (2 * bits - 16)


def unread_names(content: bytes, info: dict[str, Any], has_gain_map: bool = False) -> tuple[str, ...]:
    brands, kinds = content[: int.from_bytes(content[:4])], list(info.get("aux", ()))
    names = {
        "the HDR gain map": not has_gain_map and (b"tmap" in brands or any("gainmap" in kind for kind in kinds)),
        "the depth map": info.get("depth_images"),
        "the editing masks": any("gainmap" not in kind for kind in kinds),
        "the motion photo's video": b"MotionPhoto" in (info.get("xmp") or b""),
        "the animation": b"hevc" in brands,
    }
    return tuple(name for name, is_there in names.items() if is_there)


def _images(content: bytes) -> list[Any]:
    """The main image, then the others. None is decoded yet."""
    import pi_heif

    images = pi_heif.open_heif(content, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    return sorted(images, key=lambda image: not image.info["primary"])


def _page(image: Any) -> Page:
    bits = image.info["bit_depth"]
    pixels = stretched(np.array(np.asarray(image)[:, : image.size[0]]), bits)
    space, metadata = stated_color_space(image.info), upright_metadata(image.info)
    page = Page(pixels, space, metadata, is_finished=True, bits=bits if bits > 8 else None)
    return replace(page, pixels=page.times_alpha(-1)) if image.premultiplied_alpha and not page.is_grey else page
