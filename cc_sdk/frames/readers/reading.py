"""The one way in for files: picks the reader by content."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeGuard

from numpy.typing import ArrayLike

from cc_sdk.cameras import SensorMode
from cc_sdk.cameras.sources.dng_tags import DngTags, first_directory
from cc_sdk.errors import CCError, memory_message
from cc_sdk.files import PathLike
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.patterns import bayer_cfa
from cc_sdk.frames.readers.headerless import Layout, read_headerless
from cc_sdk.frames.readers.image_files import frame_of, read_npy
from cc_sdk.frames.readers.raw_files import read_camera_raw
from cc_sdk.frames.readers.video_files import VIDEO_SUFFIXES
from cc_sdk.frames.shading.maps import ShadingLike
from cc_sdk.packages import needing_packages
from cc_sdk.pictures.file_types import FILE_TYPES, READ_SUFFIXES, TIFF, read_picture, type_of
from cc_sdk.pictures.picture import Picture

_CAMERA_SUFFIXES = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef",
    ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw",
})  # fmt: skip
IMAGE_SUFFIXES = _CAMERA_SUFFIXES | READ_SUFFIXES | {".npy"}
"""Lower-case suffixes of the files that say what they hold."""
HEADERLESS_SUFFIXES = frozenset({
    ".bayer", ".bin", ".dat", ".mipi", ".plain16", ".raw", ".raw8", ".raw10", ".raw12", ".raw14", ".raw16",
    ".nv12", ".nv21", ".yuv", ".yuyv",
})  # fmt: skip
FileLike = PathLike | bytes | bytearray | BinaryIO
"""A file's path, its content, or the file itself, open for reading bytes."""
# Fujifilm, Olympus, Panasonic, Canon (two) and Minolta. The others start as a TIFF does.
_RAW_START = re.compile(rb"FUJIFILM|IIR[OS]|MMOR|IIU\0|....ftypcrx |II....HEAPCCDR|\0MRM", re.DOTALL)
_START_BYTES = 72


@dataclass(frozen=True, eq=False)
class SourceFile:
    """A file's frame and, if it was read whole, all else that a balanced copy needs."""

    frame: Frame
    picture: Picture | None = None
    """The frame's pixels are a view of its first page's."""
    raw_content: bytes | None = None
    """The bytes of a camera raw file."""


def is_file(source: object) -> TypeGuard[FileLike]:
    return isinstance(source, str | os.PathLike | bytes | bytearray) or callable(getattr(source, "read", None))


def read_frame(
    path: FileLike,
    *,
    black_level: ArrayLike | None = None,
    white_level: float | None = None,
    encoding: str | None = None,
    pattern: str | None = None,
    size: tuple[int, int] | None = None,
    bits: int | None = None,
    packed: bool = False,
    stride_bytes: int | None = None,
    byte_order: str | None = None,
    curve: ArrayLike | None = None,
    shading: ShadingLike = None,
    sensor_mode: SensorMode | None = None,
    balanced: bool | None = None,
    check_pixels: bool = True,
    pixel_format: str | None = None,
    yuv_matrix: str | None = None,
    full_range: bool | None = None,
) -> Frame:
    """Read a camera raw file, a picture, a .npy array or a headerless dump: a path, bytes or an open file.

    A headerless file needs `size`, either `pixel_format` or `bits` and `pattern`, and for a mosaic `black_level`. Files
    with a header ignore those layout arguments, and camera raw files ignore `curve` too. Arguments that are not listed
    here are fields of `Frame`, and override what the file states.

    Args:
        pattern: As for `Frame.from_bayer`. It makes a one-channel image a mosaic.
        size: A headerless file's (width, height).
        bits: Its bits per sample. Over 8, a sample takes a 16-bit word. White defaults to 2^bits - 1.
        packed: Whether it is MIPI RAW10, RAW12 or RAW14 instead.
        stride_bytes: The length of a row with its padding.
        byte_order: "big" for big-endian words.
        pixel_format: The driver's name for the layout, as for `Frame.from_buffer`.
        yuv_matrix: As for `Frame.from_buffer`.
        full_range: As for `Frame.from_buffer`.
        balanced: Whether a DNG's pixels have had white-balance gains that its `AnalogBalance` tag does not state.

    Examples:
        >>> import cc_sdk
        >>> frame = cc_sdk.read_frame("examples/sample.dng")
        >>> frame.pattern, frame.white_level
        ('RGGB', 4095.0)
    """
    return read_source(**locals()).frame


