"""Fit the network and the limits in cc_sdk/frames/recognition.json.

    python scripts/fit_recognition.py DATA

It sees INTEL-TAU and every second photograph. benchmarks/recognition.py measures on the rest.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.optimize import minimize
from scipy.special import log_softmax

from cc_sdk import Camera
from cc_sdk.color import linear_to_srgb, srgb_to_linear
from cc_sdk.frames.recognition import (
    BALANCED,
    KINDS,
    PHOTOGRAPH,
    RAW,
    WEIGHTS_FILE,
    photograph_odds,
    sample,
    statistics,
)

# Several networks, averaged into one, err less on unusual pictures than any of them.
NETWORKS, HIDDEN_UNITS = 4, 24
DECAY = 2.0
# Linear data that are balanced already are rare among inputs, and a dark photograph looks much like them.
KIND_WEIGHTS = {RAW: 1.0, BALANCED: 0.1, PHOTOGRAPH: 1.0}
# Of the raw examples here, which are distorted: real ones are refused under half as often.
REFUSED_SHARE = 0.01
# In log-odds: how far beyond all raw data a photograph starts, and what pixels on the 8-bit grid add.
MARGIN, EIGHT_BIT_EVIDENCE = 2.0, 5.0
rng = np.random.default_rng(0)


def part_of(image, least):
    height, width = (int(length * rng.uniform(least, 1)) for length in image.shape[:2])
    top, left = rng.integers(len(image) - height + 1), rng.integers(image.shape[1] - width + 1)
    return image[top : top + height, left : left + width]


def cast(warmth, tint):
    return np.exp(rng.normal(0, warmth) * np.array([1, 0, -1.3]) + rng.normal(0, tint) * np.array([0, 1, 0]))


def from_raw(image, light, camera):
    """As it is, as other sensors and exposures would show it, balanced, with black left in, and developed."""
    yield RAW, image
    for _ in range(2):
        mixing = np.eye(3) + rng.normal(0, 0.04, (3, 3))
        other = cv2.blur(part_of(image, 0.5), (int(rng.integers(1, 4)),) * 2) @ (mixing / mixing.sum(axis=0))
        other = other * cast(0.12, 0.08)
        yield RAW, np.minimum(other, np.quantile(other, rng.choice([1, 1, 0.99, 0.9])))
    balanced = np.minimum(image / light, 1 / light.max()) * light.max()
    yield BALANCED, balanced
    yield BALANCED, image * np.exp(rng.uniform(-2.5, 0)) + rng.choice([1 / 64, 1 / 16, 1 / 8])
    developed = cv2.blur(balanced, (2, 2)) @ camera.camera_to_srgb(light).T * cast(0.25, 0.08)
    yield PHOTOGRAPH, linear_to_srgb(developed / np.quantile(developed, rng.uniform(0.9, 1))) ** rng.uniform(0.9, 1.4)


def from_photograph(codes):
    """Cropped, shrunk, and with the casts that people want removed."""
    for _ in range(120):
        size = int(rng.choice([32, 48, 64]))
        shrinking = rng.choice([cv2.INTER_AREA, cv2.INTER_LINEAR])
        linear = srgb_to_linear(cv2.resize(part_of(codes, 0.4), (size, size), interpolation=shrinking))
        # Red flowers stand in for green things that the set lacks, and a steeper curve for darker scenes.
        linear = linear[..., rng.permutation(3) if rng.random() < 0.4 else slice(None)] ** rng.uniform(0.8, 1.4)
        strength = rng.choice([0, 0.5, 1])
        yield PHOTOGRAPH, linear_to_srgb(linear * cast(0.4 * strength, 0.15 * strength) * np.exp(rng.normal(0, 0.3)))
    yield BALANCED, srgb_to_linear(codes)


def chart(light):
    """Patches of random colours, as in simulations."""
    count, least, colorful = rng.integers(4, 33), rng.uniform(0, 0.3), rng.choice([0, rng.random(), 1])
    patches = colorful * rng.uniform(least, 1, (count, count, 3)) + (1 - colorful) * rng.uniform(
        least, 1, (count, count, 1)
    )
    return RAW, patches * light * cast(0.2, 0.1)


def examples(data):
    for file in sorted(data.glob("thumbnails/intel_tau/*.npz")):
        with np.load(file) as arrays:
            for index, (image, light) in enumerate(zip(arrays["images"], arrays["illuminants"], strict=True)):
                yield from from_raw(image.astype(np.float32), light, Camera.load(file.stem))
                if index % 2:
                    yield chart(light)
    for file in sorted(data.glob("photographs/*.jpg"))[::2]:
        yield from from_photograph(np.asarray(Image.open(file).convert("RGB")) / np.float32(255))


def fit(inputs, kinds):
    shapes = [(inputs.shape[1], HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS, len(KINDS)), (len(KINDS),)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    truth, weights = np.eye(len(KINDS))[kinds], np.array([KIND_WEIGHTS[kind] for kind in kinds])[:, None]

    def unpack(values):
        return [part.reshape(shape) for part, shape in zip(np.split(values, ends[:-1]), shapes, strict=True)]

    def loss(values):
        hidden, hidden_bias, output, output_bias = unpack(values)
        units = np.tanh(inputs @ hidden + hidden_bias)
        logs = log_softmax(units @ output + output_bias, axis=1)
        at_output = weights * (np.exp(logs) - truth)
        at_hidden = at_output @ output.T * (1 - units**2)
        slopes = [inputs.T @ at_hidden, at_hidden.sum(axis=0), units.T @ at_output, at_output.sum(axis=0)]
        slope = np.concatenate([part.ravel() for part in slopes])
        return DECAY * values @ values - (weights * truth * logs).sum(), 2 * DECAY * values + slope

    return unpack(minimize(loss, rng.normal(0, 0.1, ends[-1]), jac=True, method="L-BFGS-B", options={"maxiter": 400}).x)


def main(data):
    described = [(kind, statistics(sample(image))) for kind, image in examples(data)]
    kinds, inputs = map(np.array, zip(*(pair for pair in described if pair[1] is not None), strict=True))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    hidden, hidden_bias, output, output_bias = zip(
        *(fit((inputs - mean) / spread, kinds) for _ in range(NETWORKS)), strict=True
    )
    hidden, hidden_bias = np.hstack(hidden), np.hstack(hidden_bias)
    output, output_bias = np.vstack(output) / NETWORKS, np.mean(output_bias, axis=0)
    hidden, hidden_bias = hidden / spread[:, None], hidden_bias - mean / spread @ hidden
    scores = np.tanh(inputs @ hidden + hidden_bias) @ output + output_bias
    suspicion, certainty = photograph_odds(scores[kinds == RAW])
    linear, photograph = np.quantile(suspicion, 1 - REFUSED_SHARE), certainty.max() + MARGIN
    limits = {"linear": linear, "photograph": photograph}
    limits |= {"linear_from_8_bits": linear - EIGHT_BIT_EVIDENCE, "photograph_from_8_bits": 0.0}
    arrays = {"hidden": hidden, "hidden_bias": hidden_bias, "output": output, "output_bias": output_bias}
    stored = {name: values.round(4).tolist() for name, values in arrays.items()}
    WEIGHTS_FILE.write_text(
        json.dumps({"limits": {name: round(value, 2) for name, value in limits.items()}, **stored}) + "\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
