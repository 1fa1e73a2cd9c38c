"""Write examples/dataset: a tiny simulated set that shows the layout. It is far too small to learn from.

Crops of scikit-image's public-domain and CC0 photographs are taken back to 12-bit raw RGB under random lights.
"""

import itertools
from pathlib import Path

import cv2
import numpy as np
from skimage import data

from cc_sdk.cameras import Camera
from cc_sdk.color import srgb_to_linear

FOLDER = Path(__file__).parents[1] / "examples" / "dataset"
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "rocket")
CAMERAS = ("nikon_d810", "sony_imx135")
BLACK, WHITE = 256, 4095
SIZE = (48, 36)


def simulate(photograph, camera, light, random):
    height, width = (int(side * 0.8) for side in photograph.shape[:2])
    top, left = random.integers(photograph.shape[0] - height), random.integers(photograph.shape[1] - width)
    linear = srgb_to_linear(photograph[top : top + height, left : left + width] / 255)
    small = cv2.resize(linear, SIZE, interpolation=cv2.INTER_AREA)
    raw = small @ np.linalg.inv(camera.camera_to_srgb(light)).T * light
    return np.rint(BLACK + 0.9 * (WHITE - BLACK) * raw.clip(0) / raw.max()).astype(np.uint16)


def main():
    random = np.random.default_rng(0)
    rows = ["image,r,g,b,camera,scene,black_level,white_level"]
    for name in CAMERAS:
        camera = Camera.load(name)
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
        for scene, shot in itertools.product(PHOTOGRAPHS, (1, 2, 3)):
            light = camera.white_at(1e6 / random.uniform(140, 350))
            image = f"{name}/{scene}_{shot}.png"
            cv2.imwrite(str(FOLDER / image), simulate(getattr(data, scene)(), camera, light, random)[..., ::-1])
            rows.append(f"{image},{','.join(f'{value:.4f}' for value in light)},{name},{scene},{BLACK},{WHITE}")
    (FOLDER / "labels.csv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
