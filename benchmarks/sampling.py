"""How far sparse sampling, and a frame's layout, move the estimate of a 12 MP frame.

Frames are real thumbnails, enlarged, times the fine detail of a real linear photograph, with sensor noise.

    python benchmarks/sampling.py
"""

from collections import defaultdict

import cv2
import numpy as np

from cc_sdk import Estimator, Frame, make_thumbnail, read_frame
from cc_sdk.cli.commands.benchmark import LEVELS
from cc_sdk.color import angle_deg
from cc_sdk.datasets.store import script_data
from cc_sdk.frames.patterns import BAYER_PATTERNS, bayer_cfa
from cc_sdk.modelfile import load_model

WIDTH, HEIGHT, FRAMES_PER_CAMERA = 4000, 3000, 5
BLACK, WHITE = LEVELS["black_level"], LEVELS["white_level"]


def fine_detail(data):
    """A photograph divided by its blur, with 3 % noise: what varies within one thumbnail cell."""
    photograph = read_frame(data / "raw/png/simplecube_00_0007.png").pixels[:, :470].astype(np.float32) - 2048
    detail = cv2.resize(photograph / cv2.blur(photograph, (15, 15)), None, fx=4, fy=4)
    noise = 1 + 0.03 * np.random.default_rng(0).standard_normal((HEIGHT, WIDTH, 3), np.float32)
    return np.tile(detail, (2, 3, 1))[:HEIGHT, :WIDTH] * noise


def mosaic_frame(rgb, pattern):
    mosaic = np.empty((HEIGHT, WIDTH), np.uint16)
    for (row, column), color in np.ndenumerate(bayer_cfa(pattern)):
        mosaic[row::2, column::2] = rgb[row::2, column::2, color]
    return Frame.from_bayer(mosaic, pattern, **LEVELS)


def main(data):
    detail, angles = fine_detail(data), defaultdict(list)
    for path in sorted((data / "thumbnails" / "nus").glob("*.npz")):
        estimator, model = Estimator(camera=path.stem), load_model("chromanet", path.stem)
        for thumbnail in np.load(path)["images"][::39][:FRAMES_PER_CAMERA]:
            signal = cv2.resize(thumbnail.astype(np.float32) * (WHITE - BLACK), (WIDTH, HEIGHT)) * detail
            rgb = (signal + (BLACK + 0.5)).clip(0, WHITE).astype(np.uint16)
            frame = Frame(rgb, **LEVELS)
            sparse = estimator(frame)
            full = model.run(make_thumbnail(frame, model.input_size, every_pixel=True).pixels)[0]
            angles["RGB against every pixel"].append(angle_deg(sparse, full))
            for pattern in BAYER_PATTERNS:
                bayer = estimator(mosaic_frame(rgb, pattern))
                angles["Bayer against every pixel"].append(angle_deg(bayer, full))
                angles["Bayer against RGB"].append(angle_deg(bayer, sparse))
    for name, values in angles.items():
        print(f"{name:<28} mean {np.mean(values):.3f}  max {np.max(values):.3f} degrees, {len(values)} frames")


if __name__ == "__main__":
    main(script_data("nus", "raw"))
