"""Estimate and correction together, beside OpenCV's xphoto and rawpy: cold medians of CPU time on one thread.

python -m venv .venv-peers && .venv-peers/bin/pip install opencv-contrib-python-headless
python benchmarks/peers.py .venv-peers/bin/python [RAW_FILE ...]
"""

import os

# LibRaw's threads, which are settled when it is loaded.
os.environ["OMP_NUM_THREADS"] = "1"

import json
import runpy
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import rawpy
from speed import USUAL, heading, photograph, row, scene

import cc_sdk
from cc_sdk.cli.commands.benchmark import CAMERA, LEVELS, Job, cold_timing, mosaic_of

REPEATS = 5
HERE = Path(__file__).parent


def compare(work, peer, peer_ms, our_ms):
    row(work, peer, f"{peer_ms:.1f}", f"{our_ms:.1f}", f"{peer_ms / our_ms:.1f}")


def beside_xphoto(python, folder):
    frames = [("16-bit RGB", scene(USUAL), {"camera": CAMERA, **LEVELS}), ("8-bit photograph", photograph(USUAL), {})]
    for name, pixels, options in frames:
        ours = cold_timing(Job(partial(cc_sdk.white_balance, pixels, out=pixels.copy(), **options), pixels), REPEATS)
        np.save(path := folder / "frame.npy", np.ascontiguousarray(pixels[..., ::-1]))
        command = [python, HERE / "peers_xphoto.py", path, str(options.get("white_level", 255)), str(REPEATS)]
        for peer, ms in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout).items():
            compare(name, f"xphoto `{peer}`", ms, ours.ms)


def by_rawpy(path, bit_depth):
    with rawpy.imread(str(path)) as raw:
        linear = rawpy.DemosaicAlgorithm.LINEAR
        return raw.postprocess(use_auto_wb=True, demosaic_algorithm=linear, output_bps=bit_depth)


def by_us(path, bit_depth):
    frame = cc_sdk.read_frame(path)
    return cc_sdk.render(frame, cc_sdk.estimate_illuminant(frame), bit_depth=bit_depth)


def beside_rawpy(name, path):
    for bit_depth in (8, 16):
        theirs, ours = (
            cold_timing(Job(partial(way, path, bit_depth), scene(USUAL)), REPEATS) for way in (by_rawpy, by_us)
        )
        compare(f"{name} to {bit_depth}-bit sRGB", "rawpy `postprocess`", theirs.ms, ours.ms)


def main(python, *raw_files):
    cv2.setNumThreads(1)
    heading("Work", "Peer", "Its ms", "Our ms", "Times as fast")
    with tempfile.TemporaryDirectory() as folder:
        beside_xphoto(python, Path(folder))
        write_dng, path = (
            runpy.run_path(str(HERE.parent / "scripts/make_sample.py"))["write_dng"],
            Path(folder) / "a.dng",
        )
        matrices = cc_sdk.Camera.load(CAMERA).color_matrices.xyz_to_camera[[0, -1]]
        write_dng(path, mosaic_of(scene(USUAL)), [[0, 1], [1, 2]], *LEVELS.values(), matrices)
        beside_rawpy("an uncompressed DNG", path)
    for path in map(Path, raw_files):
        beside_rawpy(f"`{path.name}`", path)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
