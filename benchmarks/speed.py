"""The figures of docs/speed.md: times with cold caches, as ratios within one run, and memory.

python benchmarks/speed.py [estimates] [corrections] [kinds] [threads] [memory] [start]
"""

import os
import subprocess
import sys
import time
import tracemalloc
from functools import cache, partial

import cv2
import numpy as np

import cc_sdk
from cc_sdk import Frame
from cc_sdk.cli.commands.benchmark import (
    CAMERA,
    LEVELS,
    WARM_CAST,
    Job,
    cold_timing,
    correction,
    mosaic_of,
    simulated_scene,
)
from cc_sdk.frames.mipi import pack_mipi
from cc_sdk.pictures.color_space import from_code_points

REPEATS = 9
USUAL, VGA, HUGE = (4000, 3000), (640, 480), (12000, 10000)
DISPLAY_P3 = 12, 13
LIBRARIES = "import numpy, cv2, ai_edge_litert.interpreter"
FIRST_ESTIMATE = f"import numpy, cc_sdk; cc_sdk.estimate_illuminant(numpy.full((64, 64, 3), (1, 3, 2)), {CAMERA!r})"
LENS = 1 + (np.linspace(-1, 1, 13)[:, None] ** 2 + np.linspace(-1, 1, 17) ** 2)[..., None] * [1.1, 0.7, 0.6]
TWO_LIGHTS = np.exp(0.3 * np.tanh((np.indices((48, 48)).sum(axis=0) - 47) / 12)[..., None] * [1, 0, -1])
MAIN_KINDS = ("16-bit RGB", "float32 RGB", "Bayer", "8-bit photograph")


@cache
def scene(size):
    return simulated_scene(*size)


@cache
def light():
    return cc_sdk.estimate_illuminant(scene(VGA), CAMERA, **LEVELS)


@cache
def photograph(size):
    return cc_sdk.render(frame_of("Bayer", size), light())


def frame_of(kind, size=USUAL, **options):
    raw, rgb = LEVELS | options, scene(size)

    def packed(bits):
        buffer = pack_mipi(mosaic_of(rgb) << bits - 10, bits)
        return Frame.from_mipi(buffer, *size, bits, "RGGB", LEVELS["black_level"] << bits - 10, **options)

    return {
        "16-bit RGB": lambda: Frame(rgb, **raw),
        "16-bit RGB that clips under its stated white": lambda: Frame(rgb, **raw | {"white_level": 1100}),
        "16-bit RGB, channels first": lambda: Frame(rgb.transpose(2, 0, 1).copy().transpose(1, 2, 0), **raw),
        "float32 RGB": lambda: Frame(rgb.astype(np.float32), **raw),
        "float64 RGB": lambda: Frame(rgb.astype(np.float64), **raw),
        "Bayer": lambda: Frame.from_bayer(mosaic_of(rgb), "RGGB", **raw),
        "RAW10": partial(packed, 10),
        "RAW12": partial(packed, 12),
        "float32 Bayer": lambda: Frame.from_bayer(mosaic_of(rgb).astype(np.float32), "RGGB", **raw),
        "quad Bayer": lambda: Frame.from_bayer(mosaic_of(rgb, "RGGB_2X2"), "RGGB_2X2", **raw),
        "8-bit photograph": lambda: Frame(photograph(size)),
        "8-bit photograph, highlights all over": lambda: Frame(photograph(size) | 0xE0),
        "8-bit photograph with alpha": lambda: Frame(cv2.cvtColor(photograph(size), cv2.COLOR_RGB2RGBA)),
        "8-bit photograph in Display P3": lambda: Frame(photograph(size), color_space=from_code_points(*DISPLAY_P3)),
        "16-bit photograph": lambda: Frame(photograph(size) * np.uint16(257), encoding="srgb"),
        "undescribed floats": lambda: Frame(photograph(size) / np.float32(255)),
        "float32 photograph": lambda: Frame(photograph(size) / np.float32(255), encoding="srgb"),
    }[kind]()


