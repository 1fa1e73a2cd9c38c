"""cc-sdk benchmark"""

import json
import math
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import click
import cv2
import numpy as np

from cc_sdk.cameras import REFERENCE_DAYLIGHT, Camera
from cc_sdk.cli.frame_options import parse_size
from cc_sdk.errors import CCError
from cc_sdk.frames import Frame
from cc_sdk.limits import refuse_too_large
from cc_sdk.modelfile import count_multiply_adds, load_model, zoo_names
from cc_sdk.runtime import Estimator, apply_von_kries

CAMERA = "canon_5dsr"
LEVELS: dict[str, Any] = {"black_level": 64, "white_level": 1023}
COPY = "copy the RGB frame"

Work = dict[str, Callable[[], object]]


@click.command()
@click.option("--size", callback=parse_size, default="4000x3000", show_default=True, metavar="WxH", help="Frame size.")
@click.option("--repeats", type=click.IntRange(1), default=5, show_default=True, help="The fastest run counts.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(size: tuple[int, int], repeats: int, as_json: bool) -> None:
    """Time the zoo's models and the work on a frame, on one thread of this machine."""
    cv2.setNumThreads(1)
    frame_ms = best_times_ms(frame_work(simulated_scene(*size)), repeats)
    models = [_measure_model(name, repeats) for name in zoo_names()]
    if as_json:
        click.echo(json.dumps({"models": models, "size": size, "frame_ms": frame_ms}))
        return
    click.echo(f"{'model':<28}{'input':>10}{'KB':>8}{'multiply-adds':>16}{'invoke ms':>11}")
    for model in models:
        click.echo("{name:<28}{input:>10}{kilobytes:>8,}{multiply_adds:>16,}{invoke_ms:>11.3f}".format(**model))
    click.echo(f"\n{f'{size[0]} x {size[1]}, 10 bits':<38}{'ms':>8}{'copies':>8}")
    for name, ms in frame_ms.items():
        click.echo(f"{name:<38}{ms:>8.2f}{ms / frame_ms[COPY]:>8.2f}")


def best_times_ms(work: Work, repeats: int, calls: int = 3) -> dict[str, float]:
    """The least CPU time of each job. The jobs take turns, of several calls each, so that all meet the same load."""
    best = dict.fromkeys(work, math.inf)
    # Windows counts CPU time in steps of 16 ms.
    clock = (
        time.perf_counter if "GetThreadTimes" in time.get_clock_info("thread_time").implementation else time.thread_time
    )
    for _ in range(repeats):
        for name, job in work.items():
            best[name] = min(best[name], 1000 * min(timeit.Timer(job, timer=clock).repeat(calls, number=1)))
    return best


def simulated_scene(width: int, height: int) -> np.ndarray:
    """(H, W, 3) uint16 camera RGB within `LEVELS`, with some clipped highlights."""
    if width % 4 or height % 2 or not width * height:
        raise CCError(f"RAW10 needs a width divisible by 4 and an even height. Received: size={width}x{height}.")
    refuse_too_large(height, width)
    rng = np.random.default_rng(0)
    surfaces = rng.lognormal(5.5, 0.8, (24, 32, 1)) * rng.uniform(0.6, 1, (24, 32, 3)) * REFERENCE_DAYLIGHT
    scene = cv2.resize((surfaces + LEVELS["black_level"]).astype(np.uint16), (width, height))
    return np.minimum(scene, LEVELS["white_level"], out=scene)


def frame_work(rgb: np.ndarray) -> Work:
    """What an integrator does with a frame, and a plain copy to compare with."""
    height, width = rgb.shape[:2]
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    groups, packed = mosaic.reshape(height, -1, 4), np.empty((height, width // 4, 5), np.uint8)
    packed[..., :4], packed[..., 4] = groups >> 2, sum((groups[..., place] & 3) << 2 * place for place in range(4))
    estimator, out = Estimator(camera=CAMERA), rgb.copy()
    estimate = estimator(rgb, **LEVELS)
    return {
        COPY: rgb.copy,
        "estimate from RGB": lambda: estimator(rgb, **LEVELS),
        "estimate from Bayer": lambda: estimator(Frame.from_bayer(mosaic, "RGGB", **LEVELS)),
        "estimate from RAW10": lambda: estimator(Frame.from_mipi(packed, width, height, 10, "RGGB", **LEVELS)),
        "von Kries": lambda: apply_von_kries(rgb, estimate, out=out, **LEVELS),
        "estimate and von Kries": lambda: apply_von_kries(rgb, estimator(rgb, **LEVELS), out=out, **LEVELS),
    }


def _measure_model(name: str, repeats: int) -> dict[str, Any]:
    model = load_model(name, None if name.endswith("_srgb") else Camera.load(CAMERA))
    thumbnail = np.random.default_rng(0).random((*model.input_size, 3), np.float32)
    return {
        "name": name,
        "input": "{1} x {0}".format(*model.input_size),
        "kilobytes": round(len(model.content) / 1000),
        "multiply_adds": count_multiply_adds(model.content),
        "invoke_ms": best_times_ms({name: partial(model.run, thumbnail)}, repeats)[name],
    }
