"""chromanet_srgb on unseen cameras' scenes rendered to 8-bit sRGB, and on real photographs that it did not train on.

Usage: python benchmarks/photographs.py [EXPORTED_MODEL]
"""

import io
import sys

import numpy as np
from PIL import Image
from unseen import TRUST_COLUMNS, print_table, trust, unseen_sets

import cc_sdk
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.datasets.store import script_data
from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs

GREY = np.ones(3)
rng = np.random.default_rng(0)
data = script_data("frames", "nus", "photographs")
estimator = cc_sdk.Estimator(*sys.argv[1:])


def random_cast():
    """Warm or cool, and evenly 0 to 25 degrees from grey. It is made otherwise than the casts in training."""
    casts = np.exp(np.linspace(0, 1, 500)[:, None] * rng.choice([-1, 1]) * [0.8, 0, -1])
    return casts[np.abs(angle_deg(casts, GREY) - rng.uniform(0, 25)).argmin()]


def exposed(linear):
    return np.uint8(linear_to_srgb(linear / np.quantile(linear.max(axis=-1), 0.98)) * 255 + 0.5)


def rendered(scenes):
    cameras = {name: cc_sdk.Camera.load(name) for name in set(scenes.cameras)}
    for name, image, light in zip(scenes.cameras, scenes.images, scenes.illuminants, strict=True):
        yield (image / light) @ cameras[name].camera_to_srgb(light).T


def measure(pictures, casts):
    """Recovery errors, expected errors, and how far grey is left off."""
    estimates = [estimator(picture) for picture in pictures]
    left = casts / np.array([each.rgb for each in estimates])
    return angle_deg(estimates, casts), np.array([e.expected_error_deg for e in estimates]), angle_deg(left, GREY)


def moved_by_jpeg(picture, side):
    image, saved = Image.fromarray(picture), io.BytesIO()
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    image.save(saved, "JPEG", quality=75, subsampling="4:2:0")
    return angle_deg(estimator(np.array(image)), estimator(np.array(Image.open(saved))))


def mean_and_median(values):
    return f"{np.mean(values):.2f} / {np.median(values):.2f}"


real = [read_photograph(path) for path in split_photographs(data / "photographs")[1]]
linear_sets = {title: list(rendered(scenes)) for title, scenes in unseen_sets().items()}
linear_sets["Real photographs"] = [srgb_to_linear(picture / 255) for picture in real]
rows, trust_rows, jpeg_rows = [], [], []
for title, scenes in linear_sets.items():
    casts = np.array([random_cast() for _ in scenes])
    plain = real if title == "Real photographs" else [exposed(scene) for scene in scenes]
    tinted = [exposed(scene * cast) for scene, cast in zip(scenes, casts, strict=True)]
    balanced, cast = measure(plain, GREY), measure(tinted, casts)
    far = f"{np.mean(balanced[0] > 10):.1%}"
    rows.append([title, str(len(scenes)), mean_and_median(balanced[0]), far, mean_and_median(cast[2])])
    trust_rows.append([title, *trust(*np.hstack([balanced, cast])[:2])])
    for side in (side for side in (150, 299) if side <= max(plain[0].shape)):
        moves = ([moved_by_jpeg(picture, side) for picture in each] for each in (plain, tinted))
        jpeg_rows.append([title, str(side), *map(mean_and_median, moves)])
print_table(["Set", "Pictures", "Balanced: moves by", "Over 10 degrees", "With a cast: grey is left off by"], rows)
print_table(["Set", "Pixels", "Balanced", "With a cast"], jpeg_rows)
print_table(["Set", *TRUST_COLUMNS], trust_rows)
