"""The frames of a recording: numbered files, or headerless frames end to end in one dump."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.readers.headerless import Layout
from cc_sdk.frames.readers.reading import IMAGE_SUFFIXES, naming_errors, read_frame, read_source

_DIGITS = re.compile(r"(\d+)")


def by_number(paths: Sequence[Path]) -> list[Path]:
    """Sorted with frame2 before frame10."""
    return sorted(
        paths, key=lambda path: [int(part) if part.isdecimal() else part for part in _DIGITS.split(str(path))]
    )


def is_numbered_series(paths: Sequence[Path]) -> bool:
    """Whether the names differ, and only in their numbers."""
    return len(set(paths)) == len(paths) and len({_DIGITS.sub("0", str(path)) for path in paths}) == 1


def count_frames(path: Path, **reading: Any) -> int:
    """More than one only for a headerless dump. `reading` are the options of `read_frame`."""
    layout = Layout.taken_from(reading)
    if (
        layout.size is None
        or path.suffix.lower() in IMAGE_SUFFIXES
        or (layout.bits, layout.pixel_format) == (None, None)
    ):
        return 1
    with naming_errors(path):
        frame_bytes, size = layout.frame_bytes, path.stat().st_size
        count, left_over = divmod(size, frame_bytes)
        if count and left_over:
            raise CCError(
                f"A dump holds whole frames of {frame_bytes} bytes. Received: {count} frames and {left_over} bytes "
                "more. Check the size, bits, packing and stride. If the recording was cut short, keep its first "
                f"{size - left_over} bytes."
            )
    return max(count, 1)


def read_frames(path: Path, **reading: Any) -> Iterator[Frame]:
    """Each frame of a file, with only one in memory at a time."""
    if (count := count_frames(path, **reading)) == 1:
        yield read_frame(path, **reading)
        return
    with naming_errors(path):
        frame_bytes = path.stat().st_size // count
    for start in range(0, count * frame_bytes, frame_bytes):
        yield read_source(path, part=range(start, start + frame_bytes), **reading).frame
