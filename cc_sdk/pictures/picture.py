"""A picture file in memory, whatever its type."""

import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from cc_sdk.pictures.color_space import SRGB, ColorSpace
from cc_sdk.pictures.strips import row_strips

Recolor = Callable[[np.ndarray], np.ndarray]
"""Does to (H, W, 3) uint8 pixels what was done to the picture. It is for the previews and views inside a file."""
Write = Callable[[BinaryIO], object]
"""Encodes into an empty file that is open for writing and reading. It holds only what its encoder needs, so a caller
who has let go of the picture does not have it in memory twice."""
CREDENTIALS = "the content credentials, which sign the old colours"
CREDENTIALS_MARK = b"jumdc2pa"
"""The label of a C2PA manifest store, which is the same in every type of file."""


def present(names: Mapping[str, object]) -> tuple[str, ...]:
    """The names whose values are true."""
    return tuple(name for name, is_there in names.items() if is_there)


def written(write: Write) -> bytes:
    write(file := io.BytesIO())
    return file.getvalue()


def stretched(pixels: np.ndarray, bits: int) -> np.ndarray:
    """Codes of so many bits, stretched in place over the range of their dtype by repeating their top bits."""
    width = 8 * pixels.itemsize
    for rows in row_strips(pixels) if bits < width else ():
        top = pixels[rows] << (width - bits)
        pixels[rows] = sum(top >> shift for shift in range(0, width, bits))
    return pixels


class Strips(NamedTuple):
    """An image from top to bottom, which need never be in memory whole. A strip lasts until the next is taken."""

    shape: tuple[int, ...]
    dtype: np.dtype
    rows: Iterable[np.ndarray]


@dataclass(frozen=True)
class Metadata:
    """What several types of file can hold, each part as the bytes that were stored."""

    exif: bytes | None = None
    """A TIFF structure, without JPEG's prefix."""
    xmp: bytes | None = None
    iptc: bytes | None = None
    photoshop: bytes | None = None
    """Photoshop's image resources: paths, guides and often the IPTC data."""
    comment: bytes | None = None
    dpi: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Page:
    """One image of a file: a page, or a frame of an animation."""

    pixels: np.ndarray = field(repr=False)
    """As stored: (H, W, 3) RGB, (H, W, 4) with straight alpha, or grey as (H, W) or, with alpha, (H, W, 2)."""
    color_space: ColorSpace = SRGB
    metadata: Metadata = field(default=Metadata(), repr=False)
    orientation: int = 1
    """The EXIF code that turns `pixels` upright."""
    is_finished: bool = False
    """Whether the way it was stored rules out raw data."""
    bits: int | None = None
    """10 or 12, if so many were stored and have been stretched over the 16 of `pixels`."""
    largest_code: int | None = None
    """The code for white by the file's stated depth, where the dtype of `pixels` does not imply it."""
    duration_ms: float | None = None
    is_preview: bool = False
    band: np.ndarray | None = field(default=None, repr=False)
    """A fourth sample that is not alpha, such as infrared."""
    storage: Any = field(default=None, repr=False)
    """How it was compressed. Only its own type's writer understands this."""

    @property
    def is_grey(self) -> bool:
        return self.pixels.ndim == 2 or self.pixels.shape[2] < 3

    @property
    def has_alpha(self) -> bool:
        return self.pixels.shape[2:] in ((2,), (4,))

    @property
    def white(self) -> float:
        return 1.0 if self.pixels.dtype.kind == "f" else float(np.iinfo(self.pixels.dtype).max)

    def times_alpha(self, power: int) -> np.ndarray:
        """RGBA pixels with their colours multiplied by alpha, or with a power of -1 divided by it."""
        result = self.pixels.copy()
        for rows in row_strips(result):
            alpha = result[rows, :, 3:] / np.float32(self.white)
            colors = result[rows, :, :3] * np.where(alpha > 0, alpha, 1 if power < 0 else 0) ** power
            result[rows, :, :3] = colors if result.dtype.kind == "f" else np.rint(colors).clip(0, self.white)
        return result


@dataclass(frozen=True, eq=False)
class Picture:
    """A whole file. The first page is the main one."""

    pages: list[Page]
    file_type: str | None = None
    """The name of the `FileType` that it was read from."""
    plays: int | None = None
    """For an animation, how often it plays; 0 is for ever."""
    gain_map: bytes | None = field(default=None, repr=False)
    """A JPEG that lifts the picture to HDR."""
    private: Any = field(default=None, repr=False)
    """Metadata and attachments that only a file of the same type can take over."""
    private_names: tuple[str, ...] = ()
    """What a user would miss of `private`."""
    unread_names: tuple[str, ...] = ()
    """What the file holds and no output will."""
