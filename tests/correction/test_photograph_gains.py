import numpy as np
import pytest
from skimage.color import rgb2lab

from cc_sdk import Camera, apply_von_kries, estimate_illuminant
from cc_sdk.color import SRGB_TO_XYZ, angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.tone import mid_grey_like
from tests.frames.scenes import LIGHT, scene

WARM = np.array([1.3, 1, 0.6])


def photograph(linear):
    return np.rint(255 * linear_to_srgb(linear)).astype(np.uint8)


def test_a_neutral_light_changes_nothing():
    picture = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)
    np.testing.assert_array_equal(apply_von_kries(picture, (1, 1, 1)), picture)


def through_a_camera(raw, gains):
    """Gains, the Canon EOS 5D's matrix, and a tone curve that is not the one that the correction assumes."""
    camera = Camera.load("canon_5d")
    linear = ((raw * gains).clip(0, 1) @ camera.camera_to_srgb(camera.daylight_white).T).clip(0, 1)
    return np.sin(np.pi / 2 * linear**0.62) ** 2


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
@pytest.mark.parametrize("cast", [WARM, (0.3, 0.8, 2), (0.7, 1, 0.7), (1, 0.4, 0.03)])
def test_a_mid_grey_becomes_neutral_and_keeps_its_luminance(dtype, white, cast):
    linear = np.full((4, 4, 3), cast) * 0.18 / (SRGB_TO_XYZ[1] @ cast)
    picture = (linear_to_srgb(linear) * white + (white > 1) / 2).astype(dtype)
    balanced = apply_von_kries(picture, cast, encoding="srgb")
    assert balanced.dtype == dtype
    np.testing.assert_allclose(balanced / white, 0.4614, atol=1.5 / 255)


@pytest.mark.parametrize("wrong", [(1.35, 1, 0.65), (0.72, 1, 1.55), (0.9, 1.08, 0.9), (1.1, 0.93, 1.1)])
def test_a_cameras_wrong_gains_are_undone_better_than_by_gains_in_srgb(wrong):
    greys = np.geomspace(0.02, 0.6, 24)[:, None].repeat(3, axis=1)
    raw = np.stack([greys, *(greys * np.random.default_rng(0).uniform(0.55, 1, (12, 24, 3)))])
    taken, right = through_a_camera(raw, wrong), through_a_camera(raw, 1)
    cast = mid_grey_like(taken[0, 14])
    corrected = srgb_to_linear(apply_von_kries(photograph(taken), cast) / 255)
    found, plain, wanted = (
        rgb2lab(linear_to_srgb(each))[..., 1:] for each in (corrected, taken * (SRGB_TO_XYZ[1] @ cast) / cast, right)
    )
    assert np.linalg.norm(found[0], axis=-1).max() < 6
    assert np.linalg.norm(found - wanted, axis=-1).mean() < 2 / 3 * np.linalg.norm(plain - wanted, axis=-1).mean()


@pytest.mark.parametrize("cloud", [(185, 215, 255), (200, 228, 255), (215, 240, 255), (170, 205, 253)])
def test_clouds_that_a_blue_cast_clipped_do_not_turn_pink(cloud):
    red, green, blue = apply_von_kries(np.uint8([[cloud]]), (0.4, 0.85, 2))[0, 0].astype(int)
    assert green >= min(red, blue) - 2


def test_the_correction_does_not_depend_on_what_else_the_picture_shows():
    picture = photograph(scene())
    np.testing.assert_array_equal(apply_von_kries(picture, WARM)[:7, :9], apply_von_kries(picture[:7, :9], WARM))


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
