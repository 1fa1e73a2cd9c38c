import math

import numpy as np
import pytest
from scipy import ndimage

from cc_sdk.color import angle_deg
from cc_sdk.datasets import load_scenes
from cc_sdk.runtime.classical import METHODS, MinkowskiMethod

LIGHT = np.array([0.5, 1, 0.8])
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


@pytest.mark.parametrize(("p", "expected"), [(1, (7, 2, 17)), (2, (5, 2**0.5, 13)), (math.inf, (4, 1, 12))])
def test_norms_worked_by_hand(p, expected):
    assert angle_deg(MinkowskiMethod(0, p, 0)(np.array([[[3, 1, 12], [4, 1, 5]]])), expected) < 1e-9


@pytest.mark.parametrize("order", [0, 1, 2])
def test_against_scipys_gaussian_derivatives(order):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(96, 96, 3)), [3, 3, 0])
    noise[..., 0] += np.sin(np.add.outer(np.arange(96), np.arange(96)) / 3) / 2  # Finer detail tells the orders apart.
    image = 1 + noise * np.outer(np.hanning(96), np.hanning(96))[..., None]
    terms = [
        math.comb(order, down) * ndimage.gaussian_filter(image, 2, (down, order - down), axes=(0, 1), truncate=8) ** 2
        for down in range(order + 1)
    ]
    expected = (sum(terms) ** 2).sum(axis=(0, 1)) ** 0.25
    assert angle_deg(MinkowskiMethod(order, 4, 2 / 96)(image), expected) < 0.5


@every_method
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_greys_give_the_light_at_any_scale(method, scale):
    image = (np.random.default_rng(0).random((64, 64, 1)) * LIGHT * scale).astype(np.float32)
    before = image.copy()
    assert angle_deg(method(image), LIGHT) < 1e-3
    np.testing.assert_array_equal(image, before)


@pytest.mark.parametrize("name", ["gray_edge", "gray_edge_2"])
def test_the_rim_of_a_mask_is_no_edge(name):
    image = (0.2, 0.9, 0.1) + 0.02 * np.random.default_rng(0).random((64, 64, 1)) * LIGHT
    image[19:41, 19:41] *= 0.5
    image[20:40, 20:40] = 0
    assert angle_deg(METHODS[name](image), LIGHT) < 1e-3


@every_method
def test_a_flat_card_gives_its_own_colour_however_it_is_masked(method):
    for share in (1, 0.5, 0.01):
        usable = np.random.default_rng(0).random((64, 64, 1)) < share
        assert angle_deg(method(usable * LIGHT), LIGHT) < 1e-3


@every_method
@pytest.mark.parametrize("color", [(0, 0, 0), (1, 0, 1)])
def test_gains_stay_finite(method, color):
    assert method(np.full((8, 8, 3), color)).min() > 1e-4


def test_gray_world_meets_its_published_figure(real_data):
    scenes = load_scenes(real_data / "thumbnails/gehler_shi")
    errors = angle_deg([METHODS["gray_world"](image) for image in scenes.images], scenes.illuminants)
    assert (errors.mean(), np.median(errors)) == pytest.approx((4.78, 3.63), abs=0.1)  # Fourure et al., 2016.
