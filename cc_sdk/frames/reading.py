"""The one way in for files: picks the reader by content."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from numpy.typing import ArrayLike

from cc_sdk.cameras import SensorMode
from cc_sdk.cameras.dng_tags import TIFF_SIGNATURES, DngTags, first_directory
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.headerless import read_headerless
from cc_sdk.frames.image_files import read_npy, read_picture, read_png, read_tiff
from cc_sdk.frames.patterns import bayer_cfa
from cc_sdk.frames.raw_files import read_camera_raw
from cc_sdk.frames.shading import ShadingLike

_CAMERA_SUFFIXES = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef",
    ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw",
})  # fmt: skip
IMAGE_SUFFIXES = _CAMERA_SUFFIXES | {".bmp", ".jpeg", ".jpg", ".npy", ".png", ".tif", ".tiff", ".webp"}
"""Lower-case suffixes of the files that say what they hold."""
HEADERLESS_SUFFIXES = frozenset({".bayer", ".bin", ".dat", ".mipi", ".plain16", ".raw", ".raw10", ".raw12", ".raw16"})


def read_frame(
    path: PathLike,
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
) -> Frame:
    """Read a camera raw file, PNG, TIFF, JPEG, WebP, BMP, .npy array or headerless Bayer dump.

    Levels, `encoding` and `shading` override the file's. `pattern` makes a one-channel image a mosaic. A headerless
    file needs `size` (width, height), `bits`, `pattern` and `black_level`; files with a header ignore that layout, and
    camera raw files `curve` too. `balanced` says whether a DNG's pixels have had white-balance gains.
    """
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise CCError(f"read_frame takes a file's path. Received: {type(path).__name__}.")
    path = Path(path)
    cfa = None if pattern is None else bayer_cfa(pattern)
    stated: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
    stated |= {"shading": shading, "sensor_mode": sensor_mode, "check_pixels": check_pixels}
    stated = {name: value for name, value in stated.items() if value is not None}
    suffix = path.suffix.lower()
    with naming_errors(path), path.open("rb") as file:
        if size is not None and suffix not in IMAGE_SUFFIXES:
            layout: dict[str, Any] = {"packed": packed, "stride_bytes": stride_bytes, "byte_order": byte_order}
            return read_headerless(file, size, bits, cfa, stated, curve=curve, **layout)
        reader = _image_reader(file, suffix)
        if reader is None:
            with first_directory(file) as tags:
                if suffix in _CAMERA_SUFFIXES or _is_raw(file, tags):
                    return read_camera_raw(file, tags, path.stem, stated, balanced)
        return replace((reader or read_tiff)(path, cfa), curve=curve, **stated)


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Whatever goes wrong in reading this file becomes a CCError that names it."""
    try:
        yield
    except CCError as error:
        raise CCError(f"{path}: {error}") from error
    except Exception as error:  # Decoders raise all kinds of exception on damaged files.
        raise CCError(f"{path}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # LibRaw's messages are bytes.
    detail = " ".join(part.decode() if isinstance(part, bytes) else str(part) for part in error.args)
    return f"The file is damaged or of an unsupported kind ({type(error).__name__}: {detail})"


def _is_raw(file: BinaryIO, tags: DngTags | None) -> bool:
    """Whether a TIFF is really a DNG or another raw file, whose first image is only a preview."""
    file.seek(0)
    if file.read(4) not in TIFF_SIGNATURES:
        return True
    return tags is not None and (tags.page.is_dng or (tags.page.is_reduced and bool(tags.page.subifds)))


def _image_reader(file: BinaryIO, suffix: str) -> Callable[[Path, Any], Frame] | None:
    """None for a TIFF or a camera raw file."""
    start = file.read(16)
    if not start:
        raise CCError("The file is empty.")
    if start.startswith(b"\x89PNG"):
        return read_png
    if start.startswith(b"\x93NUMPY"):
        return read_npy
    if start.startswith(b"\xff\xd8\xff") or start[8:12] == b"WEBP" or (start.startswith(b"BM") and suffix == ".bmp"):
        return read_picture
    # LibRaw guesses a camera from the length of a headerless file, so it gets only what may be a camera's own.
    if start[:4] in (*TIFF_SIGNATURES, b"IIU\0") or suffix in _CAMERA_SUFFIXES:
        return None
    if suffix in IMAGE_SUFFIXES:
        raise CCError(f"The file is damaged: it does not start as a {suffix} file does.")
    raise CCError(
        "Not a camera raw, PNG, TIFF, JPEG, WebP, BMP or .npy file. For a headerless dump, state its size, bits, "
        "pattern and black level (--size WxH --bits N --pattern RGGB --black-level B)."
    )
