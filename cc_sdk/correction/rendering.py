"""A frame as a finished image."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.color import SRGB_TO_XYZ, linear_to_srgb
from cc_sdk.correction.balancing import Balancing
from cc_sdk.correction.developing import MID_GREY, Developing
from cc_sdk.correction.photographs.gains import Correction
from cc_sdk.correction.pillow_results import like_pillow_image
from cc_sdk.correction.von_kries import resolve_for
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate, checked_illuminant
from cc_sdk.estimation.light_map import Light, LightMap, checked_light
from cc_sdk.frames import ImageLike, ResolvedFrame
from cc_sdk.frames.lookup import WORD_TOP, look_up
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.frames.strips import OPENCV_DEPTHS, OPENCV_DTYPES, RowWriter, Scratch, fill_strips, strips
from cc_sdk.frames.thumbnail.sampling import working_dtype
from cc_sdk.pictures.orientation import upright_view
from cc_sdk.pictures.picture import Strips
from cc_sdk.pictures.pillow_images import is_pillow_image

# For a sensor with no profile: milder than most real matrices, so that it errs towards pale colours.
_TYPICAL_CAMERA_TO_SRGB = np.array([[1.55, -0.45, -0.10], [-0.18, 1.45, -0.27], [0.02, -0.42, 1.40]])


def render(
    img: ImageLike, estimate: Estimate | LightMap | ArrayLike, *, shading: ShadingLike = None, bit_depth: int = 8
) -> Any:
    """An upright, white-balanced picture: uint8 RGB, or uint16 with `bit_depth=16`, as `cc-sdk balance` writes it.

    Raw data get gains, demosaicing, the camera's colour matrix to sRGB (a mild generic one without a camera), an
    automatic exposure and a soft shoulder. A photograph stays in its own colour space, and at 8 bits a Pillow image
    comes back as one. Levels come from the `Frame`; the other arguments are as for `apply_von_kries`.

    Examples:
        >>> import cc_sdk
        >>> frame = cc_sdk.read_frame("examples/sample.dng")
        >>> picture = cc_sdk.render(frame, cc_sdk.estimate_illuminant(frame))
        >>> picture.shape, picture.dtype.name
        ((384, 512, 3), 'uint8')
    """
    if bit_depth not in (8, 16):
        raise CCError(f"bit_depth is 8 or 16. Received: bit_depth={bit_depth!r}.")
    # Pillow has no 16-bit RGB.
    gives_pillow_image = bit_depth == 8 and is_pillow_image(img)
    if is_pillow_image(img):
        from PIL import ExifTags, ImageOps

        if isinstance(estimate, LightMap):
            estimate = estimate.upright(img.getexif().get(ExifTags.Base.Orientation, 1))
        img = cast(Any, ImageOps.exif_transpose(img))
    frame = resolve_for(img, estimate, shading=shading)
    light = checked_light(estimate)
    if isinstance(estimate, LightMap):
        estimate = estimate.estimate
    elif not isinstance(estimate, Estimate):
        estimate = Estimate(checked_illuminant(estimate), "given", frame.camera)
    dtype = np.dtype(np.uint8 if bit_depth == 8 else np.uint16)
    if frame.encoding == "srgb":
        corrected = Correction.of(frame, light).writer(frame, dtype)
        picture = _upright_rgb(frame, corrected.write, corrected.strip_height, frame.pixels.shape[2], dtype)
    else:
        developing = Developing(frame, light, _camera_to_srgb(estimate), bool(estimate.fallback), dtype)
        picture = _upright(frame, developing.write, developing.strip_height, 3, dtype)
    return like_pillow_image(cast(Any, img), picture, frame, light) if gives_pillow_image else picture


def _camera_to_srgb(estimate: Estimate) -> np.ndarray:
    return _TYPICAL_CAMERA_TO_SRGB if estimate.camera is None else estimate.camera.camera_to_srgb(estimate.rgb)


def render_light_map(frame: ResolvedFrame, lights: LightMap, like: np.ndarray) -> np.ndarray:
    """A grey wall under these lights, balanced for the one estimate, as a picture to put beside `like`."""
    wall = lights.upright(frame.orientation).rgb / lights.estimate.rgb
    if frame.encoding != "srgb":
        wall = np.maximum(wall @ _camera_to_srgb(lights.estimate).T, 0)
    wall = np.minimum(wall * (2 * MID_GREY) / (wall @ SRGB_TO_XYZ[1])[..., None], 1)
    codes = frame.color_space.to_codes(wall) if frame.encoding == "srgb" else linear_to_srgb(wall)
    picture = np.full_like(like, white := np.iinfo(like.dtype).max)
    picture[..., :3] = cv2.resize(np.rint(codes * white).astype(like.dtype), like.shape[1::-1])
    return picture


def render_unbalanced(img: ImageLike, estimate: Estimate, bit_depth: int = 8) -> np.ndarray:
    """The "before" of `render`: a camera's raw data at its fixed daylight balance, anything else with no gains."""
    light = np.ones(3) if estimate.camera is None else estimate.camera.daylight_white
    return render(img, replace(estimate, rgb=light), bit_depth=bit_depth)


