"""A frame as a finished image."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.color import SRGB_TO_XYZ, linear_to_srgb
from cc_sdk.correction.amount import fixed_balance, with_amount
from cc_sdk.correction.developing import camera_to_srgb
from cc_sdk.correction.pillow_results import like_pillow_image, returns_like_input
from cc_sdk.correction.von_kries import frame_and_light
from cc_sdk.correction.writers import Form, choose_writer
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.light_map import LightMap
from cc_sdk.frames import ImageLike, ResolvedFrame
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.frames.strips import strips
from cc_sdk.pictures.picture import Strips
from cc_sdk.pictures.pillow_images import is_pillow_image
from cc_sdk.tone import MID_GREY

if TYPE_CHECKING:
    from PIL import Image


@returns_like_input
def render(
    img: ImageLike,
    estimate: Estimate | LightMap | ArrayLike,
    *,
    shading: ShadingLike = None,
    bit_depth: int = 8,
    amount: float = 1.0,
) -> "np.ndarray | Image.Image":
    """An upright, white-balanced picture: uint8 RGB, or uint16 with `bit_depth=16`, as `cc-sdk balance` writes it.

    Raw data get gains, demosaicing, the camera's colour matrix to sRGB (a mild generic one without a camera), an
    automatic exposure and a tone curve. A photograph stays in its own colour space, and undescribed pixels get gains
    alone. At 8 bits a Pillow image comes back as one. Levels come from the `Frame`.

    The other arguments are as for `apply_von_kries`, except that `amount=0` gives raw data their camera's daylight
    balance: with no gains at all they would be green.

    Examples:
        >>> import cc_sdk
        >>> frame = cc_sdk.read_frame("examples/sample.dng")
        >>> picture = cc_sdk.render(frame, cc_sdk.estimate_illuminant(frame))
        >>> picture.shape, picture.dtype.name
        ((384, 512, 3), 'uint8')
    """
    if bit_depth not in (8, 16):
        raise CCError(f"bit_depth is 8 or 16. Received: bit_depth={bit_depth!r}.")
    if is_pillow_image(img):
        from PIL import ExifTags, ImageOps

        if isinstance(estimate, LightMap):
            estimate = estimate.upright(img.getexif().get(ExifTags.Base.Orientation, 1))
        img = cast("ImageLike", ImageOps.exif_transpose(img))
    frame, light = frame_and_light(img, estimate, shading=shading)
    light = with_amount(light, amount, fixed_balance(frame))
    picture = render_frame(frame, light, bit_depth)
    # Pillow has no 16-bit RGB.
    if bit_depth == 8 and is_pillow_image(img):
        return like_pillow_image(img, picture, frame, light)
    return picture


def render_frame(frame: ResolvedFrame, light: Estimate | LightMap, bit_depth: int = 8) -> np.ndarray:
    """`render` for a frame that is resolved and checked."""
    return choose_writer(frame, light, Form.PICTURE, bit_depth).upright(frame.orientation)


def render_light_map(frame: ResolvedFrame, lights: LightMap, like: np.ndarray) -> np.ndarray:
    """A grey wall under these lights, balanced for the global estimate, as a picture to put beside `like`."""
    wall = lights.upright(frame.orientation).rgb / lights.estimate.rgb
    if frame.encoding == "linear":
        wall = np.maximum(wall @ camera_to_srgb(lights.estimate).T, 0)
    wall = np.minimum(wall * (2 * MID_GREY) / (wall @ SRGB_TO_XYZ[1])[..., None], 1)
    codes = frame.color_space.to_codes(wall) if frame.encoding == "srgb" else linear_to_srgb(wall)
    picture = np.full_like(like, white := np.iinfo(like.dtype).max)
    picture[..., :3] = cv2.resize(np.rint(codes * white).astype(like.dtype), like.shape[1::-1])
    return picture


def linear_strips(frame: ResolvedFrame, light: Estimate | LightMap) -> Strips:
    """Upright, white-balanced linear RGB in the input's colour space. 8-bit data and photographs become uint16.

    Unless it has to be turned, the result is never in memory whole.
    """
    writer = choose_writer(frame, light, Form.LINEAR)
    if frame.orientation != 1:
        whole = writer.upright(frame.orientation)
        return Strips(whole.shape, whole.dtype, [whole])

    def rows() -> Iterator[np.ndarray]:
        strip = np.empty((writer.strip_height, *writer.shape[1:]), writer.dtype)
        for part in strips(slice(0, frame.shape[0]), writer.strip_height):
            writer.write(part, out := strip[: part.stop - part.start])
            yield out

    return Strips(writer.shape, writer.dtype, rows())
