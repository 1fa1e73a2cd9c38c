"""How pixels are read: by their type, their file's tags and the caller's options, and never by what they show."""

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

from cc_sdk import CCError, Frame, apply_von_kries, estimate_illuminant, make_thumbnail, render, white_balance
from cc_sdk.color import angle_deg, srgb_to_linear
from tests.frames.scenes import LIGHT, codes, scene

PHOTOGRAPH = data.chelsea()[::2, ::2]
CAST = np.array([0.8, 1, 0.5])


def variants(image):
    """An image from 0 to 1, as programs pass it on."""
    for each in (
        image,
        cv2.resize(image, (224, 224), interpolation=cv2.INTER_CUBIC),
        cv2.resize(image, (40, 40), interpolation=cv2.INTER_AREA),
        image * CAST,
        np.minimum(4 * image, 1),
        image / np.maximum(image.mean(axis=(0, 1)), 1e-6) / 4,
        0.2 + 0.6 * image,
    ):
        yield from (each.astype(np.float32), np.rint(255 * each), np.rint(each.clip(0, 1) * 65535).astype(np.uint16))


@pytest.mark.parametrize("image", [PHOTOGRAPH / 255, scene()], ids=["photograph", "raw"])
def test_what_they_show_changes_neither_the_model_nor_the_reading(image):
    for pixels in (*variants(image), codes(image).byteswap()):
        estimate = estimate_illuminant(pixels)
        assert (estimate.model, estimate.reading.encoding) == ("chromanet_uncalibrated", "undescribed")


def test_no_real_image_is_refused(real_data):
    images = [
        np.asarray(Image.open(path).convert("RGB")) / 255 for path in sorted(real_data.glob("photographs/*.jpg"))[::50]
    ]
    images += list(np.load(real_data / "thumbnails/nus/canon_600d.npz")["images"][::20].astype(float))
    for image in images:
        for pixels in variants(image):
            assert white_balance(pixels).shape == pixels.shape


@pytest.mark.parametrize(
    ("white", "dtype"), [(1, np.float32), (1, np.float64), (255, np.float32), (255, np.int64), (65535, np.uint16)]
)
def test_a_picture_gets_no_curve_and_no_matrix(white, dtype):
    expected = np.dstack([np.linspace(0, 1, 40 * 60).reshape(40, 60)] * 3) * np.random.default_rng(0).uniform(
        0.7, 1, (40, 60, 3)
    )
    expected[-1, -1] = 1
    pixels = (expected * CAST * white + (np.dtype(dtype).kind != "f") / 2).astype(dtype)
    np.testing.assert_allclose(render(pixels, CAST), 255 * expected, atol=1.6)
    np.testing.assert_allclose(apply_von_kries(pixels, CAST) / white, expected, atol=1.6 / 255)


@pytest.mark.parametrize(("white", "dtype"), [(1, np.float32), (255, np.float64), (65535, np.uint16)])
@pytest.mark.parametrize("order", ["rgb", "bgr"])
def test_an_orange_picture_keeps_its_green_and_its_blown_whites(white, dtype, order):
    image = scene() / LIGHT * (1, 0.8, 0.5)
    image[40:60, 40:60] = 1
    expected = image * (0.8, 1, 1.6)
    expected[40:60, 40:60] = 1
    channels = np.s_[..., :: 1 if order == "rgb" else -1]
    pixels = (image[channels] * white).astype(dtype)
    apply_von_kries(pixels, (1, 0.8, 0.5), out=pixels, channel_order=order)
    np.testing.assert_allclose(pixels / white, expected[channels], atol=1e-4)


def test_floats_that_fill_the_range_up_to_one_stay_in_it():
    image = scene() / scene().max()
    assert apply_von_kries(image, (0.3, 1, 0.3)).max() == 1
    assert apply_von_kries(image, (0.3, 1, 0.3), encoding="linear").max() > 1


@pytest.mark.filterwarnings("error")
def test_pixels_that_are_not_finite_become_black_among_highlights():
    image = np.minimum(3 * scene(), 1)
    image[0, :2, 0] = np.inf, np.nan
    assert not apply_von_kries(image, (1, 0.8, 0.5))[0, :2].any()


