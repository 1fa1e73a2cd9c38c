"""Make docs/images/light_map.jpg: what `cc-sdk balance --local --side-by-side` does with a lamp and a window.

The scene is simulated. NASA's public-domain portrait of Eileen Collins, from scikit-image, is taken back to a camera's
raw RGB and lit by 2900 K from the left and 7000 K from the right.

    python scripts/make_light_map_picture.py
"""

import tempfile
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

from cc_sdk import Camera
from cc_sdk.cli.main import main
from cc_sdk.color import srgb_to_linear

CAMERA = "nikon_d5200"

if __name__ == "__main__":
    camera = Camera.load(CAMERA)
    lamp, window = camera.white_at(2900), camera.white_at(7000)
    surfaces = srgb_to_linear(skimage.data.astronaut()[:384] / 255) @ np.linalg.inv(camera.camera_to_srgb(window)).T
    y, x = np.indices(surfaces.shape[:2])
    share = 1 / (1 + np.exp((290 - x - 0.15 * y) / 45))[..., None]
    with tempfile.TemporaryDirectory() as folder:
        raw, panels = Path(folder, "room.npy"), Path(folder, "panels.png")
        np.save(raw, (surfaces * (lamp + share * (window - lamp))).astype(np.float32))
        options = ["--camera", CAMERA, "--local", "--side-by-side", "-o", str(panels)]
        main(["balance", str(raw), *options], standalone_mode=False)
        with Image.open(panels) as picture:
            picture.resize((1536, 288)).save(Path(__file__).parents[1] / "docs/images/light_map.jpg", quality=82)
