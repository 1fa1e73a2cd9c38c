"""Night scenes: hot pixels, parts that no light reaches, and highlights of a few pixels."""

import cv2
import numpy as np
import pytest

from cc_sdk import CCError, Frame, apply_von_kries, estimate_illuminant, make_thumbnail
from cc_sdk.color import angle_deg
from tests.frames.scenes import LIGHT, NIGHT_LAYOUTS, exposed, image_circle, scene, with_tiny_highlight

SIZE = (48, 48)
layouts = pytest.mark.parametrize("layout", NIGHT_LAYOUTS)


@layouts
@pytest.mark.parametrize("hot_share", [1 / 2000, 1 / 500])
def test_hot_pixels_leave_a_dim_scene_as_it_is(layout, hot_share):
    dim = scene(600, 800) / 50
    clean, hot = (make_thumbnail(exposed(dim, layout, 2, share), SIZE) for share in (0, hot_share))
    assert hot.fallback is None
    # Left in, a hot pixel would add 4 to 400 codes to its cell. Two that meet can stay.
    added = 3839 * (hot.pixels - clean.pixels).max(axis=2)[clean.pixels.any(axis=2)]
    assert np.mean(added > 4) < 10 * hot_share


@layouts
@pytest.mark.parametrize("is_cut_at_black", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_black_frame_is_a_fallback_for_all_its_hot_pixels(layout, is_cut_at_black, seed):
    frame = exposed(np.zeros((480, 640, 3)), layout, (0.6, 3, 10)[seed], 1 / 1000, is_cut_at_black, seed)
    assert "noise" in make_thumbnail(frame, SIZE).fallback


@layouts
@pytest.mark.parametrize("is_cut_at_black", [False, True])
@pytest.mark.parametrize("read_noise", [0.7, 3, 12])
def test_unlit_cells_are_empty_and_lit_ones_whole(layout, is_cut_at_black, read_noise):
    circle = image_circle(576, 768)
    frame = exposed((scene(576, 768) + 0.05 * LIGHT) * circle, layout, read_noise, 0, is_cut_at_black)
    covered = circle.reshape(48, 12, 48, 16).mean(axis=(1, 3))
    found, masked = (make_thumbnail(frame, SIZE, mask).pixels for mask in (None, circle[..., 0]))
    assert found[covered == 0].any(axis=1).mean() < 0.01
    np.testing.assert_allclose(found[covered == 1], masked[covered == 1], rtol=1e-5)


def test_shading_gains_do_not_lift_noise_into_the_scene():
    circle = image_circle(576, 768)
    gains = np.full((3, 3, 4), 4.0)
    gains[1, 1] = 1
    pixels = exposed(scene(576, 768) * circle, "GRBG", is_cut_at_black=True).pixels
    found = make_thumbnail(Frame.from_bayer(pixels, "GRBG", 256, 4095, shading=gains), SIZE).pixels
    assert found[:, :5].any(axis=2).mean() < 0.01


@layouts
def test_a_small_lit_subject_gives_its_own_colour(layout):
    linear = np.zeros((480, 640, 3))
    linear[200:240, 320:360] = 0.03 * LIGHT
    thumbnail = make_thumbnail(exposed(linear, layout, hot_share=1 / 2000), SIZE)
    assert thumbnail.fallback is None
    assert angle_deg(np.median(thumbnail.pixels[thumbnail.pixels.any(axis=2)], axis=0), LIGHT) < 1


@layouts
def test_a_scene_as_faint_as_the_noise_keeps_its_brighter_parts(layout):
    thumbnail = make_thumbnail(exposed(scene(480, 640) / 150, layout), SIZE)
    assert thumbnail.fallback is None
    assert thumbnail.pixels.any(axis=2).sum() > 50


def test_glints_lines_strong_colours_and_drawn_primaries_are_scene():
    image = np.full((48, 48, 3), 0.01 * LIGHT)
    image[5, 5], image[:8, 20:28], image[:8, 40:] = 0.6 * LIGHT, (0.5, 0.02, 0.01), (0.5, 0, 0.5)
    image[30] = image[30:, 30] = 0.5, 0.02, 0.01
    # A line may lose its ends.
    np.testing.assert_allclose(
        make_thumbnail(Frame(image, None, 0, 1), SIZE).pixels[:, 1:-1], image[:, 1:-1], rtol=1e-5
    )


@pytest.mark.parametrize("encoding", [None, "srgb"])
def test_pictures_keep_their_specks_and_their_shadows(encoding):
    picture = np.random.default_rng(0).integers(0, 3, (48, 48, 3)) / 255
    picture[:, :10], picture[20, 20] = (0.5, 0.4, 0.3), (0.9, 0, 0)
    pixels = make_thumbnail(Frame(picture, encoding=encoding), SIZE).pixels
    np.testing.assert_array_equal(pixels > 0, picture > 0)


@pytest.mark.parametrize(("layout", "side"), [("RGB", 1), ("RGB", 4), ("GRBG", 3), ("GRBG", 4)])
@pytest.mark.parametrize("row", range(300, 304))
def test_a_tiny_highlight_shows_the_clip_level(layout, side, row):
    balanced = apply_von_kries(with_tiny_highlight(row, side, layout), LIGHT)
    assert balanced.max() == pytest.approx(65535 * (3800 - 256) / 3839, abs=1)


def test_a_tiny_highlight_is_white_in_any_row_of_a_large_frame():
    image = np.full((2000, 3000, 3), 4000 * LIGHT, np.uint16)
    for row in range(1000, 1005):
        image[row, 1001:1003] = 15000
        assert np.ptp(apply_von_kries(image, LIGHT, 0, 16383, encoding="linear")[row, 1002]) == 0
        image[row] = image[0]


@pytest.mark.parametrize("stored", [np.float32(1), np.float32(1 / 255), np.uint8(1), np.uint16(257)])
@pytest.mark.parametrize("stated", [{"encoding": "linear"}, {"camera": "canon_5d"}])
def test_a_floor_of_a_code_or_two_is_no_pedestal(stored, stated):
    light = np.rint(100 * scene())
    for floor in 1, 2:
        assert estimate_illuminant((light + floor).astype(stored.dtype) * stored, **stated).fallback is None
    with pytest.raises(CCError, match="black level"):
        estimate_illuminant((light + 16).astype(stored.dtype) * stored, **stated)


def test_real_night_scenes_are_estimated_about_as_well_as_clean_ones(real_data):
    circle, errors = image_circle(256, 384), []
    with np.load(real_data / "frames/gehler_shi/canon_5d.npz") as data:
        images, lights = data["images"][::10].astype(np.float32), data["illuminants"][::10]
    for seed, (image, light) in enumerate(zip(images, lights, strict=True)):
        linear = cv2.resize(image, (384, 256)) * (0.7 / np.percentile(image, 99.5))
        fisheye = exposed(linear * circle, "GRBG", seed=seed)
        dim, hot = (exposed(linear / 32, "GRBG", 2, share, seed=seed) for share in (0, 1 / 2000))
        cases = (fisheye, circle[..., 0]), (fisheye, None), (dim, None), (hot, None)
        errors.append([angle_deg(estimate_illuminant(f, camera="canon_5d", mask=m).rgb, light) for f, m in cases])
    masked, unmasked, clean, with_hot_pixels = np.mean(errors, axis=0)
    assert unmasked < masked + 0.3
    assert with_hot_pixels < clean + 0.3
