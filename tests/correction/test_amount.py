from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from cc_sdk import CCError, LightMap, apply_von_kries, estimate_illuminant, read_frame, render, white_balance
from tests.frames.scenes import LIGHT, codes, scene

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"
PHOTOGRAPH = data.coffee()[::4, ::4]


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (PHOTOGRAPH, {"model": "gray_world"}),
        (PHOTOGRAPH / 200 - 0.01, {}),
        (PHOTOGRAPH * np.uint16(257), {"encoding": "srgb"}),
        (np.minimum(scene(), 0.3), {"camera": "canon_5d"}),
        (codes(scene(), 0), {"camera": "canon_5d", "black_level": 0}),
    ],
)
def test_zero_changes_nothing(image, options):
    np.testing.assert_array_equal(white_balance(image, amount=0, **options), image)
    assert not np.array_equal(white_balance(image, **options), image)


def test_zero_leaves_a_rendered_photograph_and_a_pillow_image_alone():
    np.testing.assert_array_equal(render(PHOTOGRAPH, (1, 0.8, 0.5), amount=0), PHOTOGRAPH)
    np.testing.assert_array_equal(white_balance(Image.fromarray(PHOTOGRAPH), amount=0), PHOTOGRAPH)


def test_half_gives_the_square_root_of_the_gains():
    np.testing.assert_allclose(apply_von_kries(scene(), (0.25, 1, 0.64), amount=0.5), scene() * (2, 1, 1.25))


def test_a_light_map_takes_an_amount():
    estimate, cells = estimate_illuminant(scene()), np.array([[(0.8, 1, 0.4), LIGHT]])
    half = apply_von_kries(scene(), LightMap(cells, estimate), amount=0.5)
    np.testing.assert_allclose(half, apply_von_kries(scene(), LightMap(np.sqrt(cells), estimate)), rtol=1e-5)
    np.testing.assert_array_equal(apply_von_kries(scene(), LightMap(cells, estimate), amount=0), scene())


def test_a_rendered_raw_file_goes_from_daylight_to_its_own_light():
    frame = read_frame(SAMPLE)
    estimate = estimate_illuminant(frame)
    pictures = [render(frame, estimate, amount=amount) for amount in (0, 0.5, 1)]
    np.testing.assert_allclose(pictures[0], render(frame, frame.camera.daylight_white), atol=1)
    warmth = [picture[..., 0].mean() / picture[..., 2].mean() for picture in pictures]
    assert warmth[0] > 1.1 * warmth[1] > 1.21 * warmth[2]


@pytest.mark.parametrize("amount", [-0.1, 50, np.nan, "half", None])
def test_other_amounts_are_refused(amount):
    with pytest.raises(CCError, match="amount is from 0 to 1"):
        white_balance(PHOTOGRAPH, amount=amount)
