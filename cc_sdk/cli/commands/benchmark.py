"""cc-sdk benchmark"""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import click
import cv2
import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT, Camera
from cc_sdk.cli.frame_options import parse_size
from cc_sdk.correction.rendering import render
from cc_sdk.correction.von_kries import apply_von_kries
from cc_sdk.errors import CCError
from cc_sdk.estimation.estimator import Estimator
from cc_sdk.frames import Frame, ImageLike
from cc_sdk.frames.mipi import pack_mipi
from cc_sdk.frames.patterns import bayer_cfa
from cc_sdk.limits import refuse_too_large
from cc_sdk.modelfile import count_multiply_adds, load_model, zoo_names

CAMERA = "canon_5dsr"
LEVELS: dict[str, Any] = {"black_level": 64, "white_level": 1023}
COPY = "copy the RGB frame"
WARM_CAST = np.array([1.3, 1, 0.7])


class Job(NamedTuple):
    """Some work, and an array of the size that it is compared with: its output, or an estimate's RGB frame."""

    run: Callable[[], object]
    like: np.ndarray


class Timing(NamedTuple):
    ms: float
    copies: float


@click.command()
@click.option("--size", callback=parse_size, default="4000x3000", show_default=True, metavar="WxH", help="Frame size.")
@click.option("--repeats", type=click.IntRange(1), default=9, show_default=True, help="The median run counts.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(size: tuple[int, int], repeats: int, as_json: bool) -> None:
    """Time the zoo's models and the work on a frame, on one thread of this machine, with cold caches."""
    cv2.setNumThreads(1)
    scene = simulated_scene(*size)
    timings = {name: cold_timing(job, repeats) for name, job in frame_jobs(scene)}
    models = [_measure_model(name, scene, repeats) for name in zoo_names()]
    if as_json:
        frame_ms, copies = ({name: timing[field] for name, timing in timings.items()} for field in range(2))
        click.echo(json.dumps({"models": models, "size": size, "frame_ms": frame_ms, "frame_copies": copies}))
        return
    click.echo(f"{'model':<28}{'input':>10}{'KB':>8}{'multiply-adds':>16}{'invoke ms':>11}")
    for model in models:
        click.echo("{name:<28}{input:>10}{kilobytes:>8,}{multiply_adds:>16,}{invoke_ms:>11.3f}".format(**model))
    click.echo(f"\n{f'{size[0]} x {size[1]}, 10 bits':<38}{'ms':>8}{'copies':>8}")
    for name, timing in timings.items():
        click.echo(f"{name:<38}{timing.ms:>8.2f}{timing.copies:>8.2f}")


def cold_timing(job: Job, repeats: int, clock: Callable[[], float] | None = None) -> Timing:
    """Medians of CPU time. The job takes turns with a copy into a ready array, which leaves the caches cold."""
    if clock is None:
        # Windows counts CPU time in steps of 16 ms.
        is_coarse = "GetThreadTimes" in time.get_clock_info("thread_time").implementation
        clock = time.perf_counter if is_coarse else time.thread_time
    source, ready, turns = job.like.copy(), job.like.copy(), []
    job.run()
    for _ in range(repeats):
        start = clock()
        np.copyto(ready, source)
        copied = clock()
        job.run()
        turns.append((copied - start, clock() - copied))
    copy_s, job_s = np.median(turns, axis=0).tolist()
    return Timing(1000 * job_s, job_s / max(copy_s, 1e-9))


def simulated_scene(width: int, height: int) -> np.ndarray:
    """(H, W, 3) uint16 camera RGB within `LEVELS`, with noise and some clipped highlights."""
    if width % 4 or height % 2 or not width * height:
        raise CCError(f"RAW10 needs a width divisible by 4 and an even height. Received: size={width}x{height}.")
    refuse_too_large(height, width)
    rng = np.random.default_rng(0)
    surfaces = rng.lognormal(5.5, 0.8, (24, 32, 1)) * rng.uniform(0.6, 1, (24, 32, 3)) * REFERENCE_DAYLIGHT
    scene = cv2.resize((surfaces + LEVELS["black_level"]).astype(np.uint16), (width, height))
    noise = rng.integers(0, 8, (61, width, 3), np.uint16)
    for top in range(0, height, len(noise)):
        scene[top : top + len(noise)] += noise[: height - top]
    return np.minimum(scene, LEVELS["white_level"], out=scene)


def mosaic_of(rgb: np.ndarray, pattern: str = "RGGB") -> np.ndarray:
    cfa, mosaic = bayer_cfa(pattern), np.empty(rgb.shape[:2], rgb.dtype)
    for (row, column), color in np.ndenumerate(cfa):
        mosaic[row :: len(cfa), column :: len(cfa)] = rgb[row :: len(cfa), column :: len(cfa), color]
    return mosaic


def correction(frame: ImageLike, light: Any, **options: Any) -> Job:
    """`apply_von_kries` into a ready array."""
    out = apply_von_kries(frame, light, **options)
    return Job(partial(apply_von_kries, frame, light, out=out, **options), out)


def frame_jobs(rgb: np.ndarray) -> Iterator[tuple[str, Job]]:
    """What an integrator does with a frame. The jobs are made in turn, so few frames are in memory at once."""
    (height, width), estimator, mosaic = rgb.shape[:2], Estimator(camera=CAMERA), mosaic_of(rgb)
    packed, estimate, out = pack_mipi(mosaic, 10), estimator(rgb, **LEVELS), np.empty_like(rgb)
    bayer = partial(Frame.from_bayer, mosaic, "RGGB", **LEVELS)
    raw10 = partial(Frame.from_mipi, packed, width, height, 10, "RGGB", **LEVELS)
    yield COPY, Job(partial(np.copyto, out, rgb), rgb)
    yield "estimate from RGB", Job(lambda: estimator(rgb, **LEVELS), rgb)
    yield "estimate from Bayer", Job(lambda: estimator(bayer()), rgb)
    yield "estimate from RAW10", Job(lambda: estimator(raw10()), rgb)
    yield "von Kries", correction(rgb, estimate, **LEVELS)
    yield "estimate and von Kries", Job(lambda: apply_von_kries(rgb, estimator(rgb, **LEVELS), out=out, **LEVELS), rgb)
    yield "von Kries on float32", correction(rgb.astype(np.float32), estimate, **LEVELS)
    yield "von Kries on Bayer", correction(bayer(), estimate)
    picture = render(bayer(), estimate)
    yield "von Kries on an 8-bit photograph", correction(picture, WARM_CAST)
    yield "render Bayer", Job(lambda: render(bayer(), estimate), picture)


def _measure_model(name: str, scene: np.ndarray, repeats: int) -> dict[str, Any]:
    model = load_model(name, None if name.endswith("_srgb") else Camera.load(CAMERA))
    thumbnail = np.random.default_rng(0).random((*model.input_size, 3), np.float32)
    return {
        "name": name,
        "input": "{1} x {0}".format(*model.input_size),
        "kilobytes": round(len(model.content) / 1000),
        "multiply_adds": count_multiply_adds(model.content),
        "invoke_ms": cold_timing(Job(partial(model.run, thumbnail), scene), repeats).ms,
    }
