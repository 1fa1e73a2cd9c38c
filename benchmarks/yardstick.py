"""The sets that every change to the raw networks is judged on, and how honest their forecast is.

Usage: python benchmarks/yardstick.py [MODEL]...

A model is a zoo name or, with the training extra, a .keras file. By default they are the zoo's chromanets.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from raspberry_pi import baker, pi_5_mired
from unseen import TRUST_COLUMNS, print_table, trust, unseen_sets

import cc_sdk
from cc_sdk.color import angle_deg
from cc_sdk.datasets import load_scenes, split_validation
from cc_sdk.datasets.store import script_data

MODELS = ("chromanet", "chromanet_large", "chromanet_uncalibrated")
PHONE = "sony_imx135"
# Gains in the camera's RGB on top of each scene's own light.
LAMPS = {"Red": (1, 0.15, 0.1), "Green": (0.15, 1, 0.2), "Blue": (0.1, 0.3, 1), "Magenta": (1, 0.2, 1)}


def measure(estimator_for, scenes, lamp=(1, 1, 1)):
    """True and expected errors. Black is at 0 in these sets."""
    pairs = zip(scenes.cameras, scenes.images, strict=True)
    estimates = [estimator_for(name)(image * np.float32(lamp), black_level=0) for name, image in pairs]
    return angle_deg(estimates, scenes.illuminants * lamp), np.array([each.expected_error_deg for each in estimates])


def main(data, models, folder):
    validation = split_validation(load_scenes(data / "thumbnails" / "intel_tau"))[1]
    sets = {"INTEL-TAU validation": validation, **unseen_sets()}
    relit = sets["Gehler-Shi"].select(np.arange(0, len(sets["Gehler-Shi"]), 4))
    means, trust_rows, lamp_rows = [], [], []
    for model in models:
        with_camera = baker(model)

        @cache
        def estimator_for(camera, model=model, with_camera=with_camera):
            baked = with_camera(cc_sdk.Camera.load(camera))
            if not model.endswith(".keras"):
                return cc_sdk.Estimator(model, camera if baked.record.space == "reference" else None)
            path = Path(tempfile.mkdtemp(dir=folder), "awb.tflite")
            path.write_bytes(baked.content)
            return cc_sdk.Estimator(path)

        results = {title: measure(estimator_for, scenes) for title, scenes in sets.items()}
        errors = [results["INTEL-TAU validation"][0][validation.cameras == PHONE], *(e for e, _ in results.values())]
        mired = pi_5_mired(data, with_camera)
        means.append([f"`{model}`", *(f"{each.mean():.2f}" for each in errors), f"{mired:.1f}"])
        trust_rows += [[f"`{model}`", title, *trust(*each)] for title, each in results.items()]
        lamps = (np.mean(measure(estimator_for, relit, lamp), axis=1) for lamp in LAMPS.values())
        lamp_rows.append([f"`{model}`", *(f"{expected:.0f} / {true:.0f}" for true, expected in lamps)])
    print_table(["Model", "IMX135 validation", *sets, "Raspberry Pi, mired"], means)
    print_table(["Model", "Set", *TRUST_COLUMNS], trust_rows)
    print_table(["Expected / true error", *LAMPS], lamp_rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(script_data("intel_tau", "nus", "frames", "raspberry_pi"), sys.argv[1:] or MODELS, scratch)
