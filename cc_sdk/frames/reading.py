"""The one way in for files: picks the reader by content."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.frames.dng import TIFF_SIGNATURES
from cc_sdk.frames.frame import Frame, bayer_cfa
from cc_sdk.frames.headerless import read_headerless
from cc_sdk.frames.image_files import is_camera_tiff, read_npy, read_picture, read_png, read_tiff
from cc_sdk.frames.raw_files import read_camera_raw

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
) -> Frame:
    """Read a camera raw file, PNG, TIFF, JPEG, WebP, BMP, .npy array or headerless Bayer dump.

    Levels and `encoding` override the file's. `pattern` makes a one-channel image a mosaic. A headerless file needs
    `size` (width, height), `bits`, `pattern` and `black_level`; files with a header ignore that layout.
    """
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise CCError(f"read_frame takes a file's path. Received: {type(path).__name__}.")
    path = Path(path)
    cfa = None if pattern is None else bayer_cfa(pattern)
    stated: dict[str, Any] = {"black_level": black_level, "white_level": white_level, "encoding": encoding}
    try:
        if size is not None and path.suffix.lower() not in IMAGE_SUFFIXES:
            frame = read_headerless(path, size, bits, cfa, black_level, packed=packed, stride_bytes=stride_bytes)
        else:
            frame = _reader_for(path)(path, cfa)
        return replace(frame, **{name: value for name, value in stated.items() if value is not None})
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


def _reader_for(path: Path) -> Callable[[Path, Any], Frame]:
    with path.open("rb") as file:
        start = file.read(16)
    suffix = path.suffix.lower()
    if not start:
        raise CCError("The file is empty.")
    if start.startswith(b"\x89PNG"):
        return read_png
    if start.startswith(b"\x93NUMPY"):
        return read_npy
    if start.startswith(b"\xff\xd8\xff") or start[8:12] == b"WEBP" or (start.startswith(b"BM") and suffix == ".bmp"):
        return read_picture
    is_tiff = start[:4] in TIFF_SIGNATURES
    if is_tiff and suffix not in _CAMERA_SUFFIXES and not is_camera_tiff(path):
        return read_tiff
    # LibRaw guesses a camera from the length of a headerless file, so it gets only what may be a camera's own.
    if is_tiff or start.startswith(b"IIU\0") or suffix in _CAMERA_SUFFIXES:
        return lambda path, _: read_camera_raw(path)
    if suffix in IMAGE_SUFFIXES:
        raise CCError(f"The file is damaged: it does not start as a {suffix} file does.")
    raise CCError(
        "Not a camera raw, PNG, TIFF, JPEG, WebP, BMP or .npy file. For a headerless dump, state its size, bits, "
        "pattern and black level (--size WxH --bits N --pattern RGGB --black-level B)."
    )