def read_source(
    path: FileLike,
    *,
    whole: bool = False,
    part: range | None = None,
    pattern: str | None = None,
    curve: ArrayLike | None = None,
    balanced: bool | None = None,
    **stated: Any,
) -> SourceFile:
    """`read_frame`, with the rest of the file too if `whole` is set. `stated` are its other arguments.

    `part` is the bytes of one frame in a headerless recording.
    """
    if not is_file(path):
        raise CCError(f"read_frame takes a file's path, its bytes or an open file. Received: {type(path).__name__}.")
    cfa = None if pattern is None else bayer_cfa(pattern)
    layout = Layout.taken_from(stated)
    stated = {name: value for name, value in stated.items() if value is not None}
    name = _name_of(path)
    suffix = name.suffix.lower() if name else ""
    with naming_errors(name), _opened(path) as file:
        start = file.read(_START_BYTES)
        file.seek(0)
        file_type = type_of(start)
        has_header = suffix in IMAGE_SUFFIXES if name else bool(file_type) or start.startswith(b"\x93NUMPY")
        if layout.size is not None and not has_header:
            return SourceFile(read_headerless(file, layout, cfa, stated | {"curve": curve}, part))
        if start.startswith(b"\x93NUMPY"):
            return SourceFile(replace(read_npy(file, cfa), curve=curve, **stated))
        if file_type is None:
            _refuse_unless_raw(start, suffix)
        if file_type in (None, TIFF):
            with first_directory(file) as tags:
                if file_type is None or suffix in _CAMERA_SUFFIXES or _is_raw(start, tags):
                    frame = read_camera_raw(file, tags, name.stem if name else "unnamed", stated, balanced)
                    return SourceFile(frame, raw_content=_content(file) if whole else None)
        picture = read_picture(file, file_type or TIFF, all_pages=whole)
        frame = replace(frame_of(picture.pages[0], cfa, copy=not whole), curve=curve, **stated)
        return SourceFile(frame, picture if whole else None)


@contextmanager
def naming_errors(path: Path | None) -> Iterator[None]:
    """Whatever goes wrong in reading this file becomes a CCError that names it, but for running out of memory."""
    named = f"{path}: " if path else ""
    try:
        with needing_packages("Reading this file"):
            yield
    except CCError as error:
        raise CCError(f"{named}{error}") from error
    except Exception as error:  # Decoders raise all kinds of exception on damaged files.
        if message := memory_message(error):
            raise MemoryError(f"{named}{message}") from error
        raise CCError(f"{named}{_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # LibRaw's messages are bytes.
    detail = " ".join(part.decode(errors="replace") if isinstance(part, bytes) else str(part) for part in error.args)
    return f"The file is damaged or of an unsupported kind ({type(error).__name__}: {detail.strip()})"


def _name_of(source: FileLike) -> Path | None:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(name) if isinstance(name, str | os.PathLike) else None


def _opened(source: FileLike) -> BinaryIO:
    """A caller's file is read from its start, if it has one, as Pillow does. It stays open."""
    if isinstance(source, str | os.PathLike):
        return Path(source).open("rb")
    if isinstance(source, bytes | bytearray):
        return io.BytesIO(source)
    if isinstance(source, io.TextIOBase):
        raise CCError("An open file must give bytes. Received: one opened as text. Open it with mode 'rb'.")
    if getattr(source, "seekable", bool)():
        source.seek(0)
    return io.BytesIO(source.read())


def _content(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _is_raw(start: bytes, tags: DngTags | None) -> bool:
    """Whether a TIFF is really a DNG or another raw file, whose first image is only a preview."""
    if tags is None:
        return False
    page = tags.page
    # Canon marks its header, and Pentax and Samsung's first images are mosaics with compressions of their own.
    is_makers = start[8:10] == b"CR" or page.compression in (32767, 32769, 32770, 34713, 65535)
    return page.is_dng or is_makers or (page.is_reduced and bool(page.subifds))


def _refuse_unless_raw(start: bytes, suffix: str) -> None:
    """LibRaw guesses a camera from the length of a headerless file, so it gets only what may be a camera's own."""
    if not start:
        raise CCError("The file is empty.")
    if _RAW_START.match(start) or suffix in _CAMERA_SUFFIXES:
        return
    if suffix in VIDEO_SUFFIXES:
        raise CCError("A video is read by `cc-sdk estimate --track` and by `cc-sdk balance`.")
    if suffix in IMAGE_SUFFIXES:
        raise CCError(f"The file is damaged: it does not start as a {suffix} file does.")
    raise CCError(
        f"Not a camera raw, {', '.join(each.name for each in FILE_TYPES)} or .npy file. For a headerless dump, state "
        "its size, bits, pattern and black level (--size WxH --bits N --pattern RGGB --black-level B), "
        "or its size and --pixel-format."
    )
