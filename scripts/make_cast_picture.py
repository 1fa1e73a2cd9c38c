"""Write docs/images/casts.jpg: python scripts/make_cast_picture.py

scikit-image's public-domain portrait and its CC0 coffee cup (by Rachel Michetti) are developed with the wrong white
balance, and the finished pictures are then balanced.
"""

from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

import cc_sdk
from cc_sdk.color import srgb_to_linear

CAMERA = cc_sdk.Camera.load("nikon_d810")
DAYLIGHT = CAMERA.white_at(5500)


def with_cast(picture, setting):
    raw = srgb_to_linear(picture / 255) @ np.linalg.inv(CAMERA.camera_to_srgb(DAYLIGHT)).T * DAYLIGHT
    return cc_sdk.render(cc_sdk.Frame(raw, black_level=0), cc_sdk.Estimate(setting, "preset", CAMERA))


if __name__ == "__main__":
    pictures = [
        with_cast(skimage.data.astronaut()[:400, 50:450], DAYLIGHT * (1, 0.8, 1)),
        with_cast(skimage.data.coffee()[:, 100:500], CAMERA.white_at(3000)),
    ]
    panels = np.hstack([each for picture in pictures for each in (picture, cc_sdk.white_balance(picture))])
    Image.fromarray(panels).save(Path(__file__).parents[1] / "docs/images/casts.jpg", quality=82)