def render_linear(img: ImageLike, estimate: Estimate | LightMap) -> np.ndarray:
    """Upright, white-balanced linear RGB in the input's colour space. 8-bit data and photographs become uint16."""
    frame = resolve_for(img, estimate)
    write, height, dtype = _linear_rows(frame, checked_light(estimate))
    return _upright_rgb(frame, write, height, 3, dtype)


def linear_strips(img: ImageLike, estimate: Estimate | LightMap) -> Strips:
    """`render_linear` for a file. Unless it has to be turned, the result is never in memory whole."""
    frame = resolve_for(img, estimate)
    if frame.orientation != 1 or frame.channel_order != "rgb":
        return Strips.of(render_linear(frame, estimate))
    write, height, dtype = _linear_rows(frame, checked_light(estimate))

    def rows() -> Iterator[np.ndarray]:
        strip = np.empty((height, frame.shape[1], 3), dtype)
        for part in strips(slice(0, frame.shape[0]), height):
            write(part, out := strip[: part.stop - part.start])
            yield out

    return Strips((*frame.shape, 3), dtype, rows())


def _linear_rows(frame: ResolvedFrame, light: Light) -> tuple[RowWriter, int, np.dtype]:
    """What writes them, how many it takes at a time, and their type."""
    if frame.encoding == "srgb":
        return _decoded(frame, light)
    dtype = frame.pixels.dtype
    if dtype == np.uint8:
        frame, dtype = replace(frame, white_level=frame.white_level or 255), np.dtype(np.uint16)
    balancing = Balancing(frame, light, dtype)
    return balancing.write, balancing.strip_height, dtype


def _decoded(frame: ResolvedFrame, light: Light) -> tuple[RowWriter, int, np.dtype]:
    """A corrected photograph's linear light."""
    space, stored, scratch = frame.color_space, frame.pixels.dtype, Scratch()
    corrected, is_unbounded = Correction.of(frame, light).writer(frame, stored), space.is_linear and stored.kind == "f"

    def decode(codes: np.ndarray) -> np.ndarray:
        linear = space.to_linear(codes / np.float32(frame.dtype_white))
        return linear if is_unbounded else np.rint(linear * (WORD_TOP / space.peak)).astype(np.uint16)

    table = decode(np.arange(int(frame.dtype_white) + 1, dtype=stored)) if stored in OPENCV_DEPTHS else None

    def write(rows: slice, out: np.ndarray) -> None:
        corrected.write(rows, codes := scratch("codes", (len(out), *frame.pixels.shape[1:]), stored))
        if table is None:
            out[...] = decode(codes[..., :3])
        else:
            look_up(table, scratch.readable("colors", codes[..., :3]), out)

    dtype = working_dtype(frame) if is_unbounded else np.dtype(np.uint16)
    return write, corrected.strip_height, dtype


def _upright_rgb(frame: ResolvedFrame, write: RowWriter, height: int, channels: int, dtype: np.dtype) -> np.ndarray:
    """`_upright`, from rows in the frame's channel order."""
    scratch = Scratch()

    def write_rgb(rows: slice, out: np.ndarray) -> None:
        write(rows, stored := scratch("stored", out.shape, dtype))
        if dtype in OPENCV_DTYPES:
            cv2.cvtColor(stored, cv2.COLOR_BGR2RGB if channels == 3 else cv2.COLOR_BGRA2RGBA, out)
        else:
            out[...] = stored[..., ::-1]

    return _upright(frame, write if frame.channel_order == "rgb" else write_rgb, height, channels, dtype)


def _upright(frame: ResolvedFrame, write: RowWriter, height: int, channels: int, dtype: np.dtype) -> np.ndarray:
    shape = upright_view(np.broadcast_to(0, frame.shape), frame.orientation).shape
    return fill_strips(np.empty((*shape, channels), dtype), write, height, frame.orientation)
