"""chromanet_srgb on unseen cameras' scenes rendered to 8-bit sRGB, and on real photographs.

Usage: python benchmarks/photographs.py $CC_SDK_DATA
"""

import numpy as np
from accuracy import TRUST_COLUMNS, trust
from skimage import data
from unseen import print_table, unseen_sets

import cc_sdk
from cc_sdk.color import angle_deg, linear_to_srgb

GREY = np.ones(3)
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "rocket")
rng = np.random.default_rng(0)
estimator = cc_sdk.Estimator()


def random_cast():
    """Warm or cool, and evenly 0 to 25 degrees from grey. It is made otherwise than the casts in training."""
    casts = np.exp(np.linspace(0, 1, 500)[:, None] * rng.choice([-1, 1]) * [0.8, 0, -1])
    return casts[np.abs(angle_deg(casts, GREY) - rng.uniform(0, 25)).argmin()]


def measure(scenes, draw_cast):
    cameras = {name: cc_sdk.Camera.load(name) for name in set(scenes.cameras)}
    results = []
    for name, image, light in zip(scenes.cameras, scenes.images, scenes.illuminants, strict=True):
        cast = draw_cast()
        linear = (image / light) @ cameras[name].camera_to_srgb(light).T * cast
        picture = np.uint8(linear_to_srgb(linear / np.quantile(linear.max(axis=-1), 0.98)) * 255 + 0.5)
        estimate = estimator(picture)
        results.append((angle_deg(estimate, cast), estimate.expected_error_deg, angle_deg(cast / estimate.rgb, GREY)))
    return np.transpose(results)


rows, trust_rows = [], []
for title, scenes in unseen_sets().items():
    balanced, cast = measure(scenes, lambda: GREY), measure(scenes, random_cast)
    rows.append(
        [title, *(f"{errors.mean():.2f} / {np.median(errors):.2f}" for errors in (balanced[0], cast[2], cast[0]))]
    )
    trust_rows.append(["`chromanet_srgb`", title, *trust(*np.hstack([balanced, cast])[:2])])
print_table(
    ["Set", "A balanced picture moves by", "With a cast: grey is left off by", "With a cast: recovery error"], rows
)
print_table(["Model", "Set", *TRUST_COLUMNS], trust_rows)
moved = [f"{angle_deg(estimator(getattr(data, name)()), GREY):.1f}" for name in PHOTOGRAPHS]
print_table(["Photograph", *PHOTOGRAPHS], [["Moves by", *moved]])
