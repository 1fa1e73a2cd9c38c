"""Video files, decoded by PyAV a frame at a time."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.buffers.yuv import YuvPixels
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.patterns import MONOCHROME
from cc_sdk.limits import refuse_too_large

if TYPE_CHECKING:
    import av

VIDEO_SUFFIXES = frozenset({".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mts", ".ts", ".webm", ".y4m"})
# Other demuxers take a file for a playlist, and open whatever it names.
_DEMUXERS = "avi,matroska,mov,mpegts,yuv4mpegpipe"
_PLANAR = ("yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p")
# The code points of ITU-T H.273.
_BT709, _UNSPECIFIED = 1, 2
_MATRICES = {_BT709: "bt709", 5: "bt601", 6: "bt601", 9: "bt2020"}
_NOT_SDR = {8: "linear light", 9: "a log curve", 10: "a log curve", 16: "HDR (PQ)", 18: "HDR (HLG)"}
_LIMITED_RANGE, _FULL_RANGE = 1, 2
_LARGEST_SD_SIZE = 1279, 576
_REORDERED_FRAMES, _LENGTH_SLACK_S = 8, 1.0
_REPAIR = "To use what it has, copy it first: ffmpeg -i FILE -c copy NEW_FILE"


class VideoFrame(NamedTuple):
    """A decoded picture in planar 8-bit YUV."""

    picture: "av.VideoFrame"
    """Its `pts` is above that of the frame before."""
    frame: Frame
    """A view of the picture's planes, which may be changed in place."""
    time_s: float
    """Since the first frame."""


class Video(NamedTuple):
    """An open file and its main video stream."""

    container: "av.container.InputContainer"
    stream: "av.VideoStream"

    @property
    def frame_count(self) -> int | None:
        """As the file states it, or as its length suggests. None if it has neither."""
        length_s = (self.container.duration or 0) / 1e6
        return self.stream.frames or round(length_s * (self.stream.guessed_rate or 0)) or None

    def frames(self, other_packet: Callable[["av.Packet"], None] | None = None) -> Iterator[VideoFrame]:
        """Each frame in turn. Packets of the other streams go to `other_packet` as they are met."""
        first_pts, last_pts, time_base = None, 0, self.stream.time_base or 1
        step = max(round(1 / ((self.stream.guessed_rate or 30) * time_base)), 1)
        for picture, pts in _with_times_in_order(self._pictures(other_packet)):
            # A frame may have no time, and the clock of a broadcast may start again.
            picture.pts = last_pts = pts if first_pts is None or pts > last_pts else last_pts + step
            first_pts = last_pts if first_pts is None else first_pts
            yield VideoFrame(picture, _frame_of(picture), float((last_pts - first_pts) * time_base))
        if first_pts is None:
            raise CCError("The video has no frames.")

    def _pictures(self, other_packet: Callable[["av.Packet"], None] | None) -> Iterator["av.VideoFrame"]:
        end_s, stated_s = 0.0, (self.container.duration or 0) / 1e6
        for packet in self.container.demux():
            if packet.size and packet.time_base:
                end_s = max(end_s, float(((packet.pts or packet.dts or 0) + (packet.duration or 0)) * packet.time_base))
            if packet.is_corrupt:
                raise CCError(f"The file is damaged or cut short, at {end_s:.1f} s. {_REPAIR}")
            if packet.stream is self.stream:
                yield from map(_as_planar, self.stream.decode(packet))
            elif other_packet and packet.size:
                other_packet(packet)
        if 0 < end_s < stated_s - _LENGTH_SLACK_S:
            raise CCError(
                f"The file is cut short: it has {end_s:.1f} s of the {stated_s:.1f} s that it states. {_REPAIR}"
            )


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


@contextmanager
def opened_video(path: Path) -> Iterator[Video]:
    """The file is opened here, since FFmpeg would take a name with a colon for an address."""
    import av

    with path.open("rb") as file:
        if not file.peek(1):
            raise CCError("The file is empty.")
        try:
            container = av.open(file, "r", container_options={"format_whitelist": _DEMUXERS}, metadata_errors="replace")
        except av.InvalidDataError as error:
            raise CCError(
                "The file is no video, or its header is missing, as when a recording or a copy was interrupted."
            ) from error
        with container:
            streams = [each for each in container.streams.video if not each.disposition.attached_pic & each.disposition]
            if not streams or streams[0].codec_context is None:
                raise CCError("The file has no video that can be decoded.")
            refuse_too_large(streams[0].height, streams[0].width)
            yield Video(container, streams[0])


def _with_times_in_order(pictures: Iterator["av.VideoFrame"]) -> Iterator[tuple["av.VideoFrame", int]]:
    """AVI files, and some that were made from them, give frames their times in the order of decoding."""
    waiting, times, pts = deque["av.VideoFrame"](), list[int](), 0
    for picture in pictures:
        waiting.append(picture)
        heapq.heappush(times, pts := pts if picture.pts is None else picture.pts)
        if len(waiting) > _REORDERED_FRAMES:
            yield waiting.popleft(), heapq.heappop(times)
    yield from zip(waiting, sorted(times), strict=True)


def _as_planar(picture: "av.VideoFrame") -> "av.VideoFrame":
    """In memory of its own, since the decoder still needs its pictures for the next ones."""
    name, bits = picture.format.name, max(component.bits for component in picture.format.components)
    if (kind := _NOT_SDR.get(picture.color_trc)) or bits > 8:
        raise CCError(f"Only 8-bit SDR video is read. Received: {kind or 'SDR'} with {bits} bits ({name}).")
    if name.startswith(("gray", "ya", "mono")):
        raise CCError(f"{MONOCHROME} Received: {name}.")
    if picture.format.is_rgb or picture.format.has_palette:
        picture = picture.reformat(format="yuv444p", dst_colorspace="ITU709", dst_color_range=_LIMITED_RANGE)
        picture.colorspace, picture.color_range = _BT709, _LIMITED_RANGE
    elif name not in _PLANAR:
        picture = picture.reformat(format="yuv420p" if name.startswith(("nv12", "nv21", "yuv410")) else "yuv422p")
    picture.make_writable()
    return picture


def _frame_of(picture: "av.VideoFrame") -> Frame:
    planes: Any = picture.planes
    luma, *chroma = (
        np.ndarray((plane.height, plane.width), np.uint8, plane, 0, (plane.line_size, 1)) for plane in planes
    )
    is_jpeg = picture.format.name.startswith("yuvj")
    if picture.colorspace == _UNSPECIFIED:
        # As players do.
        is_sd = picture.width <= _LARGEST_SD_SIZE[0] and picture.height <= _LARGEST_SD_SIZE[1]
        matrix = "bt601" if is_sd or is_jpeg else "bt709"
    elif picture.colorspace in _MATRICES:
        matrix = _MATRICES[picture.colorspace]
    else:
        raise CCError(
            f"A video's YUV matrix is BT.601, BT.709 or BT.2020. Received: number {picture.colorspace} of H.273."
        )
    return Frame(YuvPixels(luma, tuple(chroma), matrix, is_jpeg or picture.color_range == _FULL_RANGE))
