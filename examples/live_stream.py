"""Balance a live stream, in place, as its frames arrive.

With no argument, a stand-in camera sends two seconds of NV12. To watch a Linux webcam, with `-` for standard input:

    ffmpeg -v error -f v4l2 -i /dev/video0 -s 512x384 -pix_fmt nv12 -color_range tv -f rawvideo - |
        python live_stream.py - | ffplay -f rawvideo -pixel_format nv12 -video_size 512x384 -
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import cc_sdk

WIDTH, HEIGHT = 512, 384
IS_PIPED = sys.argv[1:] == ["-"]


def from_standard_input():
    buffer = np.empty(WIDTH * HEIGHT * 3 // 2, np.uint8)
    while sys.stdin.buffer.readinto(buffer) == buffer.size:
        yield buffer


def from_a_stand_in():
    """After one second, a warm lamp is switched on."""
    sample = cc_sdk.read_frame(Path(__file__).with_name("sample.dng"))
    picture = cc_sdk.render(sample, cc_sdk.estimate_illuminant(sample))
    for shown in [picture] * 30 + [cc_sdk.apply_von_kries(picture, (0.7, 1, 2))] * 30:
        luma, chroma = np.split(cv2.cvtColor(shown, cv2.COLOR_RGB2YUV_I420).ravel(), [WIDTH * HEIGHT])
        yield np.concatenate([luma, chroma.reshape(2, -1).T.ravel()])


tracker = cc_sdk.Tracker(cc_sdk.Estimator())
for index, buffer in enumerate(from_standard_input() if IS_PIPED else from_a_stand_in()):
    frame = cc_sdk.Frame.from_buffer(buffer, WIDTH, HEIGHT, "NV12")
    light = tracker.update(frame)  # If frames may be dropped, pass the driver's timestamp too.
    cc_sdk.apply_von_kries(frame, light, out=buffer)
    if IS_PIPED:
        sys.stdout.buffer.write(buffer)
    elif 28 <= index < 36:
        print(f"frame {index}: gains {light.gains.round(2)}, converged: {tracker.converged}")
