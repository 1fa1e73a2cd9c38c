"""Make examples/sample.dng, a simulated raw file, and the README's before and after picture of it.

NASA's public-domain portrait of Eileen Collins, from scikit-image, is taken back to the raw RGB of a Canon EOS 5DS R
under tungsten light, with sensor noise, and stored as a 12-bit Bayer mosaic.

    python scripts/make_sample.py
"""

from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from cc_sdk import Camera, estimate_illuminant, render
from cc_sdk.color import srgb_to_linear

ROOT = Path(__file__).parents[1]
KELVIN, BLACK, WHITE = 2856, 256, 4095
FULL_WELL_ELECTRONS, READ_NOISE_ELECTRONS = 30_000, 5


def write_dng(path, pixels, cfa, black, white, xyz_to_camera=(), orientation=1, more_tags=()):
    """A minimal DNG. `cfa` is None for RGB; `black` has the shape of its repeat; matrices are for A, then D65."""

    def rationals(values):
        return [part for value in np.ravel(values) for part in (round(float(value) * 10_000), 10_000)]

    black = np.atleast_2d(black)
    tags = [
        (271, "s", 0, "cc-sdk"),
        (272, "s", 0, "Simulated"),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50708, "s", 0, "cc-sdk Simulated"),
        (50713, "H", 2, black.shape[:2]),
        (50714, "2I", black.size, rationals(black)),
        (50717, "I", np.size(white), white),
        *more_tags,
    ]
    if cfa is not None:
        tags += [(33421, "H", 2, np.shape(cfa)), (33422, "B", np.size(cfa), np.ravel(cfa).tolist())]
    for index, (matrix, light_code) in enumerate(zip(xyz_to_camera, (17, 21), strict=False)):
        tags += [(50721 + index, "2i", 9, rationals(matrix)), (50778 + index, "H", 1, light_code)]
    photometric = "linear_raw" if cfa is None else "cfa"
    layout = {"planarconfig": "contig"} if pixels.ndim == 3 else {}
    tifffile.imwrite(path, pixels, photometric=photometric, extratags=tags, metadata=None, software=False, **layout)


def simulate_mosaic(photograph, camera):
    """RGGB raw values of an 8-bit sRGB photograph, relit by a black body."""
    light = camera.white_at(KELVIN)
    raw = srgb_to_linear(photograph / 255) @ np.linalg.inv(camera.camera_to_srgb(light)).T * light / light.max()
    mosaic = raw[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = raw[::2, ::2, 0], raw[1::2, 1::2, 2]
    rng = np.random.default_rng(0)
    electrons = rng.poisson(0.8 * FULL_WELL_ELECTRONS * mosaic.clip(0)) + rng.normal(
        0, READ_NOISE_ELECTRONS, mosaic.shape
    )
    return np.rint(BLACK + (WHITE - BLACK) * electrons / FULL_WELL_ELECTRONS).astype(np.uint16)


if __name__ == "__main__":
    import skimage.data

    camera = Camera.load("canon_5dsr")
    sample = ROOT / "examples" / "sample.dng"
    matrices = camera.color_matrices.xyz_to_camera[[0, -1]]
    write_dng(sample, simulate_mosaic(skimage.data.astronaut()[:384], camera), [[0, 1], [1, 2]], BLACK, WHITE, matrices)
    estimate = estimate_illuminant(sample)
    print(f"True illuminant {camera.white_at(KELVIN).round(4)}, estimated {estimate.rgb.round(4)}")
    both = np.hstack([render(sample, estimate, amount=0), render(sample, estimate)])
    Image.fromarray(both).save(ROOT / "docs" / "images" / "before_after.jpg", quality=82)
