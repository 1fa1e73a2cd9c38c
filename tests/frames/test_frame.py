import numpy as np
import pytest

from cc_sdk import CCError, Frame, make_thumbnail
from cc_sdk.frames import resolve
from cc_sdk.frames.patterns import BAYER_PATTERNS, bayer_cfa
from tests.frames.scenes import X_TRANS, codes, demosaic, mosaic_of, scene

RGB, MOSAIC = np.ones((4, 4, 3)), np.ones((4, 4))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Frame(MOSAIC), "monochrome"),
        (lambda: Frame(np.ones((4, 4, 1))), "monochrome"),
        (lambda: Frame(np.ones((3, 8, 8))), "channels last"),
        (lambda: Frame(np.ones((0, 8, 3))), "shape"),
        (lambda: Frame(None), "integers or floats"),
        (lambda: Frame([[1, 2], [3]]), "An image is"),
        (lambda: Frame(RGB, black_level=-1), "black_level"),
        (lambda: Frame(RGB, black_level=np.nan), "black_level"),
        (lambda: Frame(RGB, black_level=[1, 2]), "black_level"),
        (lambda: Frame(RGB, white_level="high"), "white_level"),
        (lambda: Frame(RGB, black_level=64, white_level=64), "above black"),
        (lambda: Frame(RGB, encoding="log"), "encoding"),
        (lambda: Frame(RGB, channel_order="gbr"), "channel_order"),
        (lambda: Frame(MOSAIC, [[0, 1], [3, 2]]), "Only patterns"),
        (lambda: Frame.from_bayer(RGB, "RGGB"), "mosaic is an"),
        (lambda: Frame.from_bayer(MOSAIC, "RGBG"), "one of RGGB"),
        (lambda: Frame.from_bayer(MOSAIC, "mono"), "monochrome"),
        (lambda: Frame.from_bayer(MOSAIC, "RGGB_PISP_COMP1"), "Compressed"),
        (lambda: resolve(np.ones((4, 4, 4)), black_level=0), "fourth channel"),
        (lambda: resolve(Frame(RGB), channel_order="bgr"), "know their channel order"),
        (lambda: make_thumbnail(Frame.from_bayer(MOSAIC, "RGGB"), (2, 2)), "black level must be stated"),
        (lambda: make_thumbnail(RGB, (2, 2), mask=MOSAIC), "boolean"),
        (lambda: make_thumbnail(RGB, (2, 2), mask=np.ones((4, 5), bool)), "shape"),
    ],
)
def test_bad_frames_are_named(make, message):
    with pytest.raises(CCError, match=message):
        make()


def test_arguments_win_over_the_frame():
    frame = resolve(Frame(RGB, None, 1, 9), black_level=0)
    assert (frame.black_level, frame.white_level) == (0, 9)


@pytest.mark.parametrize(
    ("dtype", "options", "encoding"),
    [
        (np.uint8, {}, "srgb"),
        (np.uint8, {"is_raw": True}, "linear"),
        (np.uint8, {"black_level": 16}, "linear"),
        (np.uint8, {"encoding": "Linear"}, "linear"),
        (np.uint16, {}, "undescribed"),
        (np.float32, {"white_level": 1023}, "undescribed"),
        (np.uint8, {"encoding": "undescribed"}, "undescribed"),
        (np.uint16, {"black_level": 0}, "linear"),
        (np.float32, {"shading": np.ones((2, 2, 3))}, "linear"),
        (np.float32, {"encoding": "sRGB"}, "srgb"),
    ],
)
def test_encoding(dtype, options, encoding):
    assert resolve(RGB.astype(dtype), **options).encoding == encoding


@pytest.mark.parametrize("cfa", [*map(bayer_cfa, BAYER_PATTERNS), X_TRANS])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_demosaic_restores_a_smooth_scene(cfa, dtype):
    rgb = codes(scene(193, 257)).astype(dtype)
    restored = demosaic(mosaic_of(rgb, cfa), cfa)
    assert restored.dtype == dtype
    assert np.abs(restored - rgb.astype(float)).mean() < 1.5


def test_a_masked_array_is_not_taken_for_a_plain_one():
    with pytest.raises(CCError, match="mask="):
        Frame(np.ma.masked_greater(np.arange(12).reshape(2, 2, 3), 8))
