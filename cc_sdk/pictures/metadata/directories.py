"""TIFF directories, as TIFF, DNG and EXIF use them. Values stay bytes: decoding them would round numbers and
mangle text that is not ASCII."""

import io
import struct
from typing import BinaryIO, Literal, NamedTuple

import numpy as np

ByteOrder = Literal["little", "big"]
BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
EXIF_POINTER, GPS_POINTER, INTEROP_POINTER, MAKER_NOTE = 34665, 34853, 40965, 37500
_BYTES_OF_TYPE = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8}
_RATIONALS = (5, 10)


class Tag(NamedTuple):
    kind: int
    value: bytes
    offset: int | None = None
    """Where the value already lies in the file that is being written."""


class InFile:
    """A TIFF that stays in its file, with as much of a bytearray as its directories need."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def __len__(self) -> int:
        return self.file.seek(0, io.SEEK_END)

    def __getitem__(self, part: slice) -> bytes:
        return self.file.read(part.stop - self.file.seek(part.start or 0))

    def __setitem__(self, part: slice, content: bytes) -> None:
        self.file.seek(part.start or 0)
        self.file.write(content)

    def extend(self, content: bytes) -> None:
        self[len(self) :] = content


def byte_order(tiff: bytes | bytearray | InFile) -> ByteOrder:
    return "little" if tiff[:2] == b"II" else "big"


def empty_tiff(order: ByteOrder) -> bytearray:
    return bytearray((b"II*\0" if order == "little" else b"MM\0*") + bytes(4))


def read_directory(tiff: bytes | InFile, offset: int | None = None) -> tuple[dict[int, Tag], int]:
    """The tags of the directory at `offset`, by default the first, and the offset of the next one."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v1

    directory = ImageFileDirectory_v1(tiff[: 16 if b"+" in tiff[2:4] else 8])
    file = tiff.file if isinstance(tiff, InFile) else io.BytesIO(tiff)
    file.seek(directory.next or 0 if offset is None else offset)
    directory.next = 0
    directory.load(file)
    return {code: Tag(directory.tagtype[code], value) for code, value in directory.tagdata.items()}, directory.next


def append_directory(tiff: bytearray | InFile, tags: dict[int, Tag], next_offset: int = 0) -> int:
    """Add a directory and its values at the end, and return its offset."""
    order = "<" if byte_order(tiff) == "little" else ">"
    entries = [struct.pack(f"{order}H", len(tags))]
    for code, (kind, value, offset) in sorted(tags.items()):
        field = value
        if len(value) > 4:
            field = struct.pack(f"{order}L", offset or _append(tiff, value))
        entries.append(struct.pack(f"{order}HHL4s", code, kind, len(value) // _BYTES_OF_TYPE[kind], field))
    return _append(tiff, b"".join(entries) + struct.pack(f"{order}L", next_offset))


def set_first_directory(tiff: bytearray | InFile, offset: int) -> None:
    tiff[4:8] = offset.to_bytes(4, byte_order(tiff))


def copy_linked(
    tags: dict[int, Tag], source: bytes | InFile, target: bytearray | InFile, depth: int = 2
) -> dict[int, Tag]:
    """`tags` of `source` as they must be in `target`, to which the EXIF and GPS directories are copied."""
    order = byte_order(target)
    copied = {code: tag if byte_order(source) == order else _swapped(tag) for code, tag in tags.items()}
    for code in sorted(tags.keys() & {EXIF_POINTER, GPS_POINTER, INTEROP_POINTER}):
        del copied[code]
        if depth and (linked := read_linked(source, tags, code)):
            copied[code] = numbers_tag(
                LONG, [append_directory(target, copy_linked(linked, source, target, depth - 1))], order
            )
    return copied


def read_linked(tiff: bytes | InFile, tags: dict[int, Tag], pointer: int) -> dict[int, Tag]:
    """The directory that one of `tags` points to; empty if there is none."""
    offset = int.from_bytes(tags[pointer].value, byte_order(tiff)) if pointer in tags else 0
    return read_directory(tiff, offset)[0] if 0 < offset < len(tiff) else {}


def numbers_tag(kind: int, numbers: list[int], order: ByteOrder) -> Tag:
    """A tag of unsigned numbers. A rational is two of them."""
    return Tag(kind, b"".join(number.to_bytes(_word_bytes(kind), order) for number in numbers))


def _word_bytes(kind: int) -> int:
    return 4 if kind in _RATIONALS else _BYTES_OF_TYPE[kind]


def _swapped(tag: Tag) -> Tag:
    return Tag(tag.kind, np.frombuffer(tag.value, f"u{_word_bytes(tag.kind)}").byteswap().tobytes())


def _append(tiff: bytearray | InFile, content: bytes) -> int:
    tiff.extend(bytes(len(tiff) % 2) + content)
    return len(tiff) - len(content)
