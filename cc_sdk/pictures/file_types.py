"""The types of picture file: how each is recognised, and what it can hold."""

import importlib
import re
from dataclasses import dataclass, replace
from types import ModuleType
from typing import BinaryIO

from cc_sdk.errors import CCError
from cc_sdk.pictures.picture import CREDENTIALS, CREDENTIALS_MARK, Picture, present


@dataclass(frozen=True)
class FileType:
    """`name`, in lower case, is also the module with its `read` and `writer`."""

    name: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern for the file's first bytes."""
    holds: frozenset[str]

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"cc_sdk.pictures.formats.{self.name.lower()}")


def _type(name: str, suffixes: str, signature: bytes, holds: str) -> FileType:
    return FileType(name, tuple(suffixes.split()), signature, frozenset(holds.split()))


# A brand in the ftyp box, whose length comes first.
_BRAND = rb"\0\0..ftyp(?:.{4}){0,14}?"
JPEG = _type("JPEG", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff", "icc exif xmp iptc comment dpi gain_map")
PNG = _type("PNG", ".png .apng", rb"\x89PNG", "alpha deep animation plays icc hdr exif xmp comment dpi")
TIFF = _type("TIFF", ".tif .tiff", rb"II[*+]\0|MM\0[*+]", "alpha deep floats pages band icc exif xmp iptc comment dpi")
WEBP = _type("WebP", ".webp", rb"RIFF....WEBP", "alpha animation plays icc exif xmp")
AVIF = _type("AVIF", ".avif .avifs", _BRAND + rb"avi[fs]", "alpha deep animation icc hdr exif xmp")
HEIC = _type("HEIC", ".heic .heif .hif", _BRAND + rb"(?:he[iv][cxms]|m[is]f1)", "")
GIF = _type("GIF", ".gif", rb"GIF8[79]a", "alpha animation plays comment")
BMP = _type("BMP", ".bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0", "dpi")
FILE_TYPES = (JPEG, PNG, TIFF, WEBP, AVIF, HEIC, GIF, BMP)
READ_SUFFIXES = frozenset(suffix for file_type in FILE_TYPES for suffix in file_type.suffixes)
WRITTEN_TYPES = {suffix: each for each in FILE_TYPES if each is not HEIC for suffix in each.suffixes}
_UNSUPPORTED = re.compile("(?i)unsupported|not supported|cannot handle|not implemented")


def type_of(start: bytes) -> FileType | None:
    """The type of the file that begins with these 72 bytes or more. Many raw files, too, are TIFFs."""
    return next((each for each in FILE_TYPES if re.match(each.signature, start, re.DOTALL)), None)


def read_picture(file: BinaryIO, file_type: FileType, all_pages: bool = True) -> Picture:
    """Without `all_pages`, only the main page is read, and nothing that just a writer would need."""
    file.seek(0)
    # These are often uncompressed, so their bytes would be a second copy of the picture.
    source = file if file_type in (TIFF, BMP) else file.read()
    try:
        picture = file_type.module.read(source, all_pages)
    except Exception as error:  # The decoders share no exception.
        if not _UNSUPPORTED.search(str(error)):
            raise
        raise CCError(f"This kind of {file_type.name} file cannot be decoded ({str(error).strip()}).") from error
    signed = present({CREDENTIALS: all_pages and isinstance(source, bytes) and CREDENTIALS_MARK in source})
    return replace(picture, file_type=file_type.name, unread_names=picture.unread_names + signed)
