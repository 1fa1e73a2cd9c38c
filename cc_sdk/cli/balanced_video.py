"""From a video file to its balanced copy. PyAV encodes the pictures, and copies the other streams."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import numpy as np

from cc_sdk.cli.batch import describe, progress
from cc_sdk.cli.light_options import LightSource
from cc_sdk.correction.amount import with_amount
from cc_sdk.correction.yuv import write_corrected
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimate import Estimate
from cc_sdk.estimation.tracking.tracker import Tracker
from cc_sdk.files import Inputs, partial_beside, write_streamed
from cc_sdk.frames.readers.reading import naming_errors
from cc_sdk.frames.readers.video_files import Video, VideoFrame, opened_video

if TYPE_CHECKING:
    import av

# Qualities at which a second encoding is hard to see.
_H264 = "libx264", {"crf": "17", "preset": "fast"}
_VP9 = "libvpx-vp9", {"crf": "22", "b": "0", "cpu-used": "4", "row-mt": "1"}
WRITTEN_VIDEOS = {
    ".mp4": ("mp4", *_H264),
    ".m4v": ("mp4", *_H264),
    ".mov": ("mov", *_H264),
    ".mkv": ("matroska", *_H264),
    ".webm": ("webm", *_VP9),
}
"""The container, the encoder and its options for each suffix."""
_COLOR_TAGS = ("color_range", "colorspace", "color_primaries", "color_trc")
# These describe the old file's encoding, and the muxer writes its own.
_OLD_ENCODING_TAGS = ("major_brand", "minor_version", "compatible_brands", "encoder", "duration", "bps", "number_of")
_USUAL_LAYOUTS = {"1 channels": "mono", "2 channels": "stereo"}
_CONVERT_SOUND = "Convert the sound first: ffmpeg -i FILE -c:v copy -af aresample=async=1 -c:a aac NEW_FILE.mkv"


@dataclass(frozen=True)
class VideoBalancer:
    """Tracks the light through a clip, unless `lights` has one for all frames."""

    lights: LightSource
    amount: float
    speed: float
    strip_metadata: bool
    inputs: Inputs
    overwrite: bool

    def __call__(self, path: Path, target: Path) -> bool:
        """Reports on one video, and returns whether it was written."""
        try:
            self._balance(path, target)
        except CCError as error:
            click.echo(f"Error: {error}", err=True)
            return False
        return True

    def _balance(self, path: Path, target: Path) -> None:
        if (suffix := target.suffix.lower()) not in WRITTEN_VIDEOS:
            raise CCError(f"A video is written as {', '.join(WRITTEN_VIDEOS)}. Received: output={target}.")
        self.inputs.refuse_to_overwrite(target)
        results = []

        def write(file: BinaryIO) -> None:
            with naming_errors(path):
                results.append(self._write(path, suffix, file))

        # Encoding takes long, so an existing file is refused before it as well as after.
        is_free = self.overwrite or not target.exists()
        if not (is_free and write_streamed(target, partial_beside(target), write, self.overwrite)):
            raise CCError(f"{target} already exists. Choose another output, or pass --overwrite.")
        count, light, lost = results[0]
        if lost:
            click.echo(f"Note: {target} does not keep {'; '.join(lost)}.", err=True)
        click.echo(f"{path} -> {target}: {count} frames, ending on {describe(light)}")

    def _write(self, path: Path, suffix: str, file: BinaryIO) -> tuple[int, Estimate, list[str]]:
        """Returns the number of frames, the last light, and the names of what the copy lacks."""
        import av

        container, encoder, options = WRITTEN_VIDEOS[suffix]
        with opened_video(path) as video:
            first, flags = next(video.frames()).picture, {"movflags": "+use_metadata_tags"}
            # A transport stream's clock starts anywhere.
            if video.container.format.name == "mpegts":
                flags["output_ts_offset"] = f"{-(video.container.start_time or 0) / 1e6:f}"
        with opened_video(path) as video, av.open(file, "w", container, container_options=flags) as output:
            stream = _video_stream(output, video, first, encoder, options)
            copies, lost = self._copy_streams(output, video, stream, suffix)
            lost += ["transparency"] * any(each.is_alpha for each in video.stream.format.components)
            is_stretched = video.stream.sample_aspect_ratio not in (None, 1)
            lost += ["the pixels' aspect ratio"] * (is_stretched and encoder == _VP9[0])

            def copy(packet: av.Packet) -> None:
                if (old := packet.stream).index not in copies:
                    return
                packet.stream = copies[old.index]
                try:
                    output.mux(packet)
                except av.ArgumentError as error:
                    raise CCError(
                        f"Stream {old.index} ({old.type}) cannot be copied, as when its clock goes back where two "
                        f"recordings were joined. {_CONVERT_SOUND}"
                    ) from error

            balance, count = self._frame_balancer(), 0
            with progress(video.frames(copy), video.frame_count, "frame") as (frames, _):
                for each in frames:
                    light, count = balance(each), count + 1
                    each.picture.pict_type = av.video.frame.PictureType.NONE
                    output.mux(stream.encode(each.picture))
            output.mux(stream.encode())
        return count, light, lost

    def _frame_balancer(self) -> Callable[[VideoFrame], Estimate]:
        tracker = Tracker(self.lights.estimator, speed=self.speed)

        def balance(each: VideoFrame) -> Estimate:
            frame = self.lights.estimator.resolve(each.frame)
            light = self.lights(frame) if self.lights.shared else tracker.update(frame, each.time_s)
            write_corrected(frame, with_amount(light, self.amount), frame.pixels, frame.pixels)
            return light

        return balance

    def _copy_streams(
        self, output: "av.container.OutputContainer", video: Video, main: "av.VideoStream", suffix: str
    ) -> tuple[dict[int, Any], list[str]]:
        """The copy of each stream by its index, and the names of those that have none."""
        copies: dict[int, Any] = {}
        pairs: list[tuple[Any, Any]] = [(video.stream, main)]
        lost = []
        for stream in video.container.streams:
            if stream.type in ("audio", "subtitle") and _can_hold(suffix, stream):
                copies[stream.index] = _add_copy(output, stream)
                pairs.append((stream, copies[stream.index]))
            elif stream.type == "audio":
                codec = stream.codec_context.codec.canonical_name if stream.codec_context else "unknown"
                others = " or ".join(each for each in WRITTEN_VIDEOS if _can_hold(each, stream))
                remedy = f"Write a {others} file." if others else _CONVERT_SOUND
                raise CCError(f"A {suffix} file cannot hold this video's sound ({codec}). {remedy}")
            elif stream is not video.stream and "timecode" not in stream.metadata:
                lost.append(f"stream {stream.index} ({stream.type})")
        for old, new in pairs:
            new.disposition = old.disposition
            new.metadata.update(self._kept(old.metadata))
        output.metadata.update(self._kept(video.container.metadata))
        if not self.strip_metadata:
            output.set_chapters(video.container.chapters())
        return copies, lost

    def _kept(self, tags: dict[str, str]) -> dict[str, str]:
        if self.strip_metadata:
            return {name: value for name, value in tags.items() if name == "language"}
        return {name: value for name, value in tags.items() if not name.lower().startswith(_OLD_ENCODING_TAGS)}


def _add_copy(output: "av.container.OutputContainer", stream: Any) -> Any:
    copy = output.add_stream_from_template(stream, opaque=True)
    # AVI only counts the channels, and MP4 must name them.
    if stream.type == "audio" and stream.layout.name in _USUAL_LAYOUTS:
        copy.codec_context.layout = _USUAL_LAYOUTS[stream.layout.name]
    return copy


def _can_hold(suffix: str, stream: Any) -> bool:
    """By trying it, since a muxer lists codecs that it then refuses."""
    import av

    if stream.codec_context is None:
        return False
    try:
        with av.open(io.BytesIO(), "w", WRITTEN_VIDEOS[suffix][0]) as trial:
            _add_copy(trial, stream)
            trial.start_encoding()
    except (ValueError, av.FFmpegError):
        return False
    return True


def _video_stream(
    output: "av.container.OutputContainer", video: Video, first: "av.VideoFrame", encoder: str, options: dict[str, str]
) -> "av.VideoStream":
    """With the size, clock, colour tags and rotation of the source."""
    source, pixel_format = video.stream, first.format.name
    if first.interlaced_frame and encoder == _H264[0]:
        options = options | {"flags": "+ildct+ilme"}
    stream: Any = output.add_stream(encoder, source.guessed_rate or Fraction(30), options)
    # H.264 cannot halve an odd size.
    is_odd = first.width % 2 or first.height % 2
    stream.pix_fmt = "yuv444p" if is_odd and encoder == _H264[0] else pixel_format.replace("yuvj", "yuv")
    stream.width, stream.height = first.width, first.height
    stream.time_base = stream.codec_context.time_base = source.time_base
    for tag in _COLOR_TAGS:
        setattr(stream.codec_context, tag, getattr(first, tag))
    stream.codec_context.field_order = source.codec_context.field_order
    if source.sample_aspect_ratio:
        stream.codec_context.sample_aspect_ratio = source.sample_aspect_ratio
    if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
        stream.set_display_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())
    return stream
