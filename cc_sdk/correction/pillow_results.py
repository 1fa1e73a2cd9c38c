"""A Pillow image in gives a Pillow image out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Protocol, cast, overload

import numpy as np

from cc_sdk.correction.photographs.gains import recoloring
from cc_sdk.correction.writers import photograph_correction
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import LightMap
from cc_sdk.frames import ImageLike, ResolvedFrame
from cc_sdk.pictures import previews
from cc_sdk.pictures.metadata import exif
from cc_sdk.pictures.pillow_images import metadata_of

if TYPE_CHECKING:
    from PIL import Image

# What `info` says of the old pixels or of the file that they came from.
_STALE = ("transparency", "background", "photoshop", "mp", "mpoffset", "adobe", "adobe_transform")


_Options = ParamSpec("_Options")


class _ReturnsLikeInput(Protocol[_Options]):
    @overload
    def __call__(self, img: "Image.Image", *args: _Options.args, **kwargs: _Options.kwargs) -> "Image.Image": ...
    @overload
    def __call__(self, img: ImageLike, *args: _Options.args, **kwargs: _Options.kwargs) -> np.ndarray: ...


def returns_like_input(
    function: "Callable[Concatenate[ImageLike, _Options], np.ndarray | Image.Image]",
) -> _ReturnsLikeInput[_Options]:
    """Tells type checkers that a Pillow image gives a Pillow image, and anything else an array."""
    return cast("_ReturnsLikeInput[_Options]", function)


def like_pillow_image(
    original: "Image.Image", pixels: np.ndarray, frame: ResolvedFrame, light: Estimate | LightMap
) -> "Image.Image":
    """`pixels` with the original's `info`, in which the EXIF preview has the new colours."""
    from PIL import Image

    image = Image.fromarray(pixels)
    stale = (*_STALE, "icc_profile") if original.mode in ("CMYK", "LAB") else _STALE
    image.info = {key: value for key, value in original.info.items() if key not in stale}
    if frame.encoding == "srgb":
        recolor = recoloring(photograph_correction(frame, light), frame)
        metadata = previews.with_new_previews(metadata_of(original.info), recolor)
        image.info |= {"exif": exif.PREFIX + metadata.exif} if metadata.exif else {}
        image.info |= {"xmp": metadata.xmp} if metadata.xmp else {}
    return image