def job_of(kind, size=USUAL, is_mapped=False, **options):
    """A correction, or for "`render` KIND" a rendering."""
    one = cc_sdk.Estimate(WARM_CAST, "given") if "photograph" in kind or "undescribed" in kind else light()
    lights = cc_sdk.LightMap(one.rgb * TWO_LIGHTS, one) if is_mapped else one
    frame = frame_of(kind.removeprefix("`render` "), size, **options)
    if not kind.startswith("`render`"):
        return correction(frame, lights)
    return Job(partial(cc_sdk.render, frame, lights), cc_sdk.render(frame, lights))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def estimates():
    heading("Estimate from", "ms", "Copies", "ms with lens shading")
    estimator, rgb = cc_sdk.Estimator(camera=CAMERA), scene(USUAL)
    large = [(kind, kind, USUAL) for kind in ("16-bit RGB", "Bayer", "RAW10", "quad Bayer")]
    for name, kind, size in [*large, ("VGA RGB", "16-bit RGB", VGA), ("VGA Bayer", "Bayer", VGA)]:
        plain, shaded = (
            cold_timing(Job(partial(estimator, frame_of(kind, size, shading=each)), rgb), 3 * REPEATS)
            for each in (None, LENS)
        )
        row(name, f"{plain.ms:.1f}", f"{plain.copies:.2f}", f"{shaded.ms:.1f}")
    frame, zones = frame_of("Bayer"), cv2.resize(rgb, (32, 32)) - float(LEVELS["black_level"])
    others = {
        "an 8-bit photograph": partial(cc_sdk.estimate_illuminant, photograph(USUAL)),
        "32 x 32 statistics": lambda: estimator(Frame.from_statistics(zones, np.ones((32, 32)))),
        "Bayer, by `estimate_illuminant`": partial(cc_sdk.estimate_illuminant, frame, CAMERA),
        "Bayer, by `chromanet_large`": partial(cc_sdk.Estimator("chromanet_large", CAMERA), frame),
        "Bayer, by `estimate_light_map`": partial(cc_sdk.estimate_light_map, frame, CAMERA),
    }
    for name, run in others.items():
        timing = cold_timing(Job(run, rgb), 3 * REPEATS)
        row(name, f"{timing.ms:.1f}", f"{timing.copies:.2f}", "")


def corrections():
    heading("Correct", "ms", "Copies", "ms with lens shading", "ms with a light map", "ms for VGA")
    for kind in (*MAIN_KINDS, "`render` Bayer"):
        plain, mapped = (cold_timing(job_of(kind, is_mapped=each), REPEATS) for each in (False, True))
        shaded = "" if "photograph" in kind else f"{cold_timing(job_of(kind, shading=LENS), REPEATS).ms:.1f}"
        small = cold_timing(Job(job_of(kind, VGA).run, scene(USUAL)), REPEATS)
        row(kind, f"{plain.ms:.1f}", f"{plain.copies:.1f}", shaded, f"{mapped.ms:.1f}", f"{small.ms:.1f}")


def kinds():
    heading("Correct", "ms", "Copies")
    for kind in (
        *("16-bit RGB that clips under its stated white", "16-bit RGB, channels first", "float64 RGB"),
        *("RAW10", "RAW12", "float32 Bayer", "quad Bayer"),
        *("8-bit photograph, highlights all over", "8-bit photograph with alpha", "8-bit photograph in Display P3"),
        *("16-bit photograph", "float32 photograph", "undescribed floats", "`render` 16-bit RGB"),
    ):
        timing = cold_timing(job_of(kind), 5)
        row(kind, f"{timing.ms:.0f}", f"{timing.copies:.1f}")


def threads():
    heading("Times as fast on two cores", "12 MP", "48 MP")
    for kind in (*MAIN_KINDS, "`render` Bayer"):
        gains = []
        for job in (job_of(kind, size) for size in (USUAL, (8000, 6000))):
            times = []
            for count in (2, 1):
                cv2.setNumThreads(count)
                times.append(cold_timing(job, 5, time.perf_counter).ms)
            gains.append(f"{times[1] / times[0]:.1f}")
        row(kind, *gains)


def memory():
    """NumPy's arrays, which OpenCV's results are too, are traced."""
    heading("MB beside the output, on one thread", "12 MP", "120 MP")
    for kind in ("estimate", *MAIN_KINDS, "RAW10", "quad Bayer", "`render` Bayer"):
        cells = []
        for size in (USUAL, HUGE):
            is_estimate = kind == "estimate"
            job = (
                Job(partial(cc_sdk.estimate_illuminant, frame_of("Bayer", size), CAMERA), None)
                if is_estimate
                else job_of(kind, size)
            )
            tracemalloc.start()
            job.run()
            extra = tracemalloc.get_traced_memory()[1] - (job.like.nbytes if kind.startswith("`render`") else 0)
            tracemalloc.stop()
            cells.append(f"{extra / 1e6:.1f}" + ("" if is_estimate else f" ({extra / job.like.nbytes:.1%})"))
        row(kind, *cells)


def start():
    def seconds(code):
        before = os.times()
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, env=environment)
        return sum(os.times()[2:4]) - sum(before[2:4])

    ours, libraries = np.median([[seconds(FIRST_ESTIMATE), seconds(LIBRARIES)] for _ in range(5)], axis=0)
    print(f"\nImport and a first estimate: {ours:.2f} s, {ours / libraries:.1f} times the three libraries' import.")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (estimates, corrections, kinds, threads, memory, start)}
    cv2.setNumThreads(1)
    for name in sys.argv[1:] or tables:
        tables[name]()
