"""Video files through `balance` and `estimate --track`. PyAV makes them, and reads the results back."""

import csv
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg, linear_to_srgb
from tests.estimation.streams import room

WARM, COOL = (1.4, 1, 0.5), (0.7, 1, 1.4)
# In milliseconds, with a variable frame rate.
TIMES = np.cumsum([0] + [33, 50, 20] * 8).tolist()
TAGS = {"color_range": 2, "colorspace": 1, "color_primaries": 1, "color_trc": 1}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(arguments):
    return CliRunner().invoke(main, arguments.split())


def write_clip(name, codec="libx264", pixel_format="yuv420p", size=(128, 96), sound="aac", times=TIMES, **tags):
    """The light switches from WARM to COOL at frame 12."""
    with av.open(f"file:{name}", "w") as file:
        video, audio = file.add_stream(codec, 30), sound and file.add_stream(sound, 48000, layout="mono")
        video.width, video.height, video.pix_fmt = *size, pixel_format
        video.codec_context.time_base = Fraction(1, 1000)
        for tag, value in (TAGS | tags).items():
            setattr(video.codec_context, tag, value)
        video.set_display_rotation(90)
        file.metadata["title"] = "Café"
        for index, time_ms in enumerate(times):
            rgb = np.uint8(255 * linear_to_srgb(room()[: size[1], : size[0]] * (WARM if index < 12 else COOL)))
            frame = av.VideoFrame.from_ndarray(rgb).reformat(format=pixel_format, dst_colorspace=1, dst_color_range=2)
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            tone = av.AudioFrame.from_ndarray(np.sin(np.arange(38400, dtype="f4") / 9)[None] / 2, "flt", "mono")
            tone.sample_rate, tone.pts = 48000, 0
            file.mux(audio.encode(tone) + audio.encode())


def frames_of(name):
    with av.open(f"file:{name}") as file:
        return list(file.decode(video=0))


def sound_of(name):
    with av.open(name) as file:
        return [(each.pts * each.time_base, bytes(each)) for each in file.demux(audio=0) if each.size]


def cast_deg(frame):
    return angle_deg((frame.to_ndarray(format="rgb24") ** 2.2).mean(axis=(0, 1)), np.ones(3))


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv"])
def test_the_cast_goes_and_timing_rotation_tags_and_sound_stay(suffix):
    write_clip(f"a.{suffix}")
    result = run(f"balance a.{suffix} -o b.{suffix} --model gray_world")
    assert (result.exit_code, result.stderr) == (0, "")
    before, after = frames_of(f"a.{suffix}"), frames_of(f"b.{suffix}")
    assert min(map(cast_deg, before)) > 12
    assert max(map(cast_deg, after[:12] + after[18:])) < 3
    assert [frame.time for frame in after] == pytest.approx([frame.time for frame in before], abs=1e-6)
    assert {tag: getattr(after[0], tag) for tag in TAGS} == TAGS
    assert after[0].rotation == before[0].rotation == 90
    assert sound_of(f"b.{suffix}") == sound_of(f"a.{suffix}")
    with av.open(f"b.{suffix}") as file:
        assert file.metadata["title"] == "Café"


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format", "size", "output"),
    [
        ("a.avi", "mjpeg", "yuvj420p", (127, 95), "b.mp4"),
        ("a.mov", "png", "rgb24", (128, 96), "b.webm"),
        ("http:a.mkv", "ffv1", "yuv411p", (128, 96), "b.mkv"),
    ],
)
def test_other_pixel_formats_sizes_and_names(name, codec, pixel_format, size, output):
    write_clip(name, codec, pixel_format, size, sound=None, times=range(0, 400, 40))
    assert run(f"balance {name} -o {output} --model gray_world --strip-metadata").exit_code == 0
    after = frames_of(output)
    assert (len(after), after[0].width, after[0].height) == (10, *size)
    assert max(map(cast_deg, after)) < 3
    with av.open(output) as file:
        assert "title" not in file.metadata


