"""Between Pillow's images and pages."""

import io
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from cc_sdk.limits import refuse_too_large
from cc_sdk.pictures import color_space
from cc_sdk.pictures.metadata import exif, xmp
from cc_sdk.pictures.picture import Metadata, Page, Picture, Write, written
from cc_sdk.pictures.strips import row_strips

if TYPE_CHECKING:
    from PIL import Image

_GREY_MODES = ("1", "L", "LA", "La", "I", "F", "I;16", "I;16L", "I;16B", "I;16N")


def is_pillow_image(value: object) -> TypeGuard["Image.Image"]:
    """Whoever has one has imported Pillow, so this does not."""
    return "PIL.Image" in sys.modules and isinstance(value, getattr(sys.modules["PIL.Image"], "Image", ()))


def page_of(image: "Image.Image", decode: Callable[[], np.ndarray] | None = None, **known: Any) -> Page:
    """The current frame with its metadata. Inks are converted to sRGB through their profile."""
    refuse_too_large(image.height, image.width)
    pixels = decode() if decode else pixels_of(image)
    metadata = metadata_of(image.info)
    found: dict[str, Any] = {
        "color_space": color_space_of(image),
        "metadata": metadata,
        "orientation": _orientation(metadata),
        "is_finished": True,
    }
    return Page(pixels, **(found | known))


def frames_of(image: "Image.Image", all_pages: bool, **known: Any) -> Iterator[Page]:
    """The pages of a file that may be an animation."""
    count = getattr(image, "n_frames", 1) if all_pages else 1
    refuse_too_large(image.height, image.width, pages=count)
    for index in range(count):
        image.seek(index)
        image.load()
        yield page_of(image, duration_ms=image.info.get("duration") if count > 1 else None, **known)


def metadata_of(info: dict[Any, Any]) -> Metadata:
    block, dpi = exif.bare(info.get("exif")), info.get("dpi")
    packet, comment = (text.encode() if isinstance(text, str) else text for text in map(info.get, ("xmp", "comment")))
    is_sound = dpi is not None and all(0 < value < 1e6 for value in dpi)
    resolution = (float(dpi[0]), float(dpi[1])) if dpi and is_sound else exif.dpi(block)
    return Metadata(block, packet or None, comment=comment or None, dpi=resolution)


def color_space_of(image: "Image.Image") -> color_space.ColorSpace:
    """That of `pixels_of(image)`."""
    if image.mode in ("CMYK", "LAB"):
        return color_space.SRGB
    if not image.info.get("icc_profile") and exif.states_adobe_rgb(exif.bare(image.info.get("exif"))):
        return color_space.adobe_rgb()
    return stated_color_space(image.info)


def stated_color_space(info: dict[Any, Any]) -> color_space.ColorSpace:
    """From a profile, or else from a PNG's sRGB, gAMA and cHRM chunks."""
    if info.get("icc_profile"):
        return color_space.from_icc_profile(info["icc_profile"])
    if info.get("srgb") is not None:
        return color_space.STATED_SRGB
    gamma, xy = info.get("gamma"), info.get("chromaticity")
    return color_space.from_curve(1 / gamma if gamma else None, xy)


def pixels_of(image: "Image.Image") -> np.ndarray:
    """RGB, RGBA or grey."""
    if image.mode in _GREY_MODES:
        return np.array(image)
    if image.mode == "CMYK" and image.info.get("icc_profile", b"")[16:20] == b"CMYK":
        image = _inks_to_srgb(image)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    # In strips, since Pillow makes two more copies on the way to an array.
    pixels = np.empty((image.height, image.width, len(mode)), np.uint8)
    for rows in row_strips(pixels):
        pixels[rows] = np.asarray(image.crop((0, rows.start, image.width, min(rows.stop, image.height))))
    return pixels


def as_palette_image(pixels: np.ndarray) -> "Image.Image | None":
    """The same pixels exactly, if they have at most 256 colours."""
    from PIL import Image

    if not Image.fromarray(pixels[::16, ::16]).convert("RGBA").getcolors(256):
        return None
    image = Image.fromarray(pixels).convert("RGBA")
    if not (counted := image.getcolors(256)):
        return None
    palette = np.sort(np.array([color for _, color in counted], np.uint8).view(np.uint32)[:, 0])
    indexed = Image.fromarray(np.searchsorted(palette, np.asarray(image).view(np.uint32)[..., 0]).astype(np.uint8))
    colors = palette.view(np.uint8).reshape(-1, 4)
    indexed.putpalette(colors[:, : pixels.shape[2]].tobytes(), "RGBA"[: pixels.shape[2]])
    return indexed


def saver(image: "Image.Image", pillow_format: str, **options: Any) -> Write:
    """Options that are None are left out."""
    stated = {name: value for name, value in options.items() if value is not None}
    return lambda file: image.save(file, pillow_format, **stated)


def saved(image: "Image.Image", pillow_format: str, **options: Any) -> bytes:
    return written(saver(image, pillow_format, **options))


def pages_saver(picture: Picture, pillow_format: str, **options: Any) -> Write:
    """A still or an animation, with the first page's profile, EXIF and XMP data."""
    from PIL import Image

    page = picture.pages[0]
    first, *others = (Image.fromarray(each.pixels) for each in picture.pages)
    if others:
        durations = [round(each.duration_ms or 0) for each in picture.pages]
        options |= {"save_all": True, "append_images": others, "duration": durations, "loop": picture.plays}
    described = {"icc_profile": page.color_space.icc_profile, "exif": page.metadata.exif, "xmp": page.metadata.xmp}
    return saver(first, pillow_format, **(described | options))


def _orientation(metadata: Metadata) -> int:
    if exif.ORIENTATION in exif.tags(metadata.exif):
        return exif.orientation(metadata.exif)
    code = xmp.value(metadata.xmp, xmp.ORIENTATION)
    return int(code) if code and code in tuple("2345678") else 1


def _inks_to_srgb(image: "Image.Image") -> "Image.Image":
    from PIL import ImageCms

    converted = ImageCms.profileToProfile(
        image,
        io.BytesIO(image.info["icc_profile"]),
        ImageCms.createProfile("sRGB"),
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        "RGB",
        flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
    )
    return converted or image
