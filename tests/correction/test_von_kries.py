import numpy as np
import pytest

from cc_sdk import CCError, Frame, apply_von_kries, estimate_illuminant, white_balance
from tests.frames.scenes import LIGHT, X_TRANS, codes, mosaic_of, packed, scene

GAINS = np.array([2, 1, 1.25])


@pytest.mark.parametrize("dtype", [np.uint16, ">u2", np.int16, np.int32, np.float16, np.float32, np.float64])
def test_levels_and_gains(dtype):
    image = codes(2 * scene()).astype(dtype)
    image[0, 0] = 50
    before = image.copy()
    balanced = apply_von_kries(image, 7 * LIGHT, black_level=64, white_level=1023)
    white = 1 if image.dtype.kind == "f" else np.iinfo(dtype).max
    assert balanced.dtype == image.dtype
    expected = np.clip((image - 64.0) / 959 * GAINS, 0, 1)
    np.testing.assert_allclose(balanced / white, expected, atol=1e-3 if dtype == np.float16 else 2e-5)
    np.testing.assert_array_equal(image, before)


@pytest.mark.parametrize("scale", [1e-60, 1, 5000])
def test_floats_with_no_white_keep_their_scale(scale):
    for image in (scene(), np.random.default_rng(0).uniform(0.1, 0.9, (64, 64, 3))):
        np.testing.assert_allclose(apply_von_kries(image * scale, LIGHT), image * scale * GAINS, rtol=1e-9)


@pytest.mark.parametrize(("clip", "stated"), [(16383, 16383), (15360, 16383), (16383, 15520), (15360, None)])
@pytest.mark.parametrize("spot", [np.s_[:400], np.s_[303:309, 403:409]], ids=["large", "between samples"])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_highlights_stay_neutral(clip, stated, spot, dtype):
    image = codes(scene(1200, 1600), 0, 15000).astype(dtype)
    image[spot] = clip
    balanced = apply_von_kries(image, LIGHT, 0, stated)
    assert balanced[spot].min() == balanced.max()
    scale = (1 if dtype == np.float32 else 65535) / stated if stated else 1
    np.testing.assert_allclose(balanced[600], image[600] * GAINS * scale, atol=scale + 0.6 * (dtype == np.uint16))


def test_a_white_pixel_stays_white():
    np.testing.assert_array_equal(apply_von_kries(np.ones((1, 1, 3)), 1 / np.array([2, 1, 1.4])), 1)


def test_pixels_that_are_not_finite_become_black():
    image = scene()
    image[5, 5, 0], image[6, 6, 1] = np.nan, np.inf
    balanced = apply_von_kries(image, LIGHT)
    assert not balanced[[5, 6], [5, 6]].any()
    np.testing.assert_allclose(balanced[7:], scene()[7:] * GAINS)


def test_mosaics_come_back_as_neutral_rgb():
    card = codes(np.full((24, 24, 3), 0.4 * LIGHT), 0, 900)
    blacks = np.array([[60, 70], [80, 100]], np.uint16)
    mosaic = mosaic_of(card, "GBRG") + np.tile(blacks, (12, 12))
    for frame in (
        Frame.from_bayer(mosaic, "GBRG", blacks, 1000),
        Frame.from_mipi(packed(mosaic), 24, 24, 10, "GBRG", blacks, 1000),
        Frame(mosaic_of(card, X_TRANS), X_TRANS, 0, 900),
    ):
        np.testing.assert_array_equal(apply_von_kries(frame, LIGHT), np.full((24, 24, 3), 26214))


def test_a_bgr_image_keeps_its_order():
    rgb, options = codes(scene(), 0), {"model": "gray_world", "white_level": 1023}
    expected = white_balance(rgb, **options)[..., ::-1]
    estimate = estimate_illuminant(rgb[..., ::-1], channel_order="bgr", **options)
    np.testing.assert_array_equal(white_balance(rgb[..., ::-1], channel_order="bgr", **options), expected)
    np.testing.assert_array_equal(apply_von_kries(rgb[..., ::-1], estimate, white_level=1023), expected)


def test_8_bit_data_with_a_camera_stay_linear():
    card = np.full((4, 4, 3), (50, 100, 80), np.uint8)
    np.testing.assert_array_equal(white_balance(card, "nikon_d810", "gray_world"), 100)


def test_out_may_be_strided_or_the_image_itself():
    image = codes(scene(), 0)
    expected = apply_von_kries(image, LIGHT)
    for out in (np.empty_like(image), np.empty((96, 256, 3), np.uint16)[:, ::2], image):
        assert apply_von_kries(image, LIGHT, out=out) is out
        np.testing.assert_allclose(out, expected, atol=1)
    with pytest.raises(CCError, match="out must be"):
        apply_von_kries(image, LIGHT, out=np.empty(image.shape))


def test_a_forgotten_black_level_is_refused():
    image = codes(scene())
    with pytest.raises(CCError, match="black_level"):
        apply_von_kries(image, estimate_illuminant(image, model="gray_world", black_level=64))


@pytest.mark.parametrize("light", [(0, 1, 1), (-1, -1, -1), (np.nan, 1, 1), (np.inf, 1, 1), (1, 1), "warm", None])
def test_bad_illuminants_are_refused(light):
    with pytest.raises(CCError, match="three finite numbers above zero"):
        apply_von_kries(scene(), light)