def test_times_in_the_order_of_decoding_are_put_right():
    write_clip("a.mp4", sound=None, times=range(0, 1000, 40))
    with av.open("a.mp4") as source, av.open("scrambled.mp4", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(each for each in source.demux() if each.size):
            packet.pts = packet.dts = round(index / 25 / packet.time_base)
            packet.stream = stream
            copy.mux(packet)
    assert min(np.diff([frame.time for frame in frames_of("scrambled.mp4")])) < 0
    assert run("balance scrambled.mp4 -o b.mp4").exit_code == 0
    assert [frame.time for frame in frames_of("b.mp4")] == pytest.approx(np.arange(25) / 25)


def test_a_video_is_tracked_by_its_own_clock():
    write_clip("a.mp4")
    assert run("estimate --track a.mp4 --model gray_world -o t.csv").exit_code == 0
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert [float(row["time_s"]) for row in rows] == pytest.approx(np.array(TIMES) / 1000)
    assert [float(rows[index]["blue_gain"]) for index in (11, 20)] == pytest.approx([1 / WARM[2], 1 / COOL[2]], rel=0.1)
    assert Path("t-plot.png").exists()


def test_one_light_for_a_whole_video_comes_from_a_still():
    write_clip("a.mp4")
    frames_of("a.mp4")[0].to_image().save("still.png")
    assert run("balance a.mp4 -o b.mp4 --model gray_world --like still.png").exit_code == 0
    after = frames_of("b.mp4")
    assert cast_deg(after[0]) < 3 < 20 < cast_deg(after[-1])


@pytest.mark.parametrize(
    ("clip", "arguments", "cause"),
    [
        ({"pixel_format": "yuv420p10le"}, "balance a.mkv -o b.mp4", "10 bits (yuv420p10le)"),
        ({"color_trc": 16}, "balance a.mkv -o b.mp4", "HDR (PQ)"),
        ({"color_trc": 18}, "estimate --track a.mkv -o b.csv", "HDR (HLG)"),
        ({}, "balance a.mkv -o b.webm", "cannot hold this video's sound (aac)"),
        ({"sound": "flac"}, "balance a.mkv -o b.mov", "sound (flac). Write a .mp4 or .m4v or .mkv file."),
        ({}, "balance a.mkv -o b.mp4 --like a.mkv", "--like takes a still"),
        ({}, "balance a.mkv -o b.jpg", "A video is written as"),
        ({}, "balance a.mkv -o a.mkv --overwrite", "must not overwrite"),
        ({}, "balance a.mkv -o b.mp4 --local", "--local does not apply"),
        ({}, "balance a.mkv -o b.mp4 --black-level 16", "--black-level does not apply"),
        ({}, "balance a.mkv -o b.mp4 --camera nikon_d810", "finished photograph"),
        ({}, "estimate a.mkv", "--track"),
        ({}, "estimate --track a.mkv --fps 25", "--fps does not apply"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(clip, arguments, cause):
    write_clip("a.mkv", times=TIMES[:3], **clip)
    result = run(arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert [path.name for path in Path().iterdir()] == ["a.mkv"]


def test_a_clip_that_is_cut_short_leaves_the_old_output_and_the_next_clip_goes_on():
    write_clip("whole.mkv", "ffv1", sound=None, times=range(0, 6000, 200))
    Path("cut.mkv").write_bytes(Path("whole.mkv").read_bytes()[: Path("whole.mkv").stat().st_size // 2])
    Path("out").mkdir()
    Path("out/cut.mkv").write_bytes(b"old")
    assert "already exists" in run("balance cut.mkv -o out/").stderr
    result = run("balance cut.mkv whole.mkv -o out/ --overwrite")
    assert result.exit_code == 1
    assert "cut short" in result.stderr
    assert sorted(path.name for path in Path("out").iterdir()) == ["cut.mkv", "whole.mkv"]
    assert Path("out/cut.mkv").read_bytes() == b"old"


def test_a_playlist_is_not_followed_to_other_files():
    write_clip("private.mp4")
    Path("a.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    assert "unsupported kind" in run("balance a.mp4 -o b.mp4").stderr


def test_a_yuv_dump_is_tracked_and_balanced_by_its_formats_name():
    write_clip("a.mp4")
    frames = [frame.to_ndarray(format="nv12").tobytes() for frame in frames_of("a.mp4")]
    Path("all.yuv").write_bytes(b"".join(frames))
    Path("one.yuv").write_bytes(frames[0])
    layout = "--size 128x96 --pixel-format NV12 --yuv-matrix bt709 --full-range --model gray_world"
    assert len(run(f"estimate --track all.yuv {layout} --json").stdout.splitlines()) == len(TIMES)
    assert run(f"balance one.yuv {layout} -o one.png").exit_code == 0
    assert cast_deg(frames_of("one.png")[0]) < 3


def test_without_pyav_the_error_names_the_extra(monkeypatch):
    write_clip("a.mp4", times=TIMES[:2])
    monkeypatch.setitem(sys.modules, "av", None)
    for arguments in ("balance a.mp4 -o b.mp4", "estimate --track a.mp4"):
        assert "pip install 'cc-sdk[video]'" in run(arguments).stderr


def test_uncompressed_sound_goes_from_avi_to_mp4():
    write_clip("a.avi", "mjpeg", "yuvj420p", sound="pcm_s16le", times=range(0, 400, 40))
    assert run("balance a.avi -o b.mp4 --model gray_world").exit_code == 0
    before, after = (b"".join(data for _, data in sound_of(name)) for name in ("a.avi", "b.mp4"))
    assert before == after


def test_a_clip_that_is_cut_in_its_sound_is_refused():
    write_clip("whole.avi", "mjpeg", "yuvj420p", sound="pcm_s16le", times=range(0, 400, 40))
    with av.open("whole.avi") as file:
        last = [each for each in file.demux(audio=0) if each.size][-1]
    Path("a.avi").write_bytes(Path("whole.avi").read_bytes()[: last.pos + last.size // 2])
    assert "cut short" in run("balance a.avi -o b.mkv --model gray_world").stderr


@pytest.mark.parametrize(("length", "cause"), [(0, "is empty"), (2000, "header is missing")])
def test_an_interrupted_recording_is_named(length, cause):
    write_clip("whole.mp4")
    Path("a.mp4").write_bytes(Path("whole.mp4").read_bytes()[:length])
    assert cause in run("balance a.mp4 -o b.mp4").stderr