def test_alpha_passes_through():
    rgb = (PHOTOGRAPH / 255).astype(np.float32)
    alpha = np.random.default_rng(0).uniform(0.1, 1, rgb.shape[:2]).astype(np.float32)
    balanced = white_balance(np.dstack([rgb, alpha]))
    np.testing.assert_allclose(balanced, np.dstack([white_balance(rgb), alpha]), atol=1e-6)
    np.testing.assert_allclose(render(np.dstack([rgb, alpha]), CAST)[..., 3], 255 * alpha, atol=0.5)


def test_with_no_signal_they_stay_as_they_are():
    cyan = scene() * (0, 1, 1)
    assert estimate_illuminant(cyan).fallback
    np.testing.assert_array_equal(white_balance(cyan), cyan)


def test_asking_for_the_photograph_model_says_that_it_is_one():
    assert (
        angle_deg(estimate_illuminant(PHOTOGRAPH / 255, model="chromanet_srgb"), estimate_illuminant(PHOTOGRAPH)) < 0.01
    )


def test_their_estimate_fits_an_8_bit_copy_but_no_photographs_file(tmp_path):
    estimate = estimate_illuminant(PHOTOGRAPH / 255)
    expected = np.minimum(255 * apply_von_kries(PHOTOGRAPH / 255, estimate), 255)
    np.testing.assert_allclose(apply_von_kries(PHOTOGRAPH, estimate), expected, atol=1)
    Image.fromarray(PHOTOGRAPH).save(tmp_path / "a.jpg")
    with pytest.raises(CCError, match=r"undescribed pixels.*encoding='srgb'"):
        apply_von_kries(tmp_path / "a.jpg", estimate)


def test_a_green_file_that_states_linear_srgb_is_a_photograph(tmp_path):
    primaries = 0.64, 0.33, 0.3, 0.6, 0.15, 0.06
    profile = imagecodecs.cms_profile("rgb", whitepoint=(0.3127, 0.329), primaries=primaries, gamma=1.0)
    pixels = (srgb_to_linear(PHOTOGRAPH / 255) * LIGHT).astype(np.float32)
    tifffile.imwrite(path := tmp_path / "a.tif", pixels, photometric="rgb", iccprofile=profile)
    assert estimate_illuminant(path).model == "chromanet_srgb"
    assert estimate_illuminant(path, "canon_5d").model == "chromanet"


def test_a_photograph_is_not_refused_for_its_byte_order_or_black_level():
    for pixels, black in ((codes(PHOTOGRAPH / 255, 0, 4095).byteswap(), None), (PHOTOGRAPH, (20, 0, 0))):
        with pytest.raises(CCError):
            estimate_illuminant(pixels, black_level=black, encoding="linear")
        assert estimate_illuminant(pixels, black_level=black, encoding="srgb").fallback is None


@pytest.mark.parametrize("scale", [1, 1 / 255])
def test_a_floor_of_a_code_or_two_is_no_black_level(scale):
    assert make_thumbnail(Frame(codes(scene(), 1, 100) * float(scale), encoding="linear"), (8, 8)).fallback is None
    with pytest.raises(CCError, match="black level"):
        make_thumbnail(Frame(codes(scene(), 16, 255) * float(scale), encoding="linear"), (8, 8))


def test_a_thumbnail_can_keep_clipped_pixels():
    orange = np.full((8, 8, 3), (255, 188, 137), np.uint8)
    assert "clipped" in make_thumbnail(orange, (2, 2)).fallback
    kept = make_thumbnail(orange, (2, 2), keep_clipped=True)
    assert kept.fallback is None
    np.testing.assert_allclose(kept.pixels[0, 0], (1, 0.503, 0.25), atol=0.001)
    assert "clipped" in make_thumbnail(orange | 255, (2, 2), keep_clipped=True).fallback


def test_a_sun_far_above_white_does_not_turn_the_picture_black():
    plain = PHOTOGRAPH / 255
    sunny = plain.copy()
    sunny[:6, :6] = 1000
    picture = render(sunny, CAST)
    np.testing.assert_array_equal(picture[6:], render(plain, CAST)[6:])
    assert picture[:6, :6].min() == 255
