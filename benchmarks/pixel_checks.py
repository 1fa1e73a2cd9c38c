"""How often the pixel checks refuse right frames and catch wrong ones, and what they cost.

python benchmarks/pixel_checks.py [EVERY]    takes every EVERY-th scene
"""

import sys
import time
from collections import Counter
from functools import partial

import cv2
import numpy as np

from cc_sdk import CCError, Estimator, Frame
from cc_sdk.datasets.store import script_data
from cc_sdk.frames import resolve
from cc_sdk.frames.checks.misreading import refuse_misread_pixels
from cc_sdk.frames.patterns import bayer_cfa

SIZE = (256, 192)
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.standard_normal((*SIZE[::-1], 3), np.float32)


def codes(linear, black=64, white=1023, read_noise=1.0):
    """With the shot noise of 4 electrons a code."""
    signal = linear * (white - black)
    noise = NOISE[: len(linear), : linear.shape[1]] * np.sqrt(signal / 4 + read_noise**2)
    return np.rint(black + signal + noise).clip(0, white).astype(np.uint16)


def mosaic(rgb, pattern="RGGB"):
    cfa, out = bayer_cfa(pattern), np.empty(rgb.shape[:2], rgb.dtype)
    for (y, x), color in np.ndenumerate(cfa):
        out[y :: len(cfa), x :: len(cfa)] = rgb[y :: len(cfa), x :: len(cfa), color]
    return out


def bayer(pixels, true="RGGB", stated=None, black=64, white=1023):
    return Frame.from_bayer(mosaic(pixels, true), stated or true, black, white)


def right_frames(stored, scene, usual, light):
    foggy, flat = 0.4 * scene + 0.45 * light, np.ones_like(scene)
    color = RANDOM.uniform(0.03, 1, 3).astype(np.float32)
    yield "as stored, RGB, no levels", Frame(stored, encoding="linear")
    yield "as stored, Bayer", bayer(codes(0.9 * stored / stored.max()))
    yield "enlarged, Bayer", bayer(usual)
    yield "enlarged, quad Bayer", bayer(usual, "GRBG_2X2")
    yield "overexposed 4 times, Bayer", bayer(codes(4 * scene))
    yield "already balanced, Bayer", bayer(codes(scene * light.min() / light))
    yield "dark and noisy, Bayer", bayer(codes(0.015 * scene, read_noise=6))
    yield "fog, Bayer", bayer(codes(foggy))
    yield "fog, RGB, no levels", Frame(codes(foggy, 0, 4095), encoding="linear")
    yield "fog, balanced, float RGB", Frame(foggy * light.min() / light, encoding="linear")
    yield "flat card, Bayer", bayer(codes(0.6 * light * flat))
    yield "flat card, RGB, no levels", Frame(codes(0.6 * light * flat, 0), encoding="linear")
    yield "one colour, Bayer", bayer(codes(scene[..., 1:2] * color))
    yield "one colour, RGB, no levels", Frame(codes(scene[..., 1:2] * color, 0, 4095), encoding="linear")


def wrong_frames(scene, usual):
    yield "GRBG as RGGB", bayer(usual, "GRBG", "RGGB")
    yield "BGGR as RGGB", bayer(usual, "BGGR", "RGGB")
    yield "quad Bayer as Bayer", bayer(usual, "RGGB_2X2", "RGGB")
    yield "3 x 3 blocks as Bayer", bayer(usual, "RGGB_3X3", "RGGB")
    yield "Bayer as quad Bayer", bayer(usual, "RGGB", "RGGB_2X2")
    yield "width off by one", Frame.from_bayer(np.resize(mosaic(usual), (191, 257)), "RGGB", 64, 1023)
    yield "bytes swapped", Frame.from_bayer(mosaic(codes(scene, 600, 16383)).byteswap(), "RGGB", 600, 65535)
    yield "black subtracted twice", bayer(codes(scene, 0))
    yield "black 256 for 64", bayer(usual, black=256)
    for black, white, exposure in ((64, 1023, 1), (600, 16383, 1), (256, 16383, 1), (600, 16383, 0.04)):
        name = f"black {black} of {white} left in" + (", dim scene" if exposure < 1 else "")
        yield name, Frame(codes(exposure * scene, black, white), encoding="linear")


def is_refused(frame):
    try:
        resolve(frame).check()
    except CCError:
        return True
    return False


def median_ms(work):
    times = []
    for _ in range(101):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * np.median(times)


def print_costs(scene):
    estimator, large = Estimator(camera="canon_600d"), cv2.resize(codes(scene), (4000, 3000))
    print("\n| Frame | Checks | Share of the estimate |\n|---|---|---|")
    for name, frame in (("12 MP Bayer", bayer(large)), ("12 MP RGB", Frame(large, None, 64, 1023))):
        resolved = resolve(frame)
        checks = median_ms(partial(refuse_misread_pixels, resolved, resolved.samples))
        print(f"| {name} | {checks:.2f} ms | {checks / median_ms(partial(estimator, frame)):.0%} |")


def main(data, every=1):
    refused, caught, count = Counter(), Counter(), 0
    for path in sorted([*data.glob("thumbnails/*/*.npz"), *data.glob("frames/*/*.npz")]):
        with np.load(path) as file:
            images, lights = file["images"][::every], file["illuminants"][::every]
        for stored, light in zip(images, lights, strict=True):
            stored, count = stored.astype(np.float32), count + 1
            scene = cv2.resize(stored * (0.8 / stored.max()), SIZE)
            usual = codes(scene)
            refused.update({name: is_refused(f) for name, f in right_frames(stored, scene, usual, light / light.max())})
            caught.update({name: is_refused(frame) for name, frame in wrong_frames(scene, usual)})
    print(f"| Right frames, {count} of each | Refused |\n|---|---|")
    print("\n".join(f"| {name} | {number:d} |" for name, number in refused.items()))
    print("\n| Wrong frames | Caught |\n|---|---|")
    print("\n".join(f"| {name} | {number / count:.1%} |" for name, number in caught.items()))
    print_costs(scene)


if __name__ == "__main__":
    main(script_data("thumbnails", "frames"), *map(int, sys.argv[1:]))
