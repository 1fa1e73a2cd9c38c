"""A given map: its figures, the corrections that take it, and its grid for an ISP."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from cc_sdk import CCError, Estimate, Frame, LightMap, apply_von_kries, render
from cc_sdk.color import angle_deg, linear_to_srgb
from cc_sdk.frames import Reading
from cc_sdk.pictures.orientation import upright
from tests.estimation.two_lights import COOL, LAMP, WARM, WINDOW, at_pixels, given_map
from tests.frames.scenes import codes, lens, mosaic_of

SHAPE, GREY = (96, 128), np.ones(3)
LEVELS = {"black_level": 64, "white_level": 1023}
LIGHTS = given_map()
WALL = 0.3 / at_pixels(LIGHTS.gains, SHAPE)


def test_the_spread_of_two_halves_is_the_angle_between_their_lights():
    assert replace(LIGHTS, rgb=[[LAMP, WINDOW]]).spread_deg == pytest.approx(angle_deg(LAMP, WINDOW))
    assert replace(LIGHTS, rgb=[[LAMP, LAMP * 2]]).spread_deg == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("rgb", [[1, 1, 1], [[[1, 0, 1]]], [[[1, np.nan, 1]]], np.ones((0, 2, 3)), "warm"])
def test_what_is_no_map_is_refused(rgb):
    with pytest.raises(CCError, match="light map"):
        LightMap(rgb, LIGHTS.estimate)


def test_a_map_goes_to_another_process():
    assert np.array_equal(pickle.loads(pickle.dumps(LIGHTS)), LIGHTS.rgb)


def test_strength_blends_towards_the_one_estimate():
    full, half = (angle_deg(LIGHTS.with_strength(each), LIGHTS.estimate) for each in (1, 0.5))
    assert half == pytest.approx(full / 2, rel=0.1)
    frame = Frame(codes(WALL), **LEVELS)
    assert np.array_equal(apply_von_kries(frame, LIGHTS.with_strength(0)), apply_von_kries(frame, LIGHTS.estimate))


@pytest.mark.parametrize("strength", [-0.1, 1.5, float("nan"), "half", None])
def test_a_strength_is_a_share(strength):
    with pytest.raises(CCError, match="from 0 to 1"):
        LIGHTS.with_strength(strength)


@pytest.mark.parametrize("shape", [SHAPE, (1, 1), (3, 500), (701, 403)])
@pytest.mark.parametrize("order", ["rgb", "bgr"])
def test_gains_are_interpolated_between_the_centres_of_cells(shape, order):
    channels = slice(None, None, 1 if order == "rgb" else -1)
    flat = np.full((*shape, 3), 0.1, np.float32)
    balanced = apply_von_kries(flat, LIGHTS, encoding="linear", channel_order=order)[..., channels]
    assert balanced == pytest.approx(0.1 * at_pixels(LIGHTS.gains, shape), rel=1e-4)


@pytest.mark.parametrize("pattern", [None, "GRBG"])
def test_a_wall_comes_out_grey_and_even_through_a_lens(pattern):
    pixels = codes(WALL / lens(*SHAPE), 64, 16383)
    options = {"black_level": 64, "white_level": 16383, "shading": lens(13, 17), "check_pixels": False}
    frame = Frame.from_bayer(mosaic_of(pixels, pattern), pattern, **options) if pattern else Frame(pixels, **options)
    assert apply_von_kries(frame, LIGHTS)[2:-2, 2:-2] / 65535 == pytest.approx(0.3, rel=0.01)
    assert np.ptp(render(frame, LIGHTS)[2:-2, 2:-2], axis=-1).max() <= 3


@pytest.mark.parametrize("left", [LAMP, np.array([1.6, 1, 0.25])])
def test_blown_highlights_stay_white_under_either_light(left):
    pixels = codes(WALL)
    pixels[:20, :20] = pixels[-20:, -20:] = 1023
    balanced = apply_von_kries(Frame(pixels, **LEVELS, check_pixels=False), given_map(left))
    assert set(balanced[:20, :20].ravel()) | set(balanced[-20:, -20:].ravel()) == {65535}


def test_a_photograph_turns_grey_and_keeps_its_brightness_its_white_and_its_alpha():
    casts = given_map(WARM, COOL)
    lights = 1 / at_pixels(casts.gains, (400, 700))
    linear = 0.18 * lights / (lights @ [0.2126, 0.7152, 0.0722])[..., None]
    picture = np.dstack([np.rint(255 * linear_to_srgb(linear)), np.full((400, 700), 200)]).astype(np.uint8)
    picture[:10, :, :3] = 255
    balanced = apply_von_kries(picture, casts).astype(int)
    assert np.abs(balanced[10:, :, :3] - 118).max() <= 2
    assert balanced[:10, :, :3].min() == 255
    assert (balanced[..., 3] == 200).all()


@pytest.mark.parametrize("orientation", range(2, 9))
def test_rendering_turns_the_map_with_the_picture(orientation):
    frame = Frame(codes(WALL), **LEVELS, check_pixels=False)
    turned = render(replace(frame, orientation=orientation), LIGHTS)
    assert np.array_equal(turned, upright(render(frame, LIGHTS), orientation))

    image, casts = Image.new("RGB", SHAPE[::-1], (120,) * 3), replace(given_map(WARM, COOL), frame_shape=SHAPE)
    expected = upright(np.asarray(render(image, casts)), orientation).astype(int)
    image.getexif()[0x0112] = orientation
    assert np.abs(np.asarray(render(image, casts)) - expected).max() <= 1


@pytest.mark.parametrize("shape", [(128, 96), (64, 48), (401, 300)])
def test_a_frame_that_was_turned_since_is_refused_at_any_size(shape):
    with pytest.raises(CCError, match="turned"):
        apply_von_kries(np.ones((*shape, 3), np.uint8), replace(LIGHTS, frame_shape=SHAPE))


def test_a_map_of_one_colour_corrects_as_that_light_does_however_deep_it_is():
    light, dark = [1, 0.5, 1e-4], Frame(WALL / 1000, None, 0, 1, "linear")
    by_map = apply_von_kries(dark, LightMap([[light]], LIGHTS.estimate))
    assert by_map == pytest.approx(dark.pixels * [1, 2, 100], rel=1e-6)
    assert by_map == pytest.approx(apply_von_kries(dark, light), rel=1e-6)


@pytest.mark.parametrize(("size", "limit_deg"), [((), 0.3), ((25, 33), 0.3), ((7, 9), 2)])
def test_the_isp_grid_balances_as_a_shading_table(size, limit_deg):
    gains, grid = LIGHTS.to_isp_grid(*size)
    assert grid.shape == (*(size or (13, 17)), 3)
    assert (gains[1], *grid.min(axis=(0, 1)), grid[..., 1].max()) == pytest.approx([1] * 5)
    balanced = apply_von_kries(WALL, 1 / gains, encoding="linear", shading=grid)
    assert angle_deg(balanced, GREY).max() < limit_deg


def test_a_flat_map_gives_the_estimates_gains_and_a_grid_of_ones():
    gains, grid = LIGHTS.with_strength(0).to_isp_grid(3, 4)
    assert gains == pytest.approx(LIGHTS.estimate.gains)
    assert grid == pytest.approx(1)


@pytest.mark.parametrize("size", [(1, 5), (5, 0), (2.5, 4), (5, 10**6)])
def test_a_grid_has_a_usable_size(size):
    with pytest.raises(CCError, match="Received"):
        LIGHTS.to_isp_grid(*size)


def test_a_photographs_map_is_not_for_an_isp():
    cast = Estimate(GREY, "given", reading=Reading("srgb", "rgb"))
    with pytest.raises(CCError, match="finished photograph"):
        replace(LIGHTS, estimate=cast).to_isp_grid()
