"""Speed and memory against their targets, as ratios within one run, on one thread. Exits with 1 if one is missed.

python -m venv .venv-peers && .venv-peers/bin/pip install opencv-contrib-python-headless
python benchmarks/speed.py --peer-python .venv-peers/bin/python
"""

import argparse
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import cv2
import numpy as np

from cc_sdk.cli.benchmark import CAMERA, COPY, LEVELS, best_times_ms, frame_work, simulated_scene

REPEATS = 10
ESTIMATES = ("estimate from RGB", "estimate from Bayer", "estimate from RAW10")
READY_COPY = "copy into a ready array"
LIBRARIES = "import numpy, cv2, ai_edge_litert.interpreter"
FIRST_ESTIMATE = f"import numpy, cc_sdk; cc_sdk.estimate_illuminant(numpy.full((64, 64, 3), (1, 3, 2)), {CAMERA!r})"


def peer_times_ms(python, scene):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "frame.npy"
        np.save(path, scene)
        command = [python, Path(__file__).with_name("peers.py"), path, str(LEVELS["white_level"]), "5"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def extra_megabytes(work):
    """The most that an estimate allocates. NumPy's arrays, which OpenCV's results are too, are traced."""
    tracemalloc.start()
    for name in ESTIMATES:
        work[name]()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def process_seconds(code):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, env=environment)
    return spent() - start


def measure(peer_python):
    """Rows of a name, a figure, and the least and most that it may be."""
    scene = simulated_scene(4000, 3000)
    work, ready = frame_work(scene), scene.copy()
    ms = best_times_ms(work | {READY_COPY: lambda: np.copyto(ready, scene)}, REPEATS)
    for name in ESTIMATES:
        after_copy = best_times_ms({COPY: work[COPY], name: work[name]}, REPEATS, calls=1)
        ms[f"{name}, caches flushed by a copy"] = after_copy[name]
    peers = peer_times_ms(peer_python, scene) if peer_python else {}
    for name, value in (ms | peers).items():
        print(f"{name:<48}{value:8.2f} ms")

    for name in ESTIMATES:
        yield f"{name}, in copies", ms[name] / ms[COPY], 0, 0.15
    yield "von Kries, in copies", ms["von Kries"] / ms[COPY], 0, 1.3
    for name, value in peers.items():
        speedup = value / ms["estimate and von Kries"]
        yield f"both, times as fast as {name}", speedup, 2.5 if name == "GrayworldWB" else 8, math.inf
    yield "extra MB at 12 MP", extra_megabytes(work), 0, 5
    yield "extra MB at 120 MP", extra_megabytes(frame_work(simulated_scene(12000, 10000))), 0, 5
    ours, libraries = np.min([[process_seconds(FIRST_ESTIMATE), process_seconds(LIBRARIES)] for _ in range(5)], axis=0)
    yield "start-up, in imports of the three libraries", ours / libraries, 0, 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer-python", help="a Python that has cv2.xphoto")
    cv2.setNumThreads(1)
    missed = False
    for name, value, least, most in measure(parser.parse_args().peer_python):
        met = least <= value <= most
        missed |= not met
        print(
            f"{name:<48}{value:8.2f}   {f'at least {least}' if least else f'at most {most}'}{'' if met else ', MISSED'}"
        )
    sys.exit(missed)
