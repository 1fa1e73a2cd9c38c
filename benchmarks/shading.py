"""Lens shading: how well it is undone.

python benchmarks/shading.py
"""

import cv2
import numpy as np

from cc_sdk import Camera, Estimator, Frame, apply_von_kries
from cc_sdk.color import angle_deg
from cc_sdk.datasets import load_scenes
from cc_sdk.datasets.store import script_data

BLACK, WHITE = 64, 1023
CORNER_GAINS = np.array([3.2, 2.4, 2.2])
SCENE_SIZE, LARGE_SIZE = (768, 512), (4000, 3000)
TUNING_FILES = ("pisp/imx219", "pisp/imx477", "pisp/imx708", "vc4/imx219", "vc4/ov5647")


def lens(width, height):
    """A phone lens's gains, as a smooth function that a coarse map can only approximate."""
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    return ((1 + (np.sqrt(CORNER_GAINS) - 1) * ((x**2 + y**2) / 2)[..., None]) ** 2).astype(np.float32)


def mosaic(rgb):
    values = rgb[..., 1].copy()
    values[::2, ::2], values[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    return np.rint(BLACK + (WHITE - BLACK) * values.clip(0, 1)).astype(np.uint16)


def bayer(rgb, shading):
    return Frame.from_bayer(mosaic(rgb), "RGGB", BLACK, WHITE, shading=shading)


def scenes(data, step):
    with np.load(data / "frames/gehler_shi/canon_5d.npz") as file:
        for image, light in zip(file["images"][::step], file["illuminants"][::step], strict=True):
            yield cv2.resize(image.astype(np.float32), SCENE_SIZE), light


def exposed(scene):
    return 0.9 * scene.clip(0) / scene.max()


def report(name, estimates):
    """From rows of the unshaded scene's estimate, the corrected one and the uncorrected one."""
    even, corrected, uncorrected = np.moveaxis(estimates, 1, 0)
    moved = angle_deg(corrected, even)
    print(f"| {name} | {angle_deg(uncorrected, even).mean():.2f} | {moved.mean():.2f} | {moved.max():.2f} |")


def accuracy(data):
    print("| Degrees from the unshaded scene's estimate | Uncorrected, mean | Mean | Worst |\n|---|---|---|---|")
    estimator, gains, rows = Estimator(camera="canon_5d"), lens(*SCENE_SIZE), []
    for scene, _ in scenes(data, 2):
        even, shaded = bayer(exposed(scene), False), bayer(exposed(scene) / gains, lens(17, 13))
        rows.append([estimator(even), estimator(shaded), estimator(shaded, shading=False)])
    report("a 17 x 13 map", np.array(rows))
    nus = load_scenes(data / "thumbnails/nus")
    nus = nus.select(np.arange(0, len(nus), 16))
    enlarged = [cv2.resize(image.astype(np.float32), SCENE_SIZE) for image in nus.images]
    sets = {
        "Gehler-Shi": [(*each, "canon_5d") for each in scenes(data, 8)],
        "NUS-8": list(zip(enlarged, nus.illuminants, nus.cameras, strict=True)),
    }
    for name in TUNING_FILES:
        camera = Camera.load(data / f"calibration/libcamera/{name}.json")
        for title, labelled in sets.items():
            report(f"the tables of {name}, {title}", with_tables(camera, labelled))
        # A lens's shading follows the lamp's spectrum, which its temperature does not give away.
        report(f"the tables of {name} for 5000 K under any light, NUS-8", with_tables(camera, sets["NUS-8"], 5000))


def with_tables(camera, labelled, kelvin=None):
    estimator, rows = Estimator(camera=camera), []
    for scene, light, source in labelled:
        to_camera = Camera.load(source).matrix_to(camera)
        scene = exposed(scene @ to_camera.T.astype(np.float32))
        table = camera.shading.gains(kelvin or camera.temperature(to_camera @ light)[0])
        # Every second sample of the map is the centre of a cell, which is how OpenCV enlarges.
        shaded = bayer(scene / cv2.resize(table[1::2, 1::2], SCENE_SIZE), None)
        rows.append([estimator(bayer(scene, False)), estimator(shaded), estimator(shaded, shading=False)])
    return np.array(rows)


def wall():
    light = np.array([0.45, 0.8, 0.55])
    corrected = apply_von_kries(bayer(light / lens(*LARGE_SIZE), lens(17, 13)), light)
    patches = cv2.resize(corrected.astype(np.float32), (80, 60), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    uneven, tint = np.ptp(patches[:, 1]) / patches[:, 1].mean(), angle_deg(patches, np.ones(3)).max()
    print(
        f"\nA wall, in 80 x 60 patches: {uneven:.1%} from darkest to brightest, at most {tint:.2f} degrees of tint.\n"
    )


if __name__ == "__main__":
    folder = script_data("frames", "nus", "calibration")
    accuracy(folder)
    wall()
