"""Pixels together with what is known about their meaning."""

from dataclasses import KW_ONLY, InitVar, dataclass, replace
from typing import Any, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera, CameraLike, SensorMode
from cc_sdk.errors import CCError
from cc_sdk.forking import cached_property
from cc_sdk.frames.buffers.pixel_formats import MosaicFormat, pixel_format_named, view_buffer
from cc_sdk.frames.buffers.yuv import YuvPixels
from cc_sdk.frames.companding import CompandedPixels, curve_table
from cc_sdk.frames.mipi import PackedMosaic, view_mipi
from cc_sdk.frames.patterns import MONOCHROME, bayer_cfa, block_side, checked_cfa, in_blocks, pattern_name
from cc_sdk.frames.shading.maps import ShadingLike, checked_shading
from cc_sdk.frames.statistics import at_zone_centres, zone_means
from cc_sdk.pictures.color_space import SRGB, ColorSpace
from cc_sdk.pictures.pillow_images import color_space_of, is_pillow_image, pixels_of

UNDESCRIBED = "undescribed"
"""The encoding of pixels that may be raw, linear or gamma-coded, and are balanced in their own values."""


class MosaicOptions(TypedDict, total=False):
    """The rarer fields of a `Frame` that holds a mosaic."""

    sensor_mode: SensorMode | None
    curve: ArrayLike | None
    check_pixels: bool


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """An RGB image or a mosaic, with its levels. It refers to the pixels it is given and never copies or edits them.

    `Frame(rgb, black_level=..., white_level=...)` wraps an array; `read_frame` and the `from_` methods make the rest.

    Examples:
        >>> import numpy as np
        >>> import cc_sdk
        >>> frame = cc_sdk.Frame(np.full((48, 64, 3), (264, 464, 164)), black_level=64, white_level=1023)
        >>> cc_sdk.estimate_illuminant(frame, model="gray_world").gains.round(2).tolist()
        [2.0, 1.0, 4.0]
    """

    pixels: Any
    """(H, W, 3) RGB, (H, W, 4) with alpha unless it is sensor data, or an (H, W) mosaic, which may be packed."""
    cfa: np.ndarray | None = None
    """For a mosaic, one period of the colour filter array: 0 red, 1 green, 2 blue."""
    black_level: Any = None
    """One number, three for R, G and B, or for a mosaic one per position of `cfa`."""
    white_level: float | None = None
    """The value at which the sensor clips, black included."""
    encoding: str | None = None
    """"linear" for sensor data, "srgb" for a finished photograph, "undescribed", or None to go by the other fields."""
    channel_order: str = "rgb"
    """"rgb" or "bgr"."""
    camera: Camera | None = None
    """The profile. When a frame is made, it may be given as anything that `Camera.load` takes."""
    camera_problem: str | None = None
    """The reason why a raw file gave no camera profile, or None."""
    orientation: int = 1
    """The EXIF code that turns `pixels` upright."""
    color_space: ColorSpace = SRGB
    """A finished photograph's curve and primaries. Linear data ignore it."""
    _: KW_ONLY
    shading: Any = None
    """Lens-shading gains, above 0 and up to 64, or False if the pixels need none.

    A map is (rows, columns, 3) for R, G and B, or (rows, columns, 4) as Android's `LensShadingMap` has it: R, green of
    even rows, green of odd rows, B. Its corner samples sit on the frame's corner pixels. An Android capture result may
    be given as a dict, as the camera ITS tools write it. With None, a mosaic gets the tables of its camera's tuning
    file, if there are any. A finished photograph takes no map.
    """
    sensor_mode: SensorMode | None = None
    """The sensor's crop and flips, which say where the frame lies in the camera's shading tables."""
    curve: InitVar[ArrayLike | None] = None
    """For an HDR sensor's companded codes, the curve back to linear values.

    It is one value per code, or rows of (code, linear value) that are joined by straight lines. The levels are linear
    values too, as in a DNG, and white defaults to the highest code's. Corrected images are uint16 if the curve is in
    whole numbers that fit, and otherwise float32.
    """
    check_pixels: bool = True
    """False skips the checks that the pixels agree with the stated levels and layout."""
    is_black_assumed: bool = False
    """Whether black is 0 only because a file did not state it."""
    balance: np.ndarray | None = None
    """White-balance gains that were already applied to a DNG's pixels. `camera` is adjusted to match."""
    may_be_balanced: bool = False
    """Whether a DNG's tags leave it open if its pixels have had white-balance gains."""

    def __post_init__(self, curve: ArrayLike | None) -> None:
        if is_pillow_image(self.pixels):
            self._set("color_space", color_space_of(self.pixels))
            self._set("pixels", pixels_of(self.pixels))
        if isinstance(self.pixels, YuvPixels):
            self._check_yuv(curve)
            self._set("encoding", "srgb")
        elif not isinstance(self.pixels, PackedMosaic | CompandedPixels):
            self._set("pixels", _numeric_array(self.pixels))
        if curve is not None:
            self._set("pixels", CompandedPixels(self.pixels, curve_table(curve)))
            self._set("encoding", "linear")
            if self.white_level is None:
                self._set("white_level", float(self.pixels.table[-1]))
        self._set("shading", checked_shading(self.shading))
        if not isinstance(self.sensor_mode, SensorMode | None):
            raise CCError(f"sensor_mode is a cc_sdk.SensorMode. Received: sensor_mode={self.sensor_mode!r}.")
        if self.cfa is not None:
            self._set("cfa", checked_cfa(self.cfa))
        if self.camera is not None:
            self._set("camera", Camera.load(self.camera))
        self._check_shape()
        self._set("channel_order", choice("channel_order", self.channel_order, ("rgb", "bgr")))
        if self.encoding is not None:
            self._set("encoding", choice("encoding", self.encoding, ("linear", "srgb", UNDESCRIBED)))
        if self.cfa is not None and (self.encoding not in (None, "linear") or self.channel_order == "bgr"):
            raise CCError(
                "A mosaic is linear and its pattern gives the colours. "
                f"Received: encoding={self.encoding!r}, channel_order={self.channel_order!r}."
            )
        self._check_levels()

    def __repr__(self) -> str:
        black = self.black_level.tolist() if isinstance(self.black_level, np.ndarray) else self.black_level
        shown = {
            "shape": self.pixels.shape,
            "dtype": str(self.pixels.dtype),
            "pattern": self.pattern,
            "black_level": black,
            "white_level": self.white_level,
            "encoding": self.encoding,
            "channel_order": None if self.channel_order == "rgb" else self.channel_order,
            "camera": self.camera and self.camera.name,
            "orientation": None if self.orientation == 1 else self.orientation,
            "has_shading_map": self.has_shading_map or None,
        }
        return f"Frame({', '.join(f'{name}={value!r}' for name, value in shown.items() if value is not None)})"

    @classmethod
    def from_bayer(
        cls,
        mosaic: ArrayLike | PackedMosaic,
        pattern: str,
        black_level: ArrayLike | None = None,
        white_level: float | None = None,
        camera: CameraLike | None = None,
        shading: ShadingLike = None,
        **options: Unpack[MosaicOptions],
    ) -> Self:
        """An (H, W) mosaic. `pattern`, and four black levels, go through a 2 x 2 cell from left to right, row by row.

        The pattern is RGGB, GRBG, GBRG or BGGR. For quad Bayer and larger blocks add their size: "RGGB_2X2", up to
        _8X8. Big-endian words are an array of dtype ">u2". `options` are `sensor_mode`, `curve` and `check_pixels`.

        Examples:
            >>> import cc_sdk
            >>> mosaic = cc_sdk.read_frame("examples/sample.dng").pixels
            >>> knees = [(0, 0), (2048, 2048), (3040, 65536), (4095, 1048575)]
            >>> cc_sdk.Frame.from_bayer(mosaic, "RGGB", black_level=256, curve=knees).white_level
            1048575.0
        """
        profile = None if camera is None else Camera.load(camera)
        return cls(mosaic, bayer_cfa(pattern), black_level, white_level, camera=profile, shading=shading, **options)

    @classmethod
    def from_mipi(
        cls,
        buffer: Any,
        width: int,
        height: int,
        bits: int,
        pattern: str,
        black_level: ArrayLike | None = None,
        white_level: float | None = None,
        stride_bytes: int | None = None,
        camera: CameraLike | None = None,
        shading: ShadingLike = None,
        **options: Unpack[MosaicOptions],
    ) -> Self:
        """A RAW10, RAW12 or RAW14 buffer, which stays packed: an estimate unpacks only the pixels that it samples.

        White defaults to the highest code's value. The other arguments are those of `unpack_mipi` and `from_bayer`.

        Examples:
            >>> import cc_sdk
            >>> frame = cc_sdk.Frame.from_mipi(bytes(416 * 240), 320, 240, 10, "BGGR", 64, stride_bytes=416)
            >>> frame.shape, frame.white_level
            ((240, 320), 1023.0)
        """
        mosaic = view_mipi(buffer, width, height, bits, stride_bytes)
        fields = {"black_level": black_level, "white_level": white_level, "camera": camera, "shading": shading}
        return cls.from_codes(mosaic, bayer_cfa(pattern), mosaic.bits, **fields, **options)

    @classmethod
    def from_buffer(
        cls,
        data: Any,
        width: int,
        height: int,
        pixel_format: str,
        stride_bytes: int | None = None,
        black_level: ArrayLike | None = None,
        white_level: float | None = None,
        camera: CameraLike | None = None,
        shading: ShadingLike = None,
        *,
        yuv_matrix: str | None = None,
        full_range: bool | None = None,
        **options: Unpack[MosaicOptions],
    ) -> Self:
        """A driver's buffer, by the name of its pixel format. An estimate converts only the pixels that it samples.

        A YUV frame is a finished photograph. Its correction is a `uint8` array in the layout of `data`, and `render`
        gives RGB. The arguments that are not listed here are those of `from_bayer`.

        Args:
            data: Bytes or an array. It may be longer than the frame only if `stride_bytes` is stated. The planes of a
                4:2:0 frame follow each other directly, so count any rows of padding in `height`.
            pixel_format: A Bayer format of GenICam (`BayerRG8`, `BayerRG12`, `BayerRG12p`, `BayerRG12Packed`) or of
                libcamera (`SRGGB10`, `SRGGB10_CSI2P`), in any pattern and depth that they define. Or `NV12`, `NV21`,
                `YUV420`, `YVU420`, `YUYV`, `YVYU`, `UYVY` or `VYUY`.
            stride_bytes: The length of a row with its padding. The chroma planes of `YUV420` have half of it.
            white_level: By default, the format's largest code.
            yuv_matrix: "bt601" (the default), "bt709" or "bt2020".
            full_range: Whether luma runs from 0 to 255. By default it runs from 16 to 235.

        Examples:
            >>> import cc_sdk
            >>> frame = cc_sdk.Frame.from_buffer(bytes(480 * 240), 320, 240, "BayerRG12p", black_level=256)
            >>> frame.pattern, frame.white_level
            ('RGGB', 4095.0)
        """
        layout = pixel_format_named(pixel_format)
        pixels = view_buffer(data, width, height, layout, stride_bytes, yuv_matrix, full_range)
        fields: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "camera": camera}
        if isinstance(layout, MosaicFormat):
            return cls.from_codes(
                pixels, bayer_cfa(str(layout.pattern)), layout.bits, shading=shading, **fields, **options
            )
        return cls(pixels, shading=shading, **fields, **options)

    @classmethod
    def from_codes(
        cls, mosaic: Any, cfa: np.ndarray | None, bits: int, curve: ArrayLike | None = None, **fields: Any
    ) -> Self:
        """A mosaic of a known bit depth, whose highest code is white unless `fields` say otherwise."""
        if fields.get("white_level") is None:
            fields["white_level"] = 2**bits - 1 if curve is None else curve_table(curve).take(2**bits - 1, mode="clip")
        return cls(mosaic, cfa, curve=curve, **fields)

    @classmethod
    def from_statistics(
        cls,
        sums: ArrayLike,
        counts: ArrayLike,
        white_level: float | None = None,
        gains: ArrayLike | None = None,
        camera_to_srgb: ArrayLike | None = None,
        camera: CameraLike | None = None,
        shading: ShadingLike = None,
    ) -> Self:
        """The zone statistics of an ISP. Its gains and matrix are undone, so the estimate is in raw camera RGB.

        Args:
            sums: (rows, columns, 3), with black subtracted.
            counts: (rows, columns), or one number: the pixels in each sum. A zone with none is masked.
            white_level: The level at which one pixel clips, with black subtracted. Zones that reach it before or after
                the gains and the matrix are left out, unless higher values show that the ISP does not clip there. By
                default, a level at which several zones stop exactly is taken as the white level.
            gains: The R, G, B gains that the ISP had applied before it measured.
            camera_to_srgb: The matrix that it had applied after them.
            camera: The sensor's profile.
            shading: A lens-shading map, if the ISP measured before its own shading correction. A map with as many rows
                and columns as the zones is read as one entry per zone.

        Examples:
            >>> import numpy as np
            >>> import cc_sdk
            >>> zones = cc_sdk.Frame.from_statistics(np.full((12, 16, 3), 25600), 256, 959, gains=(2, 1, 4))
            >>> cc_sdk.estimate_illuminant(zones, model="gray_world").gains.round(2).tolist()
            [2.0, 1.0, 4.0]
        """
        white = None if white_level is None else min(_levels("white_level", white_level, {1, 3, 4}))
        means = zone_means(sums, counts, white, gains, camera_to_srgb)
        if (shading := checked_shading(shading)) is not None and shading is not False:
            shading = at_zone_centres(np.asarray(shading), means.shape[:2])
        profile = None if camera is None else Camera.load(camera)
        return cls(means, None, 0, white, "linear", camera=profile, shading=shading)

    def restated(self, **stated: Any) -> Self:
        """With these fields in place of its own."""
        if "black_level" in stated:
            stated["is_black_assumed"] = False
        return replace(self, **stated) if stated else self

    @property
    def shape(self) -> tuple[int, int]:
        """(H, W), which is also the shape of a mask."""
        return self.pixels.shape[:2]

    @property
    def pattern(self) -> str | None:
        """The colours of `cfa` in reading order, such as "RGGB", or "RGGB_2X2" for blocks."""
        return None if self.cfa is None else pattern_name(self.cfa)

    @property
    def has_shading_map(self) -> bool:
        return self.shading is not None and self.shading is not False

    @property
    def is_black_stated(self) -> bool:
        return self.black_level is not None and not (self.is_black_assumed and self.highest_black == 0)

    @cached_property
    def site_colors(self) -> np.ndarray:
        """The colour of each stored channel, or of each position of `cfa`."""
        if self.cfa is not None:
            return self.cfa.ravel()
        return np.array([0, 1, 2] if self.channel_order == "rgb" else [2, 1, 0])

    @property
    def site_blacks(self) -> np.ndarray:
        """The black level of each entry of `site_colors`."""
        colors = self.site_colors
        if self.black_level is None and self.cfa is not None:
            raise CCError("A mosaic's black level must be stated: pass black_level (--black-level), 0 if it has none.")
        if self.black_level is None or isinstance(self.black_level, float):
            return np.full(len(colors), self.black_level or 0.0)
        return self.black_level[colors] if self.black_level.size == 3 else self.black_level

    @cached_property
    def highest_black(self) -> float:
        """The largest of `site_blacks`."""
        if self.black_level is None and self.cfa is None:
            return 0.0
        return self.black_level if isinstance(self.black_level, float) else float(self.site_blacks.max())

    @property
    def span(self) -> float | None:
        """White minus the largest black level, as DNG scales it; None if no white is stated."""
        return None if self.white_level is None else self.white_level - self.highest_black

    @property
    def dtype_white(self) -> float:
        """White in a corrected image: the dtype's maximum, or 1 for floats."""
        dtype = self.pixels.dtype
        return 1.0 if dtype.kind == "f" else float(2 ** (8 * dtype.itemsize - (dtype.kind == "i")) - 1)

    def window(self, top: int, left: int, bottom: int, right: int) -> tuple[slice, slice]:
        """Slices around that box which keep the pattern of a mosaic."""
        rows, columns = (1, 1) if self.cfa is None else self.cfa.shape
        top, left = max(top - rows + 1, 0) // rows * rows, max(left - columns + 1, 0) // columns * columns
        return slice(top, bottom + rows - 1), slice(left, right + columns - 1)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _check_yuv(self, curve: ArrayLike | None) -> None:
        has_levels = np.any(self.black_level) or np.any(np.not_equal(self.white_level or 255, 255))
        is_raw = self.camera is not None or curve is not None or str(self.encoding or "srgb").lower() != "srgb"
        if has_levels or is_raw:
            raise CCError(
                "A YUV frame is a finished photograph, so it takes no levels, camera, curve or other encoding. "
                "If its codes run from 0 to 255, pass full_range=True (--full-range)."
            )

    def _check_shape(self) -> None:
        shape = self.pixels.shape
        if self.cfa is not None:
            if len(shape) != 2 or shape[0] < self.cfa.shape[0] or shape[1] < self.cfa.shape[1]:
                raise CCError(f"A mosaic is an (H, W) array of at least one whole pattern. Received: shape={shape}.")
        elif len(shape) == 2 or (len(shape) == 3 and shape[2] == 1):
            raise CCError(f"{MONOCHROME} Received: shape={shape}. For a mosaic, use Frame.from_bayer (--pattern).")
        elif len(shape) != 3 or shape[2] not in (3, 4) or 0 in shape:
            raise CCError(f"An image is an (H, W, 3) array, channels last. Received: shape={shape}.")

    def _check_levels(self) -> None:
        if self.black_level is not None:
            side = 1 if self.cfa is None else block_side(self.cfa)
            counts = {1, 3} if self.cfa is None else {1, 3, self.cfa.size // side**2, self.cfa.size}
            black = _levels("black_level", self.black_level, counts)
            if len(black) == 4:
                black = in_blocks(np.reshape(black, (2, 2)), side).ravel().tolist()
            self._set("black_level", black[0] if min(black) == max(black) else np.array(black))
        if self.white_level is None:
            return
        white = min(_levels("white_level", self.white_level, {1, 3, 4}))
        self._set("white_level", white)
        if white <= (0 if self.black_level is None else self.highest_black):
            raise CCError(
                f"White must be above black. Received: white_level={white:g}, black_level={self.black_level}."
            )
        if self.pixels.dtype.kind != "f" and white > self.dtype_white + 1:
            raise CCError(
                f"{self.pixels.dtype} pixels cannot reach the white level. Received: white_level={white:g}. "
                "If these are packed bytes, use unpack_mipi or Frame.from_mipi (--packed)."
            )


def _numeric_array(pixels: Any) -> np.ndarray:
    if type(pixels) is not np.ndarray and np.ma.is_masked(pixels):
        raise CCError("Pixels are a plain array. Received: a masked array. Pass its data, and the rest as mask=.")
    try:
        array = np.asarray(pixels)
    except (TypeError, ValueError) as error:
        raise CCError(f"An image is an (H, W, 3) array, a Frame or a path. Received: {error}") from error
    if array.dtype.kind not in "uif":
        raise CCError(f"Pixels are integers or floats. Received: {type(pixels).__name__} of dtype={array.dtype}.")
    return array


def choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if str(value).lower() not in choices:
        raise CCError(f"{name} must be {' or '.join(map(repr, choices))}. Received: {name}={value!r}.")
    return str(value).lower()


def _levels(name: str, value: Any, counts: set[int]) -> list[float]:
    if type(value) in (int, float) and 0 <= value < 2**64:
        return [float(value)]
    try:
        levels = np.asarray(value, dtype=np.float64).ravel().tolist()
    except (TypeError, ValueError):
        levels = []
    if len(levels) not in counts or not all(0 <= level < np.inf for level in levels):
        allowed = " or ".join(map(str, sorted(counts)))
        raise CCError(f"{name} takes {allowed} finite numbers, none below zero. Received: {name}={value!r}.")
    return levels
