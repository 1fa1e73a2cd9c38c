"""What users may rely on from the weights for photographs and for undescribed pixels."""

import cv2
import numpy as np
import pytest
from skimage import data

import cc_sdk
from benchmarks import cast_pairs
from benchmarks.cast_pairs import LAMP, PRESET, RIGHT, TINT, difference
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs


@pytest.fixture(scope="module")
def pairs(real_data):
    return list(cast_pairs.pairs(real_data / "frames/gehler_shi"))


@pytest.mark.parametrize(
    ("balance", "limits"),
    [
        (cc_sdk.white_balance, {RIGHT: 1.2, PRESET: 5, TINT: 3.8, LAMP: 8}),
        (cast_pairs.balanced_as_floats, {RIGHT: 1.6, PRESET: 6.3}),
    ],
    ids=["photographs", "undescribed floats"],
)
def test_a_cameras_casts_are_removed(pairs, balance, limits):
    found = cast_pairs.scores((pair for pair in pairs if pair.kind in limits), lambda pair: balance(pair.picture))
    assert {kind: min(found[kind], limit) for kind, limit in limits.items()} == found


def test_the_forecast_follows_the_true_error(pairs):
    estimates = [cc_sdk.estimate_illuminant(pair.picture) for pair in pairs]
    errors = angle_deg(estimates, [pair.cast for pair in pairs])
    expected = np.array([each.expected_error_deg for each in estimates])
    most_trusted, *_, least_trusted = np.array_split(errors[expected.argsort()], 4)
    assert expected.mean() == pytest.approx(errors.mean(), rel=0.25)
    assert most_trusted.mean() < least_trusted.mean() / 2


def test_ordinary_photographs_hardly_change(real_data):
    pictures = [read_photograph(path) for path in split_photographs(real_data / "photographs")[1]]
    assert np.median([difference(cc_sdk.white_balance(each)[::2, ::2], each[::2, ::2]) for each in pictures]) <= 0.6


@pytest.mark.parametrize("cast", [(0.6, 1, 0.6), (1, 0.65, 1)], ids=["green", "magenta"])
def test_a_tint_is_found(cast):
    picture = np.uint8(255 * linear_to_srgb(srgb_to_linear(data.astronaut() / 255) * cast))
    assert angle_deg(cc_sdk.estimate_illuminant(picture), cast) < angle_deg((1, 1, 1), cast) / 3


@pytest.mark.parametrize("name", ["coffee", "chelsea", "rocket"])
def test_food_fur_and_a_dusk_sky_keep_most_of_their_colour(name):
    picture = cv2.resize(getattr(data, name)(), (200, 150), interpolation=cv2.INTER_AREA)
    grey_world = cc_sdk.white_balance(picture, model="gray_world")
    for light in (cc_sdk.estimate_illuminant(picture), cc_sdk.estimate_light_map(picture)):
        assert difference(cc_sdk.apply_von_kries(picture, light), picture) < difference(grey_world, picture) / 2
