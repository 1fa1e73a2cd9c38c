"""What users may rely on from the trained weights."""

import io
from itertools import cycle

import numpy as np
import pytest
from PIL import Image
from skimage import data

import cc_sdk
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.datasets import load_scenes
from cc_sdk.evaluation import evaluate
from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs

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


def lit_scene(light):
    linear = srgb_to_linear(data.astronaut() / 255) + 0.01
    return linear @ np.linalg.inv(CAMERA.camera_to_srgb(CAMERA.daylight_white)).T * light / 2


@pytest.mark.parametrize(("model", "camera"), [("chromanet", CAMERA), ("chromanet_large", CAMERA), (None, None)])
@pytest.mark.parametrize("lamp", [(1, 0.12, 0.08), (0.1, 1, 0.15), (0.08, 0.25, 1), (1, 0.15, 1)])
def test_the_forecast_owns_up_under_a_stage_light(model, camera, lamp):
    light = CAMERA.daylight_white * lamp
    estimate = cc_sdk.estimate_illuminant(lit_scene(light), camera, model, black_level=0)
    assert estimate.expected_error_deg > angle_deg(estimate, light) / 2


def test_a_tracker_keeps_its_light_through_a_stage_light():
    tracker = cc_sdk.Tracker(cc_sdk.Estimator(camera=CAMERA))
    white, red = (lit_scene(CAMERA.daylight_white * lamp)[::4, ::4] for lamp in (1, np.array([1, 0.12, 0.08])))
    estimates = [tracker.update(frame) for frame in [white] * 10 + [red] * 60]
    assert angle_deg(estimates[-1], estimates[9]) < 0.1


def test_jpeg_compression_hardly_moves_a_photographs_cast(real_data):
    moves, kept_aside = [], split_photographs(real_data / "photographs")[1]
    for path, cast in zip(kept_aside, cycle([(1, 0.75, 0.5), (0.55, 0.75, 1)]), strict=False):
        picture = Image.fromarray(np.uint8(255 * linear_to_srgb(srgb_to_linear(read_photograph(path) / 255) * cast)))
        picture.thumbnail((150, 150))
        picture.save(saved := io.BytesIO(), "JPEG", quality=75)
        moves.append(angle_deg(cc_sdk.estimate_illuminant(picture), cc_sdk.estimate_illuminant(saved.getvalue())))
    assert np.median(moves) < 1


@pytest.mark.parametrize(
    ("folder", "model", "limit_deg"),
    [
        ("frames/gehler_shi", "chromanet", 1.95),
        ("frames/gehler_shi", "chromanet_large", 1.8),
        ("frames/gehler_shi", "chromanet_uncalibrated", 2.2),
        ("thumbnails/nus", "chromanet", 2.3),
        ("thumbnails/nus", "chromanet_large", 2.2),
        ("thumbnails/nus", "chromanet_uncalibrated", 2.3),
    ],
)
def test_accuracy_on_unseen_cameras(real_data, folder, model, limit_deg):
    result = evaluate(load_scenes(real_data / folder), model, use_profiles=model != "chromanet_uncalibrated")
    errors = angle_deg(result.estimates, result.scenes.illuminants)
    assert errors.mean() <= limit_deg
    assert result.expected_errors.mean() == pytest.approx(errors.mean(), rel=0.25)
