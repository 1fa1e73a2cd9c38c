import numpy as np
import pytest

from cc_sdk import apply_von_kries, estimate_illuminant
from cc_sdk.color import SRGB_TO_XYZ, angle_deg, linear_to_srgb, srgb_to_linear
from tests.frames.scenes import LIGHT, scene

WARM = np.array([1.3, 1, 0.6])


def photograph(linear):
    return np.rint(255 * linear_to_srgb(linear)).astype(np.uint8)


def test_a_neutral_light_changes_nothing():
    picture = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)
    np.testing.assert_array_equal(apply_von_kries(picture, (1, 1, 1)), picture)


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_the_cast_goes_in_linear_light_and_brightness_stays(dtype, white):
    linear = scene()[..., [1, 1, 1]] * WARM
    picture = (linear_to_srgb(linear) * white + (white > 1) / 2).astype(dtype)
    balanced = apply_von_kries(picture, WARM, encoding="srgb")
    assert balanced.dtype == dtype
    expected = linear_to_srgb(linear @ SRGB_TO_XYZ[1])
    np.testing.assert_allclose(balanced / white, np.dstack([expected] * 3), atol=1.5 / 255)


@pytest.mark.parametrize("cast", [WARM, 1 / WARM, (1, 1.2, 1)])
def test_blown_highlights_stay_white(cast):
    picture = photograph(scene() / LIGHT * cast)
    picture[:9] = 255
    np.testing.assert_array_equal(apply_von_kries(picture, cast)[:9], 255)


def test_the_estimate_is_linear_and_ignores_transparent_pixels():
    picture = np.full((8, 8, 4), (188, 137, 99, 255), np.uint8)
    picture[:4] = (0, 0, 200, 0)
    estimate = estimate_illuminant(picture, model="gray_world")
    assert angle_deg(estimate, srgb_to_linear(np.array([188, 137, 99]) / 255)) < 1e-3
    assert estimate.cct_kelvin is None
