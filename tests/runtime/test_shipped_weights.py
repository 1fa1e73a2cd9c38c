"""What users may rely on from the trained weights."""

import numpy as np
import pytest
from skimage import data

import cc_sdk
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.datasets import load_scenes
from cc_sdk.evaluation import evaluate

CAMERA = cc_sdk.Camera.load("nikon_d5200")
GREY = np.ones(3)


@pytest.mark.parametrize("kelvin", [2856, 4000, 5000, 6500])
def test_a_grey_card_gives_its_own_colour(kelvin):
    light = CAMERA.white_at(kelvin)
    assert angle_deg(cc_sdk.estimate_illuminant(np.full((60, 80, 3), light / 2), CAMERA), light) < 1


@pytest.mark.parametrize(("camera", "limit_deg"), [(CAMERA, 1.5), (None, 3)])
@pytest.mark.parametrize("side", [30, 55, 120, 200, 300])
def test_a_masked_out_grey_card_gives_its_own_colour(camera, limit_deg, side):
    mask = np.zeros((480, 640), bool)
    mask[100 : 100 + side, 200 : 200 + side] = True
    for light in map(CAMERA.white_at, (2856, 4000, 6500)):
        estimate = cc_sdk.estimate_illuminant(np.full((480, 640, 3), light / 2), camera, mask=mask)
        assert angle_deg(estimate, light) < limit_deg


@pytest.mark.parametrize("surface", [(0.1, 0.35, 0.05), (0.6, 0.1, 0.08), (0.1, 0.2, 0.6), (0.6, 0.45, 0.25)])
def test_a_frame_of_one_colour_is_doubted_and_gets_a_plausible_light(surface):
    white = CAMERA.daylight_white
    shading = np.random.default_rng(0).uniform(0.5, 1, (60, 80, 1))
    estimate = cc_sdk.estimate_illuminant(
        np.linalg.solve(CAMERA.camera_to_srgb(white), surface) * white * shading, CAMERA
    )
    assert estimate.expected_error_deg > 5
    assert 2500 < estimate.cct_kelvin < 9000
    assert abs(estimate.duv) < 0.015


@pytest.mark.parametrize("name", ["astronaut", "camera"])
def test_a_balanced_photograph_hardly_moves(name):
    picture = np.broadcast_to(np.atleast_3d(getattr(data, name)()), (512, 512, 3))
    assert angle_deg(cc_sdk.estimate_illuminant(picture), GREY) < 2


@pytest.mark.parametrize("cast", [(1, 0.7, 0.45), (0.5, 0.7, 1)])
def test_a_photographs_cast_is_found(cast):
    picture = np.uint8(255 * linear_to_srgb(srgb_to_linear(data.astronaut() / 255) * cast))
    assert angle_deg(cc_sdk.estimate_illuminant(picture), cast) < 5


@pytest.mark.parametrize(
    ("name", "use_profiles", "limit_deg"),
    [("nus", True, 2.15), ("gehler_shi", True, 1.9), ("nus", False, 2.5), ("gehler_shi", False, 2.4)],
)
def test_accuracy_on_unseen_cameras(real_data, name, use_profiles, limit_deg):
    result = evaluate(load_scenes(real_data / "thumbnails" / name), use_profiles=use_profiles)
    errors = angle_deg(result.estimates, result.scenes.illuminants)
    assert errors.mean() <= limit_deg
    assert result.expected_errors.mean() == pytest.approx(errors.mean(), rel=0.25)
