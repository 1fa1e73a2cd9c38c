"""Files that are written strip by strip."""

import tracemalloc
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from skimage import data

from cc_sdk import estimate_illuminant
from cc_sdk.pictures.formats import png
from cc_sdk.pictures.orientation import upright, upright_view
from tests.correction.linear import render_linear
from tests.pictures.files import WARM, balance, encoded


def test_a_png_is_about_as_small_as_libpngs_for_photographs_and_for_lettering():
    page = np.full((800, 1200, 3), 240, np.uint8)
    for line in range(40):
        cv2.putText(page, f"Line {line} of a page of text. " * 4, (5, 20 * line), 0, 0.6, (20, 30, 90), 1, cv2.LINE_AA)
    for pixels in data.astronaut(), page:
        assert len(png.encoded(pixels)) < 1.15 * len(imagecodecs.png_encode(pixels, level=3))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_turning_agrees_with_numpys_views(orientation, dtype):
    for shape in (5, 7), (5, 7, 3), (1, 7, 4):
        pixels = np.arange(np.prod(shape), dtype=dtype).reshape(shape)
        np.testing.assert_array_equal(upright(pixels, orientation), upright_view(pixels, orientation))


@pytest.mark.parametrize(
    ("name", "read"), [("a.tif", tifffile.imread), ("a.npy", np.load), ("a.png", imagecodecs.imread)]
)
def test_linear_data_of_many_strips_are_whole(name, read):
    Path("a.jpg").write_bytes(encoded(cv2.resize(WARM, (801, 599))))
    balance(f"a.jpg --linear -o {name}")
    np.testing.assert_array_equal(read(name), render_linear("a.jpg", estimate_illuminant("a.jpg", model="gray_world")))


@pytest.mark.parametrize("output", ["out.tif", "out.tif --linear", "out.npy --linear"])
def test_a_photograph_is_in_memory_less_than_twice(output):
    tifffile.imwrite("a.tif", pixels := cv2.resize(WARM, (3000, 2000)))
    tracemalloc.start()
    try:
        balance(f"a.tif -o {output}")
        assert tracemalloc.get_traced_memory()[1] < 2 * pixels.nbytes
    finally:
        tracemalloc.stop()
