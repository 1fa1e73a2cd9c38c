"""What tracking costs beside an estimate, and balancing NV12 beside FFmpeg's grayworld filter. It needs PyAV.

    python benchmarks/video_speed.py

Times are CPU time on one thread. The calls that are compared take turns, and each frame's time is the median of 15
runs through the clip.
"""

import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

import cc_sdk

WIDTH, HEIGHT, FRAMES, RUNS = 1920, 1080, 150, 15
SAMPLE = cc_sdk.read_frame(Path(__file__).parents[1] / "examples/sample.dng")


def times_ms(make_calls, frames):
    """(frames, calls). `make_calls` gives the functions of a frame for one run."""

    def timed(call, frame):
        start = time.process_time()
        call(frame)
        return 1000 * (time.process_time() - start)

    runs = [
        [[timed(call, frame) for call in calls] for frame in frames] for calls in (make_calls() for _ in range(RUNS))
    ]
    return np.median(runs, axis=0)


def nv12(cast, shift=0):
    picture = cv2.resize(cc_sdk.render(SAMPLE, cc_sdk.estimate_illuminant(SAMPLE)), (WIDTH, HEIGHT))
    tinted = cc_sdk.apply_von_kries(np.roll(picture, shift, axis=1), 1 / np.array(cast))
    return av.VideoFrame.from_ndarray(tinted).to_ndarray(format="nv12")


def tracking():
    mosaic = np.tile(SAMPLE.pixels, (3, 4))[:HEIGHT, :WIDTH].copy()
    frames = {
        "Bayer, 320 x 240": cc_sdk.Frame.from_bayer(mosaic[:240, :320], "RGGB", 256, 4095, SAMPLE.camera),
        "Bayer, 1080p": cc_sdk.Frame.from_bayer(mosaic, "RGGB", 256, 4095, SAMPLE.camera),
        "NV12, 1080p": cc_sdk.Frame.from_buffer(nv12((1.3, 1, 0.6)), WIDTH, HEIGHT, "NV12"),
    }
    estimator = cc_sdk.Estimator()
    print("| Steady view | Estimate | Tracked frame | Mean ratio | Worst frame's ratio |\n|---|---|---|---|---|")
    for name, frame in frames.items():
        estimated, tracked = times_ms(lambda: (estimator, cc_sdk.Tracker(estimator).update), [frame] * FRAMES).T
        mean, worst = tracked.mean() / estimated.mean(), (tracked / estimated).max()
        print(f"| {name} | {estimated.mean():.2f} ms | {tracked.mean():.2f} ms | {mean:.2f} | {worst:.2f} |")


def balancing():
    graph, estimator, out = av.filter.Graph(), cc_sdk.Estimator(), nv12((1, 1, 1))
    graph.threads = 1
    source = graph.add_buffer(width=WIDTH, height=HEIGHT, format="nv12", time_base=Fraction(1, 30))
    graph.link_nodes(source, graph.add("grayworld"), graph.add("format", "nv12"), graph.add("buffersink")).configure()

    def grayworld(pair):
        graph.push(pair[1])
        graph.pull()

    def balance(tracker, pair):
        frame = cc_sdk.Frame.from_buffer(pair[0], WIDTH, HEIGHT, "NV12")
        cc_sdk.apply_von_kries(frame, tracker.update(frame), out=out)

    print("\n| 1080p NV12 | Track and correct | FFmpeg's grayworld | Ratio |\n|---|---|---|---|")
    for name, step in (("steady view", 0), ("fast pan", 60)):
        buffers = [nv12((1.3, 1, 0.6), step * index) for index in range(32)]
        frames = [(each, av.VideoFrame.from_ndarray(each, "nv12")) for each in buffers]
        ours, theirs = times_ms(lambda: (partial(balance, cc_sdk.Tracker(estimator)), grayworld), frames).mean(axis=0)
        print(f"| {name} | {ours:.1f} ms | {theirs:.0f} ms | {theirs / ours:.1f} |")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    tracking()
    balancing()
