import cv2
import numpy as np
import pytest
from skimage import data

from cc_sdk import estimate_illuminant
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.estimation.borders import without_border

SCENE = np.random.default_rng(0).uniform(0.1, 0.9, (48, 48, 3)).astype(np.float32)
WARM = np.uint8(255 * linear_to_srgb(srgb_to_linear(data.astronaut() / 255) * (1, 0.7, 0.45)))


def test_a_border_and_the_row_beside_it_are_masked():
    framed = SCENE.copy()
    framed[:4] = framed[-6:] = framed[:, :3] = 0.8
    expected = np.zeros_like(SCENE)
    expected[5:-7, 4:] = SCENE[5:-7, 4:]
    np.testing.assert_array_equal(without_border(framed), expected)


@pytest.mark.parametrize("thumbnail", [SCENE, np.full_like(SCENE, 0.4)])
def test_a_scene_and_a_card_stay_whole(thumbnail):
    np.testing.assert_array_equal(without_border(thumbnail), thumbnail)


def test_a_smooth_sky_loses_only_its_outer_rows():
    sky = np.linspace(0.2, 0.6, 48)[:, None, None] * np.ones_like(SCENE)
    np.testing.assert_array_equal(without_border(sky)[3:-3], sky[3:-3])


@pytest.mark.parametrize("color", [(240, 240, 240), (128, 128, 128), (30, 60, 160), (250, 235, 200)])
@pytest.mark.parametrize("margins", [(50, 50, 50, 50), (0, 110, 0, 0), (0, 0, 80, 80)])
def test_a_border_or_a_caption_does_not_decide_the_cast(color, margins):
    framed = cv2.copyMakeBorder(WARM, *margins, cv2.BORDER_CONSTANT, value=color)
    if margins[1]:
        cv2.putText(framed, "Eileen Collins, 1999", (90, 570), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2)
    assert angle_deg(estimate_illuminant(framed), estimate_illuminant(WARM)) < 3
